"""The client for an OpenAI-compatible chat endpoint, with retries and format fallbacks."""

import os
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from ..core.errors import InvalidInput, LimitExceeded
from ..core.storage.store import Store
from ..core.text.jsonable import to_jsonable
from ..core.text.redaction import redact
from ..formats.lenient_json import parse, part
from . import replies
from .allowance import Allowance
from .failures import BatchFailed, Flagged, ReasoningTooLong, Stopped, TooLong
from .guard import KINDS
from .tokens import Messages, estimate_tokens, request_tokens

ATTEMPTS = 3
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60
MAX_REPLY_BYTES = 2 * 2**20

_SLACK_TOKENS = 4
_CAP = re.compile(r"(max|completion|output)[ _]?(new_)?tokens", re.I)
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|too (long|large|many tokens)|maximum context|n_ctx", re.I
)


def _object(**properties: Any) -> dict[str, Any]:
    shape = {"properties": properties, "required": list(properties), "additionalProperties": False}
    return {"type": "object", **shape}


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


_TEXT = {"type": "string"}
_CANDIDATE = _object(
    kind={"type": "string", "enum": list(KINDS)},
    **dict.fromkeys(("source", "quote", "text"), _TEXT),
    supersedes=_list({"type": "integer"}),
    steps=_list(_TEXT),
    error_type=_TEXT,
)
_SCHEMA = _object(candidates=_list(_CANDIDATE), suggestions=_list(_object(title=_TEXT, body=_TEXT)))
#: Values of `response_format` to try, strictest first. If a server refuses both, none is sent.
_FORMATS = [
    {
        "type": "json_schema",
        "json_schema": {"name": "reflection", "strict": True, "schema": _SCHEMA},
    },
    {"type": "json_object"},
]


