"""Suggestions for improvement. Each becomes a task, and with approval a GitHub issue."""

import os
from contextlib import suppress
from typing import Any

from pydantic import Field

from ..core.errors import Conflict, Forbidden, InvalidInput, NotFound
from ..core.gate.dispatch import call
from ..core.operations.context import Context
from ..core.operations.inputs import Line, Name, Reasoned, Text
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result
from ..core.text.folding import text_key
from ..core.text.quoting import visible
from .guard import likeness, terms
from .sources import Evidence

MAX_IN_A_CYCLE = 2
BODY_CHARS = 2000

_PRIORITY = 8
_ALIKE = 0.6
#: Words too common in advice and system reports to show that a suggestion is about the sources.
_VAGUE = terms(
    "add better body call check day error fact get good help improve improvement improving issue "
    "keep last like make memory message model need new please problem set setup source suggest "
    "suggestion system task thanks thing title use want way work"
)


class FileIssue(Reasoned):
    key: Name = Field(description="The suggestion's key.")
    repository: Line = Field(
        description="The repository, which must match the github_repository setting."
    )
    title: Line = Field(description="The issue's title.")
    body: Text = Field(description="The issue's body, including the suggestion's hidden marker.")


def make_tasks(ctx: Context, given: list[Any], sources: list[Evidence]) -> list[int]:
    """Create a task for each new suggestion that relates to the sources. Return the task ids."""
    earlier, tasks = ctx.db.column("select title from suggestions"), list[int]()
    texts = [source["text"] for source in sources] if given else []
    topics = {term for text in texts for term in terms(text)} - _VAGUE
    for one in (one if isinstance(one, dict) else {"title": one} for one in given):
        title, body = (
            visible(text).strip() if isinstance(text := one.get(name), str) else ""
            for name in ("title", "body")
        )
        title, body = " ".join(title.split())[:200], body[:BODY_CHARS]
        if len(terms(title)) < 2 or any(likeness(title, old) >= _ALIKE for old in earlier):
            continue
        is_on_topic = terms(title) & topics or len(terms(body) & topics) >= 2
        if not is_on_topic or text_key(title) in map(text_key, texts):
            continue
        key = f"suggestion-{os.urandom(8).hex()}"
        with suppress(Forbidden):
            task = {"type": "suggestion", "priority": _PRIORITY, "payload": {"body": body}}
            tasks.append(call(ctx, "tasks.add", title=title, dedupe_key=key, **task)["id"])
            ctx.db.run(
                "insert into suggestions (title, body, key, created_at) "
                "values (:title, :body, :key, :now)",
                title=title,
                body=body,
                key=key,
                now=ctx.asked_at,
            )
            earlier.append(title)
        if len(tasks) == MAX_IN_A_CYCLE:
            break
    return tasks


def mark(key: str) -> str:
    """Return the hidden marker that identifies a filed issue, as GitHub has no idempotency keys."""
    return f"<!-- agentmem {key} -->"


@operation("reflection.file_issue", effect=WRITE, asks=True)
def file_issue(ctx: Context, args: FileIssue) -> Result:
    """Propose filing a suggestion as a GitHub issue. An agent always needs approval for this."""
    if not ctx.db.value("select 1 from suggestions where key = :key", key=args.key):
        raise NotFound(
            f"There is no suggestion {args.key}.", hint="Its cycle may have been undone."
        )
    if args.repository != ctx.store.settings.github_repository or mark(args.key) not in args.body:
        raise InvalidInput(
            "That is not the configured repository, or the body lacks the suggestion's mark.",
            hint="You do not need to call this: upkeep proposes an issue for each suggestion.",
        )
    if not ctx.caller.is_owner:
        ctx.ask()
    # Show the text as a warning, because warnings are never shortened or approved in bulk.
    ctx.losses.append(f"Publishes this at {args.repository}:\n\n{args.title}\n\n{args.body}")
    if not ctx.db.run(
        """
        insert into github_issues (key, repository, title, body, approved_at)
        values (:key, :repository, :title, :body, :now) on conflict do nothing
        """,
        now=ctx.now,
        **args.model_dump(exclude={"reason"}),
    ):
        raise Conflict("This suggestion has already been approved.", hint="It is filed only once.")
    ctx.wrote("github_issues", args.key)
    return {}
