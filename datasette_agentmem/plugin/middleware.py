"""What happens to a request before Datasette routes it."""

import re
from contextlib import suppress
from typing import Any

from datasette import Request, Response, TokenInvalid
from datasette.utils import await_me_maybe

from ..core.errors import Forbidden, NotFound, StorageError
from ..core.storage.credentials import TOKEN_PREFIX
from ..core.text.quoting import FORMULA
from . import api, mcp
from .catalogue import attach_scratch, reports
from .instance import DATABASE, instance
from .routes import ROUTES

_API = "/-/agentmem/api/"
_OPENAPI = "/-/agentmem/openapi.json"
_CELL = re.compile(rb'"[^"]*(?:""[^"]*)*"|[^,\r\n]+')


class Middleware:
    def __init__(self, datasette: Any, app: Any) -> None:
        self._datasette = datasette
        self._app = app
        self._reports = {f"/{DATABASE}/{name}": report for name, report in reports().items()}

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        request = Request(scope, receive) if scope["type"] == "http" else None
        if request and self._path(request).rstrip("/") == mcp.PATH:
            await mcp.serve(instance(self._datasette), request, send)
        elif (response := request and await self._answer(request)) is None:
            is_csv = request and self._is_our_csv(self._path(request))
            await self._app(scope, receive, _guarding(send) if is_csv else send)
        else:
            await response.asgi_send(send)

    def _path(self, request: Request) -> str:
        base_url = self._datasette.setting("base_url")
        return "/" + str(request.scope["path"]).removeprefix(base_url).lstrip("/")

    def _is_our_csv(self, path: str) -> bool:
        return path.endswith(".csv") and path.removesuffix(".csv") in self._reports

    async def _is_owner(self, request: Request) -> bool:
        """Datasette has yet to work out the actor, so this asks the same hooks."""
        actors = []
        for found in self._datasette.pm.hook.actor_from_request(
            datasette=self._datasette, request=request
        ):
            with suppress(TokenInvalid):
                actors.append(await await_me_maybe(found))
        actor = next(filter(None, actors), request.scope.get("actor"))
        return instance(self._datasette).is_owner(actor)

    async def _answer(self, request: Request) -> Response | None:
        path = self._path(request)
        token = api.bearer_token(request)
        if token is not None and path.startswith(_API):
            # A token is not a cookie, so Datasette's actor hooks and CSRF check have no part here.
            return await api.call(instance(self._datasette), request, path.removeprefix(_API))
        if token is not None and token.startswith(TOKEN_PREFIX) and path != _OPENAPI:
            hint = f"Call {_API}<operation>. {_OPENAPI} lists them."
            if path.startswith("/-/agentmem/") and not any(re.match(r, path) for r, _ in ROUTES):
                return api.failure(NotFound("There is nothing at this address.", hint=hint))
            return api.failure(Forbidden("An agent's token reaches operations only.", hint=hint))
        try:
            instance(self._datasette).store.check_files()
        except StorageError as error:
            return api.failure(error)
        # Datasette says "not found" before "forbidden", which would tell what exists.
        if path.startswith("/scratch_") and not await self._is_owner(request):
            theirs = self._datasette.databases.keys() - set(instance(self._datasette).databases)
            if re.split("[/.]", path)[1] not in theirs:
                return Response.error("Only the owner can open this.", 403)
        # A viewer must be let into the instance, which would also show them its configuration.
        is_closed = re.match(r"/-/config\b", path) and instance(self._datasette).private
        if is_closed and not await self._is_owner(request):
            return Response.error("Only the owner can open this.", 403)
        await attach_scratch(self._datasette)
        return self._check_parameters(request, path)

    def _check_parameters(self, request: Request, path: str) -> Response | None:
        report = self._reports.get(path.partition(".")[0])
        if problem := report and report.misfit(request.args):
            return Response.error(problem) if "." in path else Response.text(problem, 400)
        return None


def _guarding(send: Any) -> Any:
    """Datasette has no hook for its CSV, so its cells are made safe on their way out."""
    pieces: list[bytes] = []
    is_rows = False

    async def guarded(event: dict[str, Any]) -> None:
        nonlocal is_rows
        if event["type"] == "http.response.start":
            is_rows = event["status"] == 200
        elif is_rows:
            pieces.append(event.get("body", b""))
            if event.get("more_body"):
                return
            event = event | {"body": _CELL.sub(_safe_cell, b"".join(pieces))}
        await send(event)

    return guarded


def _safe_cell(found: re.Match[bytes]) -> bytes:
    """As in our own CSV, text that a spreadsheet would run starts with an apostrophe."""
    cell = found[0]
    is_quoted = cell.startswith(b'"')
    text = cell[1:-1] if is_quoted else cell
    if re.match(FORMULA.encode(), text) and not re.fullmatch(rb"-\d+(\.\d+)?(e[+-]\d+)?", text):
        text = b"'" + text
    # Some spreadsheets split an unquoted cell at a semicolon or a tab.
    return b'"%b"' % text if is_quoted or re.search(rb"[;\t]", text) else text
