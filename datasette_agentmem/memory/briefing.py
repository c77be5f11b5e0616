"""Memory's sections of the briefing."""

from ..core.operations.context import Context
from ..core.operations.subject import BriefingRequest, BriefingSection
from ..core.text.quoting import quote
from ..core.text.times import age, local_day, shift
from .errors import OPEN_ERRORS
from .filters import selection_of
from .kinds import KIND_NAMES, REFLECTION_SOURCE
from .rows import CURRENT_CONFIDENCE, Memory, load, touch
from .search.recall import Recall, search

CHRONIC_COUNT = 3
RECENT_DAYS = 14
_SHORTEST_LINE = 25


def sections(ctx: Context, request: BriefingRequest) -> list[BriefingSection]:
    relevant = _relevant(ctx, request)

    def lines(memories: list[Memory]) -> list[str]:
        told = {memory["id"] for memory in relevant}
        return [_line(ctx, memory) for memory in memories if memory["id"] not in told]

    return [
        BriefingSection(10, "Relevant now", 0.22, [_line(ctx, memory) for memory in relevant]),
        BriefingSection(20, "Key facts", 0.3, lines(_key_facts(ctx, request))),
        BriefingSection(30, "Active projects", 0.1, lines(_projects(ctx, request))),
        BriefingSection(50, "Recent episodes", 0.12, lines(_episodes(ctx, request))),
        BriefingSection(60, "Chronic errors", 0.08, lines(_errors(ctx, request))),
    ]


def _line(ctx: Context, memory: Memory) -> str:
    details = memory["details"]
    notes = []
    if memory["kind"] == "episode":
        notes.append(str(local_day(memory["occurred_at"], ctx.zone)))
    elif memory["kind"] == "project":
        notes.append(f"{details.get('status')}, priority {details.get('priority')}")
    elif memory["kind"] == "error" and details:
        notes.append(f"{quote(details['error_type'], 60)} {details['count']} times")
        notes.append(f"last {age(details['last_seen'], ctx.now)} ago")
    elif memory["kind"] != "fact":
        notes.append(memory["kind"])
    if memory["kind"] == "fact" and memory["occurred_at"] > ctx.now:
        notes.append(f"not until {local_day(memory['occurred_at'], ctx.zone)}")
    if memory["confidence"] < 0.7:
        notes.append(f"confidence {memory['confidence']:.1f}")
    if details.get("description"):
        notes.append(quote(details["description"], 160))
    for name in ("blockers", "decisions", "lessons"):
        if points := details.get(name):
            notes.append(f"{name}: {', '.join(quote(str(point), 120) for point in points[:3])}")
    return f"- [{memory['id']}] {quote(memory['text'])}" + (f" ({'; '.join(notes)})" * bool(notes))


def _relevant(ctx: Context, request: BriefingRequest) -> list[Memory]:
    if not request.query:
        return []
    # Messages are left out: anyone may have said them, and a briefing is taken on trust.
    kinds = [kind for kind in KIND_NAMES if kind != "message"]
    found = search(ctx, Recall.model_construct(query=request.query, kinds=kinds, limit=30))["rows"]
    touch(ctx, found)
    belonging: list[Memory] = [memory for memory in found if request.covers(memory["project"])]
    return belonging[:10]


def _select(
    ctx: Context, request: BriefingRequest, source: str, where: str, order: str, most: int
) -> list[Memory]:
    selection = selection_of(ctx)
    ids = ctx.db.column(
        f"""
        select i.memory_id from {source}
        where {where} and coalesce(i.project = :project, true) and {selection.sql}
        order by {order} limit :most
        """,
        project=request.project,
        since=shift(ctx.now, days=-RECENT_DAYS),
        most=most,
        now=ctx.now,
        **selection.params,
    )
    return load(ctx, ids)


def _key_facts(ctx: Context, request: BriefingRequest) -> list[Memory]:
    source = "_memory_index as i join memories on id = i.memory_id join _decay using (memory_id)"
    worth = f"round(importance * (0.2 + 0.8 * {CURRENT_CONFIDENCE}), 1)"
    # More than can fit, so that the cut can be seen.
    most = 20 + request.max_chars // _SHORTEST_LINE
    is_owners = "agent = 'owner' or 'pinned' in "
    is_owners += "(select field from _owners_marks as m where m.memory_id = i.memory_id)"
    order = f"iif(pinned, 1 + ({is_owners}), 0) desc, {worth} desc, id desc"
    return _select(ctx, request, source, "i.kind in ('fact', 'insight')", order, most)


def _projects(ctx: Context, request: BriefingRequest) -> list[Memory]:
    source = "memory_projects cross join _memory_index as i using (memory_id)"
    return _select(
        ctx, request, source, "status in ('active', 'blocked')", "priority, memory_id", 30
    )


def _episodes(ctx: Context, request: BriefingRequest) -> list[Memory]:
    # Reflection notes each of its cycles, which would crowd out what really happened.
    where = "kind = 'episode' and valid_from >= :since "
    where += f"and (select source from memories where id = memory_id) is not '{REFLECTION_SOURCE}'"
    return _select(ctx, request, "_memory_index as i", where, "valid_from desc, memory_id desc", 20)


def _errors(ctx: Context, request: BriefingRequest) -> list[Memory]:
    chronic = OPEN_ERRORS.rows(ctx, min_count=CHRONIC_COUNT, limit=30)
    return [m for m in load(ctx, [row["id"] for row in chronic]) if request.covers(m["project"])]
