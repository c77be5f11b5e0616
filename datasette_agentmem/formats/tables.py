"""A table of contacts, whatever file it is in: finding its header, and reading its rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import NamedTuple

from ..core.text.quoting import FORMULA
from .columns import Columns
from .headers import field_of, is_about_people
from .records import Options, Record, Skipped

TITLE_ROWS = 30
# We and other exporters put this apostrophe before a cell so that it is not run as a formula.
_GUARD = re.compile(f"^'(?={FORMULA})")
# A row is not a header if it has an email address or looks like JSON.
_NOT_A_HEADER = re.compile(r'@|^\s*\{|"\s*:|:\s*["[{]')
_TOTAL = re.compile(r"((grand |sub)?totals?|sum(me)?|gesamt):?[\d\s.,]*", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]
    #: A warning about how it was written.
    problem: str = ""


class Header(NamedTuple):
    line: int
    cells: list[str]
    known: int

    def rank(self) -> tuple[int, int]:
        return self.known, -self.line


def find_header(rows: Iterable[tuple[int, list[str]]], options: Options) -> Header | None:
    """The first of the rows that names the most fields of a contact."""
    candidates = []
    for line, cells in rows:
        fields = [field_of(cell, options) for cell in cells if cell.strip()]
        # The owner has said which column has people's names.
        is_told = "name" in fields and "name" in options.mapping.values()
        if (is_told or is_about_people(fields)) and not any(map(_NOT_A_HEADER.search, cells)):
            candidates.append(Header(line, cells, sum(map(bool, fields))))
    return max(candidates, key=Header.rank, default=None)


def people(
    header: list[str], rows: list[Row], options: Options
) -> tuple[dict[str, str], list[Record]]:
    """The field that each column fills, and a record for each row."""
    header = [cell.strip() or f"column {number}" for number, cell in enumerate(header, 1)]
    columns = Columns(_every_cell(header, rows), options)
    return columns.described(), [_record(columns, header, row) for row in rows]


def _every_cell(header: list[str], rows: list[Row]) -> Iterator[tuple[str, str]]:
    """Yield every header with no value, and then each cell that is not empty with its header."""
    yield from ((name, "") for name in header)
    for row in rows:
        yield from compress(zip(header, row.cells, strict=False), row.cells)


def _unguarded(cell: str) -> str:
    """Remove the quoting that stops a spreadsheet from reading a cell as a formula or a number."""
    return re.sub(r'^="(.*)"$', r"\1", _GUARD.sub("", cell)) if cell[0] in "'=" else cell


def _record(columns: Columns, header: list[str], row: Row) -> Record:
    line, cells, problem = row
    if not "".join(cells).strip():
        return Skipped(line=line, reason="empty row", warnings=[problem] if problem else [])
    if list(map(str.strip, cells)) == header:
        return Skipped(line=line, reason="the header again")
    if _TOTAL.fullmatch(" ".join(cells).strip()):
        return Skipped(line=line, reason="a row of totals")
    names = header + [f"column {number + 1}" for number in range(len(header), len(cells))]
    filled = [(name, _unguarded(cell)) for name, cell in zip(names, cells, strict=False) if cell]
    record = columns.person(line, filled)
    if problem:
        record.warnings.append(problem)
    elif "".join(cells[len(header) :]).strip():
        record.warnings.append("there are more cells than columns, so check this contact")
    return record
