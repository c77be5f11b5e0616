"""The owner's decisions on near matches and old facts, the latest of which can be undone."""

from contextlib import closing
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import Conflict, InvalidInput, NotFound
from ..core.gate.dispatch import call
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result, Saved
from . import index

#: How many of the latest decisions can be undone.
KEPT_DECISIONS = 20

Verdict = Literal["merge", "keep_both", "confirm", "retire"]

_OPERATIONS = {
    "merge": "memory.merge",
    "keep_both": "memory.dismiss_similar",
    "confirm": "memory.confirm",
    "retire": "memory.retire",
}


class DecideReview(Input):
    decision: Verdict
    id: Id = Field(description="The memory that is kept, confirmed or retired.")
    other_id: Id | None = Field(None, description="The other one of a pair.")


class UndoReview(Input):
    id: Id = Field(description="The decision's id.")


class ReviewDecided(Saved):
    decision: Verdict


class ReviewDecision(TypedDict):
    id: int
    decision: Verdict
    memory_id: int
    text: str
    other_id: int | None
    other_text: str | None
    created_at: str


class ReviewDecisions(Result):
    rows: list[ReviewDecision]
    truncated: bool


@operation("memory.decide", effect=WRITE, audience=Audience.OWNER)
def decide(ctx: Context, args: DecideReview) -> ReviewDecided:
    """Merge or keep a pair of similar memories, or confirm or retire a fact. This can be undone."""
    from ..core.changes.undo import UndoLog

    if (args.other_id is None) == (args.decision in ("merge", "keep_both")):
        raise InvalidInput(
            "The decisions merge and keep_both need two memories. The others need only one.",
            hint="Give `other_id` only for a pair.",
        )
    index.refresh(ctx.db)
    row = {"decision": args.decision, "memory_id": args.id, "other_id": args.other_id}
    decision_id = ctx.db.insert("_review_decisions", created_at=ctx.now, **row)
    log = UndoLog(ctx.db, ctx.registry.tables, whole_rows=True)
    with closing(log), log.recording(f"review {decision_id}"):
        call(
            ctx,
            _OPERATIONS[args.decision],
            **args.model_dump(exclude={"decision"}, exclude_none=True),
        )
    ctx.db.run(
        "delete from _review_decisions "
        "where id not in (select id from _review_decisions order by id desc limit :most)",
        most=KEPT_DECISIONS,
    )
    return {"id": decision_id, "decision": args.decision}


@operation("memory.list_decisions", effect=READ, audience=Audience.OWNER)
def list_decisions(ctx: Context, args: Input) -> ReviewDecisions:
    """List the decisions that can still be undone, newest first."""
    rows = ctx.db.rows(
        """
        select made.id, decision, memory_id, substr(one.text, 1, 200) as text, other_id,
          substr(other.text, 1, 200) as other_text, made.created_at
        from _review_decisions as made cross join memories as one on one.id = memory_id
        left join memories as other on other.id = other_id
        order by made.id desc limit :most
        """,
        most=KEPT_DECISIONS,
    )
    return {"rows": rows, "truncated": False}


@operation("memory.undo_decision", effect=WRITE, audience=Audience.OWNER)
def undo_decision(ctx: Context, args: UndoReview) -> Result:
    """Undo a decision made with memory.decide, unless one of its memories has changed since."""
    from ..core.changes.restore import restore

    made = ctx.db.one("select * from _review_decisions where id = :id", id=args.id)
    if made is None:
        raise NotFound(
            "That decision has already been undone, or can no longer be.",
            hint=f"The latest {KEPT_DECISIONS} are kept, until one of their memories is forgotten.",
        )
    if restore(ctx.db, ctx.registry.tables, f"review {args.id}")["kept"]:
        raise Conflict(
            "The memory has changed since that decision, and undoing it would lose the change.",
            hint="Undo any later decision about it first, or open it and restore or correct it.",
        )
    ctx.db.run(
        """
        update _similar_memories set dismissed = 0
        where memory_id = max(:memory_id, :other_id) and other_id = min(:memory_id, :other_id)
        """,
        **made,
    )
    ctx.db.run("delete from _review_decisions where id = :id", id=args.id)
    index.refresh(ctx.db)
    ctx.wrote("memories", *filter(None, (made["memory_id"], made["other_id"])))
    return {}
