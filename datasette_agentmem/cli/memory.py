"""The top-level memory commands, and the `agentmem memory` group."""

import json
from typing import Any

import click

from ..core.text.meaning import WEAK
from . import cli
from .output import as_table, more, one_line, say, table
from .passthrough import STRICT, input_command, passthrough
from .session import Reply, Session, as_agent, as_owner

_TAGS = "-t --tag --tags"
_ADDING: dict[str, Any] = {"tags": _TAGS, "expires_at": "--expires", "pinned": "--pin"}
_FILTERS: dict[str, Any] = {
    "kinds": "-k --kind KIND",
    "include_history": "--history",
    "project": {"help": "Only memories in this project."},
    "category": {"help": "Only memories in this category."},
}
_TRIPLE = ("subject", "predicate", "object")


@input_command(
    cli,
    "add [TEXT]...",
    "memory.remember",
    kind="-k --kind KIND",
    **dict.fromkeys([*_TRIPLE, "imported"]),
    **_ADDING,
)
@click.option(
    "--triple",
    nargs=3,
    metavar="SUBJECT PREDICATE OBJECT",
    help="Store the fact as a subject, a relation and a value, such as: Sam lives_in Oslo",
)
@as_agent
def add(session: Session, /, triple: tuple[str, ...] | None, **args: Any) -> None:
    """Store a fact in memory.

    To store an episode, a procedure or another kind of memory with its own details, see `agentmem
    memory`.

    \b
    Examples:
      agentmem add "Bins go out on Tuesday" --tag home
      agentmem add --triple Sam lives_in Oslo
    """
    if args["text"] is None and not triple:
        raise click.UsageError("Give the text to remember, or --triple.")
    parts = dict(zip(_TRIPLE, triple or (), strict=False))
    session.run("memory.remember", _show_stored, **parts, **args)


@cli.group()
def memory() -> None:
    """Add other kinds of memory, and inspect, correct or merge memories.

    To store, find or delete a plain fact, use `agentmem add`, `agentmem search` and `agentmem
    delete`.
    """


@memory.command()
@click.argument("conversation", metavar="SESSION")
@click.argument("text")
@click.option("--speaker", help="Who said it, such as user or assistant.")
@click.option("--source", help="The message's own id, so that it is not stored twice.")
@click.option("--at", "occurred_at", metavar="TIME", help="When it was said. Default: now.")
@as_agent
def message(session: Session, conversation: str, **turn: Any) -> None:
    """Store one message of a conversation.

    SESSION is the conversation's id, which can be any text that you choose.
    """
    session.run(
        "memory.add_messages",
        lambda reply: say(
            "Stored." if reply["added"] else "Skipped: already stored, or forgotten."
        ),
        session=conversation,
        messages=[turn],
    )


@memory.command()
@click.argument("id", type=int)
@click.argument("fields", metavar="FIELD=VALUE...", nargs=-1, required=True)
@click.option(
    "--owner",
    is_flag=True,
    help="Make the change as the owner, so that an agent needs approval to overwrite it.",
)
@as_agent
def update(session: Session, id: int, fields: tuple[str, ...], owner: bool) -> None:
    """Change the fields of a memory.

    \b
    Examples:
      agentmem memory update 12 text="Sam lives in Oslo" pinned=true
      agentmem memory update 15 steps='["Test", "Deploy"]'
    """
    if not all("=" in field for field in fields):
        raise click.UsageError("Write each change as FIELD=VALUE.")
    if owner:
        session.become_owner()
    changes = {name: value for name, _, value in (field.partition("=") for field in fields)}
    session.run("memory.update", _show_in_full, **changes | {"id": id})


@memory.command()
@click.option(
    "--dismiss",
    type=(int, int),
    metavar="ID ID",
    help="Keep both memories, and stop listing this pair.",
)
@as_owner
def similar(session: Session, dismiss: tuple[int, int] | None) -> None:
    """List pairs of memories that may be duplicates or contradict each other.

    Combine a pair with `agentmem memory merge`, or keep both with --dismiss.
    """
    if dismiss:
        session.client.call("memory.dismiss_similar", id=dismiss[0], other_id=dismiss[1])
    columns = ["id", "text", "other_id", "other_text", "conflict"]
    session.run("memory.list_similar", lambda r: table(r, columns, empty="No near matches."))


