"""Keeping what is private out of the server's log."""

import logging
import re
import traceback
from functools import cache

from datasette.database import Database, Results

#: The loggers to which a failure while serving can go.
_FAILURES = (
    "uvicorn.error",
    "datasette_agentmem.plugin.api",
    "datasette_agentmem.plugin.callers",
    "datasette_agentmem.plugin.error_pages",
    "datasette_agentmem.maintenance.upkeep",
)
#: Matches the part of a path that is safe to log: a page, an operation, or a database and table.
#: The rest may contain a secret key or a row's primary key.
_PUBLIC = re.compile(
    r"(/-/agentmem/api(?=/)|/-/agentmem(?=/)|/[a-z0-9_-]{1,72}(?=/))?/([a-z_.-]{1,40}(?=/|$))?"
)


@cache
def keep_private(base_url: str) -> None:
    """Filter this process's logs. Filters outlast uvicorn's later set-up of its loggers."""

    def without_secrets(record: logging.LogRecord) -> bool:
        if isinstance(record.args, tuple) and len(record.args) == 5:
            client, method, target, *rest = record.args
            record.args = (client, method, _public_part(str(target), base_url), *rest)
        return True

    logging.getLogger("uvicorn.access").addFilter(without_secrets)
    for name in _FAILURES:
        logging.getLogger(name).addFilter(_without_messages)


def _public_part(target: str, base_url: str) -> str:
    path = target.partition("?")[0]
    prefix = base_url.rstrip("/") if path.startswith(base_url) else ""
    found = _PUBLIC.match(path.removeprefix(prefix))
    shown = prefix + (found[0] if found else "")
    return shown if shown == path else f"{shown.rstrip('/')}/..."


def _without_messages(record: logging.LogRecord) -> bool:
    """Log only an exception's type and traceback, because its message often quotes private data."""
    error = record.exc_info[1] if record.exc_info else None
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    if chain:
        record.exc_info, record.exc_text = None, "\n".join(map(_place, reversed(chain)))
    return True


def _place(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    code = getattr(error, "sqlite_errorname", None) or getattr(error, "strerror", None)
    name = f"{type(error).__name__}: {code}" if code else type(error).__name__
    return f"Traceback (most recent call last):\n{frames}{name}"


class QuietDatabase(Database):
    """Datasette prints a failed query's SQL and parameters, which hold what was searched for."""

    async def execute(self, *args: object, **options: object) -> Results:
        return await super().execute(*args, **options | {"log_sql_errors": False})
