"""The JSON API: HTTP requests in, calls to the gate, JSON replies out."""

import json
import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qs

from datasette import Request, Response
from pydantic import ValidationError

from ..core.errors import (
    AgentMemError,
    InternalError,
    InvalidInput,
    LimitExceeded,
    MethodNotAllowed,
    RateLimited,
    Unauthenticated,
)
from ..core.operations.operation import READ
from ..core.text import bounded_json
from ..oversight import approvals
from .callers import Visitor, header
from .instance import Instance, instance
from .openapi import describe

logger = logging.getLogger(__name__)
_encode = json.JSONEncoder(ensure_ascii=False).encode


def bearer_token(request: Request) -> str | None:
    scheme, _, token = (header(request, b"authorization") or "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


async def call_route(datasette: Any, request: Request) -> Response:
    return await call(instance(datasette), request, request.url_vars["operation"])


async def call(plugin: Instance, request: Request, name: str) -> Response:
    operation = plugin.operations.get(name)
    methods = ("GET", "POST") if operation is None or operation.effect is READ else ("POST",)
    try:
        visitor = plugin.visitor(_credential(plugin, request))
        async with visitor.admit(request) as body:

            def arguments() -> dict[str, Any]:
                if request.method not in methods:
                    raise MethodNotAllowed(
                        f"{name} does not answer {request.method}.",
                        hint="POST a JSON object to it.",
                    )
                return _query_arguments(request) | _body_arguments(body)

            # Everything that touches a file or scales with the request's size runs in a thread, in
            # a single call, so that it cannot block the event loop.
            def work() -> Response:
                reply = visitor.call(name, arguments(), header(request, b"idempotency-key"))
                return _json(reply, 202 if reply.get("pending") is True else 200)

            if operation is approvals.wait:
                return await _wait(plugin, visitor, arguments, work)
            return await visitor.lanes.run(work, plugin.kind_of(name))
    except AgentMemError as error:
        response = failure(error)
        if isinstance(error, MethodNotAllowed):
            response.headers["Allow"] = ", ".join(methods)
        return response
    except Exception:
        logger.exception("A call failed")
        hint = "The server's log has the details."
        return failure(InternalError(f"{name} failed unexpectedly.", hint=hint))


async def _wait(
    plugin: Instance,
    visitor: Visitor,
    arguments: Callable[[], dict[str, Any]],
    refuse: Callable[[], Response],
) -> Response:
    """Serve `approvals.wait` without holding a thread while it waits."""
    try:
        wait = await visitor.lanes.run(lambda: approvals.Wait.model_validate(arguments()))
    except ValidationError:
        return await visitor.lanes.run(refuse)
    look = partial(visitor.call, approvals.wait.name, {"id": wait.id, "timeout_seconds": 0})
    due = time.monotonic() + wait.timeout_seconds
    while True:
        await visitor.wait_for_decision(wait.id, due - time.monotonic())
        proposal = await visitor.lanes.run(look, "slow")
        is_over = time.monotonic() >= due or plugin.store.closed.is_set()
        if is_over or proposal["state"] not in ("pending", "approved"):
            return _json(proposal, 200)


async def openapi_route(datasette: Any, request: Request) -> Response:
    plugin, base = instance(datasette), datasette.urls.path("/-/agentmem/api")
    try:
        visitor = plugin.visitor(_credential(plugin, request))
        async with visitor.admit(request):
            await visitor.lanes.run(visitor.name)
            return _json(
                await visitor.lanes.run(lambda: describe(plugin.operations.values(), base)), 200
            )
    except AgentMemError as error:
        return failure(error)


def failure(error: AgentMemError) -> Response:
    response = _json(error.body(), error.status)
    if isinstance(error, Unauthenticated):
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, RateLimited):
        response.headers["Retry-After"] = str(error.retry_after_seconds)
    return response


def _credential(plugin: Instance, request: Request) -> str | None:
    """Return the request's token, which has not been checked yet, or None for the owner."""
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
    # A missing token gets 403, like the other pages. 401 is for a token that was sent but is
    # invalid.
    error.status = 403
    return error


def _query_arguments(request: Request) -> dict[str, Any]:
    if not request.scope.get("query_string"):
        return {}
    values = parse_qs(request.query_string, keep_blank_values=True)
    return {name: found[0] if len(found) == 1 else found for name, found in values.items()}


def _body_arguments(body: bytes) -> dict[str, Any]:
    hint = 'Send a JSON object of arguments in UTF-8, such as {"limit": 5}.'
    try:
        text = body.decode(json.detect_encoding(body), "surrogatepass")
        arguments = bounded_json.loads(text) if body.strip() else {}
    except RecursionError:
        raise LimitExceeded("The JSON is nested too deeply.", hint="Flatten it.") from None
    except ValueError as error:
        raise InvalidInput(f"The body is not JSON: {error}.", hint=hint) from None
    if not isinstance(arguments, dict):
        raise InvalidInput("The body is JSON, but not an object.", hint=hint)
    return arguments


def _json(body: dict[str, Any], status: int) -> Response:
    content = _encode(body).encode(errors="replace")
    headers = {
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
        # Without a length the server sends the reply in chunks, which takes an extra write.
        "Content-Length": str(len(content)),
    }
    return Response(content, status, headers, "application/json; charset=utf-8")
