"""Reports: SQL files that an operation and a canned query both run.

A report takes its parameters as Datasette sends them, as text and '' when blank. It may also
use `:now`, which is the caller's clock in an operation and SQLite's in a canned query, and
`:reader`, which is the caller's name. A canned query has none, so it shows nothing private.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .context import Context


@dataclass(frozen=True)
class Report:
    path: Path
    #: Python functions that the SQL calls by name.
    functions: tuple[Callable[..., Any], ...] = ()
    #: The parameters that hold whole numbers.
    numbers: tuple[str, ...] = ("limit",)

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def sql(self) -> str:
        return self.path.read_text(encoding="utf-8")

    @property
    def canned_sql(self) -> str:
        sql = re.sub(r":now\b", "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')", self.sql)
        return re.sub(r":reader\b", "''", sql)

    def rows(self, ctx: Context, **params: Any) -> list[Any]:
        for function in self.functions:
            ctx.db.define(function)
        blanked = {name: "" if value is None else value for name, value in params.items()}
        return ctx.db.rows(self.sql, now=ctx.now, reader=ctx.caller.name, **blanked)
