"""The list of canned queries, making a link to one, and what a shared link shows."""

from collections.abc import Iterable, Mapping
from typing import Any

from datasette import NotFound, Request, Response

from ...core.errors import AgentMemError, InternalError, InvalidInput, LimitExceeded, RateLimited
from ...core.operations.context import OWNER_NAME
from ...core.operations.reports import BadParameter
from ...formats.export import rows_as_csv
from ...shares.links import Shared, allowed_by, is_loopback, shared_columns
from .. import api
from ..catalogue import declared, filters, reports
from ..downloads import attachment, send_csv
from ..instance import instance
from .forms import Args, Button, Done
from .result_tables import read_table
from .shell import HEADERS, ROOT, Call, render, show

# A shared link's URL is its credential, so keep it out of referrers and search engines.
_UNLISTED = HEADERS | {
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow",
    "X-Content-Type-Options": "nosniff",
}


async def queries(datasette: Any, request: Request) -> Response:
    listed: dict[str, Any] = {"queries": declared("queries")}
    if instance(datasette).is_viewer(request.actor):
        return await render(datasette, request, "queries", links=None, **listed)

    def read(call: Call) -> dict[str, Any]:
        links = call("shares.list")
        return listed | {
            "links": links["rows"],
            "truncated": links["truncated"],
            "filters": {name: filters(name) for name in reports()},
            **_link_addresses(datasette, request),
        }

    return await show(datasette, request, "queries", read)


async def share(datasette: Any, request: Request) -> Response:
    def read(call: Call) -> dict[str, Any]:
        if (name := request.url_vars["query"]) not in reports():
            raise NotFound("There is no such canned query.")
        return {
            "name": name,
            "query": declared("queries")[name],
            "filters": filters(name),
            "params": {key: request.args.get(key) or "" for key in reports()[name].parameters},
            **_link_addresses(datasette, request),
        }

    return await show(datasette, request, "share", read)


def _link_addresses(datasette: Any, request: Request) -> dict[str, Any]:
    """Return whether links use a loopback address, and the request's address if that does not."""
    used = datasette.absolute_url(request, datasette.urls.path(f"{ROOT}/shared/"))
    return {
        "is_loopback": is_loopback(instance(datasette).store.url()),
        "other_address": None if is_loopback(used) else used,
    }


async def shared(datasette: Any, request: Request, send: Any) -> Response | None:
    """Serve a shared link to anyone. Only its key, extension and paging parameter are read."""
    key, _, ending = request.url_vars["key"].partition(".")
    try:
        response = await _open(datasette, request, send, key[:100], ending)
    except AgentMemError as error:
        # Any other error may name the owner's files.
        if error.status not in (400, 403) and not isinstance(error, LimitExceeded | RateLimited):
            error = InternalError("This cannot be shown just now.", hint="Try again later.")
        response = api.failure(error)
        if not ending:
            page = await render(datasette, request, "shared", status=error.status, error=error)
            page.headers.update(response.headers)
            response = page
    if response:
        response.headers.update(_UNLISTED)
    return response


async def _open(
    datasette: Any, request: Request, send: Any, key: str, ending: str
) -> Response | None:
    plugin = instance(datasette)

    def check() -> Shared:
        with plugin.store.connect() as db:
            return allowed_by(plugin.gate.context(db), key)

    report, given, expires_at = await plugin.guests.lanes.run(check)
    about = declared("queries")[report.name]
    with plugin.guests.admit(key) as run:
        if ending == "json":
            args = {"key": key, "offset": request.args.get("_offset") or 0}
            found = await run(lambda: plugin.gate.call(OWNER_NAME, "shares.open", args))
            return Response.json(found | {"title": about["title"]})
        if ending == "csv":
            await send_csv(plugin, run, send, report, given, _csv, _UNLISTED | attachment(report))
            return None
        if ending:
            raise NotFound("A link ends in .json, .csv or nothing.")
        table = await read_table(plugin, run, request, report, given)
    applied = {
        one["label"]: value
        for name, one in filters(report.name).items()
        if (value := given.get(name) or str(one.get("blank", "")))
    }
    return await render(
        datasette,
        request,
        "shared",
        about=about,
        key=key,
        table=table,
        applied=applied,
        expires_at=expires_at,
        is_loopback=plugin.is_owner(request.actor) and is_loopback(request.url),
    )


def _csv(columns: list[str], rows: Iterable[Mapping[str, Any]]) -> Iterable[str]:
    return rows_as_csv(shared_columns(columns), rows)


def _checked(args: Args, call: Call) -> Args:
    """Validate the link's parameters here, so that an error can name the field by its label."""
    if report := reports().get(args.get("query", "")):
        try:
            report.read(args.get("params", {}))
        except BadParameter as error:
            label = filters(report.name)[error.name]["label"]
            raise InvalidInput(
                f"“{label}” must be {error.wanted}.", hint="You can also leave it blank."
            ) from error
    return args


def _made(link: Args, back: str) -> Done:
    return Done("The link is ready. It is first in the list below.", page="queries")


BUTTONS = {
    "shares.add": Button(_made, _checked),
    "shares.revoke": Button("That link no longer works."),
}
