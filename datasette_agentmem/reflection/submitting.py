"""`reflection.submit`: checking one cycle's candidates and storing them in one transaction."""

import json
from collections import Counter
from typing import Any

from pydantic import Field, PrivateAttr
from typing_extensions import TypedDict

from ..core.errors import Conflict, Forbidden, InvalidInput, NotFound
from ..core.gate import policy
from ..core.operations.context import Context
from ..core.operations.inputs import Line, Many, Name, validate
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Saved
from ..core.text.folding import text_key
from ..memory import index, writing
from ..memory.kinds import REFLECTION_SOURCE, Redacting
from ..memory.messages import message_ids
from . import cursor, sources, suggestions
from .commits import Commit, recent_commits
from .cursor import Span
from .gathering import MAX_MESSAGES
from .guard import Candidate, objection
from .sources import Evidence
from .store_candidates import Dropped, store_candidate

MAX_CANDIDATES = 500


class Submit(Redacting):
    bundle: Line = Field(description="The `bundle` value that reflection.gather returned.")
    candidates: Many[Any] = Field(
        [],
        max_length=MAX_CANDIDATES,
        description="The memories to store. Each is an object with kind, text, source and quote. "
        "It can also have supersedes, subject, predicate, object, category, "
        "importance, steps or error_type.",
    )
    suggestions: Many[Any] = Field(
        [],
        max_length=100,
        description="Suggested improvements. Each is an object with title and body.",
    )
    failed: Many[Name] = Field(
        [],
        description="The ids of sources that you could not judge. They return in a later bundle. "
        "A message is given up on after three failures.",
    )
    unread: Many[Name] = Field(
        [], description="The ids of sources that you did not read. They return in a later bundle."
    )
    _commits: list[Commit] = PrivateAttr(default_factory=list)


class Verdict(TypedDict):
    #: The candidate's index in `candidates`, starting from 0.
    candidate: int
    #: The memory that it became or reinforced, or null if it was dropped.
    id: int | None
    #: What became of it, or why it was dropped.
    outcome: str


class Submitted(Saved):
    kept: int
    dropped: int
    #: The tasks that the suggestions became.
    tasks: list[int]
    rows: list[Verdict]


def _read_commits(ctx: Context, args: Submit) -> None:
    if not Span.read(args.bundle).lane:
        args._commits = recent_commits(ctx.store)[0]


@operation("reflection.submit", effect=WRITE, prepare=_read_commits)
def submit(ctx: Context, args: Submit) -> Submitted:
    """Store the memories that you drew from a bundle, and mark the bundle as processed.

    A candidate is kept only if its quote appears in its source and supports its text.
    """
    policy.authorise(ctx, ctx.registry.get("memory.recall"))
    span = Span.read(args.bundle)
    ids, commits = _contents(ctx, span, args)
    said = sources.messages(ctx, ids)
    cited = [*said.values(), *map(sources.of_commit, commits), *sources.system_state(ctx)]
    by_id = {source["id"]: source for source in cited}
    cycle_id = ctx.db.value(
        """
        insert into reflections (created_at, agent, messages, commits, kept, dropped, suggested,
          set_aside)
        values (:now, :agent, :messages, :commits, 0, 0, 0, :set_aside) returning id
        """,
        now=ctx.asked_at,
        agent=ctx.caller.name,
        messages=len(said),
        commits=len(commits),
        set_aside=len(by_id.keys() & {*args.failed, *args.unread}),
    )
    with ctx.undoable(f"reflection {cycle_id}"):
        seen: set[str] = set()
        rows = [_judge(ctx, n, one, by_id, span, seen) for n, one in enumerate(args.candidates)]
        reasons = Counter(row["outcome"] for row in rows if row["id"] is None)
        counts = {"kept": len(rows) - reasons.total(), "dropped": reasons.total()}
        # Tasks are shared, so suggestions from a private conversation are discarded.
        tasks = [] if span.lane else suggestions.make_tasks(ctx, args.suggestions, cited)
        _write_episode(ctx, span, len(said), len(commits), counts)
    ctx.db.run(
        """
        update reflections set kept = :kept, dropped = :dropped, reasons = :reasons,
          suggested = :suggested
        where id = :id
        """,
        id=cycle_id,
        reasons=json.dumps(reasons),
        suggested=len(tasks),
        **counts,
    )
    _advance_cursor(ctx, span, args, ids, commits)
    ctx.wrote("reflections", cycle_id)
    submitted = str(args.candidates)
    ctx.shows("memories", *(key for key in said if f"m{key}" in submitted))
    return {
        "id": cycle_id,
        "kept": counts["kept"],
        "dropped": counts["dropped"],
        "tasks": tasks,
        "rows": rows,
    }


