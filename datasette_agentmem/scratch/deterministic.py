"""Making a proposal's SQL deterministic, so that approval applies what the preview showed.

The current time is fixed at the moment of the proposal, and random values are seeded from its id.
"""

import random
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from typing import Any

from ..core.storage.database import Database
from .files import MAX_VALUE_BYTES

#: Each date function, with the positions at which it takes a time.
_DATE_FUNCTIONS = {
    **dict.fromkeys(("date", "time", "datetime", "julianday", "unixepoch"), (0,)),
    "strftime": (1,),
    "timediff": (0, 1),
}
_READS_CLOCK = re.compile(
    r"\b(?:date|time|datetime|julianday|unixepoch)\s*\(\s*(?:\)|'now')"
    r"|\bstrftime\s*\(\s*'[^']*'\s*(?:\)|,\s*'now')",
    re.IGNORECASE,
)


@contextmanager
def frozen(db: Database, *, seed: str, now: str) -> Iterator[None]:
    """Override SQLite's time and random functions with ones that use `now` and `seed`."""
    define = db.connection.create_function
    # Column defaults can call these functions, which SQLite allows only for a trusted schema.
    db.run("pragma trusted_schema = on")
    chance = random.Random(seed)
    define("random", 0, lambda: chance.getrandbits(63) * chance.choice((1, -1)))
    # One byte too many is enough for SQLite to report the limit.
    define(
        "randomblob", 1, lambda n: chance.randbytes(min(max(int(n or 1), 1), MAX_VALUE_BYTES + 1))
    )
    define("current_date", 0, lambda: now[:10])
    define("current_time", 0, lambda: now[11:19])
    define("current_timestamp", 0, lambda: f"{now[:10]} {now[11:19]}")

    with closing(sqlite3.connect(":memory:")) as builtin:

        @lru_cache(maxsize=1024, typed=True)
        def call(name: str, *given: Any) -> Any:
            args = [*given, "now"] if len(given) == _DATE_FUNCTIONS[name][0] else [*given]
            for position in _DATE_FUNCTIONS[name]:
                if position < len(args) and str(args[position]).lower() in ("now", "subsec"):
                    args[position] = now
            marks = ", ".join("?" * len(args))
            return builtin.execute(f"select {name}({marks})", args).fetchone()[0]

        for (name,) in builtin.execute("select distinct name from pragma_function_list").fetchall():
            if name in _DATE_FUNCTIONS:
                define(name, -1, partial(call, name), deterministic=True)
        yield


def clock_readings(sql: str) -> int:
    """Count the calls in some SQL that ask a date function for the current time."""
    return len(_READS_CLOCK.findall(sql))
