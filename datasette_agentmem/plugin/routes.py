"""Every URL that the plugin answers."""

from collections.abc import Callable
from typing import Any

from . import api, inbox, pages, sign_in

ROUTES: list[tuple[str, Callable[..., Any]]] = [
    (r"^/-/agentmem$", pages.overview),
    (r"^/-/agentmem/approvals$", inbox.inbox),
    (r"^/-/agentmem/approvals/(?P<id>[^/]+)$", inbox.one_proposal),
    (r"^/-/agentmem/findings/(?P<id>\d+)/dismiss$", inbox.dismiss_finding),
    (r"^/-/agentmem/login$", sign_in.sign_in),
    (r"^/-/agentmem/openapi\.json$", api.openapi_route),
    (r"^/-/agentmem/api/(?P<operation>.*)$", api.call_route),
]
