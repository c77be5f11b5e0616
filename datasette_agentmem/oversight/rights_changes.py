"""Describing to the owner, in sentences, the effect of a change to rules or scopes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..core.gate.policy import Decision, Verdict
from ..core.operations.context import Context
from ..core.operations.registry import AnyOperation
from ..core.text.quoting import count
from .enforcement import covered
from .rights import Verdicts, rule_text, use_of

#: An agent's name, an operation's name, and a template with {agents} and {operations} in it.
_Finding = tuple[str, str, str]
_MAX_NAMES = 3


def changes(ctx: Context, before: Verdicts, after: Verdicts) -> list[str]:
    """Describe each right that differs between `before` and `after`."""
    found = (
        (agent, op.name, f"{{agents}}: now {now} {{operations}}.")
        for agent in after
        for op in covered(ctx, "*")
        if (now := _state(op, after[agent][op.name])) != _state(op, before[agent][op.name])
    )
    return _sentences(ctx, found) or ["No agent's rights changed."]


def outranked(ctx: Context, after: Verdicts, pattern: str, wanted: Decision | None) -> list[str]:
    """Describe where a new rule's decision, `wanted`, is overridden.

    If the rule was removed, `wanted` is None, and this describes the rules that still apply.
    """

    def found() -> Iterator[tuple[Decision, _Finding]]:
        for op in covered(ctx, pattern):
            for agent, verdicts in after.items():
                verdict = verdicts[op.name]
                if wanted is None:
                    is_unmet = verdict.rule is not None
                else:
                    is_a_read_that_asks = wanted == "ask" and use_of(op) == "read"
                    is_unmet = verdict.decision != wanted and not is_a_read_that_asks
                if is_unmet:
                    yield verdict.decision, (agent, op.name, _override_template(verdict))

    # What is still allowed matters most, so it comes first.
    return _sentences(ctx, (finding for _, finding in sorted(found())))


def denied_despite_scope(ctx: Context, before: Verdicts, after: Verdicts) -> list[str]:
    """Describe where a new scope has no effect because a rule denies the operation."""
    found = (
        (agent, name, _override_template(verdict))
        for agent, verdicts in after.items()
        for name, verdict in verdicts.items()
        if before[agent][name].cause == "scope" and verdict.rule and verdict.decision == "deny"
    )
    return _sentences(ctx, found)


def _state(op: AnyOperation, verdict: Verdict) -> str:
    if verdict.decision == "allow" and verdict.rule and use_of(op) == "write":
        return "never asks before"
    return {"allow": "allowed", "ask": "asks you before", "deny": "denied"}[verdict.decision]


def _override_template(verdict: Verdict) -> str:
    if verdict.rule:
        return f"The rule {rule_text(verdict.rule)} still decides {{operations}} for {{agents}}."
    return {
        "scope": "The scopes of {agents} still leave out {operations}.",
        "strict": "Strict mode still makes {agents} ask for {operations}.",
    }.get(verdict.cause, "{operations} always asks.")


def _sentences(ctx: Context, findings: Iterable[_Finding]) -> list[str]:
    """Return one sentence for each template and set of operations, naming all of its agents."""
    operations: dict[tuple[str, str], set[str]] = defaultdict(set)
    for agent, name, wording in findings:
        operations[wording, agent].add(name)
    agents: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (wording, agent), names in operations.items():
        agents[wording, _describe_operations(ctx, names)].append(agent)
    return [
        wording.format(agents=_abbreviated(names, "agent"), operations=what)
        for (wording, what), names in agents.items()
    ]


def _describe_operations(ctx: Context, names: set[str]) -> str:
    """Return a short, exact description of a set of operations, such as "crm writes"."""
    governed = covered(ctx, "*")
    subjects = dict.fromkeys(op.subject for op in governed)
    groups = {"everything": governed}
    for use in ("read", "write"):
        groups[f"all {use}s"] = [op for op in governed if use_of(op) == use]
    for subject in subjects:
        groups[f"{subject}.*"] = theirs = [op for op in governed if op.subject == subject]
        for use in ("read", "write"):
            groups[f"{subject} {use}s"] = [op for op in theirs if use_of(op) == use]
    parts, left = [], set(names)
    for label, group in groups.items():
        members = {op.name for op in group}
        if len(members) > 1 and members <= names and members & left:
            parts.append(label)
            left -= members
    return ", ".join([*parts, _abbreviated(sorted(left), "operation")] if left else parts)


def _abbreviated(names: list[str], noun: str) -> str:
    if len(names) <= _MAX_NAMES + 1:
        return ", ".join(names)
    return f"{', '.join(names[:_MAX_NAMES])} and {count(len(names) - _MAX_NAMES, f'more {noun}')}"
