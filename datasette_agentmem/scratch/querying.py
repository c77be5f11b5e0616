"""Running an agent's query and gathering its rows. This runs in a worker."""

import base64
import math
import re
import sqlite3
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.errors import Forbidden, LimitExceeded
from ..core.storage.database import Database
from .files import ScratchFile, open_file
from .quota import Quota
from .sandbox import Sandbox
from .worker import abort

if TYPE_CHECKING:
    from .read import Rows


class Query(NamedTuple):
    sql: str
    params: Mapping[str, Any]
    #: Rows past `limit` are left out. Exceeding `max_rows` or `max_bytes` is an error.
    limit: int | None
    max_rows: int
    max_bytes: int


def query_file(file: ScratchFile, query: Query, seconds: float) -> "Rows":
    with open_file(file) as db:
        db.run("pragma query_only = on")
        with db.reading():
            return run_query(db, query, Quota(seconds=seconds, file_mb=file.max_mb, abort=abort))


def run_query(db: Database, query: Query, quota: Quota) -> "Rows":
    sandbox = Sandbox(db, quota)
    explained = re.sub(r"(?i)^explain\s+(query\s+plan\s+)?", "", query.sql)
    if not sandbox.plan(explained, query.params).reads:
        raise Forbidden("scratch.query runs only SELECT.", hint="Nothing was changed.")
    with sandbox.run(query.sql, query.params) as cursor:
        return _fetch(cursor, query.limit, query.max_rows, query.max_bytes)


def _fetch(cursor: sqlite3.Cursor, limit: int | None, max_rows: int, max_bytes: int) -> "Rows":
    columns: list[str] = []
    for name, *_ in cursor.description or ():
        # A join can give two columns the same name, so number the later ones.
        unique, repeat = name, 1
        while unique in columns:
            repeat += 1
            unique = f"{name}_{repeat}"
        columns.append(unique)
    rows: list[dict[str, Any]] = []
    size, names_size = 0, len(str(columns))
    for row in cursor:
        if len(rows) == limit:
            return {"columns": columns, "rows": rows, "truncated": True}
        size += names_size + sum(len(v) if isinstance(v, str | bytes) else 8 for v in row)
        if len(rows) == max_rows or size > max_bytes:
            most = f"{max_rows:,} rows" if len(rows) == max_rows else f"{max_bytes:,} bytes"
            raise LimitExceeded(
                f"The result is larger than the limit of {most}.",
                hint="Select less, aggregate, or page through it with LIMIT and OFFSET.",
            )
        rows.append(dict(zip(columns, map(_as_json, row), strict=True)))
    return {"columns": columns, "rows": rows, "truncated": False}


def _as_json(value: Any) -> Any:
    if isinstance(value, bytes):
        # This is how Datasette represents a blob in JSON.
        return {"$base64": True, "encoded": base64.b64encode(value).decode()}
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
