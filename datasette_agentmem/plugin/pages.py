"""What the owner's pages share, and the overview that leads to the rest."""

from typing import Any

from datasette import Forbidden, Request, Response
from markupsafe import Markup

from ..core.text import visible
from ..core.times import age, stamp
from .instance import DATABASE, Instance, instance

_HEADERS = {
    # Another site must not be able to frame a page and steer a tap onto its buttons.
    "Content-Security-Policy": "frame-ancestors 'none'",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
}


def owners_only(datasette: Any, request: Request) -> Instance:
    plugin = instance(datasette)
    if not plugin.is_owner(request.actor):
        raise Forbidden("Only the owner can open this page.")
    return plugin


async def render(
    datasette: Any, request: Request, page: str, *, status: int = 200, **context: Any
) -> Response:
    context["visible"] = visible
    html = await datasette.render_template(f"agentmem_{page}.html", context, request=request)
    return Response.html(html, status=status, headers=dict(_HEADERS))


async def menu(datasette: Any, actor: dict[str, Any] | None) -> list[dict[str, str]]:
    plugin = instance(datasette)
    if not plugin.is_owner(actor):
        return []
    count = (await plugin.as_owner("approvals.list", limit=1))["pending_count"]
    return [
        {"href": datasette.urls.path("/-/agentmem"), "label": "Agent memory"},
        {
            "href": datasette.urls.path("/-/agentmem/approvals"),
            "label": f"Approvals ({count})" if count else "Approvals",
        },
    ]


async def waiting_banner(datasette: Any, request: Request) -> Markup | None:
    """A link to the inbox that says how much is in it, so that no queue builds up unseen."""
    plugin = instance(datasette)
    if not plugin.is_owner(request.actor):
        return None
    waiting = await plugin.as_owner("approvals.list", limit=1)
    text = "Nothing is waiting for your approval"
    if waiting["pending_count"]:
        oldest = age(waiting["oldest_pending_at"], stamp(plugin.store.now()))
        text = f"{waiting['pending_count']} waiting for your approval, the oldest for {oldest}"
    url = datasette.urls.path("/-/agentmem/approvals")
    return Markup('<p><a href="{}"><strong>{}</strong></a></p>').format(url, text)


async def overview(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    queries = await datasette.list_queries(DATABASE, actor=request.actor, limit=100)
    return await render(
        datasette,
        request,
        "overview",
        banner=await waiting_banner(datasette, request),
        scratch=plugin.databases[1:],
        agents=(await plugin.as_owner("agents.list"))["rows"],
        queries=queries.queries,
        api_url=datasette.absolute_url(request, datasette.urls.path("/-/agentmem/api")),
    )