@memory.command()
@click.argument("ids", metavar="ID...", type=int, nargs=-1, required=True)
@click.option("--off", is_flag=True, help="Share the memories with other agents again.")
@as_owner
def private(session: Session, ids: tuple[int, ...], off: bool) -> None:
    """Hide memories from every agent except the one that wrote them.

    An agent needs your approval to share them again.
    """

    def show(reply: Reply) -> None:
        for row in reply["results"]:
            others = "" if row["agent"] == "owner" else f" and {row['agent']}"
            state = f"seen only by you{others}" if row["private"] else "shared"
            say(f"Memory {row['id']} is {state}.")

    calls = [{"operation": "memory.update", "args": {"id": id, "private": not off}} for id in ids]
    session.run("batch", show, calls=calls)


def _show_stored(reply: Reply) -> None:
    say(f"Memory {reply['id']} {reply['outcome']}.")
    if reply.get("redacted"):
        say(f"Secrets redacted before it was stored: {reply['redacted']}.")
    if reply.get("superseded"):
        say(f"It supersedes: {one_line(reply['superseded'])}.")
    if reply.get("superseded_by"):
        say(f"Memory {reply['superseded_by']} is later, and supersedes it.")
    for match in reply.get("similar", ()):
        verb = "May contradict" if match["conflict"] else "Similar to"
        say(f"{verb} {match['id']}: {one_line(match['text'])}")
    shown = {match["id"] for match in reply.get("similar", ())}
    if others := [row for row in reply.get("related", ()) if row["id"] not in shown]:
        say("If it replaces one of these, add it again with --supersedes ID:", dim=True)
        for row in others:
            say(f"{row['id']:>5}  {one_line(row['text'])}  ({row['occurred_at'][:10]})", dim=True)


def _show_memories(reply: Reply) -> None:
    for row in reply["rows"]:
        notes = [row["details"].get("speaker") or row["kind"]] if row["kind"] != "fact" else []
        if row["kind"] in ("fact", "insight", "episode", "message"):
            notes.append(row["occurred_at"][:10])
        if row.get("may_replace"):
            notes.append(f"may replace {row['may_replace']}")
        elif row.get("similarity", 1) < WEAK:
            notes.append("weak match")
        if row["superseded_at"]:
            notes.append(f"until {row['superseded_at'][:10]}")
        say(f"{row['id']:>5}  {one_line(row['text'])}" + f"  ({one_line(notes)})" * bool(notes))
    if not (reply["rows"] or reply.get("related")):
        say("No memories found.")
    more(reply)


def _show_in_full(reply: Reply) -> None:
    say(reply["text"], bold=True)
    for name, value in (reply | reply["details"]).items():
        if value and name not in ("ok", "text", "details", "history"):
            say(f"  {name}: {one_line(value)}")
    for event in reply.get("history", ()):
        was = f", was {json.dumps(event['before'], ensure_ascii=False)}" if event["before"] else ""
        say(f"  {event['created_at']} {event['event']} by {event['agent']}{was}", dim=True)


def _show_found(reply: Reply) -> None:
    _show_memories(reply)
    # Servers running an earlier release send neither `related` nor `unmatched`.
    for row in reply.get("related", ()):
        day = f"  ({row['occurred_at'][:10]})" * (row["type"] != "contact")
        say(f"{row['type']} {row['id']}  {one_line(row['text'])}{day}")
    if reply.get("unmatched") and (reply["rows"] or reply["related"]):
        say(f"Nothing has these words: {one_line(reply['unmatched'])}.", dim=True)
    if reply["semantic"] in ("model missing", "indexing"):
        say(f"Semantic search: {reply['semantic']}. `agentmem embed` sets it up.", dim=True)


