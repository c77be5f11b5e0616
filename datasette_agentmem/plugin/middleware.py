"""What happens to a request before Datasette routes it."""

import re
from typing import Any

from datasette import Request, Response

from ..app import reports
from ..core.credentials import TOKEN_PREFIX
from ..core.errors import Forbidden
from . import api
from .instance import DATABASE, instance
from .scratch import attach_scratch

_API = "/-/agentmem/api/"
_OPENAPI = "/-/agentmem/openapi.json"


class Middleware:
    def __init__(self, datasette: Any, app: Any) -> None:
        self._datasette = datasette
        self._app = app
        self._numbers = {f"/{DATABASE}/{report.name}": report.numbers for report in reports()}

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        response = await self._answer(Request(scope, receive)) if scope["type"] == "http" else None
        if response is None:
            await self._app(scope, receive, send)
        else:
            await response.asgi_send(send)

    async def _answer(self, request: Request) -> Response | None:
        base_url = self._datasette.setting("base_url")
        path = "/" + request.scope["path"].removeprefix(base_url).lstrip("/")
        token = api.bearer_token(request)
        if token is not None and path.startswith(_API):
            # A token is not a cookie, so Datasette's actor hooks and CSRF check have no part here.
            return await api.call(instance(self._datasette), request, path.removeprefix(_API))
        if token is not None and token.startswith(TOKEN_PREFIX) and path != _OPENAPI:
            hint = f"Call {_API}<operation>. {_OPENAPI} lists them."
            return api.failure(Forbidden("An agent's token reaches operations only.", hint=hint))
        await attach_scratch(self._datasette)
        return self._check_numbers(request, path)

    def _check_numbers(self, request: Request, path: str) -> Response | None:
        """SQL would read a canned query's "sixty" as 0, and give a wrong answer without a word."""
        for name in self._numbers.get(path.partition(".")[0], ()):
            if not re.fullmatch(r"( *[0-9]{1,18} *)?", request.args.get(name) or ""):
                message = f"{name} must be a whole number, or blank for the default."
                return Response.error(message) if "." in path else Response.text(message, 400)
        return None
