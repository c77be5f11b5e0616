"""`reflection.gather`: collecting the activity since the last cycle into a bundle."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field
from typing_extensions import TypedDict

from ..core.gate import policy
from ..core.operations.context import Context
from ..core.operations.inputs import Input, NotBoolean
from ..core.operations.operation import READ, operation
from ..core.operations.results import Result
from ..core.text.redaction import redact
from ..memory.filters import Filters
from ..memory.messages import message_ids
from ..memory.reading import weightiest_facts
from ..memory.search.recall import Search
from . import cursor, sources
from .commits import Commit, recent_commits
from .sources import Evidence

PROMPT = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
MAX_MESSAGES = 2000

_MAX_LOOK_UPS = 40


class Gather(Input):
    max_chars: Annotated[int, Field(ge=1000, le=500_000), NotBoolean] = Field(
        12_000,
        description="The approximate size of the bundle. Anything that does not fit comes in the "
        "next bundle.",
    )


class Known(TypedDict):
    id: int
    text: str


class Bundle(Result):
    #: The id to pass to reflection.submit. Null if nothing new has happened.
    bundle: str | None
    prompt: str
    sources: list[Evidence]
    known: list[Known]
    suggested: list[str]
    #: True if there is more activity than fitted in this bundle.
    truncated: bool
    warnings: list[str]


@operation("reflection.gather", effect=READ, standalone=True, slow=True)
def gather(ctx: Context, args: Gather) -> Bundle:
    """Get the activity since the last reflection, with a prompt for choosing what to remember.

    Follow the prompt, then pass `bundle`, `candidates` and `suggestions` to reflection.submit, even
    if both lists are empty.
    """
    return make_bundle(ctx, args.max_chars)


def make_bundle(ctx: Context, max_chars: int) -> Bundle:
    policy.authorise(ctx, ctx.registry.get("memory.recall"))
    commits, warnings = recent_commits(ctx.store)
    with ctx.db.reading():
        # A bundle has shared or private messages, never both, so that nothing private can end up in
        # a shared memory.
        for lane in ("", ctx.caller.name):
            new = cursor.unseen(ctx, commits) if not lane else []
            span, found, truncated = _collect_sources(ctx, lane, new, max_chars * 3 // 4)
            if found or truncated:
                break
        is_due = bool(found or truncated)
        return {
            "bundle": str(span) if is_due else None,
            "prompt": PROMPT,
            "sources": [*found, *sources.system_state(ctx)] if is_due else [],
            "known": related_facts(ctx, found, max_chars // 6, private=bool(lane)),
            "suggested": _earlier_suggestions(ctx) if is_due else [],
            "truncated": truncated,
            "warnings": warnings,
        }


def size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def related_facts(
    ctx: Context, found: list[Evidence], room: int, *, private: bool = False
) -> list[Known]:
    """Return stored facts related to the sources, so that the model can see what they supersede."""
    asked = [source["text"] for source in found if source["origin"] != "assistant"]
    if not asked:
        return []
    step = -(-len(asked) // _MAX_LOOK_UPS)
    hits = [
        Search(ctx, Filters.model_construct(kinds=["fact"]), query).memories(3)[0]
        for query in (
            " ".join(t[:300] for t in asked[n : n + step]) for n in range(0, len(asked), step)
        )
    ]
    # An update often shares no words with the fact it replaces, so add the most important facts
    # too.
    important = weightiest_facts(ctx, 15)
    known: dict[int, Known] = {}
    ranked = [rows[rank] for rank in range(3) for rows in hits if rank < len(rows)]
    for row in (*ranked, *important):
        fact: Known = {"id": row["id"], "text": redact(row["text"])[:300]}
        if row["id"] not in known and size(fact) <= room and (private or not row["private"]):
            known[row["id"]], room = fact, room - size(fact)
    return list(known.values())


def _collect_sources(
    ctx: Context, lane: str, commits: list[Commit], room: int
) -> tuple[cursor.Span, list[Evidence], bool]:
    """Fill `room` characters with commits, then messages to retry, then new messages.

    Return the span covered, the sources, and whether anything was left out.
    """
    after = cursor.current(ctx, lane)
    found: list[Evidence] = []
    last_commit, truncated, messages_room = "", False, room * 2 // 3
    for commit in commits:
        if room < messages_room:
            truncated = True
            break
        found.append(sources.of_commit(commit))
        room, last_commit = room - size(found[-1]), commit.sha
    ids = cursor.messages_to_retry(ctx, lane) + message_ids(
        ctx, lane, after=after, most=MAX_MESSAGES
    )
    until, retried, count = after, 0, 0
    for start in range(0, len(ids), 50):
        said = sources.messages(ctx, ids[start : start + 50])
        for message_id in ids[start : start + 50]:
            if source := said.get(message_id):
                if size(source) > room and count:
                    return cursor.Span(lane, after, until, retried, last_commit), found, True
                found.append(source)
                room, count = room - size(source), count + 1
            until, retried = (message_id, retried) if message_id > after else (until, message_id)
    truncated |= len(ids) >= MAX_MESSAGES
    return cursor.Span(lane, after, until, retried, last_commit), found, truncated


def _earlier_suggestions(ctx: Context) -> list[str]:
    sql = "select substr(title, 1, 100) from suggestions order by id desc limit 15"
    return redact(ctx.db.column(sql)) if policy.may_call(ctx, "tasks.list") else []
