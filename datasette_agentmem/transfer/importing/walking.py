"""Looking through folders and zip archives for the files that some reader may want."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from fnmatch import translate
from pathlib import Path

from ...core.errors import AgentMemError, InvalidInput
from ...formats.archive import SIGNATURES, Archive, Member
from ...formats.reader import Reader
from ...maintenance.backup.archive import FORMAT as BACKUP_FORMAT
from ...maintenance.backup.archive import MANIFEST
from .passed_over import HOUSEKEEPING, OTHER, UNREAD, PassedOver

_NOT_DATA = ".git node_modules .venv venv __pycache__ site-packages skills plugins".split()
# macOS adds these to folders and archives. They are not the user's files, so no report names them.
_METADATA = re.compile(r"__MACOSX$|\.DS_Store$|\._")
# Media files make up most of a large export, and are not worth opening to see whether they are
# mail.
_MEDIA = re.compile(r".*\.(jpe?g|png|gif|hei[cf]|webp|dng|mp[34]?|m4[av]|mov|3gp|wav|pdf|html)$")
# Office's and OpenDocument's files are zip archives too.
_DOCUMENT_PARTS = ("[Content_Types].xml", "mimetype")


class OwnBackup(InvalidInput):
    """Raised for one of our own backups, which must be restored and not imported."""


class Archives(ExitStack):
    """The archives that one run has open. Their temporary copies are made in `scratch`."""

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self._scratch = scratch

    def open(self, path: Path) -> Archive | None:
        """Open a zip archive, or return None for any other file, including an office document."""
        with path.open("rb") as file:
            if not file.read(4).startswith(SIGNATURES):
                return None
        archive = self.enter_context(Archive(path, self._scratch))
        if any((archive.root / name).is_file() for name in _DOCUMENT_PARTS):
            archive.close()
            return None
        if _is_backup(archive):
            archive.close()
            raise OwnBackup(f"{path} is an agentmem backup.", hint="Use `agentmem restore`.")
        return archive

    def reach(self, path: Path) -> Path:
        """Return the archive member for a path like `export.zip/Contacts.csv`, or else the path."""
        with suppress(OSError):
            above = next((above for above in path.parents if above.is_file()), None)
            if above and (archive := self.open(above)):
                return self.reach(archive.root / path.relative_to(above))
        return path


def _is_backup(archive: Archive) -> bool:
    with suppress(OSError), (archive.root / MANIFEST).open("rb") as file:
        return f'"{BACKUP_FORMAT}"'.encode() in file.read(2**16)
    return False


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def walk(folder: Path, readers: Sequence[Reader]) -> Iterator[Path | PassedOver]:
    wanted = _matcher(["*.zip", *(pattern for reader in readers for pattern in reader.patterns)])
    ignored = _matcher(_NOT_DATA + [pattern for reader in readers for pattern in reader.ignores])

    def judge(path: Path) -> Path | PassedOver:
        name = path.name.lower()
        if _MEDIA.match(name):
            return PassedOver(path, OTHER)
        try:
            if isinstance(path, Member):
                path.archive.check(path)
        except AgentMemError as error:
            return PassedOver(path, UNREAD if wanted(name) else OTHER, str(error))
        is_wanted = wanted(name) or any(r.claims and r.claims(path) for r in readers)
        return path if is_wanted else PassedOver(path, OTHER)

    waiting = [folder]
    while waiting:
        above = waiting.pop()
        try:
            paths = sorted(above.iterdir(), key=lambda path: path.name)
        except OSError as error:
            yield PassedOver(above, OTHER, f"Cannot read {above}: {error.strerror}.")
            continue
        folders = []
        for path in (path for path in paths if not _METADATA.match(path.name)):
            is_folder, is_file = _kind(path)
            if ignored(path.name) or (path.name.startswith(".") and not is_folder):
                yield PassedOver(path, HOUSEKEEPING)
            elif is_folder:
                folders.append(path)
            else:
                yield judge(path) if is_file else PassedOver(path, OTHER)
        waiting += reversed(folders)


def _kind(path: Path) -> tuple[bool, bool]:
    """Return whether a path is a folder (and not a link to one), and whether it is a file."""
    if isinstance(path, Member):
        return path.is_dir(), path.is_file()
    # Unlike a path's own methods, these never raise.
    return os.path.isdir(path) and not os.path.islink(path), os.path.isfile(path)  # noqa: PTH112, PTH113, PTH114


def _matcher(patterns: list[str]) -> Callable[[str], object]:
    return re.compile("|".join(map(translate, patterns))).match
