"""Converting money. The API uses dollars, and the database stores nanodollars as integers."""

from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Annotated

from pydantic import Field

from ..core.operations.inputs import NotBoolean

NANOS_PER_DOLLAR = 10**9
MAX_DOLLARS = 100_000

Dollars = Annotated[float, Field(ge=0, le=MAX_DOLLARS), NotBoolean]


def nanos(amount: float | Decimal) -> int:
    """Convert dollars to whole nanodollars."""
    return round(amount * NANOS_PER_DOLLAR)


def dollars(amount: float, places: int = 2) -> str:
    """Format an amount as dollars, rounding halves up.

    An amount that would round to zero gets more decimal places, so that it does not look free.
    """
    size = Decimal(str(round(abs(amount), 12)))
    with localcontext(rounding=ROUND_HALF_UP):
        while size and not f"{size:.{places}f}".strip("0."):
            places += 1
        return f"{'-' * (amount < 0)}${size:,.{places}f}"
