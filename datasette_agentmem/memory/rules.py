"""The owner's two short lists: predicates that have one value at a time, and half-lives."""

from typing import Annotated

from pydantic import Field

from ..core.operations.context import Context
from ..core.operations.inputs import Input, Name, NotBoolean
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result
from .timeline import predicate_key


class SetPredicate(Input):
    predicate: Name
    single_valued: bool = Field(True, description="Whether a new value supersedes the old one.")


class SetHalfLife(Input):
    category: Name = Field(description="A category, or * for all that are not listed.")
    days: Annotated[float, Field(ge=0, le=36_500), NotBoolean] = Field(
        description="The days in which confidence halves. With 0 it never decays."
    )


class Rules(Result):
    single_valued_predicates: list[str]
    #: By category. Null never decays.
    half_life_days: dict[str, float | None]


@operation("memory.list_rules", effect=READ)
def list_rules(ctx: Context, args: Input) -> Rules:
    """Show which predicates have one value at a time, and how fast each category decays."""
    return _rules(ctx)


def _rules(ctx: Context) -> Rules:
    half_lives = ctx.db.rows("select category, days from half_lives order by category limit 1000")
    return {
        "single_valued_predicates": ctx.db.column(
            "select predicate from single_valued_predicates order by predicate limit 1000"
        ),
        "half_life_days": {row["category"]: row["days"] for row in half_lives},
    }


@operation("memory.set_predicate", effect=WRITE, audience=Audience.OWNER)
def set_predicate(ctx: Context, args: SetPredicate) -> Rules:
    """Make a predicate single-valued, or not. It applies to facts stored from now on."""
    ctx.db.run(
        "insert into single_valued_predicates values (:predicate) on conflict do nothing"
        if args.single_valued
        else "delete from single_valued_predicates where predicate = :predicate",
        predicate=predicate_key(args.predicate),
    )
    return _rules(ctx)


@operation("memory.set_half_life", effect=WRITE, audience=Audience.OWNER)
def set_half_life(ctx: Context, args: SetHalfLife) -> Rules:
    """Set how fast the facts of a category lose confidence."""
    ctx.db.run(
        """
        insert into half_lives (category, days) values (:category, nullif(:days, 0))
        on conflict (category) do update set days = excluded.days
        """,
        **args.given(),
    )
    return _rules(ctx)