def _show_stats(reply: Reply) -> None:
    table(reply, ["kind", "category", "count"], empty="No memories yet.")
    if reply["total"] or reply["in_history"]:
        say(f"{reply['total']:,} current, and {reply['in_history']:,} in history.")


def _show_forgotten(reply: Reply) -> None:
    say(f"Forgot memory {reply['id']}.")
    if reply.get("restored"):
        say(f"What it had superseded is current again: {one_line(reply['restored'])}.")
    if reply["still_mentioned_in"]:
        say(f"The same words are also in: {one_line(reply['still_mentioned_in'])}.")


passthrough(
    cli,
    "search QUERY...",
    "memory.recall",
    _show_found,
    help="Search memories, contacts, tasks and content by keywords or a question.",
    **_FILTERS,
)
passthrough(
    cli,
    "recent",
    "memory.list",
    _show_memories,
    help="List the newest memories.\n\n"
    "Conversation messages are left out unless you add --kind message.",
    limit={"default": 10},
    **_FILTERS,
)
passthrough(
    cli,
    "delete ID",
    "memory.forget",
    _show_forgotten,
    help="Delete a memory permanently, with its history.\n\n"
    "By default this needs the owner's approval.",
)
passthrough(cli, "stats", "memory.stats", _show_stats, help="Count memories by kind and category.")
passthrough(
    cli,
    "brief [QUERY]...",
    "memory.brief",
    "{text}",
    help="Print the briefing that an agent loads at the start of a conversation.",
)

passthrough(memory, "context PROMPT...", "memory.context", "{text}")
passthrough(
    memory,
    "episode TEXT",
    "memory.add_episode",
    _show_stored,
    decisions="--decision",
    lessons="--lesson",
    **_ADDING,
)
passthrough(
    memory,
    "procedure NAME",
    "memory.add_procedure",
    _show_stored,
    steps="--step",
    gotchas="--gotcha",
    prerequisites="--prerequisite",
    **_ADDING,
)
passthrough(
    memory,
    "ran ID",
    "memory.record_run",
    "{success_rate:.0%} of {runs} runs succeeded.",
    succeeded={"flags": "--succeeded/--failed", "default": True},
)
# --supported-by is parsed as text, so that it also accepts ids separated by commas.
passthrough(
    memory,
    "insight TEXT",
    "memory.add_insight",
    _show_stored,
    supported_by={"type": str},
    **_ADDING,
)
passthrough(memory, "error ERROR_TYPE [TEXT]", "memory.log_error", _show_stored, tags=_TAGS)
passthrough(memory, "resolve ID [RESOLUTION]", "memory.resolve_error", "Resolved {id}.")
passthrough(
    memory, "project NAME", "memory.add_project", _show_stored, blockers="--blocker", **_ADDING
)
passthrough(
    memory,
    "entity NAME",
    "memory.add_entity",
    _show_stored,
    entity_type="--type",
    aliases="--alias",
    **_ADDING,
)
passthrough(memory, "show ID", "memory.get", _show_in_full)
passthrough(memory, "forget-session SESSION", "memory.forget_session", "Forgotten: {forgotten}.")
passthrough(memory, "forget-project PROJECT", "memory.forget_project", "Forgotten: {forgotten}.")
passthrough(memory, "confirm ID", "memory.confirm", "Confidence: {confidence}.")
passthrough(
    memory,
    "due",
    "memory.list_due",
    as_table(["id", "confidence", "text"], empty="Nothing is due."),
)
passthrough(
    memory,
    "graph ENTITY",
    "memory.graph",
    as_table(["id", "subject", "predicate", "object"], empty="No triple mentions that entity."),
)
passthrough(memory, "consolidate", "memory.consolidate", _show_memories, period=STRICT)
passthrough(
    memory,
    "merge ID OTHER_ID",
    "memory.merge",
    _show_in_full,
    help="Merge two memories that say the same thing.\n\n"
    "The other memory's wording is kept as history. By default this needs the owner's approval.",
    id={"metavar": "KEEP_ID"},
)
