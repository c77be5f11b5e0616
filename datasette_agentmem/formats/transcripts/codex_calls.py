"""The calls to a model that the lines of a Codex rollout record."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..lenient_json import part
from .replays import digest
from .speech import label

_COUNTS = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")
#: The two lines that record one call are close together, so few are ever unpaired at once.
_MOST_UNPAIRED = 8


@dataclass
class Call:
    #: The same in every rollout that the line is copied to.
    mark: str
    counts: list[int]
    response_id: str | None = None
    #: Newer rollouts write each call in two ways, and this is the second.
    is_repeat: bool = False

    def tokens(self) -> dict[str, Any]:
        """Return the counts as `Usage` names them.

        Codex's input count includes cached tokens, and its output count includes reasoning.
        """
        whole, cached, written, output = self.counts
        return {
            "input_tokens": max(0, whole - cached - written),
            "cached_tokens": cached,
            "cache_write_tokens": written,
            "output_tokens": output,
        }


def call_in(kind: Any, payload: dict[str, Any], state: dict[str, Any]) -> Call | None:
    """Return the call that a line records, or None. `state` tracks the running total."""
    if kind == "token_usage_record" and (response := label(payload.get("response_id"))):
        call: Call | None = Call(response, _counts(part(payload, "usage")), response)
    elif kind == "token_count":
        call = _from_totals(part(payload, "info"), state)
    else:
        return None
    if not call or not any(call.counts):
        return None
    is_record, unpaired = bool(call.response_id), state.get("unpaired", [])
    call.is_repeat = [not is_record, call.counts] in unpaired
    if call.is_repeat:
        unpaired.remove([not is_record, call.counts])
    else:
        state["unpaired"] = [*unpaired, [is_record, call.counts]][-_MOST_UNPAIRED:]
    return call


def _from_totals(info: dict[str, Any], state: dict[str, Any]) -> Call | None:
    before, last = state.get("total", _counts({})), _counts(part(info, "last_token_usage"))
    given = part(info, "total_token_usage")
    total = _counts(given) if given else [a + b for a, b in zip(before, last, strict=True)]
    # The total is written again whenever a rate limit or the size of the context changes.
    if total == before:
        return None
    state["total"] = total
    rise = [now - then for now, then in zip(total, before, strict=True)]
    # It starts again from nothing when the context overflows, and in some resumed sessions.
    if min(rise) < 0:
        state["restarts"], rise = state.get("restarts", 0) + 1, total
    return Call(digest(total, last), last if part(info, "last_token_usage") else rise)


def _counts(usage: dict[str, Any]) -> list[int]:
    return [_count(usage.get(name)) for name in _COUNTS]


def _count(value: Any) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        return max(0, int(value))
    return 0
