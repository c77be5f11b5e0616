"""The Datasette hooks. In an instance whose configuration does not name us, each does nothing.

Every Datasette in the environment imports this module, so the rest is imported on first use.
"""

import sqlite3
from collections.abc import Callable, Generator
from typing import Any

from datasette import hookimpl

NAME = "datasette-agentmem"


def is_configured(datasette: Any) -> bool:
    return NAME in ((datasette.config or {}).get("plugins") or {})


@hookimpl
def register_commands(cli: Any) -> None:
    from ..cli import cli as agentmem

    cli.add_command(agentmem, name="agentmem")


@hookimpl
def startup(datasette: Any) -> Any:
    if not is_configured(datasette):
        return None
    from .lifecycle import start

    return start(datasette)


@hookimpl
def shutdown(datasette: Any) -> None:
    if is_configured(datasette):
        from .instance import instance

        instance(datasette).close()


@hookimpl
def register_routes(datasette: Any) -> list[tuple[str, Callable[..., Any]]]:
    if not is_configured(datasette):
        return []
    from .routes import ROUTES

    return ROUTES


@hookimpl
def asgi_wrapper(datasette: Any) -> Callable[[Any], Any]:
    if not is_configured(datasette):
        return lambda app: app
    from .middleware import Middleware

    return lambda app: Middleware(datasette, app)


@hookimpl
def permission_resources_sql(datasette: Any, actor: dict[str, Any] | None, action: str) -> Any:
    if not is_configured(datasette):
        return None
    from .permissions import rules

    return rules(datasette, actor, action)


# Last, so that our version of a SQL function replaces Datasette's own.
@hookimpl(trylast=True)
def prepare_connection(conn: sqlite3.Connection, database: str, datasette: Any) -> None:
    if is_configured(datasette):
        from .connections import prepare

        prepare(conn, database)


@hookimpl
def write_wrapper(datasette: Any, database: str) -> Any:
    if not is_configured(datasette):
        return None
    from .connections import guard_repair
    from .instance import DATABASE, instance

    def guard(conn: sqlite3.Connection) -> Any:
        yield from guard_repair(instance(datasette).gate.registry, conn)

    return guard if database == DATABASE else None


@hookimpl
def forbidden(datasette: Any, request: Any) -> Any:
    if not is_configured(datasette):
        return None
    from .pages.sign_in import explain_refusal

    return explain_refusal(datasette, request)


# This is a wrapper so that it can remove Datasette's default handler. Datasette runs every handler
# that is returned, even after one has answered.
@hookimpl(wrapper=True)
def handle_exception(
    datasette: Any, request: Any, exception: Exception
) -> Generator[None, list[Any], list[Any]]:
    handlers = yield
    if not is_configured(datasette) or datasette.pdb:
        return handlers
    from .error_pages import answer

    others = [h for h in handlers if getattr(h, "__module__", "") != "datasette.handle_exception"]
    return [*others, lambda: answer(datasette, request, exception)]


@hookimpl
def track_event(datasette: Any, event: Any) -> None:
    if is_configured(datasette) and event.name == "logout":
        from .pages.sign_in import end_session

        end_session(datasette, event.actor)


@hookimpl
def menu_links(datasette: Any, actor: dict[str, Any] | None) -> Any:
    return _navigation("menu", datasette, actor)


@hookimpl
def top_homepage(datasette: Any, request: Any) -> Any:
    return _navigation("banner", datasette, request)


@hookimpl
def jump_items_sql(datasette: Any, actor: dict[str, Any] | None, request: Any) -> Any:
    return _navigation("jump_items", datasette, actor, request)


@hookimpl
def table_actions(datasette: Any, actor: dict[str, Any] | None, database: str, table: str) -> Any:
    return _navigation("table_actions", datasette, actor, database, table)


@hookimpl
def view_actions(datasette: Any, actor: dict[str, Any] | None, database: str, view: str) -> Any:
    return _navigation("table_actions", datasette, actor, database, view)


@hookimpl
def row_actions(datasette: Any, actor: Any, database: str, table: str, row: Any) -> Any:
    return _navigation("row_actions", datasette, actor, database, table, row)


# This is a wrapper so that it can correct a link that datasette-write returns.
@hookimpl(wrapper=True, specname="row_actions")
def row_actions_mended(
    datasette: Any, request: Any, database: str, table: str, row: Any
) -> Generator[None, list[Any], list[Any]]:
    actions = yield
    if not is_configured(datasette):
        return actions
    from .row_editing import with_working_update

    return [with_working_update(datasette, request, database, table, row, actions)]


@hookimpl
def query_actions(datasette: Any, actor: Any, database: str, query_name: Any, params: Any) -> Any:
    return _navigation("query_actions", datasette, actor, database, query_name, params)


@hookimpl
def render_cell(
    row: Any, value: Any, column: str, database: str, datasette: Any, request: Any
) -> Any:
    if not is_configured(datasette):
        return None
    from .cells import linked, render
    from .instance import DATABASE

    link = database == DATABASE and linked(datasette, request, column, row)
    return link or render(database, column, value, row)


def _navigation(name: str, datasette: Any, *args: Any) -> Any:
    if not is_configured(datasette):
        return None
    from . import navigation

    return getattr(navigation, name)(datasette, *args)
