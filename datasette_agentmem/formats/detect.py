"""The list of readers, and choosing the one for a file from the file's contents."""

from fnmatch import fnmatch
from pathlib import Path

from ..core.errors import AgentMemError, InvalidInput
from . import delimited, facts, ics, json_contacts, linkedin, mail, notes, portable, vcard, workbook
from .reader import File, Reader, Unrecognised
from .records import Options, Source
from .transcripts import chatgpt, claude, claude_ai, codex, hermes, openclaw

#: The first to recognise a file reads it. Those that need all of its text come last.
READERS = (
    codex.READER,
    notes.READER,
    hermes.READER,
    openclaw.READER,
    facts.TABLE_READER,
    workbook.READER,
    portable.READER,
    claude.READER,
    chatgpt.READER,
    claude_ai.READER,
    mail.READER,
    ics.READER,
    vcard.READER,
    linkedin.READER,
    facts.JSON_READER,
    json_contacts.READER,
    delimited.READER,
)


def _could_be_for(reader: Reader, path: Path) -> bool:
    """Rule out transcript readers for .json files early, since an export may have thousands."""
    name = path.name.lower()
    if not (reader.agent and name.endswith(".json")):
        return True
    return bool(reader.claims) or any(fnmatch(name, pattern) for pattern in reader.patterns)


def open_source(path: Path, options: Options) -> tuple[Reader, Source]:
    """Return the first reader that recognises a file, and the source that it opened."""
    try:
        file = File(path, options)
        for reader in READERS:
            if not (options.is_named or _could_be_for(reader, path)):
                continue
            if source := reader.recognise(file):
                source.details = file.details | source.details
                return reader, source
        if not options.is_named:
            raise Unrecognised("This file is not clearly in any known format.")
        raise InvalidInput(
            "This is not contacts, mail, a calendar or an agent's history, as far as can be told."
            if file.text.strip()
            else "This file is empty.",
            hint=f"It can be: a zip archive; {'; '.join(reader.name for reader in READERS)}. "
            'If it is a table with headers of its own, say what they hold, as in: --map "Who=name"',
        )
    except OSError as error:
        raise InvalidInput(
            f"Cannot read {path}: {error.strerror}.", hint="Check the path."
        ) from None
    except AgentMemError as error:
        error.message = f"{path}: {error.message}"
        raise
