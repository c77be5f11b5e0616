"""Keeping Datasette's own links right under `base_url`.

Its table and query pages put the prefix before the request's path to make sort, facet and paging
links. So those pages are given the request as a proxy that strips the prefix would send it. Other
pages, such as datasette-write's, use the path as it is, and must keep the prefix.
"""

import re
from typing import Any

from datasette import Request

_TABLE_OR_QUERY = re.compile(r"/(?!-/)[^/]+/([^/]+|-/query(\.\w+)?)")


def without_prefix(base_url: str, request: Request, send: Any) -> tuple[dict[str, Any], Any]:
    """The scope and `send` with which to pass on a GET."""
    path = "/" + request.path.removeprefix(base_url)
    if base_url == "/" or not request.path.startswith(base_url):
        return request.scope, send
    if not _TABLE_OR_QUERY.fullmatch(path):
        return request.scope, send
    if path.startswith(base_url):
        # The database has the same name as the prefix. Tilde-encode its first letter, so that
        # Datasette does not strip it as a prefix.
        path = f"/~{ord(path[1]):02X}{path[2:]}"

    async def send_prefixed(event: dict[str, Any]) -> None:
        if event["type"] == "http.response.start":
            event = event | {"headers": [prefixed(*header) for header in event["headers"]]}
        await send(event)

    def prefixed(name: bytes, value: bytes) -> tuple[bytes, bytes]:
        """Restore the prefix in a redirect to the request's own path."""
        is_bare = name.lower() == b"location" and value.partition(b"?")[0] == path.encode()
        return name, base_url.encode() + value[1:] if is_bare else value

    return request.scope | {"path": path, "raw_path": path.encode()}, send_prefixed
