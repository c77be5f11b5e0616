"""Every URL that the plugin answers."""

from collections.abc import Callable
from typing import Any

from . import api, pages, sign_in

ROUTES: list[tuple[str, Callable[..., Any]]] = [
    (r"^/-/agentmem$", pages.overview),
    (r"^/-/agentmem/login$", sign_in.sign_in),
    (r"^/-/agentmem/openapi\.json$", api.openapi_route),
    (r"^/-/agentmem/api/(?P<operation>.*)$", api.call_route),
]
