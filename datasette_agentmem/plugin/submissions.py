"""Running a form once, however many times it is submitted.

Each rendered form carries a random key, which is combined with the form's values to make an
idempotency key for the gate. The gate does not store replies that contain secrets, and does not
know about submissions that are still running, so recent ones are also kept here in memory. All of
this runs on the event loop.
"""

import asyncio
import hashlib
import json
import secrets
from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar, cast

KEY_FIELD = "_key"
#: The most forms remembered here. For older ones, and after a restart, the gate's idempotency keys
#: still prevent a repeat.
MAX_FORMS = 1000

Value = TypeVar("Value")


def new_key() -> str:
    return secrets.token_hex(16)


class AlreadySent(Exception):
    """The form has already run with these values, and its result is too old to show again."""


class Held:
    """Values that are dropped after some seconds, each under a random name."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._values: dict[str, Any] = {}

    def put(self, value: Any) -> str:
        self._values[name := new_key()] = value
        asyncio.get_running_loop().call_later(self.seconds, self._values.pop, name, None)
        return name

    def clear(self) -> None:
        self._values.clear()

    def get(self, name: str) -> Any:
        return self._values.get(name)


@dataclass
class _Submission:
    values: str
    #: How often the form has run with each set of values. Submitting A, then B, then A again counts
    #: as three writes.
    runs: Counter[str]
    #: Set while it runs.
    task: "asyncio.Task[Any] | None" = None
    #: The name under which its result is kept in `Submissions.results`.
    result: str = ""


class Submissions:
    def __init__(self, seconds: float) -> None:
        """For `seconds` after a form has run, a repeat gets the same result."""
        self.results = Held(seconds)
        self._by_form: dict[str, _Submission] = {}

    async def once(
        self,
        form_key: str | None,
        values: Any,
        work: Callable[[str | None], Coroutine[Any, Any, Value]],
    ) -> Value:
        """Run `work(idempotency_key)`, unless this form was last sent with the same values.

        A submission that fails is forgotten, so that it can be tried again.
        """
        if form_key is None:
            return await work(None)
        form, sent = _digest(form_key), _digest([form_key, values])
        last = self._by_form.get(form)
        if last is None or last.values != sent:
            last = self._start(form, sent, work)
        # The task is shielded because, on a double click, the browser cancels the first request.
        result = await asyncio.shield(last.task) if last.task else self.results.get(last.result)
        if result is None:
            raise AlreadySent
        return cast(Value, result)

    def _start(
        self, form: str, sent: str, work: Callable[[str], Coroutine[Any, Any, Any]]
    ) -> _Submission:
        earlier = self._by_form.get(form)
        runs = Counter([sent]) + (earlier.runs if earlier else Counter())
        this = self._by_form[form] = _Submission(sent, runs)

        async def run() -> Any:
            try:
                result = await work(f"form-{sent}-{runs[sent]}")
            except BaseException:
                if self._by_form.get(form) is this:
                    del self._by_form[form]
                    self._by_form |= {form: earlier} if earlier else {}
                raise
            finally:
                this.task = None
            this.result = self.results.put(result)
            if len(self._by_form) > MAX_FORMS:
                del self._by_form[next(iter(self._by_form))]
            return result

        this.task = asyncio.create_task(run())
        return this


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
