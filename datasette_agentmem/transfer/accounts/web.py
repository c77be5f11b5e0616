"""HTTP requests for feeds and DAV, with limits on size, time and redirects.

Requests are encrypted unless they go to this machine, and credentials are sent only to the
account's own server.
"""

import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import httpx

from ...core.errors import AgentMemError, LimitExceeded, NotFound, Unauthenticated, Unavailable
from . import connections
from .addresses import is_loopback
from .logins import Login

MAX_REPLY_MB = 50
MAX_REPLY_SECONDS = 300
MAX_REDIRECTS = 5

#: iCloud logs users in at one host, and keeps each user's data on another of its hosts.
_ONE_SERVICE = ".icloud.com"


class Reply(NamedTuple):
    #: Where it came from, after any redirects.
    url: httpx.URL
    status: int
    headers: httpx.Headers
    body: bytes


class Web:
    def __init__(self, client: httpx.Client, login: Login) -> None:
        self.url = httpx.URL(login.url)
        self._client, self._login, self._secret = client, login, login.secret()
        self._trusted = {_origin(self.url)}
        self._auth: httpx.Auth | None = None
        if self._secret and not login.token_command:
            self._auth = httpx.BasicAuth(login.user, self._secret)

    def trust_home(self, url: httpx.URL) -> None:
        """Let credentials go to a URL from a DAV reply, if it and the account are at iCloud."""
        if url.host.endswith(_ONE_SERVICE) and self.url.host.endswith(_ONE_SERVICE):
            self._trusted.add(_origin(url))

    def request(
        self, method: str, url: httpx.URL, headers: dict[str, str], body: str | None = None
    ) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._send(method, url, headers, body)
            wants_digest = reply.headers.get("www-authenticate", "").lower().startswith("digest")
            if reply.status == 401 and wants_digest and isinstance(self._auth, httpx.BasicAuth):
                self._auth = httpx.DigestAuth(self._login.user, self._secret)
            elif reply.status in (301, 302, 303, 307, 308) and "location" in reply.headers:
                url = url.join(reply.headers["location"])
            else:
                return reply
        raise Unavailable(
            f"{self.url.host} redirected more than {MAX_REDIRECTS} times.", hint="Check the URL."
        )

    def failure(self, reply: Reply) -> AgentMemError:
        """Return the error for a reply with an unexpected status."""
        host = reply.url.host
        if reply.status in (401, 403):
            if not self._secret:
                return Unauthenticated(
                    f"{host} wants a user name and password (HTTP {reply.status}).",
                    hint="Add the account with --user, or with its current secret address.",
                )
            if _origin(reply.url) not in self._trusted:
                return Unauthenticated(
                    f"{self.url.host} redirected to {reply.url.netloc.decode()}, which wants a "
                    "password. Yours is sent only to the server that you named.",
                    hint="If you trust the other server, add the account with its address.",
                )
            return connections.refused_login(host, is_token=bool(self._login.token_command))
        if reply.status in (404, 410):
            return NotFound(
                f"{host} has nothing at this address (HTTP {reply.status}).",
                hint="Check the URL. A secret address stops working when it is reset.",
            )
        return Unavailable(f"{host} answered with HTTP {reply.status}.", hint="Try again later.")

    def _send(
        self, method: str, url: httpx.URL, headers: dict[str, str], body: str | None
    ) -> Reply:
        is_local = url.scheme == "http" and is_loopback(url.host) and is_loopback(self.url.host)
        if url.scheme != "https" and not is_local:
            raise Unavailable(
                f"{self.url.host} redirected to an address that is not encrypted.",
                hint="Add the account with the https:// address of the calendar or address book.",
            )
        is_trusted = _origin(url) in self._trusted
        if is_trusted and self._login.token_command:
            headers = headers | {"Authorization": f"Bearer {self._secret}"}
        auth = self._auth if is_trusted else None
        # httpx would take credentials from a URL that the server gave.
        bare = url.copy_with(userinfo=b"")
        deadline, data = time.monotonic() + MAX_REPLY_SECONDS, bytearray()
        with self._client.stream(
            method, bare, headers=headers, content=body, auth=auth
        ) as response:
            for piece in response.iter_bytes():
                data += piece
                if len(data) > MAX_REPLY_MB * 2**20:
                    raise LimitExceeded(
                        f"{url.host} sent more than {MAX_REPLY_MB} MiB in one reply.",
                        hint="Use a feed that covers less time, or CalDAV.",
                    )
                if time.monotonic() > deadline:
                    raise connections.lost_connection(url.host, TimeoutError())
        return Reply(url, response.status_code, response.headers, bytes(data))


@contextmanager
def connected(login: Login) -> Iterator[Web]:
    host = httpx.URL(login.url).host
    try:
        with httpx.Client(
            verify=ssl.create_default_context(),
            timeout=connections.TIMEOUT_SECONDS,
            headers={"User-Agent": "datasette-agentmem"},
            # Bypass proxies for this machine, as those requests may be unencrypted.
            trust_env=not is_loopback(host),
        ) as client:
            yield Web(client, login)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise connections.lost_connection(host, error) from None


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
