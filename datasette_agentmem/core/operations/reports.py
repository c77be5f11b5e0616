"""Reports: SQL files that an operation and a canned query both run.

A report takes its parameters as Datasette sends them, as text and '' when blank. It may also
use `:now`, which is the caller's clock in an operation and SQLite's in a canned query, and
`:reader`, which is the caller's name. A canned query has none, so it shows nothing private.
"""

import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InvalidInput, LimitExceeded
from ..storage.database import error_code
from ..text.durations import read_duration
from .context import Context

#: How long a canned query may take to give a page or a whole CSV.
MAX_SECONDS = 30
#: This many days reaches back before any stored time, while staying within SQLite's range of dates.
_ALL_DAYS = 365_000


class BadParameter(InvalidInput):
    def __init__(self, name: str, wanted: str) -> None:
        message = f"{name} must be {wanted}, or blank for the default."
        super().__init__(message, hint="Correct it, or leave it out.")
        self.name, self.wanted = name, wanted


class ReportPage(NamedTuple):
    columns: list[str]
    rows: list[dict[str, Any]]
    has_next: bool
    #: Whether this is the last page only because of the query's `limit`.
    is_limited: bool


@dataclass(frozen=True)
class Report:
    path: Path
    #: Python functions that the SQL calls by name.
    functions: tuple[Callable[..., Any], ...] = ()
    #: The parameters that hold whole numbers.
    numbers: tuple[str, ...] = ("limit",)
    #: Parameters with a fixed form. Each has a regular expression or a test function, and a
    #: description for error messages.
    forms: Mapping[str, tuple[str | Callable[[str], object], str]] = field(default_factory=dict)
    #: The parameters that only the operation gives. In the canned query they are blank.
    internal: tuple[str, ...] = ()
    #: Whether a blank limit gives a few rows, and not all of them.
    has_default_limit: bool = False
    #: Returns a sentence to show above the rows, such as a warning that they are out of date, or
    #: ''.
    notice: Callable[[Context], str] | None = None
    #: SQL fragments or other reports, which replace each {name} in this report's SQL.
    parts: Mapping[str, "Report | str"] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def sql(self) -> str:
        sql = self.path.read_text(encoding="utf-8")
        for name, part in self.parts.items():
            sql = sql.replace(f"{{{name}}}", part if isinstance(part, str) else part.sql)
        return sql

    @property
    def canned_sql(self) -> str:
        sql = re.sub(r":now\b", "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')", self.sql)
        return re.sub(rf":({'|'.join(('reader', *self.internal))})\b", "''", sql)

    @cached_property
    def parameters(self) -> list[str]:
        """The parameters that a person can set, in the order they appear, with `limit` last."""
        bare = re.sub(r"--[^\n]*|'[^']*'", "", self.canned_sql)
        return sorted(dict.fromkeys(re.findall(r":(\w+)", bare)), key=lambda name: name == "limit")

    def read(self, typed: Mapping[str, str]) -> dict[str, str]:
        """Validate and normalise the parameters that a person typed, leaving out blank ones."""
        texts = {name: (typed.get(name) or "").strip() for name in self.parameters}
        return {name: self._value(name, text) for name, text in texts.items() if text}

    def _value(self, name: str, text: str) -> str:
        """Validate one parameter. SQLite would silently read "sixty" as 0 and "2 weeks" as 2."""
        if name in self.numbers:
            is_days = "days" in name.split("_")
            if (number := _days(text) if is_days else _whole_number(text)) is None:
                wanted = "a number of days, such as 60 or 2 weeks" if is_days else "a whole number"
                raise BadParameter(name, wanted)
            return str(number)
        if name not in self.forms:
            return text
        form, wanted = self.forms[name]
        fits = re.compile(form).fullmatch if isinstance(form, str) else form
        word = re.sub(r"[\s-]+", "_", text.lower())
        if (meant := next(filter(fits, (text, word, word.removesuffix("s"))), None)) is None:
            raise BadParameter(name, wanted)
        return meant

    @contextmanager
    def canned_rows(
        self, ctx: Context, given: Mapping[str, str]
    ) -> Iterator[tuple[list[str], Iterator[dict[str, Any]]]]:
        """Run the canned query, and yield its column names and an iterator over its rows."""
        ctx.db.define(*self.functions)
        params = dict.fromkeys((*self.parameters, *self.internal), "") | dict(given)
        connection, deadline = ctx.db.connection, time.monotonic() + MAX_SECONDS
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        try:
            with closing(connection.cursor()) as cursor:
                cursor.execute(self.sql, params | {"now": ctx.now, "reader": ""})
                columns = [column[0] for column in cursor.description]
                yield columns, (dict(zip(columns, row, strict=True)) for row in cursor)
        except sqlite3.OperationalError as error:
            if error_code(error) != sqlite3.SQLITE_INTERRUPT:
                raise
            raise LimitExceeded(
                f"This query takes more than {MAX_SECONDS} seconds.",
                hint="Narrow it with a filter.",
            ) from error
        finally:
            connection.set_progress_handler(None, 0)

    def page(self, ctx: Context, given: Mapping[str, str], offset: int, size: int) -> ReportPage:
        """Fetch one page of the canned query, reading one extra row to see if there are more."""
        needed, params = offset + size + 1, dict(given)
        if "limit" in given or not self.has_default_limit:
            params["limit"] = str(min(int(given.get("limit", needed)), needed))
        with self.canned_rows(ctx, params) as (columns, found):
            rows = list(islice(found, offset, needed))
        is_limited = False
        if 0 < len(rows) <= size and ("limit" in given or self.has_default_limit):
            last = offset + len(rows)
            with self.canned_rows(ctx, params | {"limit": str(last + 1)}) as (_, found):
                is_limited = any(islice(found, last, None))
        return ReportPage(columns, rows[:size], len(rows) > size, is_limited)

    def rows(self, ctx: Context, **params: Any) -> list[Any]:
        ctx.db.define(*self.functions)
        blanked = {name: "" if value is None else value for name, value in params.items()}
        return ctx.db.rows(self.sql, **{"now": ctx.now, "reader": ctx.caller.name} | blanked)


def _whole_number(text: str) -> int | None:
    found = re.fullmatch(r"#?([0-9]{1,18}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,5}) ?%?", text)
    return int(found[1].replace(",", "")) if found else None


def _days(text: str) -> int | None:
    days = _whole_number(text) if text[-1].isdigit() else None
    words = " ".join(text.lower().split()).removesuffix(" ago")
    if days is None and (length := read_duration(words)) and length.seconds % 86400 == 0:
        years, months = divmod(length.months, 12)
        days = int(length.seconds // 86400) + years * 365 + months * 30
    return None if days is None else min(days, _ALL_DAYS)
