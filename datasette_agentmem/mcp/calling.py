"""Running a tool, and keeping its reply small enough for a model."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from ..core.errors import AgentMemError, InvalidInput, NotFound, did_you_mean
from ..core.operations.inputs import from_json_text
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


def call_tool(call: Call, name: str, arguments: Mapping[str, Any]) -> Reply:
    """The reply to give the model. A failure is a reply too, with `ok` false and a hint."""
    try:
        if name not in _BY_NAME:
            hint = did_you_mean(name, _BY_NAME) + f"The tools are: {', '.join(_BY_NAME)}."
            raise NotFound(f"There is no tool {name[:100]!r}.", hint=hint)
        operation, args = _resolve(_BY_NAME[name], dict(arguments))
        reply = call(operation, args)
    except AgentMemError as error:
        return _fit({"ok": False, "error": error.message, "code": error.code, "hint": error.hint})
    if reply.get("pending") is True:
        reply["message"] = _WAITING
    # In an agent's own rows a null is an answer. In ours it only costs tokens.
    if "rows" in reply and not operation.startswith("scratch."):
        reply["rows"] = [
            {k: v for k, v in row.items() if v not in (None, [], {})} for row in reply["rows"]
        ]
    return _fit(reply)


def operation_of(name: str, arguments: Mapping[str, Any]) -> str:
    """The operation that a call of a tool would run, or '' if it names none."""
    if (tool := _BY_NAME.get(name)) is None:
        return ""
    return tool.operations.get(str(arguments.get(tool.choice, "")) if tool.choice else "", "")


def as_text(reply: Reply) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


def _resolve(tool: Tool, args: Reply) -> tuple[str, Reply]:
    choice = str(args.pop(tool.choice, "")) if tool.choice else ""
    if choice not in tool.operations:
        raise InvalidInput(
            f"{tool.name} has no {tool.choice} {choice[:100]!r}.",
            hint=f"It is one of: {', '.join(tool.operations)}.",
        )
    if tool.signatures:
        inner = from_json_text(args.pop("args", None) or {})
        if not isinstance(inner, dict):
            raise InvalidInput("args is not an object.", hint='Write it like {"id": 5}.')
        args |= inner
    elif tool.choice:
        # Some models fill in every argument of a tool, whichever action they chose.
        args = {name: value for name, value in args.items() if value not in (None, "", [], {})}
    return tool.operations[choice], args


def _fit(reply: Reply) -> Reply:
    if len(as_text(reply)) <= MAX_REPLY_CHARS:
        return reply
    rows, note = reply.get("rows", []), "This was cut to fit. Ask for less, or be more specific."
    for chars in (MAX_REPLY_CHARS * 3 // 4, 4000, 1000, 200, 40):
        cut: Reply = _shortened(reply | {"rows": []} if rows else reply, chars)
        cut |= {"truncated": True, "note": note}
        if rows:
            # The marker would skip the rows that are left out here.
            cut.pop("next", None)
            room = MAX_REPLY_CHARS - len(as_text(cut)) - 30
            for row in (_shortened(row, min(chars, 2000)) for row in rows):
                if (room := room - len(as_text(row)) - 1) < 0:
                    break
                cut["rows"].append(row)
            cut["omitted"] = reply.get("omitted", 0) + len(rows) - len(cut["rows"])
        if len(as_text(cut)) <= MAX_REPLY_CHARS and bool(rows) == bool(cut.get("rows")):
            return cut
    return {"ok": reply["ok"], "id": reply.get("id"), "truncated": True, "note": note}


def _shortened(value: Any, chars: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= chars else value[:chars] + "…"
    if isinstance(value, list):
        return [_shortened(item, chars) for item in value[: max(5, chars // 20)]]
    if isinstance(value, dict):
        return {name: _shortened(item, chars) for name, item in value.items()}
    return value
