"""Running a tool, and keeping its reply small enough for a model."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from datetime import UTC, tzinfo
from functools import cache, partial
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from ..core.errors import AgentMemError, InvalidInput, NotFound, did_you_mean
from ..core.operations.inputs import from_json_text
from .compact import render
from .tools import TOOLS, Tool

#: Hosts refuse, or move to a file, a result of much more than 25,000 tokens.
MAX_REPLY_CHARS = 24_000

Reply = dict[str, Any]
#: Calls an operation, by its name and arguments, as the agent.
Call = Callable[[str, Reply], Reply]

_BY_NAME = {tool.name: tool for tool in TOOLS}
_WAITING = (
    "NOT DONE YET. Nothing has changed: this is waiting for the owner's approval. Tell the user "
    "so, give them the url, and do not send it again. heartbeat shows the decision."
)
#: Extra advice for a pending reply, for operations where the model can do more than wait.
_PENDING_ADVICE = {
    "scratch.write": " To go on with this job, pass this proposal_id as extends to scratch_write, "
    "and as draft to scratch_query. Give the url once, when the job is done.",
    "approvals.request": " look_up approvals.wait with this id, and act only if it is applied.",
}
_ASK_FOR_HELP = "look_up's operation `help` lists what you may call."
#: Error codes that mean the call was wrong, and not that the store has a problem.
_MISTAKES = ("invalid_input", "not_found", "conflict", "forbidden", "limit_exceeded", "failed")
_OPERATION = re.compile(r"\b[a-z][a-z0-9_]*\.[a-z][a-z0-9_]*\b")
_SUGGESTION = re.compile(r"Did you mean '(\w+)'")

#: A tool's arguments, as an object or as the JSON text that some models' APIs give.
Arguments = Mapping[str, Any] | str | None


class CompactReply(NamedTuple):
    text: str
    #: True for a failure that the model cannot fix by changing its call.
    is_fault: bool


def call_tool(call: Call, name: str, arguments: Arguments) -> Reply:
    """Run a tool, and return its reply. A failure is returned too, with `ok` false and a hint."""
    return _fit(_run(call, name, arguments)[1], as_text)


def call_tool_compact(call: Call, name: str, arguments: Arguments) -> CompactReply:
    """Like `call_tool`, but return the reply as lines of text."""
    operation, reply = _run(call, name, arguments)
    write = partial(render, operation, zone=cache(partial(_zone, call)))
    is_fault = not reply["ok"] and reply["code"] not in _MISTAKES
    return CompactReply(write(_fit(reply, write)), is_fault)


def operation_of(name: str, arguments: Mapping[str, Any]) -> str:
    """Return the name of the operation that a tool call would run, or '' if there is none."""
    if (tool := _BY_NAME.get(name)) is None:
        return ""
    choice = str(arguments.get(tool.choice, "")) if tool.choice else ""
    return choice if tool.effects else tool.operations.get(choice, "")


def effects_in(listed: Reply) -> dict[str, str]:
    """Return the effect of each operation that the tools can call, given the reply of `help`.

    Owner-only operations are left out, even for the owner. The list comes from `help` because a
    server may have extensions that are not installed on this machine.
    """
    rows = (row for row in listed["rows"] if row["name"] not in listed["owner_only"])
    return {row["name"]: row["effect"] for row in rows}


def as_text(reply: Reply) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


def _run(call: Call, name: str, arguments: Arguments) -> tuple[str, Reply]:
    try:
        if name not in _BY_NAME:
            hint = did_you_mean(name, _BY_NAME) + f"The tools are: {', '.join(_BY_NAME)}."
            raise NotFound(f"There is no tool {name[:100]!r}.", hint=hint)
        operation, args = _resolve(call, _BY_NAME[name], _as_object("The arguments", arguments))
        reply = call(operation, args)
    except AgentMemError as error:
        hint = _usable_hint(call, error.hint) if error.code in _MISTAKES else error.hint
        return "", {"ok": False, "error": error.message, "code": error.code, "hint": hint}
    if reply.get("pending") is True:
        reply["message"] = _WAITING + _PENDING_ADVICE.get(operation, "")
    # Drop empty values to save tokens, except in scratch results, where a null is data.
    if isinstance(reply.get("rows"), list) and not operation.startswith("scratch."):
        reply["rows"] = [
            {k: v for k, v in row.items() if v not in (None, [], {})}
            if isinstance(row, dict)
            else row
            for row in reply["rows"]
        ]
    return operation, reply


def _as_object(what: str, value: Any) -> Reply:
    value = from_json_text(value or {})
    if not isinstance(value, Mapping):
        raise InvalidInput(f"{what} must be a JSON object.", hint='Write it like {"id": 5}.')
    return dict(value)


def _resolve(call: Call, tool: Tool, args: Reply) -> tuple[str, Reply]:
    """Return the operation that a tool call selects, and the arguments to pass to it."""
    choice = str(args.pop(tool.choice, "")) if tool.choice else ""
    if tool.effects:
        if choice not in tool.operations:
            _check_operation(call, tool, choice)
        inner = _as_object("args", args.pop("args", None))
        return choice, args | inner
    if choice not in tool.operations:
        raise InvalidInput(
            f"{tool.name} has no {tool.choice} {choice[:100]!r}.",
            hint=f"It is one of: {', '.join(tool.operations)}. {_ASK_FOR_HELP}",
        )
    if tool.choice:
        # Some models fill in every argument of a tool, whichever action they chose.
        args = {name: value for name, value in args.items() if value not in (None, "", [], {})}
    return tool.operations[choice], args


def _check_operation(call: Call, tool: Tool, operation: str) -> None:
    """Raise unless `look_up` or `record` may call this operation for this agent."""
    listed = call("help", {})
    if operation in listed["owner_only"]:
        raise InvalidInput(f"Only the owner can call {operation}.", hint=_ASK_FOR_HELP)
    if operation in listed["refused"]:
        # This call raises an error that names the scope or rule responsible.
        call("help", {"operation": operation})
    effects = effects_in(listed)
    if operation not in effects:
        raise InvalidInput(
            f"{tool.name} has no operation {operation[:100]!r}.",
            hint=did_you_mean(operation, effects) + _ASK_FOR_HELP,
        )
    # Hosts may auto-approve a read-only tool, so it must not write. `record` may safely read.
    if effects[operation] not in ("read", *tool.effects):
        raise InvalidInput(f"{operation} writes, and {tool.name} only reads.", hint="Use record.")


def _usable_hint(call: Call, hint: str) -> str:
    """Remove the sentences of a hint that suggest operations which this agent cannot call."""
    hint = hint.replace("`agentmem operations` lists them all.", _ASK_FOR_HELP)
    if not _operations_in(hint):
        return hint
    try:
        refused = set(call("help", {})["refused"])
    except AgentMemError:
        return hint
    sentences = re.split(r"(?<=[.?]) ", hint)
    return " ".join(one for one in sentences if not _operations_in(one) & refused) or _ASK_FOR_HELP


def _operations_in(text: str) -> set[str]:
    return {*_OPERATION.findall(text), *_SUGGESTION.findall(text)}


def _zone(call: Call) -> tzinfo:
    # The tool call has already succeeded, so a failure here must not be reported as an error.
    try:
        return ZoneInfo(call("help", {"operation": "help"})["timezone"])
    except (AgentMemError, KeyError):
        return UTC


def _fit(reply: Reply, write: Callable[[Reply], str]) -> Reply:
    """Truncate a reply so that `write` renders it in at most `MAX_REPLY_CHARS` characters."""
    if len(write(reply)) <= MAX_REPLY_CHARS:
        return reply
    rows = reply["rows"] if isinstance(reply.get("rows"), list) else []
    note = "This was cut to fit. Ask for less, or be more specific."
    for chars in (MAX_REPLY_CHARS * 3 // 4, 4000, 1000, 200, 40):
        cut: Reply = _shortened(reply | {"rows": []} if rows else reply, chars)
        cut |= {"truncated": True, "note": note}
        if rows:
            # Drop the cursor, because following it would skip the rows that are omitted here.
            cut.pop("next", None)
            cut["rows"] = _rows_that_fit(
                cut, [_shortened(row, min(chars, 2000)) for row in rows], write
            )
            cut["omitted"] = reply.get("omitted", 0) + len(rows) - len(cut["rows"])
        if len(write(cut)) <= MAX_REPLY_CHARS and bool(rows) == bool(cut.get("rows")):
            return cut
    return {"ok": reply["ok"], "id": reply.get("id"), "truncated": True, "note": note}


def _rows_that_fit(reply: Reply, rows: list[Any], write: Callable[[Reply], str]) -> list[Any]:
    """Return as many leading rows as fit, leaving room for the count of omitted rows."""
    counts, room = range(1, len(rows) + 1), MAX_REPLY_CHARS - 31
    return rows[: bisect_right(counts, room, key=lambda n: len(write(reply | {"rows": rows[:n]})))]


def _shortened(value: Any, chars: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= chars else value[:chars] + "…"
    if isinstance(value, list):
        return [_shortened(item, chars) for item in value[: max(5, chars // 20)]]
    if isinstance(value, dict):
        return {name: _shortened(item, chars) for name, item in value.items()}
    return value
