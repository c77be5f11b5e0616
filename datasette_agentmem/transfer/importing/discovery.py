"""Finding the files to import, and grouping them into imports."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ...core.errors import AgentMemError, InvalidInput
from ...core.storage.database import Database
from ...formats import notes
from ...formats.archive import Archive, Member, TooLargeToCopy
from ...formats.detect import READERS, open_source
from ...formats.reader import Reader, Unrecognised
from ...formats.records import Bookmark, Options, Person, Progress, Record, Skipped, Source, listed
from .deleted_notes import deleted_notes
from .passed_over import (
    ARCHIVE,
    HOUSEKEEPING,
    NESTED,
    OTHER,
    PASSED_OVER,
    UNREAD,
    UNSAFE,
    UNSURE,
    PassedOver,
    nothing_to_import,
    printable,
    records_of,
)
from .walking import Archives, OwnBackup, is_archive, walk

UNCHANGED = "a file that has not changed"
#: An archive inside an archive is read, but no deeper, because an archive can contain itself.
MAX_NESTING = 2

_ORDER = ("export", "contacts", "mail", "calendar", "messages", "history")
_JSON = (".json", ".jsonl", ".ndjson")


@dataclass
class FileGroup:
    paths: list[Path]
    reader: Reader
    source: Source
    #: How far each file will have been read, once the job is done.
    bookmarks: list[Bookmark]

    @property
    def audited_as(self) -> str:
        return "import.export" if self.source.kind == "export" else "import"

    @property
    def label(self) -> str:
        return str(self.paths[0]) + (f" and {len(self.paths) - 1} more" if self.paths[1:] else "")

    @property
    def agent(self) -> str:
        """The agent that imported history belongs to, unless the owner names another."""
        return self.reader.agent or "main"


def read_bookmarks(db: Database) -> dict[str, dict[str, str]]:
    return {
        row["path"]: row for row in db.rows("select path, version, format, state from _bookmarks")
    }


def find_jobs(
    paths: Sequence[Path],
    options: Options,
    bookmarks: Mapping[str, Mapping[str, str]],
    *,
    only_changed: bool,
    archives: Archives | None = None,
) -> list[FileGroup]:
    """Recognise the files under some paths, and group them into imports in the order to run.

    Transcripts continue from their bookmarks. With `only_changed`, unchanged files of any kind are
    left out. An archive's members can be read for as long as `archives` is open.
    """
    search, found = _Search(options, bookmarks, only_changed, archives), _Found()
    paths = [archives.reach(path) if archives else path for path in paths]
    for path in paths:
        one = search.named(path)
        if not (one.jobs or only_changed):
            raise nothing_to_import(path, one.passed)
        found.add(one)
    jobs, named = _grouped(found.jobs), set(map(str, paths))
    found.passed = [f for f in found.passed if f.reason != UNSURE or str(f.path) not in named]
    if only_changed:
        # A watched folder is scanned repeatedly, so skipped files are reported only for new
        # archives.
        new = tuple(f"{mark.path}/" for mark in found.archives)
        found.passed = [file for file in found.passed if new and _name(file.path).startswith(new)]
    if found.passed:
        source = Source("contacts", PASSED_OVER, listed(list(records_of(found.passed))))
        jobs.append(FileGroup(paths, Reader(PASSED_OVER, lambda _: None), source, []))
    if jobs:
        jobs[-1].bookmarks += found.archives
    return jobs


@dataclass
class _Found:
    jobs: list[FileGroup] = field(default_factory=list)
    passed: list[PassedOver] = field(default_factory=list)
    #: The bookmarks of the archives that will have been fully read once all of the jobs are done.
    archives: list[Bookmark] = field(default_factory=list)

    def add(self, other: "_Found") -> None:
        self.jobs += other.jobs
        self.passed += other.passed
        self.archives += other.archives


@dataclass
class _Search:
    options: Options
    bookmarks: Mapping[str, Mapping[str, str]]
    only_changed: bool
    archives: Archives | None

    def named(self, path: Path) -> _Found:
        if os.path.isdir(path) or (isinstance(path, Member) and path.is_dir()):  # noqa: PTH112
            return self._folder(path, 0)
        try:
            if isinstance(path, Member):
                path.archive.check(path)
            found = self._archive(path, 0)
        except OSError as error:
            message = f"Cannot read {path}: {error.strerror}."
            raise InvalidInput(message, hint="Check the path.") from None
        return found or _Found(self._file(path, is_named=True))

    def _file(self, path: Path, *, is_named: bool) -> list[FileGroup]:
        name, version = _name(path), _version(path)
        earlier = self.bookmarks.get(name, {})
        if earlier.get("version") == version:
            if self.only_changed:
                return []
            for reader in (r for r in READERS if r.agent and r.name == earlier["format"]):
                same = listed([Skipped(line=1, reason=UNCHANGED)])
                return [FileGroup([path], reader, Source("history", reader.name, same), [])]
        # A watched file that was imported before is read as leniently as one that the owner named.
        is_named = is_named or (self.only_changed and bool(earlier))
        state = json.loads(earlier.get("state", "{}"))
        reader, source = open_source(path, replace(self.options, state=state, is_named=is_named))
        mark = Bookmark(path=name, version=version, format=source.format, state=source.state)
        return [FileGroup([path], reader, source, [mark])]

    def _archive(self, path: Path, nesting: int) -> _Found | None:
        """Search an archive, or return None if the file is not one."""
        mark = Bookmark(path=_name(path), version=_version(path), format=ARCHIVE, state={})
        if self.only_changed and self.bookmarks.get(mark.path, {}).get("version") == mark.version:
            return _Found()
        archive = self.archives.open(path) if self.archives else None
        if archive is None:
            return None
        found = self._folder(archive.root, nesting + 1)
        found.passed += [PassedOver(Path(f"{path}/{name}"), UNSAFE) for name in archive.unsafe]
        if all(file.reason != UNREAD for file in found.passed):
            found.archives.append(mark)
        if not found.jobs:
            _release(archive, path)
        return found

    def _folder(self, folder: Path, nesting: int) -> _Found:
        found, inner, paths = _Found(), [], list(walk(folder, READERS))
        for path in paths:
            if isinstance(path, PassedOver):
                found.passed.append(path)
            elif is_archive(path):
                inner.append(path)
            else:
                try:
                    found.jobs += self._file(path, is_named=False)
                except AgentMemError as error:
                    found.passed.append(_refused(path, error))
        if is_agents := self._is_an_agents(folder, found.jobs):
            _set_housekeeping_aside(found, folder)
        for path in inner:
            # An agent's backups hold notes that it has since corrected.
            if is_agents and path.parent != folder:
                found.passed.append(PassedOver(path, HOUSEKEEPING))
            elif nesting >= MAX_NESTING:
                found.passed.append(PassedOver(path, NESTED))
            else:
                found.add(self._inner_archive(path, nesting))
        # An empty folder may be a disk that is not mounted, so its notes do not count as deleted.
        if not isinstance(folder, Member) and any(isinstance(path, Path) for path in paths):
            for gone, source, mark in deleted_notes(folder, self.options, self.bookmarks):
                found.jobs.append(FileGroup([gone], notes.READER, source, [mark]))
        return found

    def _inner_archive(self, path: Path, nesting: int) -> _Found:
        try:
            return self._archive(path, nesting) or _Found(passed=[PassedOver(path, OTHER)])
        except (OwnBackup, TooLargeToCopy) as error:
            return _Found(passed=[PassedOver(path, OTHER, str(error))])
        except (AgentMemError, OSError) as error:
            return _Found(passed=[PassedOver(path, UNREAD, str(error))])

    def _is_an_agents(self, folder: Path, jobs: list[FileGroup]) -> bool:
        formats = {job.source.format for job in jobs}
        if self.only_changed:
            inside = f"{_name(folder)}/"
            marks = (mark for name, mark in self.bookmarks.items() if name.startswith(inside))
            formats |= {
                mark["format"] for mark in marks if ".zip/" not in mark["path"][len(inside) :]
            }
        return bool(formats & {"markdown", *(reader.name for reader in READERS if reader.agent)})


def _release(archive: Archive, path: Path) -> None:
    """Close an archive and delete its copy, as a folder may have too many to keep open at once."""
    archive.close()
    if isinstance(path, Member):
        path.archive.discard_copy(path)


def _refused(path: Path, error: AgentMemError) -> PassedOver:
    if isinstance(error, Unrecognised):
        return PassedOver(path, UNSURE)
    return PassedOver(path, UNREAD if isinstance(error.__context__, OSError) else OTHER, str(error))


def _set_housekeeping_aside(found: _Found, folder: Path) -> None:
    """Skip an agent's JSON settings and state, which can look like contacts or facts."""
    kept = []
    for job in found.jobs:
        (path,), name = job.paths, job.source.format
        is_stray = path.parent != folder and not re.search("fact|memor", path.name.lower())
        if name in ("json", "jsonl") or (name == "facts" and path.suffix in _JSON and is_stray):
            found.passed.append(PassedOver(path, HOUSEKEEPING))
        else:
            kept.append(job)
    found.jobs = kept
    found.passed = [
        PassedOver(file.path, HOUSEKEEPING)
        if file.reason in (UNSURE, OTHER) and file.path.suffix.lower() in _JSON
        else file
        for file in found.passed
    ]


