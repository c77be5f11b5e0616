"""The owner's rules for what each agent may do without asking."""

from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import InvalidInput, did_you_mean
from ..core.gate.agents import agent_name, require_agent
from ..core.gate.policy import Decision, is_strict
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Input, Name
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result, capped


class SetRule(Input):
    operation: Name = Field(description="An operation's name, SUBJECT.* or *.")
    decision: Literal["allow", "ask", "deny", "default"] = Field(
        description="`default` removes the rule."
    )
    agent: Name = Field("*", description="An agent's name, or * for every agent.")


class SetStrict(Input):
    strict: bool = Field(description="Whether every write asks, bar routine ones like cost logs.")


class Rule(TypedDict):
    agent: str
    operation: str
    decision: Decision


class Policy(Result):
    strict: bool
    rows: list[Rule]
    truncated: bool


@operation("policy.list", effect=READ, audience=Audience.OWNER)
def list_rules(ctx: Context, args: Input) -> Policy:
    """Show the rules that the owner has set, and whether strict mode is on."""
    return _policy(ctx)


def _policy(ctx: Context) -> Policy:
    rows = ctx.db.rows(
        "select agent, operation, decision from policies order by agent, operation limit :most",
        most=MAX_ROWS + 1,
    )
    return {"strict": is_strict(ctx), **capped(rows, MAX_ROWS)}


@operation("policy.set", effect=WRITE, audience=Audience.OWNER)
def set_rule(ctx: Context, args: SetRule) -> Policy:
    """Allow an operation, make it ask, or deny it, for one agent or all.

    The narrowest operation pattern wins, and then a named agent wins over *.
    """
    agent = args.agent if args.agent == "*" else agent_name(args.agent)
    ctx.db.run(
        "delete from policies where agent = :agent and operation = :operation",
        agent=agent,
        operation=args.operation,
    )
    if args.decision != "default":
        if agent != "*":
            require_agent(ctx.db, agent)
        _check(ctx, args.operation, args.decision)
        ctx.db.run(
            """
            insert into policies (agent, operation, decision)
            values (:agent, :operation, :decision)
            """,
            agent=agent,
            operation=args.operation,
            decision=args.decision,
        )
    ctx.wrote("policies", f"{agent} {args.operation} {args.decision}")
    return _policy(ctx)


@operation("policy.set_strict", effect=WRITE, audience=Audience.OWNER)
def set_strict(ctx: Context, args: SetStrict) -> Policy:
    """Turn strict mode on or off. While it is on, even writes that a rule allows must ask."""
    value = "on" if args.strict else "off"
    ctx.db.set_state("strict", value)
    ctx.wrote("policies", f"strict {value}")
    return _policy(ctx)


def _check(ctx: Context, pattern: str, decision: str) -> None:
    governed = [op for op in ctx.registry if op.is_governed]
    matched = [op for op in governed if pattern in (op.name, f"{op.subject}.*", "*")]
    if not matched:
        raise InvalidInput(
            f"{pattern!r} names no operation that a policy governs.",
            hint=did_you_mean(pattern, (op.name for op in governed))
            + "Use an agent operation's name, SUBJECT.* or *.",
        )
    writes = [op for op in matched if op.effect is not READ]
    if decision == "ask" and not writes:
        raise InvalidInput(
            f"{pattern} only reads, and reads never wait.", hint="Use allow or deny."
        )
    if decision == "allow" and writes and all(op.external_database for op in writes):
        raise InvalidInput(
            f"{writes[0].name} always asks the owner, and cannot be allowed outright.",
            hint="Use ask or deny.",
        )
