"""The JSON API: HTTP requests in, calls to the gate, JSON replies out."""

import json
import logging
from typing import Any
from urllib.parse import parse_qs

from datasette import PayloadTooLarge, Request, Response

from ..core.errors import (
    AgentMemError,
    InternalError,
    InvalidInput,
    LimitExceeded,
    MethodNotAllowed,
    Unauthenticated,
)
from ..core.operations.context import OWNER_NAME
from ..core.operations.operation import READ
from .instance import Instance, instance
from .openapi import describe

MAX_BODY_BYTES = 16 * 1024 * 1024

logger = logging.getLogger(__name__)


def bearer_token(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


async def call_route(datasette: Any, request: Request) -> Response:
    return await call(instance(datasette), request, request.url_vars["operation"])


async def call(plugin: Instance, request: Request, name: str) -> Response:
    operation = plugin.operations.get(name)
    methods = ("GET", "POST") if operation is None or operation.effect is READ else ("POST",)
    try:
        token = _credential(plugin, request)
        body = await _body(request) if request.method == "POST" else b""

        # One hop to a thread does everything that touches a file.
        def work() -> dict[str, Any]:
            caller = OWNER_NAME if token is None else plugin.gate.identify(token)
            if request.method not in methods:
                raise MethodNotAllowed(
                    f"{name} does not answer {request.method}.", hint="POST a JSON object to it."
                )
            arguments = _query_arguments(request) | _body_arguments(body)
            key = request.headers.get("idempotency-key")
            return plugin.gate.call(caller, name, arguments, idempotency_key=key)

        reply = await plugin.in_thread(work, plugin.kind_of(name))
        return _json(reply, 202 if reply.get("pending") is True else 200)
    except AgentMemError as error:
        response = failure(error)
        if isinstance(error, MethodNotAllowed):
            response.headers["Allow"] = ", ".join(methods)
        return response
    except Exception:
        logger.exception("%s failed", name)
        hint = "The server's log has the details."
        return failure(InternalError(f"{name} failed unexpectedly.", hint=hint))


async def openapi_route(datasette: Any, request: Request) -> Response:
    plugin = instance(datasette)
    try:
        if (token := _credential(plugin, request)) is not None:
            await plugin.in_thread(lambda: plugin.gate.identify(token))
    except AgentMemError as error:
        return failure(error)
    base = datasette.urls.path("/-/agentmem/api")
    return _json(await plugin.in_thread(lambda: describe(plugin.operations.values(), base)), 200)


def failure(error: AgentMemError) -> Response:
    response = _json(error.body(), error.status)
    if isinstance(error, Unauthenticated):
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _credential(plugin: Instance, request: Request) -> str | None:
    """The token still to be checked, or None for the signed-in owner."""
    token = bearer_token(request)
    if token is None and not plugin.is_owner(request.actor):
        raise token_needed()
    return token


def token_needed() -> Unauthenticated:
    error = Unauthenticated(
        "This needs an agent's token.",
        hint="Send the header `Authorization: Bearer <token>`. "
        "The owner creates a token with `agentmem agents add NAME`.",
    )
    # Like every other page here; 401 is kept for a token that was sent and is no good.
    error.status = 403
    return error


async def _body(request: Request) -> bytes:
    try:
        body: bytes = await request.post_body(max_bytes=MAX_BODY_BYTES)
    except PayloadTooLarge:
        raise LimitExceeded(
            f"The request is larger than {MAX_BODY_BYTES // 2**20} MiB.",
            hint="Split it into smaller calls.",
        ) from None
    return body


def _query_arguments(request: Request) -> dict[str, Any]:
    values = parse_qs(request.query_string, keep_blank_values=True)
    return {name: found[0] if len(found) == 1 else found for name, found in values.items()}


def _body_arguments(body: bytes) -> dict[str, Any]:
    hint = 'Send a JSON object of arguments in UTF-8, such as {"limit": 5}.'
    try:
        arguments = json.loads(body) if body.strip() else {}
    except RecursionError:
        raise LimitExceeded("The JSON is nested too deeply.", hint="Flatten it.") from None
    except ValueError as error:
        raise InvalidInput(f"The body is not JSON: {error}.", hint=hint) from None
    if not isinstance(arguments, dict):
        raise InvalidInput("The body is JSON, but not an object.", hint=hint)
    return arguments


def _json(body: dict[str, Any], status: int) -> Response:
    return Response(
        json.dumps(body, ensure_ascii=False).encode(errors="replace"),
        status=status,
        headers={"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"},
        content_type="application/json; charset=utf-8",
    )
