"""The owner's own prices, and pricing calls after they were logged."""

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Input, Name
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result, capped
from .money import Dollars, nanos
from .pricing import USAGE, find_listed, fits, owners_rates, price

#: So that other writers never wait long. Upkeep does the rest.
CALLS_AT_ONCE = 5000

_KINDS = ("input", "output", "cached", "cache_write")


class OneModel(Input):
    model: Name = Field(description="A model's name as it is logged. * stands for anything.")


class Unpriced(Input):
    pass


class SetPrice(OneModel):
    input_usd: Dollars = Field(description="Dollars for a million input tokens.")
    output_usd: Dollars = Field(description="Dollars for a million output tokens.")
    cached_usd: Dollars | None = Field(None, description="For those read from a cache.")
    cache_write_usd: Dollars | None = Field(None, description="For those written to a cache.")
    reprice: bool = Field(
        False,
        description="Also redo the calls that were priced from the list or an earlier price. "
        "A cost that the caller gave always stands.",
    )


class Priced(Result):
    priced: int
    #: True when there are more to price, which the next call or upkeep does.
    truncated: bool


class OwnPrice(TypedDict):
    model: str
    input_usd: float
    output_usd: float
    cached_usd: float | None
    cache_write_usd: float | None


class Prices(Result):
    rows: list[OwnPrice]
    truncated: bool


def _load_prices(ctx: Context, args: Input) -> None:
    for model in _unpriced_models(ctx):
        find_listed(model)


@operation("costs.set_price", effect=WRITE, audience=Audience.OWNER, prepare=_load_prices)
def set_price(ctx: Context, args: SetPrice) -> Priced:
    """Set a model's price, in place of the list's, and price its unpriced calls."""
    dollars = {kind: getattr(args, f"{kind}_usd") for kind in _KINDS}
    ctx.db.run(
        """
        insert into model_prices (model, input_nanos, output_nanos, cached_nanos, cache_write_nanos)
        values (:model, :input, :output, :cached, :cache_write)
        on conflict (model) do update set input_nanos = :input, output_nanos = :output,
          cached_nanos = :cached, cache_write_nanos = :cache_write
        """,
        model=args.model,
        **{kind: None if value is None else nanos(value) for kind, value in dollars.items()},
    )
    if args.reprice:
        ctx.db.define(fits)
        ctx.db.run(
            """
            update api_calls set cost_nanos = null, saved_nanos = 0, priced_by = null
            where priced_by in ('list', 'owner') and fits(model, :pattern)
            """,
            pattern=args.model,
        )
    ctx.wrote("model_prices", args.model)
    return _price_unpriced(ctx)


@operation("costs.remove_price", effect=WRITE, audience=Audience.OWNER)
def remove_price(ctx: Context, args: OneModel) -> Result:
    """Go back to the list's price for a model. Calls that are already priced stay as they are."""
    if not ctx.db.run("delete from model_prices where model = :model", model=args.model):
        raise NotFound(
            f"You have set no price for {args.model!r}.", hint="`agentmem costs prices` lists them."
        )
    ctx.wrote("model_prices", args.model)
    return {}


@operation("costs.prices", effect=READ)
def prices(ctx: Context, args: Input) -> Prices:
    """List the prices that the owner has set, in dollars for a million tokens."""
    columns = ", ".join(f"{kind}_nanos / 1e9 as {kind}_usd" for kind in _KINDS)
    sql = f"select model, {columns} from model_prices order by model limit :most + 1"
    return capped(ctx.db.rows(sql, most=MAX_ROWS), MAX_ROWS)


@operation(
    "costs.price_unpriced",
    effect=WRITE,
    audience=Audience.OWNER,
    routine=True,
    prepare=_load_prices,
)
def price_unpriced(ctx: Context, args: Unpriced) -> Priced:
    """Price the unpriced calls whose model has since gained a price, yours or the list's."""
    return _price_unpriced(ctx)


def _price_unpriced(ctx: Context) -> Priced:
    priced = 0
    for model in _unpriced_models(ctx):
        if not (owners_rates(ctx.db, model) or find_listed(model)):
            continue
        calls = ctx.db.rows(
            f"""
            select id, model, occurred_at, {", ".join(USAGE)} from api_calls
            where model = :model and cost_nanos is null
              and (input_tokens + output_tokens > 0 or web_searches > 0)
            order by id desc limit :most
            """,
            model=model,
            most=CALLS_AT_ONCE - priced,
        )
        for call in calls:
            if (found := price(ctx.db, call)).cost_nanos is not None:
                priced += ctx.db.run(
                    """
                    update api_calls
                    set cost_nanos = :cost_nanos, saved_nanos = :saved_nanos, priced_by = :priced_by
                    where id = :id
                    """,
                    id=call["id"],
                    **found._asdict(),
                )
                ctx.wrote("api_calls", call["id"])
    return {"priced": priced, "truncated": priced >= CALLS_AT_ONCE}


def _unpriced_models(ctx: Context) -> list[str]:
    return ctx.db.column("select distinct model from _cost_days where unpriced_calls order by 1")
