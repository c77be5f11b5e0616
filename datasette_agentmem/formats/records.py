"""What the readers give, and the choices that a person can make about how a file is read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal

from ..core.times import system_clock


@dataclass(frozen=True)
class Options:
    zone: tzinfo = UTC
    now: datetime = field(default_factory=system_clock)
    #: Column headers, each with the field that it holds.
    mapping: dict[str, str] = field(default_factory=dict)
    #: How to read 01/02/2026 where the file itself does not settle it.
    date_order: Literal["dmy", "mdy"] | None = None
    encoding: str | None = None


@dataclass(kw_only=True)
class Record:
    line: int = 0
    #: Set where one import reads several files.
    file: str = ""
    warnings: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class Skipped(Record):
    reason: str


@dataclass(kw_only=True)
class Settled(Record):
    """Stands for something that has been added on the way, so that it is counted."""


@dataclass(kw_only=True)
class Entry(Record):
    """A record of one of our own exports."""

    data: Any


@dataclass(frozen=True)
class Talk:
    """An interaction that a contact file mentions."""

    occurred_at: str
    type: str = "message"
    subject: str | None = None
    summary: str | None = None


@dataclass(kw_only=True)
class Person(Record):
    #: The file's own lasting id for the record, such as a vCard UID or a profile's URL.
    uid: str | None = None
    #: Single values, by the name of the contact's column.
    fields: dict[str, str | int] = field(default_factory=dict)
    emails: list[str] = field(default_factory=list)
    phones: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    talks: list[Talk] = field(default_factory=list)
    #: Whatever else the file said, by its own names.
    extra: dict[str, str] = field(default_factory=dict)

    @property
    def is_ours(self) -> bool:
        """Whether it is from our own export, whose values need no tidying."""
        return (self.uid or "").startswith("agentmem-")


@dataclass(frozen=True)
class Party:
    address: str
    name: str = ""
    declined: bool = False


@dataclass(kw_only=True)
class Mail(Record):
    key: str
    occurred_at: str
    subject: str
    sender: Party
    recipients: list[Party]
    is_in_sent: bool = False


@dataclass(kw_only=True)
class Meeting(Record):
    key: str
    occurred_at: str
    subject: str
    parties: list[Party]


@dataclass
class Source:
    """A recognised file, ready to be read."""

    kind: Literal["export", "contacts", "mail", "calendar"]
    format: str
    #: Reads the records, and reports the share of the file done so far.
    read: Callable[[Callable[[float], None]], Iterator[Record]]
    #: How it is being read: the encoding, the separator, the header's line.
    details: dict[str, str | int] = field(default_factory=dict)
    #: Each column, and the field that it fills.
    columns: dict[str, str] = field(default_factory=dict)


def listed(records: list[Record]) -> Callable[[Callable[[float], None]], Iterator[Record]]:
    """The `read` of a file whose records are already in memory."""

    def read(progress: Callable[[float], None]) -> Iterator[Record]:
        for number, record in enumerate(records, 1):
            progress(number / len(records))
            yield record

    return read
