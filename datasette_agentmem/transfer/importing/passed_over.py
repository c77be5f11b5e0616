"""The files of a folder or an archive that were not imported, and the report that lists them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import InvalidInput
from ...core.text.quoting import count, visible
from ...formats.records import Record, Skipped

#: The `format` of the report of skipped files, and the `format` of a whole archive's bookmark.
PASSED_OVER, ARCHIVE = "unknown", "zip"
#: At most this many files are named for each reason. Beyond that, the fullest folders are named
#: instead.
MAX_NAMED = 100

_FORCE = "to import one anyway, name it by itself"
UNREAD = "a file that could not be read to its end"
UNSURE = f"not clearly contacts, memories or history; {_FORCE}"
HOUSEKEEPING = f"a program's own settings, state or backups; {_FORCE}"
NESTED = f"an archive inside two others; {_FORCE}"
UNSAFE = "a link, a repeated name, or a path that leads out of the archive"
OTHER = "not a file that can be imported"
_REASONS = (UNREAD, UNSURE, NESTED, UNSAFE, HOUSEKEEPING, OTHER)
_CROWD = 20

Parts = tuple[str, ...]


@dataclass(frozen=True)
class PassedOver:
    path: Path
    reason: str
    #: What went wrong, if anything did.
    problem: str = ""


def records_of(files: Sequence[PassedOver]) -> Iterator[Record]:
    for reason in _REASONS:
        same = [file for file in files if file.reason == reason]
        for parts, group in sorted(_by_folder(same).items()):
            problems = [printable(file.problem) for file in group if file.problem]
            name = printable(str(Path(*parts)) + (_summary(group) if group[1:] else ""))
            yield Skipped(file=name, reason=reason, count=len(group), warnings=problems[:1])


def nothing_to_import(path: Path, files: Sequence[PassedOver]) -> InvalidInput:
    records = list(records_of(files))
    names = ", ".join(record.file for record in records[:5]) + ", …" * (len(records) > 5)
    problems = [problem for record in records for problem in record.warnings]
    passed = f" It has only: {names}." if names else ""
    return InvalidInput(
        " ".join([f"{path} has no file to import.{passed}", *problems[:1]]),
        hint="Name the files themselves: a file that you name is read more leniently.",
    )


def printable(name: str) -> str:
    return visible(name.encode(errors="replace").decode())


def _by_folder(files: list[PassedOver]) -> dict[Parts, list[PassedOver]]:
    """Group files by the path to report: their own, or their folder's if there are too many."""
    entries: dict[Parts, list[PassedOver]] = defaultdict(list)
    for file in files:
        entries[file.path.parts].append(file)
    for fewest in (_CROWD, 2):
        for depth in reversed(range(max(map(len, entries), default=0))):
            folders = defaultdict(list)
            for parts in (parts for parts in entries if len(parts) >= depth):
                folders[parts[:depth]].append(parts)
            for folder, inside in sorted(folders.items(), key=lambda item: -len(item[1])):
                if len(entries) <= MAX_NAMED:
                    return entries
                if len(inside) >= fewest:
                    entries[folder] = [file for parts in inside for file in entries.pop(parts)]
    return entries


def _summary(group: list[PassedOver]) -> str:
    kinds = Counter(file.path.suffix.lower() or "others" for file in group)
    usual = ", ".join(kind for kind, _ in kinds.most_common(4)) + ", …" * (len(kinds) > 4)
    return f"/ ({count(len(group), 'file')}: {usual})"
