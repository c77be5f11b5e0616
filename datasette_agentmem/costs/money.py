"""Money comes and goes as dollars, and is kept as whole billionths of one."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from ..core.operations.inputs import NotBoolean

NANOS_PER_DOLLAR = 10**9
MAX_DOLLARS = 100_000

Dollars = Annotated[float, Field(ge=0, le=MAX_DOLLARS), NotBoolean]


def nanos(dollars: float | Decimal) -> int:
    return round(dollars * NANOS_PER_DOLLAR)
