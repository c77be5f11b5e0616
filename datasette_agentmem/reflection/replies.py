"""Parsing a chat completion for its answer, its token usage, or an error."""

import json
import re
from contextlib import suppress
from typing import Any

from ..costs.money import MAX_DOLLARS
from ..formats.lenient_json import part
from .tokens import estimate_tokens

_MODERATION = re.compile(
    r"moderation|flagged|guardrail|(content|usage)[ _-](filter|policy|management)", re.I
)


def first_choice(reply: Any) -> dict[str, Any]:
    choices = reply.get("choices") if isinstance(reply, dict) else None
    first = choices[0] if isinstance(choices, list) and choices else None
    return first if isinstance(first, dict) else {}


def text_in(reply: Any) -> str:
    content = part(first_choice(reply), "message").get("content")
    if isinstance(content, list):
        return "".join(str(one.get("text") or "") for one in content if isinstance(one, dict))
    return content if isinstance(content, str) else ""


def error_in(reply: Any) -> tuple[int, str] | None:
    """Return the status and text of an error inside the body of a 200 response, if any."""
    choice = first_choice(reply)
    error = (isinstance(reply, dict) and reply.get("error")) or choice.get("error")
    if not error and choice.get("finish_reason") != "error":
        return None
    code = str(error.get("code")) if isinstance(error, dict) else ""
    status = int(code) if re.fullmatch(r"[45][0-9][0-9]", code) else 502
    return status, json.dumps(error or "the model failed while it was answering")


def is_moderation(status: int, text: str) -> bool:
    """Return whether an error is a moderation refusal.

    The status is not enough, because a 403 can also mean that the API key lacks a permission.
    """
    return status in (400, 403, 422, 451) and bool(_MODERATION.search(text))


def without_thinking(text: str) -> str:
    """Remove reasoning tags and their contents. Return '' if the reasoning never ends."""
    text = re.split(r"</(?:think|thinking|reasoning)>", text)[-1]
    return "" if re.search(r"<(think|thinking|reasoning)>", text) else text


def read_answer(text: str) -> dict[str, list[Any]] | None:
    """Return the last JSON answer in a text, ignoring reasoning, prose and code fences."""
    text = without_thinking(text)
    decode, answer = json.JSONDecoder(strict=False, parse_constant=lambda _: None).raw_decode, None
    bare = re.fullmatch(r"\s*(?:```\w*)?\s*(\[.*\])\s*(?:```)?\s*", text, re.DOTALL)
    text = f'{{"candidates": {bare[1]}}}' if bare else text
    for start in [found.start() for found in re.finditer(r'\{\s*"', text)][:500]:
        with suppress(ValueError, RecursionError):
            value = decode(text, start)[0]
            lists = {name: value.get(name) or [] for name in ("candidates", "suggestions")}
            if value.keys() & lists.keys() and all(type(one) is list for one in lists.values()):
                answer = lists
    return answer


def usage_in(reply: Any, estimated_input: int) -> dict[str, Any]:
    """Return the arguments for `costs.log`. Counts that the server omits are estimated."""
    usage = part(reply, "usage")
    prompt, completion, total = (
        _count(usage.get(f"{name}_tokens")) for name in ("prompt", "completion", "total")
    )
    # Gemini leaves thinking out of completion_tokens, and bills it as output.
    output = max(completion, total - prompt if prompt else 0)
    message = part(first_choice(reply), "message")
    thoughts = str(message.get("reasoning") or message.get("reasoning_content") or "")
    return {
        "input_tokens": prompt or estimated_input,
        "output_tokens": output or estimate_tokens(thoughts + text_in(reply)),
        "cached_tokens": _count(part(usage, "prompt_tokens_details").get("cached_tokens")),
        "cost_usd": _cost(usage),
    }


def _count(value: Any) -> int:
    return value if type(value) is int and 0 <= value < 10**8 else 0


def _cost(usage: dict[str, Any]) -> float | None:
    """Return the cost that OpenRouter reports, or None if it is missing or implausible.

    With the owner's own provider key (BYOK), the provider's charge is added to OpenRouter's fee.
    """
    amounts: list[Any] = [usage.get("cost")]
    if usage.get("is_byok"):
        amounts.append(part(usage, "cost_details").get("upstream_inference_cost"))
    is_known = all(type(one) in (int, float) and 0 <= one < MAX_DOLLARS / 2 for one in amounts)
    return float(sum(amounts)) if is_known else None
