"""Finding the files to import, and grouping them into imports."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import translate
from functools import partial
from itertools import filterfalse
from pathlib import Path

from ...core.errors import AgentMemError, InvalidInput
from ...core.storage.database import Database
from ...formats.detect import READERS, open_source
from ...formats.reader import Reader
from ...formats.records import Bookmark, Options, Progress, Record, Skipped, Source, listed

UNCHANGED = "a file that has not changed"
UNREAD = "a file that could not be read to its end"

_NOT_DATA = ".git node_modules .venv venv __pycache__ site-packages skills plugins".split()
_ORDER = ("export", "contacts", "mail", "calendar", "history")
_UNKNOWN = Reader("unknown", lambda _: None, joins=True)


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
        """Whose history it is, unless the owner says."""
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
) -> list[FileGroup]:
    """Transcripts are read from where they were left. With `only_changed`, so is every file."""

    def job_for(path: Path, *, is_named: bool) -> FileGroup | None:
        name, version = _text(os.path.abspath(path)), _version(path)  # noqa: PTH100
        earlier = bookmarks.get(name, {})
        if earlier.get("version") == version:
            if only_changed:
                return None
            for reader in (r for r in READERS if r.agent and r.name == earlier["format"]):
                same = listed([Skipped(line=1, reason=UNCHANGED)])
                return FileGroup([path], reader, Source("history", reader.name, same), [])
        try:
            reader, source = open_source(
                path, replace(options, state=json.loads(earlier.get("state", "{}")))
            )
        except AgentMemError as error:
            if is_named:
                raise
            is_unread = isinstance(error.__context__, OSError)
            reason = UNREAD if is_unread else "not a file that can be imported"
            unread = Skipped(reason=reason, warnings=[str(error)])
            return FileGroup([path], _UNKNOWN, Source("contacts", "unknown", listed([unread])), [])
        mark = Bookmark(path=name, version=version, format=source.format, state=source.state)
        return FileGroup([path], reader, source, [mark])

    jobs = []
    for path in paths:
        files = _walk(path) if path.is_dir() else [path]
        found = list(filter(None, (job_for(file, is_named=file is path) for file in files)))
        has_history = any(
            job.source.kind == "history" and job.source.format != "facts" for job in found
        ) or (only_changed and any(name.startswith(f"{path.absolute()}/") for name in bookmarks))
        if path.is_dir() and has_history:
            found = [job for job in found if not _is_housekeeping(job, path)]
        if not only_changed and all(job.source.format == "unknown" for job in found):
            raise InvalidInput(f"{path} has no file to import.", hint="Name the files themselves.")
        jobs += [job for job in found if not (only_changed and job.source.format == "unknown")]
    return _grouped(jobs)


def _is_housekeeping(job: FileGroup, folder: Path) -> bool:
    """An agent's folder is full of settings and state in JSON, with addresses and texts in them."""
    (path,), name = job.paths, job.source.format
    if not os.access(path, os.R_OK) or path.suffix.lower() not in (".json", ".jsonl", ".ndjson"):
        return False
    if name == "facts":
        return path.parent != folder and not re.search("fact|memor", path.name.lower())
    return name in ("json", "jsonl", "unknown")


def _walk(folder: Path) -> list[Path]:
    """The files that a reader may want. An export's folder holds pictures and pages too."""
    wanted = _matcher([pattern for reader in READERS for pattern in reader.patterns])
    ignored = _matcher(_NOT_DATA + [pattern for reader in READERS for pattern in reader.ignores])
    found = []
    for above, folders, names in os.walk(folder):
        folders[:] = sorted(filterfalse(ignored, folders))
        for name in sorted(filterfalse(ignored, names)):
            path = Path(above, name)
            if name.startswith(".") or not os.path.isfile(path):  # noqa: PTH113
                continue
            if wanted(name.lower()) or any(r.claims and r.claims(path) for r in READERS):
                found.append(path)
    return found


def _matcher(patterns: list[str]) -> Callable[[str], object]:
    return re.compile("|".join(map(translate, patterns))).match


def _version(path: Path) -> str:
    """Changes whenever the file does, or the log of a database."""
    found = []
    for name in (str(path), f"{path}-wal"):
        try:
            status = os.stat(name)  # noqa: PTH116
        except OSError:
            break
        found += [status.st_size, status.st_mtime_ns]
    return str(found)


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
            file = _text(job.paths[0].name)
            try:
                for record in job.source.read(partial(overall, progress, done)):
                    record.file = record.file or file
                    yield record
            except (OSError, InvalidInput) as error:
                if job.source.kind != "history":
                    raise
                # It has no bookmark, so the next run tries it again.
                yield Skipped(file=file, reason=UNREAD, warnings=[f"{file}: {error}"])
                continue
            # So that an interrupted run goes on from the next file.
            if job.source.kind == "history":
                yield from job.bookmarks

    def overall(progress: Progress, done: int, share: float) -> None:
        progress((done + share) / len(jobs))

    paths = [job.paths[0] for job in jobs]
    marks = [mark for job in jobs if job.source.kind != "history" for mark in job.bookmarks]
    return FileGroup(paths, jobs[0].reader, replace(jobs[0].source, read=read), marks)