def _contents(ctx: Context, span: Span, args: Submit) -> tuple[list[int], list[Commit]]:
    """Return a bundle's message ids and commits. Raise Conflict if it was already processed."""
    new = message_ids(ctx, span.lane, after=span.after, until=span.until, most=MAX_MESSAGES + 1)
    to_retry = cursor.messages_to_retry(ctx, span.lane, until=span.retried)
    commits = cursor.up_to(cursor.unseen(ctx, args._commits), span.last_commit)
    highest = ctx.db.last_id("memories")
    if (
        span.lane not in ("", ctx.caller.name)
        or len(new) > MAX_MESSAGES
        or not span.after <= span.until <= highest
    ):
        raise InvalidInput("That is not a bundle of yours.", hint="Call reflection.gather for one.")
    if span.after != cursor.current(ctx, span.lane) or not (
        span.until > span.after or to_retry or commits
    ):
        raise Conflict(
            "This bundle has already been reflected on.",
            hint="Call reflection.gather for the next.",
        )
    return to_retry + new, commits


def _judge(
    ctx: Context, number: int, given: Any, by_id: dict[str, Evidence], span: Span, seen: set[str]
) -> Verdict:
    """Validate, check and store one candidate, in a savepoint that is rolled back if it fails."""
    try:
        with ctx.db.savepoint():
            # Ignore any extra fields that the model invented, and keep the candidate.
            known = (
                {k: v for k, v in given.items() if k in Candidate.model_fields}
                if type(given) is dict
                else given
            )
            candidate = validate(ctx, "candidate", Candidate, known)
            name = candidate.source.strip("[] ")
            if not (source := by_id.get(name) or by_id.get(f"m{name}")):
                raise Dropped("its source is not in the bundle")
            if reason := objection(candidate, source):
                raise Dropped(reason)
            if (key := text_key(candidate.text)) in seen:
                raise Dropped("it repeats another candidate")
            stored = store_candidate(ctx, candidate, source, private=bool(span.lane))
            seen.add(key)
            return {"candidate": number, "id": stored["id"], "outcome": stored["outcome"]}
    except Dropped as dropped:
        outcome = str(dropped)
    except Forbidden:
        outcome = "the owner's policy denies it"
    except (InvalidInput, NotFound):
        outcome = "it lacks a text, source or quote, or has a field that cannot be read"
    return {"candidate": number, "id": None, "outcome": outcome}


def _write_episode(
    ctx: Context, span: Span, messages: int, commits: int, counts: dict[str, int]
) -> None:
    """Record the cycle as an episode. It uses fixed wording, as a model's summary is unchecked."""
    read = [
        f"{n} {what}{'s' * (n != 1)}" for n, what in [(messages, "message"), (commits, "commit")]
    ]
    text = "Reflected on {} and {}: kept {kept}, and dropped {dropped}.".format(*read, **counts)
    fields = {"source": REFLECTION_SOURCE, "importance": 1, "private": bool(span.lane)}
    writing.insert(ctx, "episode", text, fields)
    index.refresh(ctx.db)


def _advance_cursor(
    ctx: Context, span: Span, args: Submit, ids: list[int], commits: list[Commit]
) -> None:
    """Advance the cursor past the bundle, and put failed and unread messages in the retry list."""
    cursor.apply_rejections(ctx, span.lane, args._commits)
    again = dict.fromkeys(args.unread, 0) | dict.fromkeys(args.failed, 1)
    for message_id in ids:
        if (failure := again.get(f"m{message_id}")) is not None:
            ctx.db.run(
                """
                insert into _reflection_debts (message_id, failures) values (:id, :failure)
                on conflict (message_id) do update set failures = failures + :failure
                """,
                id=message_id,
                failure=failure,
            )
        elif message_id <= span.retried:
            cursor.remove_retries(ctx, [message_id])
    cursor.mark_seen(ctx, [commit for commit in commits if f"c{commit.sha}" not in again])
    cursor.move_cursor(ctx, span.lane, span.until)
