"""Reading a zip archive without unpacking it: each member is a path that opens as a stream.

A member's name is never used to create a file, so no name can lead outside the archive.
"""

import errno
import io
import os
import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path, PosixPath
from typing import IO, Any, ClassVar

from ..core.errors import AgentMemError, InvalidInput, LimitExceeded
from ..core.storage.files import workspace
from ..core.text.quoting import visible

SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
MAX_MEMBERS = 500_000
MAX_MEMBER_GB = 100
#: The limit on zip bombs. Text compresses about 10 to 1, and only crafted data nears 1,000 to 1.
MAX_RATIO, RATIO_FROM_MB = 200, 16
#: A database or a nested archive needs random access, so it is read from a temporary copy.
MAX_COPY_GB = 2
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)

_MAX_NAME_CHARS = 1024
_ENCRYPTED, _UTF8 = 0x1, 0x800
_UNPACK = "Unpack the archive, and import the folder."

Parts = tuple[str, ...]


class TooLargeToCopy(LimitExceeded):
    """A member that cannot be read in place, and would take too much of the disk."""


class Archive(ExitStack):
    """An open zip file. `root` is the archive as a folder, and temporary copies go in `scratch`."""

    def __init__(self, path: Path, scratch: Path) -> None:
        super().__init__()
        self._scratch = scratch
        self._files: dict[Parts, zipfile.ZipInfo] = {}
        self._folders: dict[Parts, set[str]] = {(): set()}
        self._copies: dict[Parts, Path] = {}
        self._counted: set[Parts] = set()
        self._unpacked_bytes = 0
        #: Members that are symlinks, have ".." or too long a name, or share a later member's name.
        self.unsafe: list[str] = []
        # Derived paths keep their class in every Python version, so the class carries the archive.
        self.root: Member = type("Member", (Member,), {"archive": self})(path)
        self._spellings = {path.parts, path.absolute().parts, path.resolve().parts}
        self._status = path.stat()
        try:
            self._zip = self.enter_context(zipfile.ZipFile(on_disk(path)))
        except DAMAGE as error:
            raise InvalidInput(
                f"{path} is damaged or cut short ({error}).",
                hint="Download it again. If it is one of a set such as .z01, unpack the set first.",
            ) from None
        if len(self._zip.infolist()) > MAX_MEMBERS:
            self.close()
            raise LimitExceeded(f"{path} has more than {MAX_MEMBERS:,} files.", hint=_UNPACK)
        for info in self._zip.infolist():
            self._add(info)

    def _add(self, info: zipfile.ZipInfo) -> None:
        name = _name_of(info)
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if name.endswith("/") or not parts:
            return
        if ".." in parts or len(name) > _MAX_NAME_CHARS or stat.S_ISLNK(info.external_attr >> 16):
            self.unsafe.append(name[:_MAX_NAME_CHARS])
            return
        if parts in self._files:
            self.unsafe.append(name)
        self._files[parts] = info
        for depth in reversed(range(len(parts))):
            is_known = parts[:depth] in self._folders
            self._folders.setdefault(parts[:depth], set()).add(parts[depth])
            if is_known:
                break

    def _within(self, path: Path) -> Parts:
        for root in self._spellings:
            if path.parts[: len(root)] == root:
                return path.parts[len(root) :]
        return ("..",)

    def _info(self, path: Path) -> zipfile.ZipInfo:
        if info := self._files.get(self._within(path)):
            return info
        raise FileNotFoundError(errno.ENOENT, "The archive has no such file", str(path))

    def has(self, path: Path) -> bool:
        return self._within(path) in self._files

    def names_in(self, path: Path) -> list[str]:
        return sorted(self._folders.get(self._within(path), ()))

    def is_folder(self, path: Path) -> bool:
        return self._within(path) in self._folders and not self.has(path)

    def stat(self, path: Path) -> os.stat_result:
        mode, size, changed_ns = stat.S_IFDIR, 0, self._status.st_mtime_ns
        if not self.is_folder(path):
            info = self._info(path)
            try:
                seconds = int(datetime(*info.date_time, tzinfo=UTC).timestamp())
            except ValueError:
                seconds = int(self._status.st_mtime)
            # Many archives give every member the same time, so mix in the CRC to detect changes.
            mode, size, changed_ns = (
                stat.S_IFREG,
                info.file_size,
                seconds * 10**9 + info.CRC % 10**9,
            )
        times = {"st_mtime": changed_ns / 10**9, "st_mtime_ns": changed_ns}
        return os.stat_result((mode | 0o400, 0, 0, 1, 0, 0, size, 0, changed_ns // 10**9, 0), times)

    def check(self, path: Path) -> None:
        """Raise an error if the member's zip entry shows that it cannot be read safely."""
        info, parts = self._info(path), self._within(path)
        check_member(info, str(path))
        if parts not in self._counted:
            # Check the total too: a zip bomb can have many small members, or overlapping ones.
            if _is_bomb(self._unpacked_bytes + info.file_size, self._status.st_size):
                raise _too_dense(str(self.root))
            self._counted.add(parts)
            self._unpacked_bytes += info.file_size

    def open(self, path: Path) -> io.BufferedReader:
        try:
            self.check(path)
        except AgentMemError as error:
            raise OSError(errno.EIO, error.message.rstrip(".")) from error
        with _reporting_damage(path):
            return io.BufferedReader(_Stream(self._zip.open(self._info(path)), path))

    def copy(self, path: Path) -> Path:
        """Return a temporary copy of a member and any WAL file. Closing the archive removes it."""
        if (parts := self._within(path)) not in self._copies:
            logs = [path.with_name(f"{path.name}-wal")]
            members = [path, *filter(self.has, logs)]
            if sum(self._info(one).file_size for one in members) > MAX_COPY_GB * 2**30:
                raise TooLargeToCopy(f"{path} is larger than {MAX_COPY_GB} GiB.", hint=_UNPACK)
            folder = self.enter_context(workspace(self._scratch))
            for member, name in zip(members, ("copy", "copy-wal"), strict=False):
                with self.open(member) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
            self._copies[parts] = folder / "copy"
        return self._copies[parts]

    def discard_copy(self, path: Path) -> None:
        if copy := self._copies.pop(self._within(path), None):
            copy.unlink()


class Member(PosixPath):
    """A file or folder in an archive, as `takeout.zip/Takeout/Mail`. Nothing is above its root."""

    archive: ClassVar[Archive]

    def open(  # type: ignore[override]
        self,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
    ) -> IO[Any]:
        if mode not in ("r", "rt", "rb"):
            raise PermissionError(errno.EROFS, "An archive is only read", str(self))
        file = self.archive.open(self)
        return file if mode == "rb" else io.TextIOWrapper(file, encoding, errors, newline)

    def stat(self, **_: Any) -> os.stat_result:
        return self.archive.stat(self)

    def is_file(self, **_: Any) -> bool:
        return self.archive.has(self)

    def is_dir(self, **_: Any) -> bool:
        return self.archive.is_folder(self)

    def exists(self, **_: Any) -> bool:
        return self.is_file() or self.is_dir()

    def iterdir(self) -> Iterator["Member"]:  # type: ignore[override]
        return (self / name for name in self.archive.names_in(self))

    def glob(self, pattern: str, **_: Any) -> Iterator["Member"]:  # type: ignore[override]
        first, _slash, rest = pattern.partition("/")
        if first == "**":
            yield from self.glob(rest or "*")
        for child in self.iterdir():
            if first == "**":
                yield from child.glob(pattern)
            elif fnmatchcase(child.name, first):
                yield from child.glob(rest) if rest else [child]

    def rglob(self, pattern: str, **_: Any) -> Iterator["Member"]:  # type: ignore[override]
        return self.glob(f"**/{pattern}")


def on_disk(path: Path) -> Path:
    """Return a real path for a library that opens files itself, copying a member if needed."""
    return path.archive.copy(path) if isinstance(path, Member) else path


def check_member(info: zipfile.ZipInfo, name: str) -> None:
    """Refuse a member that is encrypted, too large or compressed in an unsupported way.

    zipfile never returns more than the size that an entry declares, so that size can be trusted.
    """
    if info.flag_bits & _ENCRYPTED:
        raise InvalidInput(f"{name} is encrypted.", hint=_UNPACK)
    # zipfile either cannot read other methods, or reads them with no bound on memory.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InvalidInput(f"{name} is packed by a method other than Deflate.", hint=_UNPACK)
    if info.file_size > MAX_MEMBER_GB * 2**30:
        raise LimitExceeded(f"{name} is larger than {MAX_MEMBER_GB} GiB.", hint=_UNPACK)
    if _is_bomb(info.file_size, info.compress_size):
        raise _too_dense(name)


def _is_bomb(unpacked: int, packed: int) -> bool:
    return unpacked > max(RATIO_FROM_MB * 2**20, MAX_RATIO * packed)


def _too_dense(name: str) -> LimitExceeded:
    return LimitExceeded(
        f"{name} unpacks to more than {MAX_RATIO} times its size.",
        hint="If you trust it, unpack it yourself and import what comes out.",
    )


def _name_of(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not (name.isascii() or info.flag_bits & _UTF8):
        # macOS and Info-ZIP write UTF-8 without saying so. Other names stay as cp437 has them.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return visible(name.replace("\\", "/"))


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        message = f"The archive is damaged ({error}), so download it again"
        raise OSError(errno.EIO, message, str(path)) from error


class _Stream(io.RawIOBase):
    """A member's bytes. Damage raises `OSError`, as it would for a file on a bad disk."""

    def __init__(self, packed: IO[bytes], path: Path) -> None:
        self._packed, self._path = packed, path

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _reporting_damage(self._path):
            data = self._packed.read(min(len(buffer), 2**20))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with _reporting_damage(self._path):
            return self._packed.seek(offset, whence)

    def tell(self) -> int:
        return self._packed.tell()

    def close(self) -> None:
        self._packed.close()
        super().close()
