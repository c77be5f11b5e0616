"""Reading a provider's own usage object, with genai-prices' extractors."""

from typing import Any

from pydantic.alias_generators import to_camel

from ..core.errors import InvalidInput
from ..formats.iterations import billed_apart
from ..formats.lenient_json import part

MAX_CALLS = 1000

#: Maps each of our column names to the name that genai-prices uses.
_COUNTS = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cached_tokens": "cache_read_tokens",
    "cache_write_tokens": "cache_write_tokens",
    "cache_write_1h_tokens": "cache_write_1h_tokens",
    "web_searches": "web_searches",
}
_HINT = (
    "Pass the response's `usage` from OpenAI, Anthropic or OpenRouter, or Gemini's "
    "`usage_metadata`. For other providers, pass input_tokens and output_tokens."
)


def calls_in(usage: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the arguments of `costs.log` for each call that a usage object covers."""
    try:
        usage = _without_nulls(usage)
        first, *others = _requests(usage) or [usage, *billed_apart(usage)]
        if len(others) >= MAX_CALLS:
            raise ValueError(f"it covers more than {MAX_CALLS:,} calls")
        calls = [_counts(first), *(_counts(one) | {"model": one.get("model")} for one in others)]
        calls[0]["cost_usd"] = _cost(usage)
    except (ValueError, TypeError, ArithmeticError) as error:
        raise InvalidInput(f"costs.log: usage cannot be read: {error}.", hint=_HINT) from error
    return calls


def _requests(usage: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the individual requests in an OpenAI Agents SDK run.

    Pricing their sum instead could wrongly apply the higher rate for one long prompt.
    """
    entries = usage.get("request_usage_entries")
    if not isinstance(entries, list) or len(entries) != usage.get("requests"):
        return []
    return entries if all(isinstance(entry, dict) for entry in entries) else []


def _counts(usage: dict[str, Any]) -> dict[str, Any]:
    found = _extract(usage)
    counts = {ours: getattr(found, theirs) for ours, theirs in _COUNTS.items()}
    if "prompt_tokens" in usage:
        # The OpenAI-compatible APIs of Gemini and xAI count reasoning tokens only in the total.
        unnamed = usage.get("total_tokens", 0) - counts["input_tokens"]
        counts["output_tokens"] = max(counts["output_tokens"], unnamed)
        # LiteLLM reports writes to Anthropic's cache under Anthropic's name.
        counts["cache_write_tokens"] = counts["cache_write_tokens"] or usage.get(
            "cache_creation_input_tokens", 0
        )
    return counts


def _extract(usage: dict[str, Any]) -> Any:
    """Read the token counts, detecting the format from the object's keys.

    The model's name does not identify the format, because gateways translate between formats.
    """
    from genai_prices import Usage
    from genai_prices.data_snapshot import get_snapshot

    def read(provider: str, flavor: str, response: dict[str, Any]) -> Any:
        found = get_snapshot().find_provider(None, provider, None)
        return found.extract_usage(response, api_flavor=flavor)[1]

    if "prompt_tokens" in usage:
        # An embedding's usage has no completion_tokens.
        return read("openai", "chat", {"usage": {"completion_tokens": 0} | usage})
    if "input_tokens_details" in usage:
        return read("openai", "responses", {"usage": usage})
    if "input_token_details" in usage:
        # This is the format of LangChain and of OpenAI's Realtime API.
        details = part(usage, "input_token_details")
        usage = usage | {
            "cache_read_tokens": details.get("cache_read", details.get("cached_tokens")),
            "cache_write_tokens": details.get("cache_creation"),
        }
    if "cache_read_tokens" in usage:
        # pydantic-ai uses the same names as genai-prices.
        return Usage(**{name: usage.get(name) for name in _COUNTS.values()})
    if "input_tokens" in usage:
        return read("anthropic", "default", {"usage": usage})
    camel = {to_camel(name) if "_" in name else name: value for name, value in usage.items()}
    if any(name.endswith("TokenCount") for name in camel):
        return read("google", "default", {"usageMetadata": camel})
    raise ValueError("it has no count of input tokens")


def _cost(usage: dict[str, Any]) -> Any:
    """Return the cost that the usage object reports, if any.

    With the user's own provider key (BYOK), OpenRouter's `cost` is only its fee, so the provider's
    charge is added.
    """
    cost = usage.get("cost")
    if isinstance(cost, dict):
        return cost.get("total_cost")
    if not usage.get("is_byok"):
        return cost
    upstream = part(usage, "cost_details").get("upstream_inference_cost")
    return None if upstream is None else float(cost or 0) + float(upstream)


def _without_nulls(value: Any) -> Any:
    """Remove nulls recursively. SDKs dump a null for each field that the provider omitted."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
