"""The sprawl monitor, which looks for duplicate, churning and abandoned scratch tables."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import NotFound, StorageError
from ..core.gate import audit
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Page
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result, Saved
from ..core.storage.database import quoted
from ..core.text.times import shift
from .files import open_scratch, scratch_files
from .sprawl import read_shapes, resemblance

RECENT_DAYS = 7
MANY_TABLES = 8
MANY_REBUILDS = 3
ABANDONED_DAYS = 30
#: How many of each agent's latest writes are looked at, so that a scan costs the same at any age.
HISTORY_WRITES = 1000

Kind = Literal["similar_tables", "many_tables", "recreated_table", "abandoned_table"]


class ListFindings(Page):
    dismissed: bool = Field(False, description="List dismissed findings instead of open ones.")


class DismissFinding(Input):
    id: Id = Field(description="The finding's id, from findings.list.")


class Finding(TypedDict):
    id: int
    agent: str
    kind: Kind
    message: str
    created_at: str
    dismissed_at: str | None


class Findings(Result):
    rows: list[Finding]
    next: str | None


class Scanned(Result):
    added: int
    #: How many findings no longer apply, and were removed.
    resolved: int
    #: The error for each agent whose database could not be read. Its findings are left unchanged.
    unreadable: dict[str, str]


@operation("findings.scan", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def scan(ctx: Context, args: Input) -> Scanned:
    """Look for table sprawl in every scratch database. A dismissed finding is not raised again."""
    found: dict[tuple[str, str, str], str] = {}
    unreadable = {}
    for agent in scratch_files(ctx.store):
        try:
            found |= {(agent, kind, topic): text for kind, topic, text in _inspect(ctx, agent)}
        except StorageError as error:
            unreadable[agent] = str(error)
    with ctx.db.writing():
        resolved = []
        for row in ctx.db.rows("select id, agent, kind, topic, dismissed_at from findings"):
            holds = found.pop((row["agent"], row["kind"], row["topic"]), None)
            if not holds and not row["dismissed_at"] and row["agent"] not in unreadable:
                ctx.db.run("delete from findings where id = :id", id=row["id"])
                resolved.append(row["id"])
        added = [
            ctx.db.value(
                """
                insert into findings (agent, kind, topic, message, created_at)
                values (:agent, :kind, :topic, :message, :now) returning id
                """,
                agent=agent,
                kind=kind,
                topic=topic,
                message=message,
                now=ctx.now,
            )
            for (agent, kind, topic), message in found.items()
        ]
        if added or resolved:
            audit.record(ctx, "findings.scan", details={"findings": added + resolved})
    return {"added": len(added), "resolved": len(resolved), "unreadable": unreadable}


@operation("findings.list", effect=READ, audience=Audience.OWNER)
def list_findings(ctx: Context, args: ListFindings) -> Findings:
    """List the signs of table sprawl that findings.scan has found."""
    rows = ctx.db.rows(
        """
        select id, agent, kind, message, created_at, dismissed_at from findings
        where (dismissed_at is not null) = :dismissed and id > coalesce(:after, 0)
        order by id limit :limit + 1
        """,
        dismissed=args.dismissed,
        after=args.after(),
        limit=args.limit,
    )
    page: Findings = args.cut(rows)
    return page


@operation("findings.dismiss", effect=WRITE, audience=Audience.OWNER)
def dismiss(ctx: Context, args: DismissFinding) -> Saved:
    """Dismiss a finding permanently."""
    if not ctx.db.run(
        "update findings set dismissed_at = coalesce(dismissed_at, :now) where id = :id",
        id=args.id,
        now=ctx.now,
    ):
        raise NotFound(f"There is no finding {args.id}.", hint="findings.list shows them.")
    ctx.wrote("findings", args.id)
    return {"id": args.id}


def _inspect(ctx: Context, agent: str) -> Iterator[tuple[Kind, str, str]]:
    """Yield the kind, topic and message of each finding. The topic identifies it across scans."""
    with open_scratch(ctx.store, agent) as db, db.reading():
        shapes = read_shapes(db)
        empty = [s.name for s in shapes if not db.value(f"select 1 from {quoted(s.name)} limit 1")]
    for first, second in combinations(shapes, 2):
        if how := resemblance(first, second):
            pair = f"{first.name} and {second.name}"
            yield "similar_tables", pair, f"{pair} may be one table twice: they share {how}."

    history = ctx.db.rows(
        """
        select occurred_at, json_extract(change.value, '$.action') as action,
          json_extract(change.value, '$.table') as name
        from (
          select id, occurred_at, details from audit_log
          where operation = 'scratch.write' and event = 'applied' and actor = :agent
          order by id desc limit :writes
        ) as latest, json_each(details, '$.changes') as change
        order by latest.id
        """,
        agent=agent,
        writes=HISTORY_WRITES,
    )
    since = shift(ctx.now, days=-RECENT_DAYS)
    created = Counter(
        row["name"] for row in history if row["action"] == "create" and row["occurred_at"] > since
    )
    lately = f"in the last {RECENT_DAYS} days"
    if len(created) >= MANY_TABLES:
        yield "many_tables", ctx.now[:7], f"{len(created)} tables were created {lately}."
    for name, times in created.items():
        if times >= MANY_REBUILDS:
            yield "recreated_table", name, f"{name} was created {times} times {lately}."
    last_written = {row["name"]: row["occurred_at"] for row in history}
    for name in empty:
        if last_written.get(name, ctx.now) < shift(ctx.now, days=-ABANDONED_DAYS):
            unused = f"has not been written to for {ABANDONED_DAYS} days"
            yield "abandoned_table", name, f"{name} is empty, and {unused}."
