"""`agents.rights`: each agent's effective permissions, as the gate evaluates them."""

from collections import defaultdict
from dataclasses import replace
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.gate import policy
from ..core.gate.agents import agent_name, find_caller, require_agent
from ..core.gate.policy import Cause, Decision, Rule, Verdict
from ..core.operations.context import Caller, Context
from ..core.operations.inputs import MAX_ROWS, Input, Name
from ..core.operations.operation import READ, Audience, operation
from ..core.operations.registry import AnyOperation
from ..core.operations.results import Result, capped

#: Maps an agent's name, and then an operation's name, to the gate's verdict.
Verdicts = dict[str, dict[str, Verdict]]
Use = Literal["read", "write"]


class Whose(Input):
    name: Name | None = Field(
        None, description="An agent's name. By default, every agent is listed."
    )


class Right(TypedDict):
    subject: str
    use: Use
    #: A write that is allowed by default still needs approval if it would overwrite something.
    decision: Decision
    cause: Cause
    #: The cause in words, naming the rule or the scope.
    because: str
    operations: list[str]
    #: False for the entry that covers most of this subject's reads or writes, and true for the
    #: others.
    is_exception: bool


class AgentsRights(TypedDict):
    name: str
    #: A paused agent's calls are all refused. `rights` shows what applies once it is resumed.
    paused: bool
    rights: list[Right]


class Rights(Result):
    rows: list[AgentsRights]
    truncated: bool
    #: The operations that scopes and rules do not apply to.
    always_open: list[str]


@operation("agents.rights", effect=READ, audience=Audience.OWNER)
def list_rights(ctx: Context, args: Whose) -> Rights:
    """Show what each agent may read and write, and the scope, rule or default that decides."""
    wanted = [require_agent(ctx.db, agent_name(args.name)).name] if args.name else names(ctx)
    paused = ctx.db.column("select name from agents where paused_at is not null")
    rows = [
        {"name": name, "paused": name in paused, "rights": _grouped(ctx, found)}
        for name, found in verdicts(ctx, wanted).items()
    ]
    always = [op.name for op in ctx.registry if op.audience is Audience.AGENT and not op.scoped]
    return {**capped(rows, MAX_ROWS), "always_open": always}


def names(ctx: Context) -> list[str]:
    return ctx.db.column("select name from agents order by name limit :most", most=MAX_ROWS + 1)


def as_agent(ctx: Context, caller: Caller) -> Context:
    """Return a context that evaluates the policy afresh, as it applies to an agent's own calls."""
    return replace(ctx, caller=caller, is_delegated=False)


def verdicts(ctx: Context, agents: list[str]) -> Verdicts:
    """Return the gate's verdict on every governed operation, for each of these agents."""
    governed = [op for op in ctx.registry if op.is_governed]
    callers = filter(None, (find_caller(ctx.db, name) for name in agents))
    return {
        theirs.caller.name: {op.name: policy.explain(theirs, op) for op in governed}
        for theirs in (as_agent(ctx, caller) for caller in callers)
    }


def use_of(op: AnyOperation) -> Use:
    return "read" if op.effect is READ else "write"


def rule_text(rule: Rule) -> str:
    whom = "every agent" if rule.agent == "*" else rule.agent
    return f"{rule.decision.capitalize()} {rule.operation} for {whom}"


def _because(op: AnyOperation, verdict: Verdict) -> str:
    if verdict.rule:
        return f"the rule {rule_text(verdict.rule)}"
    return {
        "scope": f"no scope {op.subject}:{use_of(op)}",
        "strict": "strict mode",
        "always": "it always asks",
        "default": "the default",
    }[verdict.cause]


def _grouped(ctx: Context, found: dict[str, Verdict]) -> list[Right]:
    """Group one agent's verdicts by subject, by read or write, and by cause."""
    groups: dict[tuple[str, Use], dict[Verdict, list[AnyOperation]]] = defaultdict(dict)
    for name, verdict in found.items():
        op = ctx.registry.get(name)
        groups[op.subject, use_of(op)].setdefault(verdict, []).append(op)
    return [
        {
            "subject": subject,
            "use": use,
            "decision": verdict.decision,
            "cause": verdict.cause,
            "because": _because(ops[0], verdict),
            "operations": [op.name for op in ops],
            "is_exception": place > 0,
        }
        for (subject, use), group in sorted(groups.items())
        # In a tie the more permissive group comes first, so that the heading never understates a
        # right.
        for place, (verdict, ops) in enumerate(
            sorted(group.items(), key=lambda item: (-len(item[1]), item[0].decision))
        )
    ]
