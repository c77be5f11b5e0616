"""Contacts in an Excel workbook, with each cell read as the text that it stands for."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from itertools import islice
from typing import Any

from ..core.errors import InvalidInput, LimitExceeded
from . import archive, tables, values
from .evidence import is_contact_list
from .headers import field_of
from .reader import MAX_FILE_MB, File, Reader, Unrecognised
from .records import Options, Record, Skipped, Source, listed

#: Empty cells count too, up to the last one in their row that has a value or a style.
MAX_CELLS = 5_000_000

_OTHER_SHEET = "a sheet that is hidden or is not clearly contacts; --table SHEET imports it"
# openpyxl has no error of its own for a malformed part.
_MALFORMED = (*archive.DAMAGE, LookupError, TypeError, AttributeError, SyntaxError, OSError)
# A format such as 00000 or +0 000-000, which shows digits that the number does not have.
_PADDED = re.compile(r'[0#\\"+() -]+')


@dataclass
class _Sheet:
    name: str
    header_line: int
    columns: dict[str, str]
    records: list[Record]


def recognise(file: File) -> Source | None:
    if not file.head.startswith(archive.SIGNATURES):
        return None
    data, options = file.contents(), file.options
    try:
        if not _is_workbook(data):
            return None
        with warnings.catch_warnings():
            # openpyxl warns about styles and extensions, which contain no values.
            warnings.simplefilter("ignore")
            book = _Workbook(data)
            names = book.written.sheetnames
            sheets = [sheet for name in book.chosen(options) if (sheet := book.read(name, options))]
    except _MALFORMED as error:
        raise InvalidInput(
            f"This workbook is damaged ({error}).", hint="Save it again, as .xlsx or as CSV."
        ) from None
    taken = [
        sheet
        for sheet in sheets
        if is_contact_list(
            f"{sheet.name} {file.path.stem if len(names) == 1 else ''}",
            sheet.columns,
            sheet.records,
            options,
        )
    ]
    if not (taken := taken or (sheets if options.is_named else [])):
        raise Unrecognised(
            f"No sheet of this workbook has contacts under a header. It has: {', '.join(names)}.",
            hint='Say what its columns hold, as in --map "Who=name", or name a sheet with --table.',
        )
    return _source(file, taken, names)


def _source(file: File, taken: list[_Sheet], names: list[str]) -> Source:
    records: list[Record] = []
    for sheet in taken:
        for record in sheet.records:
            record.file = values.clean(sheet.name)
        records += sheet.records
    read = [sheet.name for sheet in taken]
    if not file.options.table:
        others = (values.clean(name) for name in names if name not in read)
        records += [Skipped(file=name, reason=_OTHER_SHEET) for name in others]
    details: dict[str, str | int] = {"sheets": ", ".join(read), "header_line": taken[0].header_line}
    columns = {header: field for sheet in taken for header, field in sheet.columns.items()}
    return Source("contacts", "xlsx", listed(records), details, columns)


def _is_workbook(data: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as zipped:
        if "xl/workbook.xml" not in zipped.namelist():
            return False
        for info in zipped.infolist():
            archive.check_member(info, "A part of this workbook")
        if sum(info.file_size for info in zipped.infolist()) > MAX_FILE_MB * 2**20:
            raise _too_large(f"{MAX_FILE_MB} MiB, unpacked")
    return True


def _too_large(limit: str) -> LimitExceeded:
    return LimitExceeded(f"This workbook has more than {limit}.", hint="Save its sheet as CSV.")


class _Workbook:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._cells = self._characters = 0
        self.written = self._load(data_only=False)

    def _load(self, *, data_only: bool) -> Any:
        from openpyxl import load_workbook

        file = io.BytesIO(self._data)
        return load_workbook(file, read_only=True, data_only=data_only, keep_links=False)

    @cached_property
    def _calculated(self) -> Any:
        """The workbook with each formula's saved result in its place. No formula is ever run."""
        return self._load(data_only=True)

    def chosen(self, options: Options) -> list[str]:
        sheets = self.written.worksheets
        if not options.table:
            return [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
        if options.table not in (names := [sheet.title for sheet in sheets]):
            raise InvalidInput(
                f"It has no sheet {options.table!r}.", hint=f"It has: {', '.join(names)}."
            )
        return [options.table]

    def read(self, name: str, options: Options) -> _Sheet | None:
        top = islice(self._rows(name), tables.TITLE_ROWS)
        found = tables.find_header(((n, list(map(_text, row))) for n, row, _ in top), options)
        if not found:
            return None
        fields = dict(enumerate(field_of(cell, options) for cell in found.cells))
        rows = []
        for line, cells, lacks_result in self._rows(name):
            texts = [_text(cell, fields.get(number)) for number, cell in enumerate(cells)]
            if line > found.line and (lacks_result or "".join(texts).strip()):
                problem = "a formula has no saved result: open the workbook and save it again"
                rows.append(tables.Row(line, texts, problem if lacks_result else ""))
        if not rows:
            return None
        return _Sheet(name, found.line, *tables.people(found.cells, rows, options))

    def _rows(self, name: str) -> Iterator[tuple[int, list[Any], bool]]:
        """Yield each row's number, its cells, and whether it has a formula with no saved result."""
        results = None
        for line, row in _numbered(self.written[name]):
            self._count(row)
            cells, lacks_result = list(row), False
            if formulas := [n for n, cell in enumerate(cells) if cell.data_type == "f"]:
                results = results or _numbered(self._calculated[name])
                cells = list(next(same for number, same in results if number == line))
                # A formula whose result is "" is saved as a string with no value.
                lacks_result = any(
                    cells[n].value is None and cells[n].data_type == "n" for n in formulas
                )
            while cells and cells[-1].value is None:
                cells.pop()
            if cells or lacks_result:
                yield line, cells, lacks_result

    def _count(self, row: tuple[Any, ...]) -> None:
        self._cells += len(row) or 1
        if self._cells > MAX_CELLS:
            raise _too_large(f"{MAX_CELLS:,} cells")
        # One stored string can fill any number of cells.
        self._characters += sum(len(cell.value) for cell in row if type(cell.value) is str)
        if self._characters > MAX_FILE_MB * 2**20:
            raise _too_large(f"{MAX_FILE_MB} MiB, unpacked")


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    # Some programs state a sheet's size wrongly, and the rest of it would be left out.
    sheet.reset_dimensions()
    return enumerate(sheet.iter_rows(), 1)


def _text(cell: Any, field: str | None = None) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, date):
        shown = re.sub(r"\[.*?\]", "", cell.number_format.lower())
        # Excel gives "7 March" the year in which it was typed, and does not show that year.
        if field == "birthday" and "y" not in shown:
            return f"--{value:%m-%d}"
        has_time = isinstance(value, datetime) and value.time() != time()
        return value.isoformat()[: 19 if has_time else 10]
    if type(value) is int or (type(value) is float and value.is_integer()):
        shown = cell.number_format.partition(";")[0]
        if value >= 0 and _PADDED.fullmatch(shown):
            return "+" * ("+" in shown) + str(int(value)).zfill(shown.count("0"))
        return str(int(value))
    if isinstance(value, str):
        # How the format escapes a control character, such as the return before a line feed.
        return re.sub(r"_x00[01][0-9A-F]_", lambda m: chr(int(m[0][2:6], 16)).strip("\r"), value)
    return str(value)


READER = Reader("an Excel workbook (.xlsx)", recognise, ("*.xlsx", "*.xlsm"), ignores=("~$*",))
