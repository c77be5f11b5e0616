"""What happens to a request before Datasette routes it."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlencode

from datasette import Request, Response, TokenInvalid
from datasette.utils import await_me_maybe, tilde_decode

from ..core.errors import Forbidden, NotFound, StorageError
from ..core.operations.reports import BadParameter
from ..core.storage.credentials import TOKEN_PREFIX
from . import api, mcp
from .base_url import without_prefix
from .catalogue import attach_scratch, is_canned, reports
from .instance import DATABASE, instance
from .pages.shell import ROOT, render
from .routes import ROUTES

_API = "/-/agentmem/api/"
_OPENAPI = "/-/agentmem/openapi.json"
_QUERY = re.compile(rf"/{DATABASE}/(\w+)(\.\w+|)")


class Middleware:
    def __init__(self, datasette: Any, app: Any) -> None:
        self._datasette = datasette
        self._app = app

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request = Request(scope, receive)
        path = self._path(request)
        if path.rstrip("/") == mcp.PATH:
            await mcp.serve(instance(self._datasette), request, send)
        elif response := await self._answer(request, path):
            await response.asgi_send(send)
        elif request.method in ("GET", "HEAD"):
            await self._get(request, path, send)
        else:
            await self._app(scope, receive, send)

    async def _get(self, request: Request, path: str, send: Any) -> None:
        """Route a GET.

        We serve a canned query's page and CSV, and Datasette serves everything else.
        """
        named = _QUERY.fullmatch(tilde_decode(path))
        if not (named and await is_canned(self._datasette, named[1])):
            scope, send = without_prefix(self._datasette.setting("base_url"), request, send)
            await self._app(scope, request.receive, send)
            return
        scope, (name, ending) = dict(request.scope), named.groups()
        if ending in ("", ".csv"):
            path = str(self._datasette.urls.path(f"{ROOT}/queries/{name}/rows{ending}"))
            scope |= {"path": path, "raw_path": path.encode()}
        else:
            report = reports()[name]
            try:
                given = report.read(request.args)
            except BadParameter as error:
                await Response.error(error.message).asgi_send(send)
                return
            pairs = parse_qsl(request.query_string, keep_blank_values=True)
            others = [pair for pair in pairs if pair[0] not in report.parameters]
            scope["query_string"] = urlencode([*given.items(), *others]).encode()
        await self._app(scope, request.receive, send)

    def _path(self, request: Request) -> str:
        base_url = self._datasette.setting("base_url")
        return "/" + str(request.scope["path"]).removeprefix(base_url).lstrip("/")

    async def _is_owner(self, request: Request) -> bool:
        """Check for the owner by calling the actor hooks, which Datasette has not yet run."""
        actors = []
        for found in self._datasette.pm.hook.actor_from_request(
            datasette=self._datasette, request=request
        ):
            with suppress(TokenInvalid):
                actors.append(await await_me_maybe(found))
        actor = next(filter(None, actors), request.scope.get("actor"))
        return instance(self._datasette).is_owner(actor)

    async def _answer(self, request: Request, path: str) -> Response | None:
        token = api.bearer_token(request)
        if token is not None and path.startswith(_API):
            # Datasette's actor hooks and CSRF check are for cookies, so a call with a token skips
            # them.
            return await api.call(instance(self._datasette), request, path.removeprefix(_API))
        if token is not None and token.startswith(TOKEN_PREFIX) and path != _OPENAPI:
            hint = f"Call {_API}<operation>. {_OPENAPI} lists them."
            if path.startswith("/-/agentmem/") and not any(re.match(r, path) for r, _ in ROUTES):
                return api.failure(NotFound("There is nothing at this address.", hint=hint))
            return api.failure(
                Forbidden("An agent's token can only be used to call operations.", hint=hint)
            )
        try:
            instance(self._datasette).store.check_files()
        except StorageError as error:
            return api.failure(error)
        # Datasette answers "not found" before it checks permissions, which would reveal which
        # scratch databases exist.
        if path.startswith("/scratch_") and not await self._is_owner(request):
            theirs = self._datasette.databases.keys() - set(instance(self._datasette).databases)
            if re.split("[/.]", path)[1] not in theirs:
                return await self._refuse(request)
        # Viewers need the view-instance permission, which would also let them read /-/config.
        is_closed = re.match(r"/-/config\b", path) and instance(self._datasette).private
        if is_closed and not await self._is_owner(request):
            return await self._refuse(request)
        await attach_scratch(self._datasette)
        return None

    async def _refuse(self, request: Request) -> Response:
        if "text/html" in request.headers.get("accept", ""):
            return await render(self._datasette, request, "sign_in", status=403, state="needed")
        return Response.error("Only the owner can open this.", 403)
