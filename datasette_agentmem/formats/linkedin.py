"""LinkedIn's messages.csv: who wrote to whom, and when. What they wrote is not kept."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC
from itertools import islice

from ..core.errors import InvalidInput
from ..core.text.folding import words
from ..core.text.times import format_utc
from . import delimited, values
from .reader import File, Reader
from .records import Options, Record, Skipped, Source, listed
from .tables import TITLE_ROWS, Row

_NEEDED = {"conversation id", "from", "sender profile url", "to", "date"}
_SIGNATURE = re.compile(rb"sender[\W_]+profile[\W_]+url", re.IGNORECASE)


@dataclass(frozen=True)
class Profile:
    name: str
    #: In the form of `Person.uid`. None for a closed account, or a recipient in an older export.
    uid: str | None


@dataclass(kw_only=True)
class Message(Record):
    key: str
    occurred_at: str
    subject: str
    #: None if it is the owner.
    sender: Profile | None
    #: Empty unless the owner sent it, or may have.
    recipients: list[Profile]


def recognise(file: File) -> Source | None:
    if not _SIGNATURE.search(file.head[:20_000].replace(b"\0", b"")):
        return None
    lines = delimited.lines_of(file)
    for delimiter in delimited.DELIMITERS:
        for line, cells, _ in islice(delimited.rows_in(lines[:500], delimiter), TITLE_ROWS):
            if set(header := [" ".join(words(cell)) for cell in cells]) >= _NEEDED:
                rows = [row for row in delimited.rows_in(lines, delimiter) if row.line > line]
                if not any("".join(row.cells).strip() for row in rows):
                    if not file.options.is_named:
                        return None
                    raise InvalidInput("It has no messages.", hint="There is nothing to import.")
                records = _records(header, rows, file.options)
                return Source("messages", "linkedin-messages", listed(records))
    return None


def _records(header: list[str], rows: list[Row], options: Options) -> list[Record]:
    named = {
        row.line: defaultdict(str, zip(header, map(str.strip, row.cells), strict=False))
        for row in rows
    }
    order = options.date_order or values.date_order_of(cells["date"] for cells in named.values())
    options = replace(options, zone=UTC, date_order=order)  # type: ignore[arg-type]
    has_urls = "recipient profile urls" in header

    def identity(profile: Profile) -> str | None:
        return profile.uid if has_urls else profile.name

    # The file does not say whose it is, but only its owner is in every conversation.
    conversations = defaultdict(set)
    for cells in named.values():
        for who in filter(None, map(identity, (_sender(cells), *_recipients(cells)))):
            conversations[who].add(cells["conversation id"])
    most = max(map(len, conversations.values()), default=0)
    owners = {who for who, ids in conversations.items() if len(ids) == most}
    records = [_record(line, cells, options) for line, cells in named.items()]
    for message in records:
        if isinstance(message, Message) and message.sender:
            if identity(message.sender) not in owners:
                message.recipients = []
            elif len(owners) == 1:
                message.sender = None
    return records


def _sender(cells: dict[str, str]) -> Profile:
    return Profile(values.clean(cells["from"]), values.profile_id(cells["sender profile url"]))


def _recipients(cells: dict[str, str]) -> list[Profile]:
    to = values.clean(cells["to"])
    names = [name.strip() for name in to.split(",")]
    if not (urls := re.findall(r"[^\s,]+", cells["recipient profile urls"])):
        return [Profile(name, None) for name in names if name]
    # A name can have a comma in it, and then the two lists are out of step.
    if len(names) != len(urls):
        names = [to] if len(urls) == 1 else [""] * len(urls)
    return [Profile(name, values.profile_id(url)) for name, url in zip(names, urls, strict=True)]


def _record(line: int, cells: dict[str, str], options: Options) -> Record:
    if not any(cells.values()):
        return Skipped(line=line, reason="empty row")
    folder = cells["folder"].lower()
    if cells["is message draft"].lower() in ("yes", "true") or folder.startswith("draft"):
        return Skipped(line=line, reason="a draft")
    if folder == "spam":
        return Skipped(line=line, reason="spam")
    try:
        at = values.read_time(cells["date"].removesuffix("UTC").strip(), options)
    except ValueError as problem:
        return Skipped(line=line, reason="no believable date", warnings=[f"DATE: {problem}"])
    if at > format_utc(options.now):
        return Skipped(line=line, reason="no believable date")
    # Use only the time and text: names, profile URLs and conversation ids vary between exports.
    key = hashlib.blake2b(f"{at} {cells['content']}".encode(), digest_size=12).hexdigest()
    subject = " ".join(values.clean(cells["subject"] or cells["conversation title"]).split())
    return Message(
        line=line,
        key=key,
        occurred_at=at,
        subject=subject[:1000] or "LinkedIn message",
        sender=_sender(cells),
        recipients=_recipients(cells),
    )


READER = Reader("LinkedIn's messages", recognise, ("*.csv",))
