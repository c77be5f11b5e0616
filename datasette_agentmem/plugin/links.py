"""Linking the rows of canned queries, and of a few tables, to their pages."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup

from .cells import as_text
from .instance import DATABASE, instance
from .pages.shell import ROOT

Target = Callable[[Any], str | None]


def _to(path: str, column: str = "id") -> Target:
    return lambda row: f"{path}/{row[column]}"


def _with(path: str, name: str, column: str) -> Target:
    return lambda row: f"{path}?{urlencode({name: row[column]})}"


def _from_heartbeat(row: Any) -> str | None:
    pages = {
        "proposals": f"{ROOT}/approvals/{row['id']}",
        "budgets": f"{ROOT}/costs",
        "health": None,
    }
    return pages.get(row["section"], f"/{DATABASE}/tasks/{row['id']}")


_PERSON, _MEMORY = _to(f"{ROOT}/contacts"), _to(f"{ROOT}/memories")
#: By query or table, and then by column.
TARGETS: dict[str, dict[str, Target]] = {
    **{
        name: {"name": _PERSON}
        for name in (
            "contacts",
            "cold_contacts",
            "recent_contacts",
            "contacts_by_tags",
            "contact_search",
        )
    },
    **{name: {"id": _MEMORY} for name in ("facts", "episodes", "procedures", "insights", "errors")},
    **{name: {"text": _MEMORY} for name in ("facts_to_recheck", "recent_episodes", "open_errors")},
    "contact_history": {"name": _to(f"{ROOT}/contacts", "contact_id")},
    "active_projects": {"name": _MEMORY},
    "similar_memories": {"text": _MEMORY, "other_text": _to(f"{ROOT}/memories", "other_id")},
    "facts_about": {"id": _MEMORY}
    | {end: _with(f"{ROOT}/graph", "entity", end) for end in ("subject", "object")},
    "heartbeat": {"title": _from_heartbeat},
    "task_queue": {"title": _to(f"/{DATABASE}/tasks")},
    "system_health": {"agent": lambda row: f"{ROOT}/agents"},
    "daily_costs": {"date": lambda row: f"{ROOT}/costs?by=session_type"},
    "costs_by": {"name": lambda row: f"{ROOT}/costs"},
    "budget_status": {"period": lambda row: f"{ROOT}/costs"},
    "content_published": {"channel": _with(f"/{DATABASE}/content_items", "channel", "channel")},
    "content_stuck": {"title": _to(f"/{DATABASE}/content_items")},
    "uncovered_topics": {"topic": _with(f"/{DATABASE}/content_items", "topic", "topic")},
}


def linked(datasette: Any, request: Any, column: str, row: Any) -> Markup | None:
    target = request and TARGETS.get(request.url_vars.get("table"), {}).get(column)
    if not target:
        return None
    if "agentmem_is_owner" not in request.scope:
        request.scope["agentmem_is_owner"] = instance(datasette).is_owner(request.actor)
    try:
        path = request.scope["agentmem_is_owner"] and target(row)
    except LookupError:
        # The column that it needs has been left out of this view.
        return None
    link = Markup('<a href="{}">{}</a>')
    return link.format(datasette.urls.path(path), as_text(column, row)[:300]) if path else None
