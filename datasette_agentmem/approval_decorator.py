"""The implementation of `AgentMem.requires_approval`, on top of `approvals.request`."""

from __future__ import annotations

import asyncio
import functools
import inspect
import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .core.errors import AgentMemError, Conflict, NotApproved, Paused, Unavailable

Call = Callable[..., dict[str, Any]]

# Keep each wait short, so that its thread ends soon after an async caller is cancelled.
_WAIT_SECONDS = 5
_TITLE_CHARS = 200


def gated(
    call: Call, function: Callable[..., Any], title: str | None, timeout_seconds: float | None
) -> Callable[..., Any]:
    """Wrap `function` so that each call waits for its own approval, and then runs once."""
    signature = inspect.signature(function)

    def new_request(args: Any, kwargs: Any) -> _Request:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return _Request(call, lambda: _describe(function, title, bound.arguments), timeout_seconds)

    @functools.wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        request = new_request(args, kwargs)
        try:
            while not request.poll():
                pass
        except BaseException:
            request.withdraw()
            raise
        return function(*args, **kwargs)

    @functools.wraps(function)
    async def run_async(*args: Any, **kwargs: Any) -> Any:
        request = new_request(args, kwargs)
        try:
            while not await asyncio.to_thread(request.poll):
                pass
        except BaseException:
            await asyncio.to_thread(request.withdraw)
            raise
        return await function(*args, **kwargs)

    return run_async if inspect.iscoroutinefunction(function) else run


class _Request:
    """The approval request for one call. It is never shared, so one approval runs one call."""

    def __init__(
        self, call: Call, describe: Callable[[], dict[str, str]], timeout_seconds: float | None
    ) -> None:
        self._call, self._describe, self._shown = call, describe, describe()
        self._deadline = time.monotonic() + (
            math.inf if timeout_seconds is None else timeout_seconds
        )
        self._id: str | None = None
        self._is_abandoned = False

    def poll(self) -> bool:
        """Send the request, or wait briefly for a decision, and return whether it is approved.

        Any decision other than approval raises `NotApproved`.
        """
        if self._id is None:
            reply = self._call("approvals.request", call_id=os.urandom(8).hex(), **self._shown)
            self._id = reply.get("proposal_id")
            if self._is_abandoned:
                self.withdraw()
            # There is no proposal if the caller is the owner, whose calls need no approval.
            return self._id is None
        left = self._deadline - time.monotonic()
        proposal = self._wait(min(left, _WAIT_SECONDS)) if left > 0 else self._give_up()
        if proposal is None or proposal["state"] in ("pending", "approved"):
            return False
        if proposal["state"] != "applied":
            raise self._refusal(proposal["message"])
        if self._describe() != self._shown:
            raise self._refusal("Its arguments changed after the owner was shown them.")
        return True

    def withdraw(self) -> None:
        """Remove the request from the owner's inbox, since approving it would have no effect."""
        self._is_abandoned = True
        if self._id:
            with suppress(AgentMemError):
                self._call("approvals.withdraw", id=self._id)

    def _wait(self, seconds: float) -> dict[str, Any] | None:
        try:
            return self._call("approvals.wait", id=self._id, timeout_seconds=seconds)
        except (Unavailable, Paused):
            # Approval can take days, so keep waiting if the server is down or the agent is paused.
            time.sleep(min(seconds, 1))
            return None

    def _give_up(self) -> dict[str, Any]:
        """Withdraw the request and raise, or return its proposal if it has just been decided."""
        try:
            self._call("approvals.withdraw", id=self._id)
        except Conflict:
            return self._call("approvals.get", id=self._id)
        raise self._refusal("The owner did not answer in time, so the request was withdrawn.")

    def _refusal(self, why: str) -> NotApproved:
        return NotApproved(
            f"{self._shown['title']!r} was not done. {why}",
            hint="Do not try it another way. Calling the function again asks the owner again.",
        )


def _describe(
    function: Callable[..., Any], title: str | None, arguments: dict[str, Any]
) -> dict[str, str]:
    """Return the request's title, which may be truncated, and details with every argument."""
    line = " ".join((title.format_map(arguments) if title else function.__name__).split())
    # Indent continuation lines, so that a multi-line value cannot imitate another argument.
    details = (
        f"{name}: " + "\n    ".join((v if isinstance(v, str) and v else repr(v)).splitlines())
        for name, v in arguments.items()
        if name not in ("self", "cls")
    )
    return {
        "title": line if len(line) <= _TITLE_CHARS else f"{line[: _TITLE_CHARS - 1]}…",
        "details": "\n".join(details),
    }
