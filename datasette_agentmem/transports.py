"""How a client reaches the gate: directly on the local files, or over HTTP."""

import os
import re
import time
from typing import Any, Protocol

from .core.errors import AgentMemError, Forbidden, InvalidInput, NotFound, Unavailable
from .core.text.times import Clock

AGENT_VARIABLES = ("AGENTMEM_AGENT", "AGENTMEM_TOKEN")

# The read timeout. It must exceed the longest time for which the server holds a call open.
_REPLY_SECONDS = 180
#: The total time that one call may spend waiting to retry after being rate limited.
RETRY_SECONDS = 120


class Transport(Protocol):
    def send(self, operation: str, args: dict[str, Any], key: str | None) -> dict[str, Any]: ...

    def close(self) -> None: ...


def agent_variable() -> str | None:
    """Return the name of an environment variable showing that an agent started this process."""
    return next((name for name in AGENT_VARIABLES if os.environ.get(name)), None)


def refuse_agents() -> None:
    """Raise `Forbidden` if an agent started this process."""
    if variable := agent_variable():
        raise Forbidden(
            f"This is for the owner, and ${variable} says that an agent is running it.",
            hint="Ask the owner to run it in their own terminal.",
        )


class Local:
    """Calls the gate in this process."""

    def __init__(
        self, home: str | os.PathLike[str] | None, agent: str | None, clock: Clock | None
    ) -> None:
        """If `agent` is None, act as the owner."""
        from .app import open_gate
        from .core.gate.agents import agent_name
        from .core.operations.context import OWNER_NAME

        if agent is None:
            refuse_agents()
        self._caller = OWNER_NAME if agent is None else agent_name(agent)
        self._gate = open_gate(home, clock=clock)

    def send(self, operation: str, args: dict[str, Any], key: str | None) -> dict[str, Any]:
        return self._gate.call(self._caller, operation, args, idempotency_key=key, enrol=True)

    def close(self) -> None:
        self._gate.store.close()


class Remote:
    """Calls a server's JSON API with an agent's token."""

    def __init__(self, url: str, token: str) -> None:
        import httpx

        if not re.match(r"https?://[^/\s]+", url):
            raise InvalidInput(
                f"{url!r} is not a server's address.", hint="Write it like http://127.0.0.1:8001"
            )
        token = token.strip()
        if not (token.isascii() and token.isprintable() and token):
            raise InvalidInput(
                "A server needs the agent's token.",
                hint="Set $AGENTMEM_TOKEN to the one that `agentmem agents add NAME` printed.",
            )
        self._url = url.rstrip("/").removesuffix("/api").removesuffix("/-/agentmem")
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(_REPLY_SECONDS, connect=10),
        )

    def send(self, operation: str, args: dict[str, Any], key: str | None) -> dict[str, Any]:
        import httpx

        from .core.text.idempotency_keys import check_key
        from .core.text.jsonable import to_jsonable

        if not re.fullmatch(r"\w[\w.]*", operation):
            raise NotFound(
                f"There is no operation {operation[:100]!r}.",
                hint="`agentmem operations` lists them all.",
            )
        if key is not None:
            check_key(key)
        try:
            response = self._post(
                f"{self._url}/-/agentmem/api/{operation}",
                json=to_jsonable(args),
                headers=None if key is None else {"Idempotency-Key": key},
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Unavailable(
                f"No reply from {self._url}: {error}.",
                hint="Check the address, and that `agentmem serve` is running. "
                "A write is safe to retry if it had an idempotency key.",
            ) from error
        try:
            body = response.json()
        except ValueError:
            body = None
        if not (isinstance(body, dict) and (body.get("ok") is True or "code" in body)):
            raise Unavailable(
                f"{self._url} answered {response.status_code}, but not with an agentmem reply.",
                hint="Check the address, with any path that the server is mounted under.",
            )
        if not body.get("ok"):
            raise AgentMemError.from_body(body)
        return body

    def _post(self, url: str, **request: Any) -> Any:
        """POST, and retry while rate limited. This is safe for writes, as a 429 means not run."""
        left = RETRY_SECONDS
        while (response := self._http.post(url, **request)).status_code == 429:
            asked = response.headers.get("retry-after", "")
            if not re.fullmatch("[0-9]{1,9}", asked) or (pause := max(1, int(asked))) > left:
                break
            left -= pause
            time.sleep(pause)
        return response

    def close(self) -> None:
        self._http.close()
