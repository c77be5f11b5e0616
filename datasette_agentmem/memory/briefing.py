"""Memory's sections of the briefing."""

import json
from collections.abc import Iterator

from ..core.operations.context import Context
from ..core.operations.subject import BriefingRequest, BriefingSection
from ..core.text.times import shift
from .errors import OPEN_ERRORS
from .filters import Filters, Selection, selection_of
from .kinds import KIND_NAMES, REFLECTION_SOURCE
from .lines import line
from .meanings import Meanings
from .neighbours import SURELY_CLOSE, successors
from .profile import FROM_CORE_FILE, profile_ids, varied
from .rows import CURRENT_CONFIDENCE, Memory, load, touch
from .search.recall import Search

CHRONIC_COUNT = 3
RECENT_DAYS = 14
_SHORTEST_LINE = 25
_CHECKED_FOR_NEWER = 40


def sections(ctx: Context, request: BriefingRequest) -> Iterator[BriefingSection]:
    # Fetch more than can fit, so that the briefing can tell that it was cut short.
    most = 20 + request.max_chars // _SHORTEST_LINE
    selection = selection_of(ctx).within_project(request.project)
    told: set[int] = set()
    profile = profile_ids(ctx, selection, _profile_size(request))
    # An old fact is always followed by any newer fact that may have replaced it.
    older = _replacements(ctx, selection, profile)
    profile = [new for old in profile for new in (old, *(n for n in older if older[n] == old))]
    for position, title, share, memories in (
        (10, "Relevant now", 0.22, _relevant(ctx, request)),
        (12, "Pinned", 0.6, _pinned(ctx, request, most)),
        (15, "Profile", 0.3, load(ctx, list(dict.fromkeys(profile)))),
        (20, "Key facts", 0.15, varied(_key_facts(ctx, request, most + len(profile)))),
        (30, "Active projects", 0.1, _projects(ctx, request)),
        (50, "Recent episodes", 0.1, _episodes(ctx, request)),
        (60, "Chronic errors", 0.06, _errors(ctx, request)),
    ):
        untold = [memory for memory in memories if memory["id"] not in told][:most]
        told.update(memory["id"] for memory in untold)
        lines = [line(ctx, one, may_replace=older.get(one["id"])) for one in untold]
        yield BriefingSection(position, title, share, lines)


def _replacements(ctx: Context, selection: Selection, ids: list[int]) -> dict[int, int]:
    """Facts of a later day that may have replaced one of these, each with that one's id."""
    meanings = Meanings(ctx, selection)
    rows = ctx.db.rows(
        "select memory_id, slot, valid_from from json_each(:ids) "
        "cross join _memory_index on memory_id = value",
        ids=json.dumps(ids[:_CHECKED_FOR_NEWER]),
    )
    return {
        new.id: row["memory_id"]
        for row in rows
        for new in successors(ctx, meanings, row["slot"], SURELY_CLOSE)[:1]
        if new.occurred_at >= shift(row["valid_from"], days=1)
    }


def _profile_size(request: BriefingRequest) -> int:
    """About how many facts fit in the profile. The rest compete for a place in the key facts."""
    return 4 + request.max_chars // 250


def _relevant(ctx: Context, request: BriefingRequest) -> list[Memory]:
    if not request.query:
        return []
    # Messages are left out: anyone may have said them, and a briefing is taken on trust.
    filters = Filters.model_construct(kinds=[kind for kind in KIND_NAMES if kind != "message"])
    selection = selection_of(ctx, filters).within_project(request.project)
    found: list[Memory] = [
        *Search(ctx, filters, request.query, selection=selection).memories(10)[0]
    ]
    touch(ctx, found)
    return found


def _select(
    ctx: Context, request: BriefingRequest, source: str, where: str, order: str, most: int
) -> list[Memory]:
    selection = selection_of(ctx).within_project(request.project)
    ids = ctx.db.column(
        f"""
        select i.memory_id from {source}
        where {where} and {selection.sql}
        order by {order} limit :most
        """,
        since=shift(ctx.now, days=-RECENT_DAYS),
        most=most,
        now=ctx.now,
        **selection.params,
    )
    return load(ctx, ids)


def _pinned(ctx: Context, request: BriefingRequest, most: int) -> list[Memory]:
    source = "memories indexed by memories_pinned cross join _memory_index as i on i.memory_id = id"
    is_owners = "agent = 'owner' or 'pinned' in "
    is_owners += "(select field from _owners_marks as m where m.memory_id = i.memory_id)"
    return _select(ctx, request, source, "pinned", f"{is_owners} desc, importance desc, id", most)


def _key_facts(ctx: Context, request: BriefingRequest, most: int) -> list[Memory]:
    source = "_memory_index as i join memories on id = i.memory_id join _decay using (memory_id)"
    order = f"round(importance * (0.2 + 0.8 * {CURRENT_CONFIDENCE}), 1) desc, "
    order += f"coalesce({FROM_CORE_FILE}, false) desc, id desc"
    return _select(
        ctx, request, source, "i.kind in ('fact', 'insight') and not pinned", order, most
    )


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
