"""The handler for the pages' forms. Each calls one operation through the gate, then redirects."""

from contextlib import suppress
from textwrap import shorten
from typing import Any

from datasette import NotFound, Request, Response
from itsdangerous import BadSignature

from ...core.errors import AgentMemError
from ..submissions import AlreadySent
from . import (
    agents,
    costs,
    imports,
    memory_changes,
    overview,
    people,
    person,
    review,
    settings,
    sharing,
    tasks,
    uploads,
)
from .forms import RETRY, Button, Done, Submitted, in_plain_words
from .shell import HEADERS, ROOT, caller, owners_only, render

#: The operations that a form may call.
BUTTONS: dict[str, Button] = {
    **agents.BUTTONS,
    **costs.BUTTONS,
    **imports.BUTTONS,
    **memory_changes.BUTTONS,
    **review.BUTTONS,
    **overview.BUTTONS,
    **people.BUTTONS,
    **person.BUTTONS,
    **settings.BUTTONS,
    **sharing.BUTTONS,
    **tasks.BUTTONS,
    **uploads.BUTTONS,
}
SENT_BEFORE = (
    "That form had already been sent, so nothing was done this time. To do it again, use this page."
)
#: Messages travel in a cookie, which a browser drops if it is over 4,096 bytes.
_MAX_MESSAGE_CHARS = 700


async def act(datasette: Any, request: Request) -> Response:
    """Call the operation that a form posted to, at most once for each idempotency key."""
    plugin, operation = owners_only(datasette, request), request.url_vars["operation"]
    if operation not in BUTTONS or request.method != "POST":
        raise NotFound("There is no such button.")
    button, form = BUTTONS[operation], Submitted.read(await request.post_body())

    async def run(key: str | None) -> Done:
        if key is not None and await plugin.in_thread(lambda: plugin.has_used(key)):
            raise AlreadySent
        args = await plugin.in_thread(lambda: button.prepare(form.args, caller(plugin)))
        reply = await plugin.call_once(operation, args, key, form.require_fresh)
        if button.finish:
            reply = await button.finish(reply, plugin.as_owner)
        # Cached messages from earlier forms may now be false, such as "paused" after Resume.
        plugin.submissions.results.clear()
        if "token" in reply:
            return Done(page=f"agents?issued={plugin.new_tokens.put(reply)}")
        return Done(button.done) if isinstance(button.done, str) else button.done(reply, form.back)

    try:
        done = await plugin.submissions.once(form.key, [operation, form.args], run)
    except AlreadySent:
        done = Done(warning=SENT_BEFORE)
    except AgentMemError as error:
        return await _show_error(datasette, request, form, error)
    if form.key is None and done.page and operation in ("agents.add", "agents.rotate"):
        # A script posts without an idempotency key, and reads the token from this response.
        return await agents.new_token(datasette, request, done.page.partition("=")[2])
    return _redirect(datasette, request, done, form.back)


def _redirect(datasette: Any, request: Request, done: Done, back: str) -> Response:
    """Queue the form's messages, and redirect to the page that comes next."""
    # After a double tap, the cookie may already contain this message. Do not show it twice.
    waiting = []
    with suppress(BadSignature):
        waiting = datasette.unsign(request.cookies.get("ds_messages", ""), "messages")
    for text, level in ((done.message, datasette.INFO), (done.warning, datasette.WARNING)):
        if (said := shorten(text, _MAX_MESSAGE_CHARS)) and [said, level] not in waiting:
            datasette.add_message(request, said, level)
    page = back if done.page is None else done.page
    return Response.redirect(datasette.urls.path(f"{ROOT}/{page}".rstrip("/")))


async def _show_error(
    datasette: Any, request: Request, form: Submitted, error: AgentMemError
) -> Response:
    """Render the form's page again, with the error beside the form and the typed values kept."""
    form.error = error
    if form.identity:
        retry_id = owners_only(datasette, request).failed_forms.put(form)
        path = f"{ROOT}/{form.back}{'&' if '?' in form.back else '?'}{RETRY}={retry_id}"
        page = await datasette.client.get(path, actor=request.actor)
        if form.is_redrawn:
            return Response.html(page.text, status=error.status, headers=dict(HEADERS))
    # The page no longer has this form. For example, a finished task has no Done button.
    problem = in_plain_words(error, {})
    return await render(
        datasette, request, "failed", status=error.status, problem=problem, sent=form
    )
