"""Validating scopes, and converting between scopes and a level of access for each subject.

Scopes only ever add rights. A choice such as "write everything, but only read crm" therefore has to
be expanded into one scope for each subject.
"""

from collections import Counter
from collections.abc import Iterable

from ..core.errors import InvalidInput, did_you_mean
from ..core.operations.context import Caller, Context

#: In order of increasing access.
LEVELS = ("none", "read", "write")


def validate_scopes(
    ctx: Context, scopes: list[str], levels: Iterable[str] = LEVELS[1:]
) -> list[str]:
    """Return the scopes sorted and deduplicated. Raise InvalidInput for an unknown scope."""
    known = [f"{subject}:{level}" for subject in _subjects(ctx) for level in levels]
    for scope in scopes:
        if scope not in known:
            raise InvalidInput(
                f"{scope!r} is not a scope.",
                hint=did_you_mean(scope, known) + f"The scopes are: {', '.join(known)}.",
            )
    return sorted(set(scopes))


def exact_scopes(ctx: Context, choices: list[str]) -> list[str]:
    """Return the scopes that give each named subject its level, and other subjects that of `*`."""
    chosen: dict[str, str] = {}
    for choice in validate_scopes(ctx, choices, LEVELS):
        subject, _, level = choice.partition(":")
        chosen[subject] = max(level, chosen.get(subject, "none"), key=LEVELS.index)
    return _scopes({name: chosen.get(name, chosen.get("*", "none")) for name in _subjects(ctx)})


def as_choices(scopes: list[str], subjects: list[str]) -> dict[str, str]:
    """Return a level for `*` and the fewest exceptions to it. It reverses `exact_scopes`."""
    caller = Caller("", frozenset(scopes))
    levels = {
        name: "write" if caller.may(name, write=True) else "read" if caller.may(name) else "none"
        for name in ("*", *subjects)
    }
    usual = Counter(levels.values()).most_common(1)[0][0]
    if _scopes(levels | {"*": usual}) != _scopes(levels):
        usual = levels["*"]
    return {name: level for name, level in levels.items() if level != usual} | {"*": usual}


def overridden_warnings(scopes: list[str]) -> list[str]:
    """Warn about read scopes that look like restrictions, but are overridden by `*:write`."""
    reads = [one for one in scopes if one.endswith(":read") and one != "*:read"]
    if not reads or "*:write" not in scopes:
        return []
    return [f"*:write still lets it write, despite {', '.join(reads)}. Add --exact to limit it."]


def _scopes(levels: dict[str, str]) -> list[str]:
    """Return the shortest list of scopes that grants exactly these levels."""
    least = min(levels.values(), key=LEVELS.index)
    above = {name: level for name, level in levels.items() if level != least}
    return sorted(
        f"{name}:{level}" for name, level in (above | {"*": least}).items() if level != "none"
    )


def _subjects(ctx: Context) -> list[str]:
    return ["*", *sorted({op.subject for op in ctx.registry if op.is_governed})]
