"""The `batch` operation: many calls in one transaction."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import Field, PrivateAttr

from ..errors import AgentMemError, InvalidInput, LimitExceeded
from ..operations.context import Context
from ..operations.inputs import VERBATIM, Input, Many, Name, Object, Reasoned
from ..operations.operation import READ, WRITE, operation
from ..operations.registry import AnyOperation
from ..operations.results import Result
from .dispatch import dispatch, read_arguments

MAX_CALLS = 1000
MAX_RESULT_ROWS = 50_000
MAX_RESULT_CHARS = 8_000_000


class Call(Input):
    operation: Name = Field(description="The operation's name, such as crm.add_contact.")
    args: Annotated[Object, VERBATIM] = Field(default_factory=dict, description="Its arguments.")


class Batch(Reasoned):
    calls: Many[Call] = Field(max_length=MAX_CALLS, description="The calls, run in order.")
    _steps: list[tuple[AnyOperation, Input]] = PrivateAttr(default_factory=list)

    def writes(self) -> bool:
        return any(called.effect is not READ for called, _ in self._steps)


class BatchResult(Result):
    results: list[dict[str, Any]]


def _read_calls(ctx: Context, args: Batch) -> None:
    for index, call in enumerate(args.calls):
        with _blaming(index):
            called = ctx.registry.get(call.operation)
            if not called.can_be_batched:
                raise InvalidInput(
                    f"A batch cannot hold {called.name}.", hint="Call it on its own."
                )
            call_args = read_arguments(ctx, called, call.args)
        call.args = call_args.given()
        args._steps.append((called, call_args))


@operation("batch", effect=WRITE, scoped=False, prepare=_read_calls)
def batch(ctx: Context, args: Batch) -> BatchResult:
    """Run up to 1,000 calls, all or nothing.

    Each call is judged on its own: one that is denied refuses the batch, and one that must
    ask makes the whole batch a single proposal. It cannot hold scratch, approval or batch calls.
    """
    results, rows, chars = [], 0, 0
    for index, (called, call_args) in enumerate(args._steps):
        with _blaming(index):
            results.append(dispatch(ctx, called, call_args))
        rows += len(results[-1].get("rows", ()))
        chars += len(json.dumps(results[-1], ensure_ascii=False))
        if rows > MAX_RESULT_ROWS or chars > MAX_RESULT_CHARS:
            raise LimitExceeded(
                f"By calls[{index}], the batch's results hold more than {MAX_RESULT_ROWS:,} rows "
                f"or {MAX_RESULT_CHARS:,} characters.",
                hint="Lower the calls' limits, or split the batch.",
            )
    return {"results": results}


@contextmanager
def _blaming(index: int) -> Iterator[None]:
    try:
        yield
    except AgentMemError as error:
        error.message = f"calls[{index}]: {error.message}"
        raise