def _version(path: Path) -> str:
    """Return a string that changes whenever the file, or its SQLite write-ahead log, changes."""
    found = []
    for file in (path, path.parent / f"{path.name}-wal"):
        try:
            status = file.stat()
        except OSError:
            break
        found += [status.st_size, status.st_mtime_ns]
    return str(found)


def _name(path: Path) -> str:
    return _text(os.path.abspath(path))  # noqa: PTH100


def _text(name: str) -> str:
    return name.encode(errors="replace").decode()


def _grouped(jobs: list[FileGroup]) -> list[FileGroup]:
    groups: dict[object, list[FileGroup]] = {}
    for number, job in enumerate(jobs):
        is_joined = job.reader.joins or job.reader.agent
        groups.setdefault(job.reader if is_joined else number, []).append(job)
    return sorted(map(_joined, groups.values()), key=lambda job: _ORDER.index(job.source.kind))


def _joined(jobs: list[FileGroup]) -> FileGroup:
    def read(progress: Progress) -> Iterator[Record]:
        for done, job in enumerate(jobs):
            path = job.paths[0]
            file = printable(str(path)) if isinstance(path, Member) else _text(path.name)
            try:
                for record in job.source.read(partial(overall, progress, done)):
                    # A person's ledger key includes the file's name, which must be the same inside
                    # an archive as outside.
                    if isinstance(path, Member) and record.file in ("", path.name):
                        record.file = path.name if isinstance(record, Person) else file
                    record.file = record.file or file
                    yield record
            except (OSError, InvalidInput) as error:
                if job.source.kind != "history":
                    raise
                # It has no bookmark, so the next run tries it again.
                yield Skipped(file=file, reason=UNREAD, warnings=[f"{file}: {error}"])
                continue
            # The bookmarks are saved now, so that an interrupted run continues from the next file.
            if job.source.kind == "history":
                yield from job.bookmarks

    def overall(progress: Progress, done: int, share: float) -> None:
        progress((done + share) / len(jobs))

    paths = [job.paths[0] for job in jobs]
    marks = [mark for job in jobs if job.source.kind != "history" for mark in job.bookmarks]
    return FileGroup(paths, jobs[0].reader, replace(jobs[0].source, read=read), marks)
