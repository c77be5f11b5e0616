"""Asking an OpenAI-compatible server, which may be slow, busy, limited or plain wrong."""

import json
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from ..core.storage.store import Store
from ..core.text.jsonable import to_jsonable
from ..core.text.redaction import redact
from .guard import KINDS

ATTEMPTS = 3
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60
REPLY_TOKENS = 2000
MAX_REPLY_BYTES = 2 * 2**20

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
#: From the strictest, which not every server has, down to none.
_FORMATS = [
    {
        "type": "json_schema",
        "json_schema": {"name": "reflection", "strict": True, "schema": _SCHEMA},
    },
    {"type": "json_object"},
]


class BatchFailed(Exception):
    """This batch could not be judged. Another, or a smaller one, might be."""


class TooLong(BatchFailed):
    """The batch, or the answer to it, does not fit."""


class Stopped(Exception):
    """Nothing more can be asked in this cycle."""


class Endpoint:
    def __init__(self, store: Store, on_usage: Callable[[dict[str, Any]], None]) -> None:
        settings = store.settings
        key = os.environ.get(settings.reflection_key_variable, "").strip()
        self._store, self._on_usage = store, on_usage
        self._url = settings.reflection_url.rstrip("/").removesuffix("/chat/completions")
        self._key = key
        self._formats = list(_FORMATS)
        self._limit_name = "max_tokens"
        self._http = httpx.Client(timeout=settings.reflection_timeout_seconds)

    def close(self) -> None:
        self._http.close()

    def ask(self, messages: list[dict[str, str]]) -> dict[str, list[Any]]:
        """The candidates and suggestions in the model's answer."""
        reply = self._complete(messages)
        try:
            choice = reply["choices"][0]
            content: Any = choice["message"].get("content") or ""
            text = content if type(content) is str else "".join(p.get("text", "") for p in content)
        except (LookupError, TypeError, AttributeError):
            raise BatchFailed("the reply is not a chat completion") from None
        self._on_usage(_usage(reply.get("usage"), messages, text))
        if (answer := read_answer(text)) is not None:
            return answer
        if choice.get("finish_reason") == "length":
            raise TooLong("the reply was cut off")
        raise BatchFailed("the reply is not the JSON that was asked for")

    def _complete(self, messages: list[dict[str, str]]) -> Any:
        failures, formats = 0, list(self._formats)
        while True:
            body = {"model": self._store.settings.reflection_model, "messages": messages}
            options = {self._limit_name: REPLY_TOKENS, "response_format": next(iter(formats), None)}
            status, text, wait = self._post(body | {k: v for k, v in options.items() if v})
            if status == 200:
                self._formats = formats
                with suppress(ValueError, RecursionError):
                    return json.loads(text)
                raise BatchFailed("the reply is not JSON")
            problem = self._describe(status, text)
            if status == 413 or (status != 429 and _OVERFLOW.search(text)):
                raise TooLong(problem)
            if self._limit_name == "max_tokens" and "max_completion_tokens" in text:
                self._limit_name = "max_completion_tokens"
            elif formats and (status in (400, 422) or "response_format" in text):
                formats.pop(0)
            elif status in (400, 422):
                raise BatchFailed(problem)
            elif status in (408, 409, 429) or status >= 500:
                failures += 1
                wait = FIRST_WAIT_SECONDS * 2 ** (failures - 1) if wait is None else wait
                if failures == ATTEMPTS or wait > LONGEST_WAIT_SECONDS:
                    raise (
                        Stopped if status == 429 or wait > LONGEST_WAIT_SECONDS else BatchFailed
                    )(problem)
                if self._store.closed.wait(wait):
                    raise Stopped("the server is shutting down")
            else:
                raise Stopped(problem)

    def _post(self, body: dict[str, Any]) -> tuple[int, str, float | None]:
        """The status, the text, and how long the server says to wait."""
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        deadline = time.monotonic() + self._store.settings.reflection_timeout_seconds
        url, data = f"{self._url}/chat/completions", b""
        try:
            with self._http.stream("POST", url, json=body, headers=headers) as response:
                for piece in response.iter_bytes():
                    data += piece
                    # A reply that trickles never times out by itself.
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
        return told if status == 408 else f"it answered {status}: {told}"


def read_answer(text: str) -> dict[str, list[Any]] | None:
    """The last answer in a text, which may have reasoning before it and a fence around it."""
    text = re.split(r"</(?:think|thinking|reasoning)>", text)[-1]
    if re.search(r"<(think|thinking|reasoning)>", text):
        return None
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


def estimate_tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // 4 + 1


def _usage(usage: Any, messages: list[dict[str, str]], text: str) -> dict[str, Any]:
    def count(*path: str) -> int | None:
        value = usage
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value if type(value) is int and 0 <= value < 10**8 else None

    sent = "".join(message["content"] for message in messages)
    return {
        "input_tokens": count("prompt_tokens") or estimate_tokens(sent),
        "output_tokens": count("completion_tokens") or estimate_tokens(text),
        "cached_tokens": count("prompt_tokens_details", "cached_tokens"),
    }


def _seconds(retry_after: str, now: float) -> float | None:
    if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(retry_after).timestamp() - now)
    return None
