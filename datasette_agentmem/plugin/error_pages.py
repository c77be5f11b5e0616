"""Answering a request that raised. Datasette's own handler prints every local variable."""

import logging
from typing import Any

from datasette import Request, Response
from datasette.utils import add_cors_headers, error_body
from datasette.utils.asgi import Base400
from datasette.views.base import DatasetteError
from markupsafe import Markup

from ..core.errors import AgentMemError
from .instance import instance

logger = logging.getLogger(__name__)


async def answer(datasette: Any, request: Request, error: Exception) -> Response:
    """Answer as Datasette would, but leave out the message of an unexpected exception."""
    status, text, title, details = 500, "Something went wrong. See the server's log.", None, {}
    markup = None
    if isinstance(error, Base400):
        status, text = error.status, error.args[0]
    elif isinstance(error, DatasetteError):
        status, title, details = error.status, error.title, error.error_dict
        text = error.plain_message or error.message
        markup = Markup(error.message) if error.message_is_html else error.message
    elif isinstance(error, AgentMemError) and instance(datasette).is_owner(request.actor):
        status, text = error.status, str(error)
    else:
        logger.error("A request failed", exc_info=error)
    headers: dict[str, str] = {}
    if datasette.cors:
        add_cors_headers(headers)
    if request.path.endswith(".json"):
        return Response.json(details | error_body(text, status), status=status, headers=headers)
    if request.path.endswith(".csv"):
        return Response.text(text, status=status, headers=headers)
    templates = datasette.get_jinja_environment(request)
    page = await templates.select_template([f"{status}.html", "error.html"]).render_async(
        details
        | {"ok": False, "error": markup or text, "status": status, "title": title}
        | {"urls": datasette.urls, "menu_links": list}
    )
    return Response.html(page, status=status, headers=headers)
