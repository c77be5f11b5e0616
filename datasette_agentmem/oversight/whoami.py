"""`whoami`: who a caller is taken for, and what they may call."""

from ..core.gate.policy import may_use
from ..core.operations.context import Context
from ..core.operations.inputs import Input
from ..core.operations.operation import READ, operation
from ..core.operations.results import Result


class Identity(Result):
    name: str
    scopes: list[str]
    #: Those that the scopes and the policy let through. A write may still wait for the owner.
    operations: list[str]


@operation("whoami", effect=READ, scoped=False)
def whoami(ctx: Context, args: Input) -> Identity:
    """Get your name, your scopes and the operations that you may call."""
    allowed = [one.name for one in ctx.registry if may_use(ctx, one)]
    return {"name": ctx.caller.name, "scopes": sorted(ctx.caller.scopes), "operations": allowed}
