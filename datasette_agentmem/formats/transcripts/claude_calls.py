"""The calls to a model that the lines of a Claude Code transcript record."""

from collections.abc import Iterator
from typing import Any

from ..iterations import billed_apart, inner_call_id
from ..lenient_json import part, time_of
from ..records import Usage


def keep_calls(
    calls: dict[str, Usage], number: int, line: dict[str, Any], *, is_subagent: bool
) -> None:
    """Add a line's calls to `calls`, keeping the fullest usage for each call id."""
    for call in _calls(number, line, is_subagent):
        known = calls.get(call.call_id)
        # One reply is written as several lines, each with the usage so far.
        if known is None or _size(call) > _size(known):
            calls[call.call_id] = call


def _size(call: Usage) -> tuple[int, bool]:
    return call.tokens, bool(call.web_searches)


def _calls(number: int, line: dict[str, Any], is_subagent: bool) -> Iterator[Usage]:
    if line.get("type") == "progress":
        line, is_subagent = line | part(part(line, "data"), "message"), True
    message = part(line, "message")
    usage, model = part(message, "usage"), message.get("model")
    if not usage or model == "<synthetic>" or line.get("type") != "assistant":
        return
    # Do not use the request id: gateways omit it, and side questions change it.
    call_id = str(message.get("id") or line.get("uuid") or f"{line.get('timestamp')} {usage}")
    cost = line.get("costUSD")
    for inner, one in enumerate([usage, *billed_apart(usage)]):
        yield Usage(
            line=number,
            call_id=inner_call_id(call_id, inner),
            model=one.get("model") or model or "unknown",
            input_tokens=one.get("input_tokens"),
            output_tokens=one.get("output_tokens"),
            cached_tokens=one.get("cache_read_input_tokens"),
            cache_write_tokens=one.get("cache_creation_input_tokens"),
            cache_write_1h_tokens=part(one, "cache_creation").get("ephemeral_1h_input_tokens"),
            web_searches=part(one, "server_tool_use").get("web_search_requests"),
            cost_usd=0 if inner and cost is not None else cost,
            session_type="subagent" if is_subagent or line.get("isSidechain") else "main",
            occurred_at=time_of(line.get("timestamp")),
        )
