"""Downloading all of a canned query's rows as CSV.

The CSV is written to an anonymous temporary file and sent from there. This keeps memory use small,
and a slow client holds no thread or snapshot. It also means that a failure gives an error response
and not a truncated file.
"""

import asyncio
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any

from ..core.operations.reports import Report
from ..core.text.quoting import FORMULA
from .guests import Run
from .instance import Instance

#: A client that reads nothing for this long is disconnected.
STALL_SECONDS = 60
_CHUNK_BYTES = 256 * 1024
_FORMULA = re.compile(rf"(?!-\d+(\.\d+)?\Z){FORMULA}")
# Some spreadsheets split an unquoted cell at a semicolon or a tab.
_SEPARATOR = re.compile(r'[",\r\n;\t]')

Writer = Callable[[list[str], Iterable[Mapping[str, Any]]], Iterable[str]]


def plain_csv(columns: list[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """As Datasette writes it, but text that a spreadsheet would run starts with an apostrophe."""
    yield ",".join(columns) + "\r\n"
    for row in rows:
        yield ",".join([_cell(row[name]) for name in columns]) + "\r\n"


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = f"'{value}" if _FORMULA.match(value) else value
    return '"' + text.replace('"', '""') + '"' if _SEPARATOR.search(text) else text


def attachment(report: Report) -> dict[str, str]:
    return {
        "Content-Type": "text/csv; charset=utf-8",
        "Content-Disposition": f'attachment; filename="{report.name}.csv"',
    }


async def send_csv(
    plugin: Instance,
    run: Run,
    send: Any,
    report: Report,
    given: Mapping[str, str],
    writer: Writer,
    headers: Mapping[str, str],
) -> None:
    with SpooledTemporaryFile(_CHUNK_BYTES, dir=str(plugin.store.home)) as file:

        def write() -> None:
            with (
                plugin.store.connect() as db,
                report.canned_rows(plugin.gate.context(db), given) as (columns, rows),
            ):
                for line in writer(columns, rows):
                    file.write(line.encode())

        await run(write)
        sent = {**headers, "Content-Length": str(file.tell()), "X-Content-Type-Options": "nosniff"}
        raw = [(name.lower().encode(), value.encode()) for name, value in sent.items()]
        await send({"type": "http.response.start", "status": 200, "headers": raw})
        file.seek(0)
        with suppress(TimeoutError):
            while chunk := file.read(_CHUNK_BYTES):
                body = {"type": "http.response.body", "body": chunk, "more_body": True}
                await asyncio.wait_for(send(body), STALL_SECONDS)
            await asyncio.wait_for(send({"type": "http.response.body"}), STALL_SECONDS)
