"""Notes that an earlier import read, and that are now missing, perhaps under a new name."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ...core.operations.ledger import UNCOUNTED, ImportOutcome, Ledger
from ...formats import notes
from ...formats.note_changes import DOUBTED
from ...formats.records import Bookmark, NoteFile, Options, Source

_GONE = "gone"


def deleted_notes(
    folder: Path, options: Options, bookmarks: Mapping[str, Mapping[str, str]]
) -> Iterator[tuple[Path, Source, Bookmark]]:
    inside = os.path.join(os.path.abspath(folder), "")  # noqa: PTH100, PTH118
    for name, mark in bookmarks.items():
        is_followed = mark["format"] == notes.FORMAT and mark["version"] != _GONE
        if is_followed and name.startswith(inside) and _is_deleted(name):
            source = notes.read_deleted(
                Path(name), replace(options, state=json.loads(mark["state"]))
            )
            last = Bookmark(path=name, version=_GONE, format=source.format, state=source.state)
            yield Path(name), source, last


def _is_deleted(name: str) -> bool:
    """Return whether a file is known to be missing.

    One that cannot be examined, or whose name was not valid text, is assumed to exist.
    """
    try:
        os.lstat(name)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError) and "?" not in name
    return False


def import_note_file(ledger: Ledger, file: NoteFile) -> ImportOutcome:
    return ImportOutcome("skipped", DOUBTED) if file.is_doubted else UNCOUNTED
