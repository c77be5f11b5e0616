"""Writing the files of a multipart form to an upload's folder, as they arrive."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from ...core.errors import InvalidInput, LimitExceeded, StorageError
from ...core.storage.files import workspace
from ...core.storage.store import Store
from ...core.text.quoting import visible
from ...core.text.times import format_utc
from .folders import UploadFolder, uploads_folder

MAX_UPLOAD_GB = 10
MAX_FILES = 100
#: An upload must not take the room that the store needs for its own writes.
_SPARE_BYTES = 100 * 2**20
_MAX_NAME_BYTES = 200
_MAX_HEADER_BYTES = 16_384


class Receiver:
    """Call `write` with each piece of the request's body, and then `finish`."""

    def __init__(self, store: Store, draft: UploadFolder, boundary: bytes, stack: ExitStack):
        self._store, self._draft, self._stack = store, draft, stack
        self._received, self._is_whole = 0, False
        self._headers = b""
        self._file: BinaryIO | None = None
        self._names: list[str] = []
        self._digest = hashlib.sha256()
        self._parser = MultipartParser(
            boundary,
            {
                "on_header_field": self._header,
                "on_header_value": self._header,
                "on_header_end": lambda: self._header(b"\n", 0, 1),
                "on_headers_finished": self._begin_part,
                "on_part_data": self._data,
                "on_part_end": self._end_part,
                "on_end": self._end,
            },
        )

    def write(self, piece: bytes) -> None:
        self._received += len(piece)
        _check_size(self._draft.path, self._received, still_to_write=len(piece))
        self._parser.write(piece)

    def finish(self) -> str:
        """Move the upload into place and return its id.

        A repeat of the same form gets the same id.
        """
        if not self._is_whole:
            raise InvalidInput("The upload was cut short.", hint="Send it again.")
        if not self._names:
            raise InvalidInput("No file was chosen.", hint="Choose one, and send it again.")
        target = uploads_folder(self._store) / self._digest.hexdigest()[:32]
        self._draft.write(
            {
                "id": target.name,
                "names": self._names,
                "bytes": sum(path.stat().st_size for path in self._draft.files.iterdir()),
                "uploaded_at": format_utc(self._store.now()),
                "state": "received",
                "revision": 0,
                "choices": {},
                "progress": None,
                "reports": [],
                "started": False,
                "approved": False,
                "imports": [],
                "error": None,
            }
        )
        try:
            self._draft.path.rename(target)
        except OSError:
            if not target.is_dir():
                raise
        return target.name

    def _header(self, data: bytes, start: int, end: int) -> None:
        self._headers += data[start:end]
        if len(self._headers) > _MAX_HEADER_BYTES:
            raise FormParserError

    def _begin_part(self) -> None:
        headers, self._headers = self._headers, b""
        self._digest.update(headers)
        found = re.search(rb"(?im)^content-disposition(.*)", headers)
        given = parse_options_header(found[1] if found else b"")[1].get(b"filename")
        if not given:
            return
        if len(self._names) == MAX_FILES:
            raise LimitExceeded(
                f"An upload can have up to {MAX_FILES} files.", hint="Put them in a zip archive."
            )
        self._names.append(name := _file_name(given.decode(errors="replace"), self._draft.files))
        (self._draft.files / name).touch(0o600)
        self._file = self._stack.enter_context((self._draft.files / name).open("wb"))

    def _data(self, data: bytes, start: int, end: int) -> None:
        self._digest.update(data[start:end])
        if self._file:
            self._file.write(data[start:end])

    def _end_part(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _end(self) -> None:
        self._is_whole = True


@contextmanager
def receiving(store: Store, content_type: str, declared_bytes: int) -> Iterator[Receiver]:
    """Yield a `Receiver` for one request. An upload that does not finish is deleted."""
    try:
        if not (boundary := parse_options_header(content_type)[1].get(b"boundary")):
            raise FormParserError
        uploads_folder(store).mkdir(mode=0o700, exist_ok=True)
        _check_size(uploads_folder(store), declared_bytes, still_to_write=declared_bytes)
        with workspace(uploads_folder(store)) as folder, ExitStack() as stack:
            draft = UploadFolder(folder / "upload")
            draft.path.mkdir(mode=0o700)
            draft.files.mkdir(mode=0o700)
            yield Receiver(store, draft, boundary, stack)
    except FormParserError:
        raise InvalidInput(
            "The request is not a multipart form with files.", hint="Load the page again."
        ) from None
    except OSError as error:
        raise StorageError(
            f"The upload could not be saved: {error.strerror}.", hint="Check the server's disk."
        ) from error


def _check_size(folder: Path, size: int, *, still_to_write: int) -> None:
    if size > MAX_UPLOAD_GB * 2**30:
        raise LimitExceeded(
            f"An upload can be up to {MAX_UPLOAD_GB} GiB.",
            hint="Export it in smaller parts, or without pictures and videos.",
        )
    if shutil.disk_usage(folder).free < still_to_write + _SPARE_BYTES:
        raise StorageError(
            "The server's disk has no room for this upload.", hint="Free some space."
        )


def _file_name(given: str, folder: Path) -> str:
    """Return a safe, unused file name. Readers rely on names, so it is changed very little."""
    name = " ".join(visible(re.split(r"[/\\]", given)[-1]).split())
    name = name.encode()[-_MAX_NAME_BYTES:].decode(errors="ignore")
    path = PurePosixPath(name if name.strip(".") else "upload")
    names = (f"{path.stem} ({n}){path.suffix}" if n > 1 else path.name for n in count(1))
    return next(name for name in names if not (folder / name).exists())
