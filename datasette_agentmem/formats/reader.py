"""The `Reader` that each format declares, and the `File` that it is asked to recognise."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..core.errors import InvalidInput, LimitExceeded
from .encoding import decode
from .foreign_db import SIGNATURE, tables_of
from .records import Options, Source

#: Mail, transcripts and exports are streamed, and have no limit. Other files are read whole.
MAX_FILE_MB = 200
HEAD_BYTES = 256 * 1024

_OTHER_PROGRAMS = {
    b"PK\x03\x04": "a document, or a workbook that is not .xlsx. Save it as .xlsx or CSV",
    b"\xd0\xcf\x11\xe0": "an old Office file, or has a password. Save it as plain .xlsx or CSV",
    b"!BDN": "an Outlook data file. Export it as CSV or mbox",
    b"\x1f\x8b": "compressed. Unpack it",
}


class Unrecognised(InvalidInput):
    """A valid file in no clearly known format. It is skipped if it was found in a folder."""


class File:
    """A file to recognise. Only its first bytes are read until a reader asks for its text."""

    def __init__(self, path: Path, options: Options) -> None:
        self.path, self.options = path, options
        self.details: dict[str, str | int] = {}
        with path.open("rb") as file:
            self.head = file.read(HEAD_BYTES)
        #: None unless it is a SQLite database.
        self.tables = tables_of(path) if self.head.startswith(SIGNATURE) else None

    @cached_property
    def text(self) -> str:
        return self.decoded(self.whole(), self.options.encoding)

    def whole(self) -> bytes:
        """Return the bytes of a text file. A known binary format is refused with advice."""
        for signature, what in _OTHER_PROGRAMS.items():
            if self.head.startswith(signature):
                raise InvalidInput(
                    "This kind of file cannot be imported.", hint=f"It is {what} first."
                )
        return self.contents()

    def contents(self) -> bytes:
        """Return the file's bytes, whether or not they are text."""
        if self.path.stat().st_size > MAX_FILE_MB * 2**20:
            raise LimitExceeded(
                f"Only mail, transcripts and agentmem exports can be over {MAX_FILE_MB} MiB.",
                hint="Split the file into smaller ones.",
            )
        return self.path.read_bytes()

    def decoded(self, data: bytes, encoding: str | None) -> str:
        text, self.details["encoding"] = decode(data, encoding)
        # Text copied from a chat comes in a Markdown fence. Its lines stay, to keep the numbering.
        fenced = re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.DOTALL)
        return fenced[1] + fenced[2] if fenced else text


@dataclass(frozen=True)
class Reader:
    #: The name shown to people. For an agent host, it is also the `format` of its sources.
    name: str
    recognise: Callable[[File], Source | None]
    #: The names, as lower-case shell patterns, of the files that are tried in a folder.
    patterns: tuple[str, ...] = ()
    #: Selects files in a folder by their contents or location, where no pattern can.
    claims: Callable[[Path], object] | None = None
    #: Patterns for the files and folders that its program keeps beside its data.
    ignores: tuple[str, ...] = ()
    #: The agent host whose history this reads. That is one import, which resumes from bookmarks.
    agent: str | None = None
    #: Whether all of its files are read as one import.
    joins: bool = False
