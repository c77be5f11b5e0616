"""Logging model calls."""

import math
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PrivateAttr

from ..core.errors import InvalidInput, NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import (
    VERBATIM,
    Id,
    Input,
    Line,
    Name,
    NotBoolean,
    Object,
    Time,
    validate,
)
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Saved
from ..core.text.times import shift
from ..formats.iterations import inner_call_id
from .budgets import exceeded_budgets
from .money import MAX_DOLLARS, NANOS_PER_DOLLAR, Dollars, nanos
from .pricing import USAGE, Price, find_listed, price
from .usage import calls_in

_CLOCK_SKEW_SECONDS = 600

Tokens = Annotated[int, Field(ge=0, le=10**9), NotBoolean]


class LogCall(Input):
    model: Name = Field(description="The model's name as its provider gives it, or provider/model.")
    input_tokens: Tokens = Field(
        0, description="All input tokens, INCLUDING those read from or written to a cache."
    )
    output_tokens: Tokens = Field(0, description="All output tokens, including reasoning.")
    cached_tokens: Tokens = Field(0, description="How many input tokens were read from a cache.")
    cache_write_tokens: Tokens = Field(
        0, description="How many input tokens were written to a cache."
    )
    cache_write_1h_tokens: Tokens = Field(
        0,
        description="How many of the cache_write_tokens are cached for an hour, at a higher price.",
    )
    input_includes_cache: bool = Field(
        True,
        description="Pass false if input_tokens excludes the cache's tokens, as Anthropic's does.",
    )
    session_type: Annotated[Name, AfterValidator(str.lower)] = Field(
        "main", description="A label to group costs by, such as main, cron or subagent."
    )
    cost_usd: Dollars | None = Field(
        None,
        description="What the call cost, in dollars. By default it is calculated from the tokens.",
    )
    occurred_at: Time = Field(None, description="When the call was made. The default is now.")
    call_id: Annotated[Line | None, VERBATIM] = Field(
        None,
        description="The provider's id for the call. A call that is logged twice with the same id "
        "and model is counted once.",
    )
    task_id: Id | None = Field(None, description="The id of the task that the call was made for.")
    usage: Object | None = Field(
        None,
        description="The usage object from an OpenAI, Anthropic, Gemini or OpenRouter response. "
        "Pass it instead of the token counts.",
    )
    web_searches: Tokens = Field(
        0, description="How many web searches the provider ran for the call."
    )
    _calls: list["LogCall"] = PrivateAttr(default_factory=list)

    def needs_prices(self) -> bool:
        """Return whether the cost, or the cache savings, must be calculated from a price."""
        cache = self.cached_tokens or self.cache_write_tokens or self.cache_write_1h_tokens
        used = self.input_tokens or self.output_tokens or self.web_searches
        return bool(cache or (self.cost_usd is None and used))


class LoggedCall(Saved):
    #: `updated` means that a known call_id was logged again with higher counts or with its cost.
    outcome: Literal["created", "updated", "duplicate"]
    #: Null if the call has no price. If `usage` covers several calls, this is their total.
    cost_usd: float | None
    warnings: list[str]


def _prepare(ctx: Context, args: LogCall) -> None:
    """Load the price list before the write lock is taken, because the first look-up is slow."""
    args._calls = [] if args.usage is None else _split_usage(ctx, args, args.usage)
    for call in args._calls or [args]:
        if call.needs_prices():
            find_listed(call.model)


def _split_usage(ctx: Context, args: LogCall, usage: dict[str, Any]) -> list[LogCall]:
    """Split a usage object into the calls that it covers.

    One response can include calls to other models, such as an advisor. Each is priced separately.
    """
    if counts := [name for name in USAGE if name != "web_searches" and getattr(args, name)]:
        raise InvalidInput(
            f"costs.log takes usage or {counts[0]}, not both.", hint=f"Leave {counts[0]} out."
        )
    first, *others = calls_in(usage)
    first["web_searches"] = args.web_searches or first["web_searches"]
    if args.cost_usd is not None:
        first["cost_usd"] = args.cost_usd
    shared = {name: getattr(args, name) for name in ("session_type", "occurred_at", "task_id")}
    # A reported cost covers all of the calls, so it goes on the first and the others cost 0.
    shared["cost_usd"] = None if first["cost_usd"] is None else 0
    calls = []
    for number, call in enumerate([first, *others]):
        call["model"] = call.get("model") or args.model
        call["call_id"] = args.call_id and inner_call_id(args.call_id, number)
        calls.append(validate(ctx, "costs.log: usage", LogCall, shared | call))
    return calls


@operation("costs.log", effect=WRITE, routine=True, prepare=_prepare)
def log(ctx: Context, args: LogCall) -> LoggedCall:
    """Record one model call. Without `cost_usd`, the cost is calculated from offline prices."""
    if args.task_id and not ctx.db.value("select 1 from tasks where id = :id", id=args.task_id):
        raise NotFound(f"There is no task {args.task_id}.", hint="Leave task_id out.")
    logged = [_log_one(ctx, call) for call in args._calls or [args]]
    costs = [nanos(one["cost_usd"]) for one in logged if one["cost_usd"] is not None]
    outcomes = {one["outcome"] for one in logged}
    return {
        "id": logged[0]["id"],
        "outcome": outcomes.pop() if len(outcomes) == 1 else "updated",
        "cost_usd": sum(costs) / NANOS_PER_DOLLAR if costs else None,
        "warnings": list(dict.fromkeys(text for one in logged for text in one["warnings"])),
    }


