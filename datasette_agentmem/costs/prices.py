"""The owner's own prices: setting, correcting and listing them."""

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Input, Limit, Name, NotBoolean
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result, capped
from . import repricing
from .money import Dollars, nanos
from .pricing import find_listed, matches_pattern, owners_rates
from .repricing import CALLS_AT_ONCE, SHORT_TURN, Priced

_KINDS = ("input", "output", "cached", "cache_write")
_IN_DOLLARS = ", ".join(f"{kind}_nanos / 1e9 as {kind}_usd" for kind in _KINDS)


class OneModel(Input):
    model: Name = Field(description="A model's name as it is logged. Use * as a wildcard.")


class Unpriced(Input):
    limit: Annotated[int, Field(ge=1, le=CALLS_AT_ONCE), NotBoolean] = Field(
        CALLS_AT_ONCE, description="The most calls to price in this transaction."
    )


class ModelsInUse(Input):
    limit: Limit = 50


class ChangePrice(OneModel):
    mistaken: bool = Field(
        False,
        description="Treat the old price as a mistake, and reprice the calls that were priced "
        "with it.",
    )


class SetPrice(ChangePrice):
    input_usd: Dollars = Field(description="Dollars for a million input tokens.")
    output_usd: Dollars = Field(description="Dollars for a million output tokens.")
    cached_usd: Dollars | None = Field(
        None,
        description="Dollars for a million tokens read from a cache. The default is input_usd.",
    )
    cache_write_usd: Dollars | None = Field(
        None,
        description="Dollars for a million tokens written to a cache. The default is input_usd.",
    )
    reprice: bool = Field(
        False,
        description="Also reprice the calls that were priced from the built-in list or an earlier "
        "price. A cost that the caller reported never changes.",
    )


class OwnPrice(TypedDict):
    model: str
    input_usd: float
    output_usd: float
    cached_usd: float | None
    cache_write_usd: float | None


class Prices(Result):
    rows: list[OwnPrice]
    truncated: bool
    #: True while there are calls waiting to be repriced.
    repricing: bool


class OnePrice(Result):
    #: Null if the owner has set no price under exactly this name or pattern.
    price: OwnPrice | None


class ModelRates(TypedDict):
    model: str
    calls: int
    unpriced_calls: int
    #: Where the model's current price comes from. Null if it has no price.
    priced_by: Literal["owner", "list"] | None
    #: The name or pattern of the owner's price.
    pattern: str | None
    input_usd: float | None
    output_usd: float | None
    cached_usd: float | None
    cache_write_usd: float | None


class RatesInUse(Result):
    rows: list[ModelRates]
    truncated: bool


def _load_prices(ctx: Context, args: Input) -> None:
    """Look up list prices before the write lock is taken, because the list is slow to load."""
    models = repricing.unpriced_models(ctx)
    patterns = ctx.db.column("select pattern from _repricings")
    if isinstance(args, ChangePrice) and args.mistaken:
        patterns.append(args.model)
    if patterns:
        used = ctx.db.column("select distinct model from _cost_days")
        models += [model for model in used if any(matches_pattern(model, one) for one in patterns)]
    for model in models:
        find_listed(model)


@operation("costs.set_price", effect=WRITE, audience=Audience.OWNER, prepare=_load_prices)
def set_price(ctx: Context, args: SetPrice) -> Priced:
    """Set a model's price, overriding the built-in list, and price its unpriced calls."""
    old = _stored(ctx, args.model)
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
    if args.reprice or (args.mistaken and old):
        repricing.start(ctx, args.model, None if args.reprice else old)
    ctx.wrote("model_prices", args.model)
    return repricing.price_batch(ctx, SHORT_TURN if args.mistaken else CALLS_AT_ONCE)


@operation("costs.remove_price", effect=WRITE, audience=Audience.OWNER, prepare=_load_prices)
def remove_price(ctx: Context, args: ChangePrice) -> Priced:
    """Remove your price for a model, so that the built-in list applies again.

    Calls that are already priced keep their cost, unless you pass `mistaken`.
    """
    if not (old := _stored(ctx, args.model)):
        raise NotFound(
            f"You have set no price for {args.model!r}.", hint="`agentmem costs prices` lists them."
        )
    ctx.db.run("delete from model_prices where model = :model", model=args.model)
    ctx.wrote("model_prices", args.model)
    if not args.mistaken:
        return {"priced": 0, "newly_priced": 0, "changed": 0, "truncated": False}
    repricing.start(ctx, args.model, old)
    return repricing.price_batch(ctx, SHORT_TURN)


@operation("costs.prices", effect=READ)
def prices(ctx: Context, args: Input) -> Prices:
    """List the prices that the owner has set, in dollars for a million tokens."""
    sql = f"select model, {_IN_DOLLARS} from model_prices order by model limit :most + 1"
    rows = ctx.db.rows(sql, most=MAX_ROWS)
    return {**capped(rows, MAX_ROWS), "repricing": repricing.is_in_progress(ctx)}


@operation("costs.get_price", effect=READ, audience=Audience.OWNER)
def get_price(ctx: Context, args: OneModel) -> OnePrice:
    """Show the price that the owner has set under one name or pattern."""
    sql = f"select model, {_IN_DOLLARS} from model_prices where model = :model"
    return {"price": ctx.db.one(sql, model=args.model)}


@operation("costs.list_models", effect=READ, audience=Audience.OWNER)
def list_models(ctx: Context, args: ModelsInUse) -> RatesInUse:
    """List the models that have been called, most recent first, with their current prices."""
    rows = ctx.db.rows(
        """
        select model, sum(calls) as calls, sum(unpriced_calls) as unpriced_calls from _cost_days
        group by model order by max(day) desc, sum(cost_nanos) desc, model limit :limit + 1
        """,
        limit=args.limit,
    )
    return capped([row | _rates(ctx, row["model"]) for row in rows], args.limit)


@operation(
    "costs.price_unpriced",
    effect=WRITE,
    audience=Audience.OWNER,
    routine=True,
    prepare=_load_prices,
)
def price_unpriced(ctx: Context, args: Unpriced) -> Priced:
    """Price the unpriced calls whose model now has a price, and continue any repricing."""
    return repricing.price_batch(ctx, args.limit)


def _stored(ctx: Context, model: str) -> Any:
    columns = ", ".join(f"{kind}_nanos" for kind in _KINDS)
    return ctx.db.one(f"select {columns} from model_prices where model = :model", model=model)


def _rates(ctx: Context, model: str) -> dict[str, Any]:
    """Return a model's current prices for a million tokens, and where they come from."""
    names = [f"{kind}_usd" for kind in _KINDS]
    if own := owners_rates(ctx.db, model):
        stored = (own[f"{kind}_nanos"] for kind in _KINDS)
        rates = [None if rate is None else rate / 1e9 for rate in stored]
        source = {"priced_by": "owner", "pattern": own["model"]}
    elif listed := find_listed(model):
        today = listed.get_prices(ctx.moment)
        kinds = ("input", "output", "cache_read", "cache_write")
        listed_rates = (getattr(today, f"{kind}_mtok") for kind in kinds)
        # For tiered prices, where long prompts cost more, show the base tier.
        bases = (getattr(rate, "base", rate) for rate in listed_rates)
        rates = [None if rate is None else float(rate) for rate in bases]
        source = {"priced_by": "list", "pattern": None}
    else:
        return dict.fromkeys(("priced_by", "pattern", *names))
    return source | dict(zip(names, rates, strict=True))
