"""What one cycle may spend: the cap on each reply, the owner's budgets, and a limit on waste."""

from typing import Any

from ..core.gate.gate import Gate
from ..core.text.times import format_utc
from ..costs.money import NANOS_PER_DOLLAR
from ..costs.pricing import USAGE, price
from .failures import Stopped

#: Enough for an answer. Small servers and low balances refuse a larger cap, even if it is unused.
REPLY_TOKENS = 2000
#: How much output a cycle may pay for and not use, besides one reply of the longest kind.
SPARE_TOKENS = 8000


class Allowance:
    def __init__(self, gate: Gate, agent: str) -> None:
        self._gate, self._agent = gate, agent
        self._cap, self._highest = REPLY_TOKENS, gate.store.settings.reflection_max_reply_tokens
        self._left_to_waste = self._highest + SPARE_TOKENS
        self._last_problem = ""

    def next_cap(self, input_tokens: int) -> int:
        """The cap for a request, such that no limit is broken if the model uses all of it."""
        cap = min(self._cap, self._left_to_waste)
        if cap < REPLY_TOKENS:
            raise Stopped(self._last_problem)
        while not self._is_in_budget(input_tokens, cap):
            cap //= 2
            # Once the model is known to think, the first cap would only be wasted again.
            if cap <= REPLY_TOKENS:
                raise Stopped("the budget does not allow another call")
        return cap

    def raise_cap(self) -> bool:
        """Make room for thinking in the rest of the cycle. False if there is no more to give."""
        before, self._cap = self._cap, self._highest
        return self._cap > before

    def lower_cap(self, refused: int) -> bool:
        """Go below a cap that the server refused. False if it had not been raised."""
        if refused <= REPLY_TOKENS:
            return False
        self._cap = self._highest = max(REPLY_TOKENS, refused // 2)
        return True

    def log(self, usage: dict[str, Any]) -> None:
        call = {"model": self._gate.store.settings.reflection_model, "session_type": "reflection"}
        self._gate.call(self._agent, "costs.log", call | usage)

    def waste(self, output_tokens: int, problem: str) -> None:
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
