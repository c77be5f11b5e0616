"""The records that readers yield, and the options that control how a file is read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal

from ..core.text.times import system_clock

#: A callback that is given the fraction of the work done so far.
Progress = Callable[[float], None]


def unwatched(share: float) -> None:
    """Ignore progress. This is the default callback."""


@dataclass(frozen=True)
class Options:
    zone: tzinfo = UTC
    now: datetime = field(default_factory=system_clock)
    #: Column headers, each with the field that it holds.
    mapping: dict[str, str] = field(default_factory=dict)
    #: How to read 01/02/2026 where the file itself does not settle it.
    date_order: Literal["dmy", "mdy"] | None = None
    encoding: str | None = None
    #: The table to read, in a database of facts, or the sheet of a workbook.
    table: str | None = None
    #: Whether the owner named the file. One found in a folder or an archive needs clearer evidence
    #: of its format.
    is_named: bool = True
    #: What this file's reader noted when it last read it.
    state: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class Record:
    line: int = 0
    #: Set where one import reads several files.
    file: str = ""
    warnings: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class Skipped(Record):
    reason: str
    #: How many files this represents, when it reports a group of them.
    count: int = 1


@dataclass(kw_only=True)
class Settled(Record):
    """A placeholder for something imported outside the main file, so that it is counted."""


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
    #: The labels in `extra` that are also read into `fields`, each with the fields that it filled.
    #: They are not stored twice, but they are part of the ledger key: see `values.PROMOTED`.
    promoted: dict[str, tuple[str, ...]] = field(default_factory=dict)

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
    #: These two identify the meeting, even if it is moved to another time.
    series: str = ""
    occurrence: str = ""
    #: The file or account that it is from, and the revision of the series that it has.
    calendar: str = ""
    sequence: int = 0
    #: The date, if it takes the whole day.
    day: str | None = None
    #: Whether an earlier occurrence of its series is also still in the future.
    is_later: bool = False


@dataclass(kw_only=True)
class Series(Record):
    """Comes before an event's occurrences, to say which of those stored earlier are cancelled."""

    series: str
    calendar: str
    sequence: int
    #: Every occurrence that is not cancelled, or None if the file has only part of the series.
    holding: frozenset[str] | None
    cancelled: frozenset[str] = frozenset()


@dataclass(kw_only=True)
class CalendarIndex(Record):
    """Every series that a calendar has. Any other that came from it has been deleted there."""

    calendar: str
    series: frozenset[str]
    #: Calendars drop old events, so only a missing event after this time counts as deleted.
    since: str
    #: False for a file with a single event, which may have the same name as an unrelated earlier
    #: file.
    is_whole: bool = True


@dataclass(kw_only=True)
class Turn(Record):
    session: str
    speaker: str
    text: str
    source: str
    occurred_at: str | None
    project: str | None = None
    #: The same in each copy of the turn, where a fork has copied it into another session.
    key: str | None = None

    def conversation(self) -> dict[str, Any]:
        return {"session": self.session, "project": self.project}

    def message(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("speaker", "text", "source", "occurred_at")}
        return own | ({"uid": self.key} if self.key else {})


@dataclass(kw_only=True)
class Usage(Record):
    """One call to a model, as its file has it. The input leaves out the cache's tokens."""

    call_id: str
    model: str
    session_type: str
    occurred_at: str | None
    input_tokens: Any = None
    output_tokens: Any = None
    cached_tokens: Any = None
    cache_write_tokens: Any = None
    cache_write_1h_tokens: Any = None
    web_searches: Any = None
    cost_usd: Any = None

    @property
    def tokens(self) -> int:
        return sum(
            n for name, n in vars(self).items() if name.endswith("tokens") and type(n) is int
        )

    def arguments(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name in Usage.__annotations__}
        return own | {"input_includes_cache": False}


@dataclass(kw_only=True)
class Ended(Record):
    """Marks the end of the turns that a conversation has so far."""

    session: str
    title: str | None = None


@dataclass(kw_only=True, eq=False)
class NoteFile(Record):
    """Comes before the records of a Markdown file, whose lines are followed as it is edited."""

    #: The file's path with symbolic links resolved, and its path as it was given.
    path: str
    named: str
    #: Digests of its content now, and of its content when it last looked half-written.
    digest: str
    doubted: str | None
    is_blank: bool
    ends_a_line: bool
    is_gone: bool = False
    #: The date that the file gives for itself.
    dated_at: str | None = None
    #: The state that is saved in its bookmark.
    state: dict[str, Any] = field(default_factory=dict)

    @property
    def is_doubted(self) -> bool:
        return "doubted" in self.state


@dataclass(kw_only=True)
class Note(Record):
    kind: Literal["fact", "episode", "entity"]
    text: str
    #: The text without the headings that were put before it.
    bare: str = ""
    #: Its other arguments, as the file has them.
    fields: dict[str, Any]
    #: The file says that it no longer holds.
    is_over: bool = False
    #: When it stopped holding, where the file says.
    ended_at: str | None = None
    #: Whom or what it is about, where only its file or its user says so.
    about: str = ""
    #: The text and time that earlier releases read for this note, which a home may have stored.
    former_text: str = ""
    former_at: str | None = None
    #: Its file gives a fact once for each period in which it held.
    is_period: bool = False
    origin: NoteFile | None = None


@dataclass(kw_only=True)
class Todo(Record):
    title: str
    text: str
    source: str
    status: str
    origin: NoteFile


@dataclass(kw_only=True)
class Bookmark(Record):
    """Records that a file has been read, and which version of it."""

    path: str
    version: str
    format: str
    state: dict[str, Any]


@dataclass
class Source:
    """A recognised file, ready to be read."""

    kind: Literal["export", "contacts", "mail", "calendar", "messages", "history"]
    format: str
    read: Callable[[Progress], Iterator[Record]]
    #: How it is being read: the encoding, the separator, the header's line.
    details: dict[str, str | int] = field(default_factory=dict)
    #: Each column, and the field that it fills.
    columns: dict[str, str] = field(default_factory=dict)
    #: What `read` notes as it goes, so that the next one can start where it ended.
    state: dict[str, Any] = field(default_factory=dict)


def listed(records: list[Record]) -> Callable[[Progress], Iterator[Record]]:
    """Return a `Source.read` function for records that are already in memory."""

    def read(progress: Progress) -> Iterator[Record]:
        for number, record in enumerate(records, 1):
            progress(number / len(records))
            yield record

    return read
