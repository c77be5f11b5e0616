"""Contacts in CSV or TSV, from Google, Outlook, LinkedIn or somebody's own spreadsheet."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from ..core.errors import InvalidInput
from ..core.text.quoting import FORMULA
from .columns import Columns
from .headers import field_of, is_about_people
from .reader import File, Reader
from .records import Record, Skipped, Source, listed

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30
# How a cell is kept from being run as a formula, by us and by others.
_GUARD = re.compile(f"^'(?={FORMULA})")
# An address is data, and the rest is JSON.
_NOT_A_HEADER = re.compile(r'@|^\s*\{|"\s*:|:\s*["[{]')
_TOTAL = re.compile(r"((grand |sub)?totals?|sum(me)?|gesamt):?[\d\s.,]*", re.IGNORECASE)

Row = tuple[int, list[str], bool]


def recognise(file: File) -> Source | None:
    text, options = file.text, file.options
    lines = text.removesuffix("\n").split("\n")
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))
    candidates = []
    for delimiter in _DELIMITERS:
        for number, (line, cells, _) in enumerate(
            islice(_rows(lines[:500], delimiter), _TITLE_ROWS)
        ):
            fields = [field_of(cell, options) for cell in cells if cell.strip()]
            if is_about_people(fields) and not any(map(_NOT_A_HEADER.search, cells)):
                candidates.append((sum(map(bool, fields)), -number, line, delimiter))
    if not candidates:
        return None
    _, _, header_line, delimiter = max(candidates, key=lambda candidate: candidate[:2])
    (_, header, _), *rows = (row for row in _rows(lines, delimiter) if row[0] >= header_line)
    if not any(cell.strip() for _, cells, _ in rows for cell in cells):
        raise InvalidInput("This table has a header and no rows.", hint="Export it again.")
    header = [cell.strip() or f"column {number}" for number, cell in enumerate(header, 1)]
    columns = Columns(_every_cell(header, rows), options)
    records = [_record(columns, header, row) for row in rows]
    details: dict[str, str | int] = {"delimiter": delimiter, "header_line": header_line}
    name = "tsv" if delimiter == "\t" else "csv"
    return Source("contacts", name, listed(records), details, columns.described())


def _rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Each row's first line, its cells, and whether its quotes were sound."""
    start = read_in_vain = 0
    while start < len(lines):
        # If line after line opens a quote that never closes, stop looking ahead for its end.
        end = len(lines) if read_in_vain <= 20 * len(lines) else start + 1
        rest = (lines[number] + "\n" for number in range(start, end))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        begun = start
        try:
            for cells in reader:
                yield start + 1, cells, True
                start = begun + reader.line_num
        except csv.Error:
            read_in_vain += begun + reader.line_num - start
            # A stray quote must spoil only its own line, and not swallow all that follow.
            cells = next(csv.reader([lines[start]], delimiter=delimiter, skipinitialspace=True))
            if lines[start].count('"') % 2:
                cells = [cell.strip('"') for cell in lines[start].split(delimiter)]
            yield start + 1, cells, False
            start += 1


def _every_cell(header: list[str], rows: list[Row]) -> Iterator[tuple[str, str]]:
    yield from ((name, "") for name in header)
    for _, cells, _ in rows:
        yield from zip(header, cells, strict=False)


def _record(columns: Columns, header: list[str], row: Row) -> Record:
    line, cells, is_sound = row
    if not "".join(cells).strip():
        return Skipped(line=line, reason="empty row")
    if [cell.strip() for cell in cells] == header:
        return Skipped(line=line, reason="the header again")
    if _TOTAL.fullmatch(" ".join(cells).strip()):
        return Skipped(line=line, reason="a row of totals")
    names = header + [f"column {number + 1}" for number in range(len(header), len(cells))]
    unguarded = (re.sub(r'^="(.*)"$', r"\1", _GUARD.sub("", cell)) for cell in cells)
    record = columns.person(line, list(zip(names, unguarded, strict=False)))
    if not is_sound:
        record.warnings.append("a quotation mark is out of place, so check this contact")
    elif "".join(cells[len(header) :]).strip():
        record.warnings.append("there are more cells than columns, so check this contact")
    return record


READER = Reader("CSV or TSV", recognise, ("*.csv", "*.tsv"))
