"""Limits on a cycle's spending: the reply cap, the owner's budgets, and wasted output."""

from typing import Any

from ..core.gate.gate import Gate
from ..core.text.times import format_utc
from ..costs.money import NANOS_PER_DOLLAR
from ..costs.pricing import USAGE, price
from .failures import Stopped

#: The initial cap on a reply's tokens. Small servers and accounts with a low balance refuse a
#: larger cap, even if it would not be used.
REPLY_TOKENS = 2000
#: How many output tokens a cycle may waste on unusable replies, on top of one reply at the highest
#: cap.
SPARE_TOKENS = 8000


class Allowance:
    """Chooses `max_tokens` for each request in a cycle, and logs what the cycle spends."""

    def __init__(self, gate: Gate, agent: str) -> None:
        self._gate, self._agent = gate, agent
        self._cap, self._highest = REPLY_TOKENS, gate.store.settings.reflection_max_reply_tokens
        self._left_to_waste = self._highest + SPARE_TOKENS
        self._last_problem = ""

    def next_cap(self, input_tokens: int) -> int:
        """Return a reply cap that breaks no limit even if fully used, or raise Stopped."""
        cap = min(self._cap, self._left_to_waste)
        if cap < REPLY_TOKENS:
            raise Stopped(self._last_problem)
        while not self._is_in_budget(input_tokens, cap):
            cap //= 2
            # The cap was raised for a reasoning model, so the initial cap would be wasted again.
            if cap <= REPLY_TOKENS:
                raise Stopped("the budget does not allow another call")
        return cap

    def raise_cap(self) -> bool:
        """Raise the cap to make room for reasoning. Return False if it is at its highest."""
        before, self._cap = self._cap, self._highest
        return self._cap > before

    def lower_cap(self, refused: int) -> bool:
        """Halve a cap that the server refused. Return False if it was already at its lowest."""
        if refused <= REPLY_TOKENS:
            return False
        self._cap = self._highest = max(REPLY_TOKENS, refused // 2)
        return True

    def log(self, usage: dict[str, Any]) -> None:
        call = {"model": self._gate.store.settings.reflection_model, "session_type": "reflection"}
        self._gate.call(self._agent, "costs.log", call | usage)

    def waste(self, output_tokens: int, problem: str) -> None:
        """Count output tokens that were paid for but gave no usable answer."""
        self._left_to_waste -= output_tokens
        self._last_problem = problem

    def _is_in_budget(self, input_tokens: int, output_tokens: int) -> bool:
        store = self._gate.store
        call = dict.fromkeys(USAGE, 0) | {
            "model": store.settings.reflection_model,
            "occurred_at": format_utc(store.now()),
            "input_tokens": input_tokens,
            "output_tokens": output_tokens,
        }
        with store.connect() as db:
            most = price(db, call).cost_nanos
        planned = {"planned_usd": (most or 0) / NANOS_PER_DOLLAR}
        return most == 0 or bool(self._gate.call(self._agent, "costs.budget", planned)["allowed"])
