"""Storing policy rules, including enforced rules.

The gate picks the rule with the narrowest operation pattern. So "allow crm.add_contact for every
agent" would outrank "deny crm.* for main". An enforced rule must win in that case, so it is copied
to each narrower pattern that would outrank it, and the gate's ranking needs no special case.

The copies are rebuilt after every change to the policy. They therefore cover rules that are added
later, and are removed along with the enforced rule.
"""

import json
from collections.abc import Iterator

from ..core.gate.policy import Rule, matching_rules
from ..core.operations.context import Caller, Context
from ..core.operations.operation import READ
from ..core.operations.registry import AnyOperation
from .rights import as_agent, names

_STATE = "enforced_rules"
_STRICTNESS = {"allow": 0, "ask": 1, "deny": 2}


def covered(ctx: Context, pattern: str) -> list[AnyOperation]:
    """Return the operations that a rule's pattern matches, of those that the policy governs."""
    return [
        op for op in ctx.registry if op.is_governed and pattern in (op.name, f"{op.subject}.*", "*")
    ]


class Enforcement:
    """Adds and removes rules, and keeps the copies of enforced rules up to date."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        enforced, copies = json.loads(ctx.db.state(_STATE) or "[[], []]")
        # A rule that was edited directly in the table stops being enforced.
        stored = self.rules()
        self.enforced = {Rule(*rule) for rule in enforced} & stored
        #: Maps each copy to the pattern of the enforced rule that it was copied from.
        self.copies: dict[Rule, str] = {
            Rule(*rule): pattern for rule, pattern in copies if Rule(*rule) in stored
        }

    def rules(self) -> set[Rule]:
        rows = self._ctx.db.rows("select agent, operation, decision from policies")
        return {Rule(**row) for row in rows}

    def add(self, rule: Rule, *, enforce: bool | None) -> None:
        """Add or replace a rule. If `enforce` is None, a rule that was enforced stays enforced."""
        was_enforced = any(one[:2] == rule[:2] for one in self.enforced)
        self._drop_copies()
        self._delete(rule.agent, rule.operation)
        self._insert(rule)
        if rule.decision != "allow" and (was_enforced if enforce is None else enforce):
            self.enforced.add(rule)
            if enforce:
                self._remove_exceptions(rule)
        self._make_copies()

    def remove(self, agent: str, pattern: str) -> None:
        self._drop_copies()
        self._delete(agent, pattern)
        self._make_copies()

    def _remove_exceptions(self, rule: Rule) -> None:
        """Remove looser rules that outrank `rule`, unless they cover agents that it does not."""
        for agent in ["*", *names(self._ctx)] if rule.agent == "*" else [rule.agent]:
            for _, ranked in self._rankings(agent, rule):
                for other in ranked[: ranked.index(rule)]:
                    if rule.agent in ("*", other.agent) and _is_looser(other, rule):
                        self._delete(other.agent, other.operation)

    def _make_copies(self) -> None:
        for rule in sorted(one for one in self.enforced if one.agent != "*"):
            for op, ranked in self._rankings(rule.agent, rule):
                # A narrower rule that the owner later added for this agent is a deliberate
                # exception.
                own = next(r for r in ranked if r.agent == rule.agent and r not in self.copies)
                if own == rule and ranked[0].agent == "*" and _is_looser(ranked[0], rule):
                    copy = rule._replace(operation=ranked[0].operation)
                    # The agent may already have an "ask" rule with that pattern, which does not
                    # apply to reads. In that case, copy the rule to the operation's own name.
                    if any(one[:2] == copy[:2] for one in self.rules()):
                        copy = rule._replace(operation=op.name)
                    self._insert(copy)
                    self.copies[copy] = rule.operation
        self._save()

    def _rankings(self, agent: str, rule: Rule) -> Iterator[tuple[AnyOperation, list[Rule]]]:
        """Yield each operation that `rule` applies to, with its matching rules in rank order."""
        theirs = as_agent(self._ctx, Caller(agent))
        for op in covered(self._ctx, rule.operation):
            if rule in (ranked := matching_rules(theirs, op.name, writes=op.effect is not READ)):
                yield op, ranked

    def _drop_copies(self) -> None:
        for copy in self.copies:
            self._delete(copy.agent, copy.operation)
        self.copies = {}

    def _insert(self, rule: Rule) -> None:
        self._ctx.db.run(
            """
            insert into policies (agent, operation, decision)
            values (:agent, :operation, :decision)
            on conflict do nothing
            """,
            **rule._asdict(),
        )

    def _delete(self, agent: str, pattern: str) -> None:
        self._ctx.db.run(
            "delete from policies where agent = :agent and operation = :pattern",
            agent=agent,
            pattern=pattern,
        )
        self.enforced = {one for one in self.enforced if one[:2] != (agent, pattern)}

    def _save(self) -> None:
        self._ctx.db.run("delete from _state where key = :key", key=_STATE)
        if self.enforced:
            self._ctx.db.run(
                "insert into _state (key, value) values (:key, :value)",
                key=_STATE,
                value=json.dumps([sorted(self.enforced), sorted(self.copies.items())]),
            )


def _is_looser(rule: Rule, than: Rule) -> bool:
    return _STRICTNESS[rule.decision] < _STRICTNESS[than.decision]
