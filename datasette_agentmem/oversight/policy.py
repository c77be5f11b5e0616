"""The policy: the owner's rules for which operations are allowed, need approval or are denied."""

from typing import Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import InvalidInput, did_you_mean
from ..core.gate import policy
from ..core.gate.agents import agent_name, require_agent
from ..core.gate.policy import Decision, is_strict
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Input, Name
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result, capped
from . import rights
from .enforcement import Enforcement, covered
from .rights_changes import changes, outranked


class SetRule(Input):
    operation: Name = Field(description="An operation's name, SUBJECT.* or *.")
    decision: Literal["allow", "ask", "deny", "default"] = Field(
        description="`ask` makes the operation need approval, and `default` removes the rule."
    )
    agent: Name = Field("*", description="An agent's name, or * for every agent.")
    enforce: bool | None = Field(
        None,
        description="Make an `ask` or `deny` rule win over looser rules that would normally "
        "outrank it. By default, a rule that was enforced stays enforced.",
    )


class SetStrict(Input):
    strict: bool = Field(
        description="Whether every write needs approval, except routine writes such as cost logs."
    )


class Rule(TypedDict):
    agent: str
    operation: str
    decision: Decision
    enforced: NotRequired[Literal[True]]
    #: Set on a copy of an enforced rule: the pattern of the original. It is removed with the
    #: original.
    added_for: NotRequired[str]


class Policy(Result):
    strict: bool
    rows: list[Rule]
    truncated: bool


class ChangedPolicy(Policy):
    #: Sentences that describe the rights that agents gained or lost.
    changes: list[str]
    #: Sentences that describe where another rule, a scope or strict mode overrides this rule.
    warnings: list[str]


@operation("policy.list", effect=READ, audience=Audience.OWNER)
def list_rules(ctx: Context, args: Input) -> Policy:
    """Show the rules that the owner has set, and whether strict mode is on."""
    return _policy(ctx)


def _policy(ctx: Context) -> Policy:
    rows = ctx.db.rows(
        "select agent, operation, decision from policies order by agent, operation limit :most",
        most=MAX_ROWS + 1,
    )
    enforcement = Enforcement(ctx)
    for row in rows:
        rule = policy.Rule(**row)
        if rule in enforcement.enforced:
            row["enforced"] = True
        if rule in enforcement.copies:
            row["added_for"] = enforcement.copies[rule]
    return {"strict": is_strict(ctx), **capped(rows, MAX_ROWS)}


@operation("policy.set", effect=WRITE, audience=Audience.OWNER)
def set_rule(ctx: Context, args: SetRule) -> ChangedPolicy:
    """Allow an operation, make it need approval, or deny it, for one agent or for all.

    If several rules match, the one with the narrowest operation pattern wins. Between rules with
    the same pattern, one that names the agent wins over one for *.
    """
    agent = args.agent if args.agent == "*" else agent_name(args.agent)
    names = rights.names(ctx) if agent == "*" else [agent]
    before = rights.verdicts(ctx, names)
    enforcement = Enforcement(ctx)
    had = enforcement.rules()
    rule = None
    if args.decision == "default":
        enforcement.remove(agent, args.operation)
    else:
        if agent != "*":
            require_agent(ctx.db, agent)
        _check(ctx, args.operation, args.decision)
        rule = policy.Rule(agent, args.operation, args.decision)
        enforcement.add(rule, enforce=args.enforce)
    ctx.wrote("policies", f"{agent} {args.operation} {args.decision}")
    has, after = enforcement.rules(), rights.verdicts(ctx, names)
    said = changes(ctx, before, after)
    for verb, rules, stored_as in (("added", has - had, None), ("removed", had - has, "default")):
        if others := sorted(one for one in rules if one[:2] != (agent, args.operation)):
            said.append(f"Also {verb}: {'; '.join(map(rights.rule_text, others))}.")
            ctx.wrote("policies", *(f"{who} {op} {stored_as or how}" for who, op, how in others))
    warnings = []
    if rule or before == after:
        warnings = outranked(ctx, after, args.operation, rule and rule.decision)
    return {**_policy(ctx), "changes": said, "warnings": warnings}


@operation("policy.set_strict", effect=WRITE, audience=Audience.OWNER)
def set_strict(ctx: Context, args: SetStrict) -> Policy:
    """Turn strict mode on or off. While it is on, even writes that a rule allows need approval."""
    value = "on" if args.strict else "off"
    ctx.db.set_state("strict", value)
    ctx.wrote("policies", f"strict {value}")
    return _policy(ctx)


def _check(ctx: Context, pattern: str, decision: str) -> None:
    """Reject a rule that could have no effect."""
    governed, matched = covered(ctx, "*"), covered(ctx, pattern)
    if not matched:
        raise InvalidInput(
            f"{pattern!r} names no operation that a policy governs.",
            hint=did_you_mean(pattern, (op.name for op in governed))
            + "Use an agent operation's name, SUBJECT.* or *.",
        )
    writes = [op for op in matched if op.effect is not READ]
    if decision == "ask" and not writes:
        raise InvalidInput(
            f"{pattern} only reads, and reads never need approval.", hint="Use allow or deny."
        )
    if decision == "allow" and writes and all(op.external_database for op in writes):
        raise InvalidInput(
            f"{writes[0].name} always asks the owner, and cannot be allowed outright.",
            hint="Use ask or deny.",
        )
