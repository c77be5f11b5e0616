"""What a reflection may cite: messages, commits and the state of the system."""

import re
import shutil
from collections.abc import Iterator
from typing import Any, Literal

from typing_extensions import TypedDict

from ..core.gate.agents import agent_names
from ..core.gate.dispatch import call
from ..core.gate.policy import may_call
from ..core.operations.context import Context
from ..core.text.redaction import redact
from ..core.text.times import shift
from ..costs.budgets import BUDGET_STATUS
from ..costs.money import dollars
from ..costs.totals import DAILY_COSTS
from ..formats.transcripts.speech import said
from ..health.checks import SYSTEM_HEALTH
from ..memory.errors import OPEN_ERRORS
from ..memory.messages import turns
from .commits import Commit

#: A longer text is cut to this length, keeping its start and its end.
SOURCE_CHARS = 4000

Origin = Literal["person", "assistant", "commit", "system"]

_TOOL = re.compile(
    r"(tool|function|system|developer|observation|browser|cron|hook|mcp)s?(result|call|\W|_|$)"
)
_ASSISTANT = re.compile(
    r"(assistant|ai|bot|llm|model|(sub)?agent|claude|chatgpt|gpt|hermes|openclaw|codex|copilot"
    r"|gemini)(\W|_|$)"
)
# Several APIs hand a tool's result back in the user's turn.
_TOOL_OUTPUT = re.compile(
    r"<((?:tool|function)[_-]?(?:use_)?(?:result|response|output)s?)\b.*?(?:</\1>|\Z)", re.S | re.I
)
_BRIEFING_LINE = re.compile(r'(?m)^\W*(\[\d+\]|task \d+:) ".*$')
_MAX_OF_EACH = 5


class Evidence(TypedDict):
    #: The value to use as a candidate's `source`.
    id: str
    origin: Origin
    #: The speaker, or the repository.
    by: str | None
    at: str
    text: str


def messages(ctx: Context, ids: list[int]) -> dict[int, Evidence]:
    """Return these messages as sources, by id, without tool output or quoted briefings."""
    agents = set(agent_names(ctx.db))
    found: dict[int, Evidence] = {}
    for row in turns(ctx, ids):
        speaker = (row["speaker"] or "user").lower()
        text = _excerpt(_BRIEFING_LINE.sub("", _TOOL_OUTPUT.sub("", said(row["text"]))))
        if text and not _TOOL.match(speaker):
            found[row["id"]] = {
                "id": f"m{row['id']}",
                "origin": "assistant"
                if _ASSISTANT.match(speaker) or speaker in agents
                else "person",
                "by": redact(row["speaker"]),
                "at": row["occurred_at"],
                "text": text,
            }
    return found


def of_commit(commit: Commit) -> Evidence:
    return {
        "id": f"c{commit.sha}",
        "origin": "commit",
        "by": commit.repository,
        "at": commit.occurred_at,
        "text": _excerpt(commit.message),
    }


def system_state(ctx: Context) -> list[Evidence]:
    """Return sources that describe health, errors, failed tasks, spending and disk space."""
    return [
        {
            "id": name,
            "origin": "system",
            "by": None,
            "at": ctx.now,
            "text": _excerpt("\n".join(lines)),
        }
        for name, read, describe in _STATE
        if may_call(ctx, read) and (lines := list(describe(ctx))[:_MAX_OF_EACH])
    ]


def _excerpt(text: str) -> str:
    text = redact(text.strip())
    half = SOURCE_CHARS // 2
    return text if len(text) <= SOURCE_CHARS else f"{text[:half]} […] {text[-half:]}"


def _health(ctx: Context) -> Iterator[str]:
    for row in SYSTEM_HEALTH.rows(ctx):
        if row["status"] != "ok":
            yield f"The check {row['name']} is {row['status']}. {_brief(row['detail'])}"


def _errors(ctx: Context) -> Iterator[str]:
    for row in OPEN_ERRORS.rows(ctx, min_count=3, limit=_MAX_OF_EACH, reader=""):
        yield f"The error {row['error_type']} came {row['count']} times. {_brief(row['text'])}"


def _tasks(ctx: Context) -> Iterator[str]:
    for row in call(ctx, "tasks.list", status="failed", limit=_MAX_OF_EACH)["rows"]:
        if (row["finished_at"] or ctx.now) > shift(ctx.now, days=-7):
            yield f"The task {_brief(row['title'])} failed. {_brief(row['error'])}"


def _spending(ctx: Context) -> Iterator[str]:
    if rows := DAILY_COSTS.rows(ctx, days=7, limit=None):
        spent = dollars(sum(row["total_cost"] for row in rows))
        yield f"Model calls cost {spent} in the last 7 days."
    for row in BUDGET_STATUS.rows(ctx):
        if row["status"] != "ok":
            yield f"The budget of {dollars(row['limit_usd'])} a {row['period']}: {row['status']}."


def _disk(ctx: Context) -> Iterator[str]:
    usage = shutil.disk_usage(ctx.store.home)
    yield f"The disk is {usage.used / (usage.used + usage.free or 1):.0%} full."


def _brief(text: Any) -> str:
    return " ".join(redact(text or "").split())[:200]


#: For each system source: its id, the operation that the caller must be allowed, and the function
#: that yields its lines.
_STATE = (
    ("health", "health.list", _health),
    ("errors", "memory.list", _errors),
    ("tasks", "tasks.list", _tasks),
    ("spending", "costs.daily", _spending),
    ("disk", "health.list", _disk),
)
