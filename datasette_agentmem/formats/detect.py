"""Telling what a file is from what is in it."""

import re
from functools import partial
from pathlib import Path

from ..core.errors import AgentMemError, InvalidInput, LimitExceeded
from . import delimited, facts, foreign_db, ics, json_contacts, mail, notes, portable, vcard
from .encoding import decode
from .records import Options, Source
from .transcripts import claude, hermes, openclaw

#: Mail, transcripts and exports are streamed, and have no limit. Other files are read whole.
MAX_FILE_MB = 200

_OTHER_PROGRAMS = {
    b"PK\x03\x04": "a backup (use `agentmem restore`), a zip archive or an Excel workbook. "
    "Unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "an old Office file. Save it as CSV",
    b"!BDN": "an Outlook data file. Export it as CSV or mbox",
    b"\x1f\x8b": "compressed. Unpack it",
}


def open_source(path: Path, options: Options) -> Source:
    try:
        return _recognise(path, options)
    except OSError as error:
        raise InvalidInput(
            f"Cannot read {path}: {error.strerror}.", hint="Check the path."
        ) from None
    except AgentMemError as error:
        error.message = f"{path}: {error.message}"
        raise


def is_mail(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(mail.recognise(path, file.read(mail.MAX_HEADER_BYTES), Options()))
    except OSError:
        return False


def _recognise(path: Path, options: Options) -> Source:
    with path.open("rb") as file:
        head = file.read(mail.MAX_HEADER_BYTES)
    for signature, what in _OTHER_PROGRAMS.items():
        if head.startswith(signature):
            raise InvalidInput("This kind of file cannot be imported.", hint=f"It is {what} first.")
    if head.startswith(foreign_db.SIGNATURE):
        return _database(path, options)
    role = notes.role_of(path)
    if source := not role and (
        portable.recognise(path, head)
        or openclaw.recognise_lines(path, head, options)
        or claude.recognise(path, head, options)
        or mail.recognise(path, head, options)
    ):
        return source
    if head.startswith(b"From ") and mail.recognise(path, head.replace(b"\r", b"\n"), options):
        raise InvalidInput(
            "This mailbox's lines end in a bare carriage return.",
            hint="Convert it first: tr '\\r' '\\n' < OLD > NEW",
        )
    if path.stat().st_size > MAX_FILE_MB * 2**20:
        raise LimitExceeded(
            f"Only mail, transcripts and our exports can be larger than {MAX_FILE_MB} MiB.",
            hint="Split it.",
        )
    text, encoding = decode(path.read_bytes(), options.encoding)
    if role:
        return notes.read(path, role, text, options)
    # Text copied from a chat comes in a Markdown fence. Its lines stay, to keep the numbering.
    if fenced := re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.DOTALL):
        text = fenced[1] + fenced[2]
    readers = (partial(facts.recognise_json, path), json_contacts.recognise)
    for recognise in (*readers, ics.recognise, vcard.recognise, delimited.recognise):
        if source := recognise(text, options):
            source.details = {"encoding": encoding, **source.details}
            return source
    raise InvalidInput(
        "This is not contacts, mail, a calendar or an agent's history, as far as can be told."
        if text.strip()
        else "This file is empty.",
        hint="It can be CSV, TSV, vCard, JSON, JSON Lines, mbox, .eml, .ics, a transcript, "
        "or Markdown that is named MEMORY.md or by a date, or is in a folder named memory. "
        "If it is a table "
        'with headers of its own, say what they hold, as in: --map "Who=name" --map "Mail=emails"',
    )


def _database(path: Path, options: Options) -> Source:
    with foreign_db.opened(path) as db:
        tables = foreign_db.tables_of(db)
    if {"schema_migrations", "audit_log", "memories"} <= set(tables):
        raise InvalidInput(
            "This is one of our own databases.",
            hint="Run `agentmem export` on its home and import that, or `agentmem restore` it.",
        )
    known = not options.table and (
        hermes.recognise(path, tables, options) or openclaw.recognise_db(path, tables, options)
    )
    return known or facts.read_table(path, tables, options)
