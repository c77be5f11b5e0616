"""Deciding whether a caller may run an operation: at once, after asking, or not at all."""

from typing import Literal, NamedTuple

from ..errors import Forbidden
from ..operations.context import Context
from ..operations.operation import DESTRUCTIVE, READ, Audience
from ..operations.registry import AnyOperation

Decision = Literal["allow", "ask", "deny"]
#: The reason for a decision. `always` means a write to another file, which asks whatever the rules
#: say.
Cause = Literal["scope", "rule", "strict", "always", "default"]


class Rule(NamedTuple):
    agent: str
    operation: str
    decision: Decision


class Verdict(NamedTuple):
    decision: Decision
    cause: Cause
    #: Set when the cause is a rule.
    rule: Rule | None = None


def authorise(ctx: Context, operation: AnyOperation) -> Decision | None:
    """Refuse a caller who may not use the operation; otherwise return the owner's rule, if any."""
    access, caller = _access(ctx, operation), ctx.caller.name
    if access == "owner_only":
        raise Forbidden(
            f"Only the owner can call {operation.name}.",
            hint="Ask the owner to do it, in their browser or terminal.",
        )
    if access == "out_of_scope":
        scope = f"{operation.subject}:{'read' if operation.effect is READ else 'write'}"
        raise Forbidden(
            f"{operation.name} needs the scope {scope}, which {caller} does not have.",
            hint=f"The owner can change that with `agentmem agents scopes {caller}`.",
        )
    if access == "deny":
        raise Forbidden(
            f"The owner's policy denies {operation.name} to {caller}.",
            hint="Do not retry. The owner can change it with `agentmem policy set`.",
        )
    return access


def may_use(ctx: Context, operation: AnyOperation) -> bool:
    """Whether `authorise` would let the caller through."""
    return _access(ctx, operation) in (None, "allow", "ask")


def may_call(ctx: Context, name: str) -> bool:
    """Like `may_use`, by name. A result that spans subjects checks this for each of them."""
    return may_use(ctx, ctx.registry.get(name))


def _access(
    ctx: Context, operation: AnyOperation
) -> Decision | Literal["owner_only", "out_of_scope"] | None:
    """Why the caller cannot use the operation, or else the decision of the rule that covers it."""
    if ctx.caller.is_owner:
        return "allow"
    if ctx.is_delegated:
        return None
    if operation.audience is Audience.OWNER:
        return "owner_only"
    if not operation.scoped:
        return "allow"
    writes = operation.effect is not READ
    if not ctx.caller.may(operation.subject, write=writes):
        return "out_of_scope"
    return _rule(ctx, operation.name, writes=writes)


def may_read(ctx: Context, name: str) -> bool:
    """Like `may_call` for a read that is open to agents, but without importing the operation."""
    if ctx.caller.is_owner or ctx.is_delegated:
        return True
    return ctx.caller.may(name.partition(".")[0]) and _rule(ctx, name, writes=False) != "deny"


def must_ask(ctx: Context, operation: AnyOperation, rule: Decision | None) -> bool:
    """Whether a write waits for the owner whatever its arguments are."""
    if ctx.caller.is_owner or ctx.is_delegated or not operation.scoped:
        return False
    if _is_held_by_strict_mode(ctx, operation):
        return True
    if rule is None:
        return operation.asks or operation.effect is DESTRUCTIVE
    return rule == "ask"


def explain(ctx: Context, operation: AnyOperation) -> Verdict:
    """Say whether an agent's call would be allowed, denied or sent for approval, and why."""
    writes = operation.effect is not READ
    rule = next(iter(matching_rules(ctx, operation.name, writes=writes)), None)
    if not may_use(ctx, operation):
        is_in_scope = ctx.caller.may(operation.subject, write=writes)
        return Verdict("deny", "rule", rule) if is_in_scope else Verdict("deny", "scope")
    ruled = authorise(ctx, operation)
    if operation.external_database is not None:
        return Verdict("ask", "always")
    decision: Decision = "ask" if writes and must_ask(ctx, operation, ruled) else "allow"
    if rule and rule.decision == decision:
        return Verdict(decision, "rule", rule)
    is_held = writes and _is_held_by_strict_mode(ctx, operation)
    return Verdict(decision, "strict" if is_held else "default")


def _is_held_by_strict_mode(ctx: Context, operation: AnyOperation) -> bool:
    return not operation.routine and is_strict(ctx)


def is_strict(ctx: Context) -> bool:
    return ctx.db.state("strict") == "on"


def matching_rules(ctx: Context, name: str, *, writes: bool) -> list[Rule]:
    """The rules that cover this caller's use of an operation. The first one decides."""
    return _ranked(_read_rules(ctx), ctx.caller.name, name, writes=writes)


def _rule(ctx: Context, name: str, *, writes: bool) -> Decision | None:
    if ctx.rules is None:
        ctx.rules = _read_rules(ctx)
    ranked = ctx.rules and _ranked(ctx.rules, ctx.caller.name, name, writes=writes)
    return ranked[0].decision if ranked else None


def _read_rules(ctx: Context) -> dict[tuple[str, str], Decision]:
    sql = "select agent, operation, decision from policies where agent in (:agent, '*')"
    rows = ctx.db.connection.execute(sql, {"agent": ctx.caller.name}).fetchall()
    return {(agent, pattern): decision for agent, pattern, decision in rows}


def _ranked(
    rules: dict[tuple[str, str], Decision], caller: str, name: str, *, writes: bool
) -> list[Rule]:
    # The narrowest operation pattern wins, and then a named agent wins over every agent.
    # An "ask" cannot apply to a read, so it must not hide a wider "deny" of one.
    return [
        Rule(agent, pattern, decision)
        for pattern in (name, f"{name.partition('.')[0]}.*", "*")
        for agent in dict.fromkeys((caller, "*"))
        if (decision := rules.get((agent, pattern))) and (writes or decision != "ask")
    ]
