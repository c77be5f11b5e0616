"""What the pages share: who may open them, how they read, and how they are rendered."""

import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from datasette import Forbidden, NotFound, Request, Response

from ...core.errors import AgentMemError
from ...core.operations.context import OWNER_NAME
from ...core.text.quoting import count, visible
from ...core.text.times import age, format_utc
from ...costs.money import dollars
from ..instance import Instance, instance
from ..submissions import new_key
from .forms import RETRY, Forms, in_plain_words

ROOT = "/-/agentmem"
HEADERS = {
    # Another site must not be able to frame a page and steer a tap onto its buttons.
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
SECTIONS = {
    "": "Today",
    "/approvals": "Approvals",
    "/contacts": "People",
    "/tasks": "Tasks",
    "/search": "Memory",
    "/costs": "Costs",
    "/graph": "Graph",
    "/review": "Review",
    "/queries": "Queries",
    "/imports": "Imports",
    "/agents": "Agents",
    "/settings": "Settings",
}
#: The tabs that are always visible on a phone. The others are under "More".
DAILY_SECTIONS = list(SECTIONS)[:5]
#: Pages that belong to a section without being below its path.
_PARENTS = {"/memories": "/search", "/briefing": "/search"}

#: Calls an operation as the owner.
Call = Callable[..., dict[str, Any]]


def owners_only(datasette: Any, request: Request) -> Instance:
    """Return the plugin's instance, or raise `Forbidden` if the visitor is not the owner."""
    plugin = instance(datasette)
    if not plugin.is_owner(request.actor):
        raise Forbidden("Only the owner can open this page.")
    return plugin


def caller(plugin: Instance) -> Call:
    """Return a blocking function that calls operations as the owner. Check the visitor first."""
    return lambda operation, /, **args: plugin.gate.call(OWNER_NAME, operation, args)


async def show(
    datasette: Any, request: Request, page: str, read: Callable[[Call], dict[str, Any]]
) -> Response:
    """Render one of the owner's pages, with the context that `read` builds in a worker thread."""
    plugin = owners_only(datasette, request)
    try:
        context = await plugin.in_thread(lambda: read(caller(plugin)))
    except AgentMemError as error:
        if error.status == 404:
            raise NotFound(error.message) from error
        return await render(datasette, request, "problem", status=error.status, error=error)
    return await render(datasette, request, page, **context)


async def render(
    datasette: Any, request: Request, page: str, *, status: int = 200, **context: Any
) -> Response:
    """Render `agentmem_PAGE.html` with `context` and the helpers that every template uses."""
    plugin = instance(datasette)
    now = format_utc(plugin.store.now())

    def local(at: str, pattern: str = "%d %b %Y, %H:%M") -> str:
        return (
            datetime.fromisoformat(at).astimezone(plugin.store.zone).strftime(pattern).lstrip("0")
        )

    def day_name(day: str) -> str:
        """Format a local date as "today", "tomorrow", "yesterday" or "Mon 3 Mar"."""
        then, today = date.fromisoformat(day), date.fromisoformat(local(now, "%Y-%m-%d"))
        near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((then - today).days)
        year = "" if then.year == today.year else f" {then.year}"
        return near or f"{then:%a} {then.day} {then:%b}{year}"

    root = datasette.urls.path(ROOT)
    here = "/" + request.path.partition(f"{ROOT}/")[2]
    top = "/".join(here.split("/")[:2]).rstrip("/")
    query = re.sub(rf"&?{RETRY}=\w*$", "", request.query_string)
    shared = {
        "root": root,
        "here": here.rstrip("/"),
        "back": here + (f"?{query}" if query else ""),
        "forms": Forms(plugin.failed_forms.get(request.args.get(RETRY, ""))),
        "in_plain_words": in_plain_words,
        "sections": SECTIONS if plugin.is_owner(request.actor) else {},
        "daily_sections": DAILY_SECTIONS,
        "current_section": _PARENTS.get(top, top),
        "now": now,
        "age": lambda at: age(at, now),
        "local": local,
        "day_name": day_name,
        "form_key": new_key,
        "visible": visible,
        "count": count,
        "dollars": dollars,
    }
    html = await datasette.render_template(
        f"agentmem_{page}.html", shared | context, request=request
    )
    return Response.html(html, status=status, headers=dict(HEADERS))
