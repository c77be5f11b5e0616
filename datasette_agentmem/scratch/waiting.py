"""Tables and columns that an agent has proposed, and that do not exist yet."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..core.changes.steps import Step
from ..core.errors import InvalidInput
from ..core.operations.context import Context
from .sprawl import TableShape

_MISSING = re.compile(r"(?:no such (table|column):|has no column named) (?:\w+\.)?(.+)\.$")


def waiting_steps(ctx: Context, agent: str) -> Iterator[tuple[str, Step]]:
    """Yield each of an agent's pending schema changes, with its proposal's id."""
    for row in ctx.db.rows(
        """
        select proposals.id, step.value as step
        from proposals, json_each(effect, '$.steps') as step
        where state = 'pending' and expires_at > :now and agent = :agent
          and operation = 'scratch.write' and proposals.id is not :running
          and json_extract(step.value, '$.action') in ('create', 'alter')
        order by number
        """,
        agent=agent,
        now=ctx.now,
        running=ctx.proposal_id,
    ):
        yield row["id"], json.loads(row["step"])


def proposed_tables(ctx: Context, agent: str) -> list[TableShape]:
    steps = (step for _, step in waiting_steps(ctx, agent))
    return [TableShape.proposed(step) for step in steps if step["action"] == "create"]


@contextmanager
def explain_pending_schema(ctx: Context, agent: str) -> Iterator[None]:
    """Add an explanation to a missing table or column error if it is still awaiting approval."""
    try:
        yield
    except InvalidInput as error:
        if missing := _MISSING.search(error.message):
            kind, name = missing[1] or "column", missing[2].lower()
            for proposal_id, step in waiting_steps(ctx, agent):
                described = [step["table"]] if kind == "table" else step["columns"]
                if any(f"{text.lower()} ".startswith(f"{name} ") for text in described):
                    error.message += (
                        f" That {kind} is still waiting for the owner's approval, "
                        f"in proposal {proposal_id}."
                    )
                    error.hint = (
                        "Give that id as `extends` to add to it, or as `draft` to read it. "
                        "Or wait for it with approvals.wait."
                    )
                    break
        raise
