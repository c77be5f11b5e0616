"""Leading from Datasette's own menus, home page and actions to ours. None of it is for others."""

from typing import Any
from urllib.parse import urlencode

from datasette import Request
from datasette.jump import JumpSQL
from markupsafe import Markup

from ..core.text.folding import every_prefix
from ..core.text.times import age, format_utc
from ..shares.canned import REPORTS
from .instance import DATABASE, instance
from .pages.shell import ROOT, SECTIONS

Actor = dict[str, Any] | None
Links = list[dict[str, str]]

_MORE_PAGES = {"/review": "Review", "/briefing": "Briefing"}
_TABLE_PAGES = {
    "memories": ("/search", "Search as the agent does"),
    "facts": ("/review", "Review near-duplicates and old facts"),
    "entities": ("/graph", "Draw the graph"),
    "api_calls": ("/costs", "Chart the costs"),
    "proposals": ("/approvals", "Open the approvals"),
    "agents": ("/agents", "Manage tokens and scopes"),
    "policies": ("/agents", "Set the policy"),
    "shares": ("/queries", "Manage shared links"),
}


async def menu(datasette: Any, actor: Actor) -> Links:
    plugin = instance(datasette)
    if not plugin.is_owner(actor):
        return [_link(datasette, "/queries", "Queries")] if plugin.is_viewer(actor) else []
    count = (await plugin.as_owner("approvals.list", limit=1))["pending_count"]
    labels = {"": "Agent memory", "/approvals": f"Approvals ({count})" if count else "Approvals"}
    return [_link(datasette, path, label) for path, label in (SECTIONS | labels).items()]


async def banner(datasette: Any, request: Request) -> Markup | None:
    """It says how much is waiting, so that no queue builds up unseen."""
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
    people = """
        select 'contact' as type, name as label, company as description, :url || rowid as url,
          :typed as search_text, null as display_name
        from contacts_fts where contacts_fts match :words limit 10
    """
    typed = (request.args.get("q") or "").strip()
    params = {"url": f"{root}/contacts/", "typed": typed, "words": every_prefix(typed)}
    return [*pages, JumpSQL(people, params, DATABASE)]


def table_actions(datasette: Any, actor: Actor, database: str, table: str) -> Links:
    is_ours = database == DATABASE and table in _TABLE_PAGES and instance(datasette).is_owner(actor)
    return [_link(datasette, *_TABLE_PAGES[table])] if is_ours else []


def row_actions(datasette: Any, actor: Actor, database: str, table: str, row: Any) -> Links:
    is_ours = database == DATABASE and table in ("contacts", "memories")
    if not (is_ours and instance(datasette).is_owner(actor)):
        return []
    return [_link(datasette, f"/{table}/{row['id']:d}", "Open its own page")]


def query_actions(datasette: Any, actor: Actor, database: str, name: str, params: Any) -> Links:
    if not (database == DATABASE and name in REPORTS and instance(datasette).is_owner(actor)):
        return []
    given = {key: params[key] for key in REPORTS[name].parameters if params.get(key)}
    return [_link(datasette, f"/queries/{name}?{urlencode(given)}", "Share a link to this")]


def _link(datasette: Any, path: str, label: str) -> dict[str, str]:
    return {"href": datasette.urls.path(ROOT + path), "label": label}