class Endpoint:
    def __init__(self, store: Store, allowance: Allowance) -> None:
        settings = store.settings
        self._store, self._allowance = store, allowance
        self._url = settings.reflection_url.rstrip("/").removesuffix("/chat/completions")
        self._key = os.environ.get(settings.reflection_key_variable, "").strip()
        self._formats = list(_FORMATS)
        self._limit_name = "max_tokens"
        self._http = httpx.Client(timeout=settings.reflection_timeout_seconds)

    def close(self) -> None:
        self._http.close()

    def ask(self, messages: Messages) -> dict[str, list[Any]]:
        """Send a request, and return the candidates and suggestions in the model's answer."""
        while True:
            reply, cap = self._complete(messages)
            usage = replies.usage_in(reply, request_tokens(messages))
            self._allowance.log(usage)
            try:
                return self._answer(reply, usage, cap, request_tokens(messages))
            except BatchFailed as failure:
                is_thinking = isinstance(failure, ReasoningTooLong)
                self._allowance.waste(cap if is_thinking else usage["output_tokens"], str(failure))
                if not (is_thinking and self._allowance.raise_cap()):
                    raise

    def _answer(self, reply: Any, usage: Any, cap: int, sent: int) -> dict[str, list[Any]]:
        """Parse a reply, or raise the kind of BatchFailed that says why it is unusable."""
        context = self._store.settings.reflection_context_tokens
        text, finish = replies.text_in(reply), replies.first_choice(reply).get("finish_reason")
        if _was_truncated(usage["input_tokens"], sent, context):
            raise TooLong(
                f"the server read only {usage['input_tokens']:,} tokens of the request; "
                "set reflection_context_tokens to its context length"
            )
        if (answer := replies.read_answer(text)) is not None:
            try:
                return dict(to_jsonable(answer))
            except (InvalidInput, LimitExceeded):
                raise BatchFailed("the reply holds values that cannot be stored") from None
        if finish == "content_filter":
            raise Flagged("the provider's moderation withheld the reply")
        if finish != "length":
            raise BatchFailed("the reply is not the JSON that was asked for")
        output, visible = usage["output_tokens"], replies.without_thinking(text).strip()
        if output < cap * 0.9 and abs(usage["input_tokens"] + output - context) <= _SLACK_TOKENS:
            raise TooLong(
                f"the reply filled the server's context of {context:,} tokens; "
                "raise that, and reflection_context_tokens"
            )
        if not visible or output - estimate_tokens(visible) > cap / 4:
            raise ReasoningTooLong(
                f"the model was still thinking after {cap:,} tokens; "
                "raise reflection_max_reply_tokens, or choose a model that thinks less"
            )
        raise TooLong("the reply was cut off")

    def _complete(self, messages: Messages) -> tuple[Any, int]:
        """Return a chat completion and the reply cap used, retrying where that can help."""
        failures, formats = 0, list(self._formats)
        while True:
            cap = self._allowance.next_cap(request_tokens(messages))
            body = {"model": self._store.settings.reflection_model, "messages": messages}
            options = {self._limit_name: cap, "response_format": next(iter(formats), None)}
            status, text, wait = self._post(body | {k: v for k, v in options.items() if v})
            if status == 200:
                reply = parse(text)
                if not (error := replies.error_in(reply)):
                    self._formats = formats
                    if not (replies.first_choice(reply) or part(reply, "usage")):
                        raise BatchFailed("the reply is not a chat completion")
                    return reply, cap
                status, text = error
                if part(reply, "usage"):
                    self._allowance.log(usage := replies.usage_in(reply, 0))
                    self._allowance.waste(usage["output_tokens"], self._describe(status, text))
            # The error's text is left out, because it can quote the message.
            if replies.is_moderation(status, text):
                raise Flagged(f"the provider's moderation refused it ({status})")
            problem = self._describe(status, text)
            is_overflow = status == 413 or (status != 429 and _OVERFLOW.search(text))
            is_about_cap = is_overflow or (status in (400, 402, 422) and _CAP.search(text))
            if is_about_cap and self._allowance.lower_cap(cap):
                continue
            if is_overflow:
                raise TooLong(problem)
            if self._limit_name == "max_tokens" and "max_completion_tokens" in text:
                self._limit_name = "max_completion_tokens"
            elif formats and (status in (400, 422) or "response_format" in text):
                formats.pop(0)
            elif status in (400, 422):
                raise BatchFailed(problem)
            elif status in (408, 409, 429) or status >= 500:
                # After a timeout, the model may still have finished its reply and billed for it.
                self._allowance.waste(cap if status == 408 else 0, problem)
                failures += 1
                self._back_off(failures, status, wait, problem)
            else:
                raise Stopped(problem)

    def _back_off(self, failures: int, status: int, wait: float | None, problem: str) -> None:
        wait = FIRST_WAIT_SECONDS * 2 ** (failures - 1) if wait is None else wait
        if wait > LONGEST_WAIT_SECONDS or (failures == ATTEMPTS and status == 429):
            raise Stopped(problem)
        if failures == ATTEMPTS:
            raise BatchFailed(problem)
        if self._store.closed.wait(wait):
            raise Stopped("the server is shutting down")

    def _post(self, body: dict[str, Any]) -> tuple[int, str, float | None]:
        """Return the response's status, text and Retry-After seconds. A timeout has status 408."""
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        deadline = time.monotonic() + self._store.settings.reflection_timeout_seconds
        url, data = f"{self._url}/chat/completions", b""
        try:
            with self._http.stream("POST", url, json=body, headers=headers) as response:
                for piece in response.iter_bytes():
                    data += piece
                    # httpx's timeout is for each read, so a reply that trickles in would never hit
                    # it.
                    if len(data) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                        return 408, "it did not finish in time", None
        except (
            httpx.ConnectError,
            httpx.LocalProtocolError,
            httpx.InvalidURL,
            UnicodeError,
        ) as error:
            raise Stopped(f"no connection could be made ({type(error).__name__})") from None
        except httpx.HTTPError as error:
            return 408, f"no whole reply came ({type(error).__name__})", None
        wait = _seconds(response.headers.get("retry-after", ""), self._store.now().timestamp())
        return response.status_code, data.decode(errors="replace"), wait

    def _describe(self, status: int, text: str) -> str:
        text = text.replace(self._key, "[key]") if self._key else text
        told = " ".join(redact(to_jsonable(text[:2000])).split())[:200]
        if status == 401 and not self._key:
            told += f" (${self._store.settings.reflection_key_variable} is not set)"
        return told if status == 408 else f"it answered {status}: {told}"


def _was_truncated(read: int, sent: int, context: int) -> bool:
    """Return whether the server seems to have silently truncated the prompt, as Ollama does.

    The only sign is a prompt token count that equals the configured context length, or that is a
    power of two and lower than the number sent.
    """
    is_round = any(abs(read - 2**power) <= _SLACK_TOKENS for power in range(11, 18))
    return abs(read - context) <= _SLACK_TOKENS or (is_round and read < sent)


def _seconds(retry_after: str, now: float) -> float | None:
    """Parse a Retry-After header, which is a number of seconds or a date, into seconds."""
    if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(retry_after).timestamp() - now)
    return None
