"""Running one operation inside an open transaction: policy, the function, the audit row.

Direct calls, the calls in a batch, approved proposals and calls from inside all come through here.
"""

from typing import Any

from ..operations import revisions
from ..operations.context import Context
from ..operations.inputs import Input, validate
from ..operations.operation import DESTRUCTIVE, READ
from ..operations.registry import AnyOperation
from ..text.jsonable import to_jsonable
from . import audit, policy


def call(ctx: Context, name: str, /, **arguments: Any) -> dict[str, Any]:
    """Run an operation from inside another, or from a job, as the context's caller."""
    operation = ctx.registry.get(name)
    return dispatch(ctx, operation, read_arguments(ctx, operation, arguments))


def read_arguments(ctx: Context, operation: AnyOperation, arguments: Any) -> Input:
    """Authorise the call, validate its arguments and run `prepare`, all before the write lock."""
    policy.authorise(ctx, operation)
    args: Input = validate(ctx, operation.name, operation.input, to_jsonable(arguments))
    if operation.effect is not READ and not operation.is_extension:
        args.redact()
    if operation.prepare:
        operation.prepare(ctx, args)
    return args


def dispatch(ctx: Context, operation: AnyOperation, args: Input) -> dict[str, Any]:
    rule = policy.authorise(ctx, operation)
    if operation.effect is READ or not args.writes():
        return {"ok": True, **operation.function(ctx, args)}
    if policy.must_ask(ctx, operation, rule):
        ctx.ask()
    outer_may_destroy, ctx.may_destroy = ctx.may_destroy, rule == "allow"
    ctx.destructive |= operation.effect is DESTRUCTIVE
    outer, ctx.written = ctx.written, {}
    last_revision = ctx.db.last_id("_revisions")
    result = operation.function(ctx, args)
    overwritten = revisions.claim(ctx, last_revision)
    if not (ctx.caller.is_owner or operation.routine):
        for loss in revisions.owners_losses(ctx, overwritten):
            ctx.destroys(loss)
    ctx.may_destroy = outer_may_destroy
    # A routine call that wrote nothing is not audited, so that a worker polling an empty queue does
    # not fill the audit trail.
    if (ctx.written or not operation.routine) and not ctx.is_delegated:
        written = _distinct(ctx.written)
        audit.record(ctx, operation.name, proposal_id=ctx.proposal_id, details=written)
    ctx.written = outer
    return {"ok": True, **result}


def _distinct(written: dict[str, list[int | str]]) -> dict[str, list[int | str]]:
    return {table: list(dict.fromkeys(ids)) for table, ids in written.items()}
