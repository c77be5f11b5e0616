"""Links to our pages from Datasette's menus, home page and actions, for those who may open them."""

from typing import Any
from urllib.parse import urlencode

from datasette import Request
from datasette.jump import JumpSQL
from markupsafe import Markup

from ..core.text.folding import every_prefix
from ..core.text.times import age, format_utc
from ..crm.queries import JUMP_SQL
from .catalogue import declared, reports
from .cells import filled
from .instance import DATABASE, instance
from .pages.shell import ROOT, SECTIONS

Actor = dict[str, Any] | None
Links = list[dict[str, str]]

_MORE_PAGES = {"/briefing": "Briefing"}


async def menu(datasette: Any, actor: Actor) -> Links:
    plugin = instance(datasette)
    if not plugin.is_owner(actor):
        return [_link(datasette, "/queries", "Queries")] if plugin.is_viewer(actor) else []
    count = (await plugin.as_owner("approvals.list", limit=1))["pending_count"]
    labels = {"": "Agent memory", "/approvals": f"Approvals ({count})" if count else "Approvals"}
    return [_link(datasette, path, label) for path, label in (SECTIONS | labels).items()]


async def banner(datasette: Any, request: Request) -> Markup | None:
    """Show the owner how many proposals are waiting, on Datasette's home page."""
    plugin, root = instance(datasette), datasette.urls.path(ROOT)
    if not plugin.is_owner(request.actor):
        link = Markup('<p><a href="{}/queries">The queries that you may run</a></p>').format(root)
        return link if plugin.is_viewer(request.actor) else None
    waiting = await plugin.as_owner("approvals.list", limit=1)
    text = "Nothing is waiting for your approval"
    if waiting["pending_count"]:
        oldest = age(waiting["oldest_pending_at"], format_utc(plugin.store.now()))
        text = f"{waiting['pending_count']} waiting for your approval, the oldest for {oldest}"
    return Markup(
        '<p><a href="{0}"><strong>Open the overview</strong></a> · '
        '<a href="{0}/approvals">{1}</a></p>'
    ).format(root, text)


def jump_items(datasette: Any, actor: Actor, request: Request) -> list[JumpSQL]:
    # Datasette runs this SQL for anyone, with no check of its own.
    if not instance(datasette).is_owner(actor):
        return []
    root = datasette.urls.path(ROOT)
    pages = [
        JumpSQL.menu_item(label=label, url=root + path, description="Agent memory")
        for path, label in (SECTIONS | _MORE_PAGES).items()
    ]
    typed = (request.args.get("q") or "").strip()
    params = {"url": f"{root}/contacts/", "typed": typed, "words": every_prefix(typed)}
    return [*pages, JumpSQL(JUMP_SQL, params, DATABASE)]


def table_actions(datasette: Any, actor: Actor, database: str, table: str) -> Links:
    page = database == DATABASE and declared("table_pages").get(table)
    return [_link(datasette, *page)] if page and instance(datasette).is_owner(actor) else []


def row_actions(datasette: Any, actor: Actor, database: str, table: str, row: Any) -> Links:
    page = database == DATABASE and declared("row_pages").get(table)
    if not (page and instance(datasette).is_owner(actor)):
        return []
    return [{"href": datasette.urls.path(filled(page, row)), "label": "Open its own page"}]


def query_actions(datasette: Any, actor: Actor, database: str, name: str, params: Any) -> Links:
    if not (database == DATABASE and name in reports() and instance(datasette).is_owner(actor)):
        return []
    given = {key: params[key] for key in reports()[name].parameters if params.get(key)}
    return [_link(datasette, f"/queries/{name}?{urlencode(given)}", "Share a link to this")]


def _link(datasette: Any, path: str, label: str) -> dict[str, str]:
    return {"href": datasette.urls.path(ROOT + path), "label": label}
