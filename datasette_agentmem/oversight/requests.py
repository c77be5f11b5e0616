"""`approvals.request`: asking the owner about an action that the agent will take itself."""

from pydantic import Field

from ..core.changes.steps import Outcome
from ..core.operations.context import Context
from ..core.operations.inputs import Input, Line, Name, Text
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result


class Request(Input):
    title: Line = Field(min_length=1, description="The action in one line.")
    details: Text | None = Field(
        None,
        description="Everything that the owner needs in order to decide, such as the recipient, "
        "the amount and the exact wording.",
    )
    call_id: Name | None = Field(
        None,
        description="Your own id for this request. Identical pending requests are treated as one, "
        "unless their call_id differs.",
    )


def _as_described(args: Request) -> Outcome:
    return {
        "summary": args.title,
        "steps": [],
        "warnings": [],
        "destructive": False,
        "irreversible": "the agent carries it out itself",
    }


@operation("approvals.request", effect=WRITE, scoped=False, describe=_as_described)
def request(ctx: Context, args: Request) -> Result:
    """Ask the owner to approve an action that you will take yourself, such as sending an email.

    Then call approvals.wait, and take the action only if the state is `applied`.
    """
    ctx.ask()
    return {}
