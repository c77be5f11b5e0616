"""`help`: the operations that a caller may use, and the arguments of each."""

from typing import NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from ..core.gate.policy import authorise, may_call
from ..core.operations.context import Context
from ..core.operations.inputs import Input, Name
from ..core.operations.operation import READ, Audience, operation
from ..core.operations.reference import arguments_of
from ..core.operations.registry import AnyOperation
from ..core.operations.results import Result


class Help(Input):
    operation: Name | None = Field(
        None,
        description="The operation to describe in full. By default, every operation is listed "
        "with a summary.",
    )


class DescribedOperation(TypedDict):
    name: str
    #: read, write or destructive.
    effect: str
    description: str
    #: Each argument's name, type, default and description. Present only if `operation` was passed.
    arguments: NotRequired[list[dict[str, str]]]


class DescribedOperations(Result):
    rows: list[DescribedOperation]
    #: The operations that you may not call, and those that only the owner may call. Both lists are
    #: empty if `operation` was passed.
    refused: list[str]
    owner_only: list[str]
    #: The owner's time zone. A time without an offset is interpreted in this zone.
    timezone: str


@operation("help", effect=READ, scoped=False)
def describe(ctx: Context, args: Help) -> DescribedOperations:
    """List the operations that you may call, or describe one operation and its arguments."""
    rows, refused, owner_only = [], [], []
    if args.operation:
        authorise(ctx, wanted := ctx.registry.get(args.operation))
        rows.append(_row(wanted, wanted.description))
        rows[0]["arguments"] = arguments_of(wanted)
    else:
        for one in ctx.registry:
            if one.audience is Audience.OWNER:
                owner_only.append(one.name)
            if may_call(ctx, one.name):
                rows.append(_row(one, one.summary))
            else:
                refused.append(one.name)
    return {"rows": rows, "refused": refused, "owner_only": owner_only, "timezone": str(ctx.zone)}


def _row(one: AnyOperation, description: str) -> DescribedOperation:
    return {"name": one.name, "effect": one.effect.value, "description": description}