def _log_one(ctx: Context, args: LogCall) -> LoggedCall:
    """Insert one call, or update the stored call that has the same call_id and model."""
    call, warnings = _column_values(ctx, args)
    found = price(ctx.db, call) if args.needs_prices() else Price()
    if args.cost_usd is not None:
        found = Price(nanos(args.cost_usd), found.saved_nanos, "caller")
    if (found.cost_nanos or 0) > nanos(MAX_DOLLARS):
        raise InvalidInput(
            f"Those tokens of {args.model} would cost more than ${MAX_DOLLARS:,}.",
            hint="Check the token counts. They should be for a single call.",
        )
    call |= found._asdict()
    earlier = call["call_id"] and ctx.db.one(
        """
        select id, agent, cost_nanos, priced_by, coalesce(web_searches, 0) as web_searches,
          input_tokens + output_tokens as tokens
        from api_calls where call_id = :call_id and model = :model collate nocase
        """,
        **call,
    )
    outcome: Literal["created", "updated", "duplicate"] = "duplicate"
    if not earlier:
        outcome, stored = "created", call | {"id": ctx.db.insert("api_calls", **call)}
    elif improved := _improved_columns(ctx, call, earlier):
        changes = {name: call[name] for name in improved}
        outcome, stored = "updated", earlier | changes
        _correct(ctx, earlier, changes)
    else:
        stored = earlier
    if outcome != "duplicate":
        ctx.wrote("api_calls", stored["id"])
    if stored["cost_nanos"] is None:
        warnings.append(
            f"No price is known for {args.model}, so the call is unpriced until the owner runs "
            "`agentmem costs price`."
            if args.needs_prices()
            else "The call has neither tokens nor cost_usd, so it is unpriced."
        )
    cost = None if stored["cost_nanos"] is None else stored["cost_nanos"] / NANOS_PER_DOLLAR
    return {"id": stored["id"], "outcome": outcome, "cost_usd": cost, "warnings": warnings}


def _column_values(ctx: Context, args: LogCall) -> tuple[dict[str, Any], list[str]]:
    """Return the call's column values, and warnings about counts or times that look wrong."""
    call = {name: getattr(args, name) for name in (*USAGE, "model", "session_type", "task_id")}
    call["cache_write_tokens"] = max(args.cache_write_tokens, args.cache_write_1h_tokens)
    call["web_searches"] = args.web_searches or None
    cache = args.cached_tokens + call["cache_write_tokens"]
    warnings = []
    if args.input_includes_cache and cache > args.input_tokens:
        warnings.append(
            "input_tokens is less than the cache's tokens, so they were added to it. "
            "If your counts always leave the cache out, pass input_includes_cache=false."
        )
    if warnings or not args.input_includes_cache:
        call["input_tokens"] += cache
    call["occurred_at"] = args.occurred_at or ctx.asked_at
    if args.occurred_at and args.occurred_at > shift(ctx.now, seconds=_CLOCK_SKEW_SECONDS):
        warnings.append(
            f"{args.occurred_at} is in the future, so today's reports and budgets may miss the "
            "call. A time without a zone is read as the owner's."
        )
    return call | {"call_id": args.call_id or None, "agent": ctx.caller.name}, warnings


def _correct(ctx: Context, earlier: dict[str, Any], changes: dict[str, Any]) -> None:
    """Update a stored call.

    An agent can lower an estimated cost. It needs approval to lower a cost that was reported, or to
    bring an exceeded budget back under its limit.
    """
    is_lower = changes.get("cost_nanos", math.inf) < (earlier["cost_nanos"] or 0)
    spent = exceeded_budgets(ctx) if is_lower and not ctx.caller.is_owner else None
    ctx.db.update("api_calls", earlier["id"], **changes)
    if spent is not None and spent - exceeded_budgets(ctx):
        ctx.destroys("Lowers the cost of a call, which reopens a budget that is spent.")
    elif spent is not None and earlier["priced_by"] == "caller":
        ctx.destroys("Lowers the cost that was reported for a call.")


def _improved_columns(
    ctx: Context, call: dict[str, Any], earlier: dict[str, Any]
) -> tuple[str, ...]:
    """Return the columns in which a repeated call has better information than the stored one."""
    if earlier["agent"] != ctx.caller.name and not ctx.caller.is_owner:
        return ()
    tokens = call["input_tokens"] + call["output_tokens"]
    priced = call["cost_nanos"] is not None
    if tokens > earlier["tokens"]:
        return (*USAGE, *Price._fields) if priced else USAGE
    if priced and tokens == earlier["tokens"] and earlier["cost_nanos"] is None:
        return (*USAGE, *Price._fields)
    if tokens == earlier["tokens"] and (call["web_searches"] or 0) > earlier["web_searches"]:
        # A reported cost already includes the searches, so only an estimate is recalculated.
        is_estimate = priced and earlier["priced_by"] != "caller"
        return (*USAGE, *Price._fields) if is_estimate else ("web_searches",)
    # Some providers report the actual cost later, without token counts.
    is_reported = call["priced_by"] == "caller" and earlier["priced_by"] != "caller"
    return ("cost_nanos", "priced_by") if is_reported and tokens in (0, earlier["tokens"]) else ()
