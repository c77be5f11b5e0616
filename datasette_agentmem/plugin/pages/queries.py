"""A canned query's page and CSV, for the owner and for viewers.

The middleware routes requests for /agentmem/NAME here, because Datasette's own page has no paging
and its CSV silently stops at `max_returned_rows`.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from datasette import Forbidden, NotFound, Request, Response
from datasette.resources import QueryResource
from datasette.utils import add_cors_headers, await_me_maybe

from ...core.errors import LimitExceeded, RateLimited
from ...core.operations.reports import BadParameter, Report
from ...formats.export import rows_as_csv
from .. import api
from ..catalogue import declared, filters, is_canned, reports
from ..cells import linked
from ..downloads import attachment, plain_csv, send_csv
from ..guests import Run
from ..instance import DATABASE, instance
from .result_tables import PAGE_ROWS, read_table
from .shell import render


async def results(datasette: Any, request: Request) -> Response:
    plugin, report = instance(datasette), await _permitted(datasette, request)
    values = {name: request.args.get(name) or "" for name in report.parameters}
    given: dict[str, str] = {}
    table, error = None, None
    try:
        given = report.read(values)
        values = {name: given.get(name, "") for name in values}
        with _admitted(datasette, request) as run:
            link = partial(linked, datasette, request)
            table = await read_table(plugin, run, request, report, given, link)
    except (BadParameter, LimitExceeded, RateLimited) as refusal:
        error = refusal

    def address(ending: str = "", **changed: Any) -> str:
        query = urlencode({name: value for name, value in (given | changed).items() if value})
        return f"{datasette.urls.query(DATABASE, report.name)}{ending}{'?' * bool(query)}{query}"

    response = await render(
        datasette,
        request,
        "query",
        status=error.status if error else 200,
        here="/queries",
        about=declared("queries")[report.name],
        filters=filters(report.name),
        values=values,
        table=table,
        error=error,
        address=address,
        # A blank limit means every row, unless the query has a default.
        more=table and report.has_default_limit and table["last"] + PAGE_ROWS,
        actions=await _actions(datasette, request, report, values),
    )
    alternate = datasette.absolute_url(request, address(".json"))
    response.headers["Link"] = f'<{alternate}>; rel="alternate"; type="application/json+datasette"'
    return response


async def download(datasette: Any, request: Request, send: Any) -> Response | None:
    """Stream a query's CSV. It accepts Datasette's `_dl` and `_header`, and `_bom` for Excel."""
    report = await _permitted(datasette, request)
    headers = {"Content-Type": "text/plain; charset=utf-8"}
    if request.args.get("_dl"):
        headers = attachment(report)
    if datasette.cors:
        add_cors_headers(headers)

    def lines(columns: list[str], rows: Iterable[Mapping[str, Any]]) -> Iterable[str]:
        writer = rows_as_csv if request.args.get("_bom") else plain_csv
        return islice(writer(columns, rows), request.args.get("_header") == "off", None)

    try:
        given = report.read(request.args)
        with _admitted(datasette, request) as run:
            await send_csv(instance(datasette), run, send, report, given, lines, headers)
    except BadParameter as error:
        return Response.error(error.message)
    except (LimitExceeded, RateLimited) as error:
        return api.failure(error)
    return None


async def _permitted(datasette: Any, request: Request) -> Report:
    name = request.url_vars["query"]
    resource = QueryResource(database=DATABASE, query=name)
    if not await datasette.allowed(action="view-query", resource=resource, actor=request.actor):
        raise Forbidden("You do not have permission to view this query")
    if not await is_canned(datasette, name):
        raise NotFound("There is no such canned query.")
    return reports()[name]


def _admitted(datasette: Any, request: Request) -> AbstractContextManager[Run]:
    """Return a context that gives the function to run queries with. Viewers are rate limited."""
    plugin = instance(datasette)
    if plugin.is_owner(request.actor):
        return nullcontext(partial(plugin.in_thread, kind="slow"))
    return plugin.guests.admit(json.dumps((request.actor or {}).get("id")))


async def _actions(
    datasette: Any, request: Request, report: Report, values: dict[str, str]
) -> list[dict[str, str]]:
    """Return the action links that Datasette's own page would show, from every plugin."""
    links = []
    for found in datasette.pm.hook.query_actions(
        datasette=datasette,
        actor=request.actor,
        database=DATABASE,
        query_name=report.name,
        request=request,
        sql=report.canned_sql,
        params=values,
    ):
        links += [link for link in await await_me_maybe(found) or () if "href" in link]
    if instance(datasette).is_owner(request.actor):
        query = urlencode({"sql": report.canned_sql, **values})
        href = f"{datasette.urls.database(DATABASE)}/-/query?{query}"
        links.append({"href": href, "label": "Edit SQL"})
    return links
