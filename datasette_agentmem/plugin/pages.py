"""What the owner's pages share, and the overview that leads to the rest."""

from typing import Any

from datasette import Forbidden, Request, Response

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
    html = await datasette.render_template(f"agentmem_{page}.html", context, request=request)
    return Response.html(html, status=status, headers=dict(_HEADERS))


def menu(datasette: Any, actor: dict[str, Any] | None) -> list[dict[str, str]]:
    if not instance(datasette).is_owner(actor):
        return []
    return [{"href": datasette.urls.path("/-/agentmem"), "label": "Agent memory"}]


async def overview(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    queries = await datasette.list_queries(DATABASE, actor=request.actor, limit=100)
    return await render(
        datasette,
        request,
        "overview",
        agents=(await plugin.as_owner("agents.list"))["rows"],
        queries=queries.queries,
        api_url=datasette.absolute_url(request, datasette.urls.path("/-/agentmem/api")),
    )
