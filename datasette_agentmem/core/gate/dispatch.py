"""Running one operation inside an open transaction: policy, the function, the audit row.

Direct calls, the calls in a batch and approved proposals all come through here.
"""

from typing import Any

from ..operations.context import Context
from ..operations.inputs import Input
from ..operations.operation import DESTRUCTIVE, READ
from ..operations.registry import AnyOperation
from . import audit, policy


def dispatch(ctx: Context, operation: AnyOperation, args: Input) -> dict[str, Any]:
    rule = policy.authorise(ctx, operation)
    if operation.effect is READ or not args.writes():
        return {"ok": True, **operation(ctx, args)}
    if policy.must_ask(ctx, operation, rule):
        ctx.ask()
    ctx.may_destroy = rule == "allow"
    ctx.destructive |= operation.effect is DESTRUCTIVE
    outer, ctx.written = ctx.written, {}
    result = operation(ctx, args)
    # A worker that polls an empty queue must not fill the trail.
    if ctx.written or not operation.routine:
        written = _distinct(ctx.written)
        audit.record(ctx, operation.name, proposal_id=ctx.proposal_id, details=written)
    ctx.written = outer
    return {"ok": True, **result}


def _distinct(written: dict[str, list[int | str]]) -> dict[str, list[int | str]]:
    return {table: list(dict.fromkeys(ids)) for table, ids in written.items()}
