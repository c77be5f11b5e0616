"""Checking that a calendar's recurrence rule is safe to expand.

dateutil searches for a rule's next date until the year 9999, and never stops if the interval is 0.
"""

from calendar import monthrange
from datetime import date, datetime

from ..core.text.times import YEARS

# Every kind of year is here: leap or not, and starting on each day of the week.
_LAST_YEARS = range(9970, 9930, -1)


def is_yearly(rule: str) -> bool:
    parts = _parts(rule)
    return parts.get("FREQ") == "YEARLY" and _advances(parts)


def can_be_followed(rule: str, start: date) -> bool:
    """Return whether a rule repeats daily or less often, and produces at least one date."""
    from dateutil.rrule import rrulestr

    parts = _parts(rule)
    if parts.get("FREQ") not in ("DAILY", "WEEKLY", "MONTHLY", "YEARLY"):
        return False
    if not _advances(parts) or start.year < YEARS[0]:
        return False
    # Start in an equivalent year near 9999, so that a rule with no dates ends quickly.
    year = next(year for year in _LAST_YEARS if monthrange(year, 2) == monthrange(start.year, 2))
    endless = ";".join(f"{name}={parts[name]}" for name in parts if name not in ("COUNT", "UNTIL"))
    return any(rrulestr(endless, dtstart=datetime(year, start.month, start.day)))


def _parts(rule: str) -> dict[str, str]:
    pairs = (part.partition("=") for part in rule.upper().split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs if value}


def _advances(parts: dict[str, str]) -> bool:
    """Return whether a rule's interval is positive, and it repeats at most once an hour."""
    interval = parts.get("INTERVAL", "1")
    is_dense = "," in parts.get("BYMINUTE", "") + parts.get("BYSECOND", "")
    return interval.isdecimal() and int(interval) > 0 and not is_dense
