"""Calculating a call's cost from the owner's prices, or else from the genai-prices list."""

import re
from contextlib import suppress
from datetime import datetime
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ..core.storage.database import Database
from .money import nanos

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

USAGE = (
    *("input_tokens", "output_tokens", "cached_tokens"),
    *("cache_write_tokens", "cache_write_1h_tokens", "web_searches"),
)

# Matches models that run locally. The list would match some of them to a hosted model of the same
# name, whose price does not apply. They are recognised by the program that runs them, an Ollama
# tag, a file format or a quantisation.
_LOCAL = re.compile(
    r"^(ollama\w*|lm.?studio|llama.?cpp|vllm|mlx|local)[/:]|:(latest|[\d.x]+b)\b"
    r"|^[^/]*\b(gguf|mlx|awq|gptq|i?q\d_\w+|\dbit|b?fp?16)\b"
)
_TAGGED = re.compile(r"[^:]+:(?!(\d+|thinking)$)[^:]+")
_FREE = re.compile(r"(:|^openrouter/)free(:|$)")
_BEDROCK = re.compile(r"([a-z]+\.)?(anthropic|amazon|meta|mistral|cohere)\.")


class Price(NamedTuple):
    cost_nanos: int | None = None
    saved_nanos: int = 0
    priced_by: Literal["caller", "owner", "list"] | None = None


def price(db: Database, call: dict[str, Any]) -> Price:
    """Return the price of a call that has `model`, `occurred_at` and the `USAGE` counts."""
    if rates := owners_rates(db, call["model"]):
        return at_rates(call, rates)
    if listed := find_listed(call["model"]):
        # genai-prices rejects inconsistent counts, which a row edited by hand can have.
        with suppress(ValueError):
            return _at_list_price(call, listed)
    return Price()


def owners_rates(db: Database, model: str) -> Any:
    """Return the owner's price for a model: an exact match, or else the longest pattern."""
    rows = db.rows(
        """
        select model, input_nanos, output_nanos, cached_nanos, cache_write_nanos from model_prices
        where model = :model or instr(model, '*') order by model = :model desc, length(model) desc
        """,
        model=model,
    )
    return next((row for row in rows if matches_pattern(model, row["model"])), None)


def matches_pattern(model: str, pattern: str) -> bool:
    """Match a model's name against a pattern, ignoring case. Only * is a wildcard."""
    return fnmatchcase(model.lower(), re.sub(r"[\[?]", r"[\g<0>]", pattern.lower()))


@lru_cache(maxsize=1000)
def find_listed(model: str) -> "ModelInfo | None":
    """Return the genai-prices entry for a model, or None if it has no usable price there."""
    name = model.lower().removeprefix("models/")
    if _LOCAL.search(name) and not _FREE.search(name):
        return None
    import genai_prices
    from genai_prices.types import ClauseEquals, ModelInfo, ModelPrice

    if _FREE.search(name):
        return ModelInfo(id=name, match=ClauseEquals(equals=name), prices=ModelPrice())
    first, _, rest = name.partition("/")
    readings: list[tuple[str | None, str]] = [(None, name), ("openai", name)]
    if rest:
        readings = [(first, rest), ("openrouter", name)]
    elif _BEDROCK.match(name):
        readings = [("aws", name)]
    elif ":" in name:
        readings = [(name.partition(":")[0], name.partition(":")[2]), *readings]
    for provider, reference in readings:
        with suppress(LookupError):
            found = genai_prices.calc_price(genai_prices.Usage(), reference, provider_id=provider)
            # The list matches by prefix, but name:tag is Ollama's local copy of a model.
            is_tagged = not rest and _TAGGED.fullmatch(reference) and ":" not in found.model.id
            return (
                None if is_tagged or _is_billed_by_other_units(found.model_price) else found.model
            )
    return None


def at_rates(call: dict[str, Any], rates: dict[str, Any]) -> Price:
    """Return a call's price at the rates in a row of `model_prices`."""
    plain = call["input_tokens"] * rates["input_nanos"]
    plain += call["output_tokens"] * rates["output_nanos"]
    saved = sum(
        call[f"{kind}_tokens"] * (rates["input_nanos"] - rates[f"{kind}_nanos"])
        for kind in ("cached", "cache_write")
        if rates[f"{kind}_nanos"] is not None
    )
    return Price(max(0, round((plain - saved) / 10**6)), round(saved / 10**6), "owner")


def _at_list_price(call: dict[str, Any], model: "ModelInfo") -> Price:
    from genai_prices.types import ModelPrice, Usage

    listed = model.get_prices(datetime.fromisoformat(call["occurred_at"]))

    def cost(**tokens: int) -> int:
        # Pass only the prices that are needed. Otherwise genai-prices spends most of its time on
        # units that are not logged, such as audio and images.
        names = [
            name.replace("_tokens", "_mtok") if name.endswith("_tokens") else f"{name}_kcount"
            for name in ("requests", *tokens)
        ]
        prices = ModelPrice(**{name: getattr(listed, name) for name in names})
        return nanos(prices.calc_price(Usage(**tokens))["total_price"])

    tokens = {name: call[name] for name in ("input_tokens", "output_tokens")}
    tokens |= {"web_searches": call["web_searches"]} if call["web_searches"] else {}
    cache = {
        "cache_read_tokens": call["cached_tokens"],
        "cache_write_tokens": call["cache_write_tokens"],
        "cache_write_1h_tokens": call["cache_write_1h_tokens"],
    }
    uncached = cost(**tokens)
    paid = cost(**tokens, **cache) if any(cache.values()) else uncached
    return Price(paid, uncached - paid, "list")


def _is_billed_by_other_units(prices: "ModelPrice") -> bool:
    """Return whether a model is billed by another unit, such as minutes, and not by tokens."""
    by_token = prices.input_mtok or prices.output_mtok or prices.requests_kcount
    return not by_token and any(vars(prices).values())
