"""How a subject declares itself: one subclass of `Subject`, in its package's `subject.py`.

Features that span subjects, such as export and the briefing, loop over these declarations. Every
command imports some of them, so their methods import what they need only when called.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ..storage.database import Database
    from ..storage.schema import Role
    from ..storage.store import Store
    from .context import Context
    from .ledger import Importer
    from .record_types import RecordType
    from .registry import Registry
    from .reports import Report


class Derived(NamedTuple):
    """A table whose rows are computed from other tables."""

    table: str
    #: Selects the rows and columns that must be the same after a rebuild.
    sql: str
    #: The name of the doctor check that reports on this table.
    check: str = "summaries"


class Searchable(NamedTuple):
    """A type of row that recall searches besides memories, and returns in `related`."""

    #: The `type` of these rows in a reply.
    type: str
    table: str
    #: The read operation that a caller must be allowed.
    needs: str
    #: Selects `id`, `text`, `occurred_at`, `project`, `contact_id` and `states`, given :now.
    #: `states` is a list of words such as "open", which a query can use to ask for rows in that
    #: state.
    sql: str
    #: The full-text index of the rows, by id.
    fts: str
    #: `nouns` are the words a query can use to ask for this type, and `states` are all its possible
    #: states. Both are separated by spaces.
    nouns: str
    states: str = ""
    #: Two conditions on `sql`, each of which should have an index. `current` picks the rows that
    #: matter now, which are also searched by meaning. `during` picks the rows dated from :start to
    #: :end.
    current: str = "true"
    during: str = "occurred_at >= :start and occurred_at < :end"
    #: A condition that limits the rows scanned for a state, since states are not indexed.
    listed: str = "true"
    #: An ORDER BY clause that puts the likeliest rows first.
    order: str = "id desc"
    #: Whether `contact_id` says whom each row is about. If not, it is null.
    has_contacts: bool = False
    #: For a type whose rows are people: the column of `fts` that has their names.
    names: str = ""


class Person(NamedTuple):
    """A contact, as other subjects know them. Names are folded words with spaces between."""

    id: int
    #: Their whole names, and each nickname, surname or first name that no other contact has.
    names: tuple[str, ...]
    #: The names of the other contacts who have a word in common with them.
    others: frozenset[str] = frozenset()


class BriefingRequest(NamedTuple):
    project: str | None
    query: str | None
    max_chars: int

    def covers(self, project: str | None) -> bool:
        """Whether an item with this project, which may be None, belongs in the briefing."""
        return not (self.project and project) or project.lower() == self.project.lower()


class PromptLine(NamedTuple):
    """A line about one row, for a model to read."""

    text: str
    #: Identifies the row and its version, so that an unchanged row is not sent to the model twice.
    key: str = ""

    @classmethod
    def of(cls, text: str, noun: str, row_id: int, version: str = "") -> PromptLine:
        # The checksum is cut to 12 bits, so that it reveals nothing about a text that is later
        # forgotten.
        return cls(text, f"{noun}:{row_id}:{zlib.crc32(version.encode(errors='replace')) % 4096}")


class BriefingSection(NamedTuple):
    #: In every kind of section, lower positions come first.
    position: int
    title: str
    #: The share of the character budget reserved for this section. Unused space goes to the
    #: sections in order.
    share: float
    lines: list[PromptLine]


class JournalSection(NamedTuple):
    position: int
    title: str
    #: The operation that a caller must be allowed.
    needs: str
    #: Selects `at` and `text`, given :day, the times :start and :end, and :reader.
    sql: str
    functions: tuple[Callable[..., Any], ...] = ()


class HeartbeatPart(NamedTuple):
    #: The operation that a caller must be allowed.
    needs: str
    #: Selects the columns of `everything` in summaries/reports/heartbeat.sql.
    report: Report


class AgendaPart(NamedTuple):
    #: The operation that a caller must be allowed.
    needs: str
    #: Selects the columns of `everything` in summaries/reports/agenda.sql, within its `span`.
    report: Report


class DigestSection(NamedTuple):
    """Part of the morning digest. Sections with one title are shown as one."""

    position: int
    title: str
    #: The section's lines, each under a key that identifies what it is about.
    lines: dict[str, str]
    #: True if the lines stay true for days. They then cause a digest to be sent only when they are
    #: new.
    is_standing: bool = False


class Alert(NamedTuple):
    """A condition that the owner is told about once, and not again while it stays true."""

    topic: str
    #: A line for each item that the alert applies to now, under a key that identifies the item.
    holding: dict[str, str]
    #: Returns the title, given the number of new items.
    title: Callable[[int], str]
    #: The page to open, as a path on the server.
    path: str


class Job(NamedTuple):
    """A housekeeping job. It finds its own work, so it is safe to run at any time."""

    name: str
    #: Takes the gate, and returns a few words about what it did.
    run: Callable[[Any], str]
    #: The minimum time between runs. By default it runs at every tick.
    every: timedelta = timedelta()
    #: How long to wait before running it again after a failure.
    rests: timedelta = timedelta(minutes=30)
    #: It may take minutes, so the server runs it apart from the others.
    is_slow: bool = False
    #: The name of a setting that must be set for the job to run.
    needs: str | None = None
    position: int = 50


class Subject:
    """The base class of subjects. A `metadata.yml` beside each describes it for Datasette."""

    #: The tables and views that this subject owns. No other subject may write to them.
    tables: Mapping[str, Role] = {}
    #: The modules that declare its operations, most used first. The key is an operation's full
    #: name, or the part before the dot.
    operations: Mapping[str, Sequence[str]] = {}
    #: An agent must be allowed to call this operation to see the subject's rows in a preview.
    read_by: str | None = None

    def __init__(self, registry: Registry) -> None:
        self.registry = registry

    def hides(self, ctx: Context, table: str, ids: list[int]) -> bool:
        """Whether the caller may not see a copy, made earlier, of any of these rows."""
        return False

    def reports(self) -> Iterable[Report]:
        """Return the reports that are published as canned queries."""
        return ()

    def record_types(self) -> Iterable[RecordType]:
        """Describe how its tables are exported, and how each record is matched on import."""
        return ()

    def export_file(self, name: str, db: Database) -> Iterable[dict[str, Any]]:
        """The records of another database in the home, if it is one of this subject's."""
        return ()

    def importers(self) -> Mapping[type, Importer]:
        """The function that stores each kind of record that file readers give."""
        return {}

    def arrange(
        self, records: Iterable[Any], store: Store, owners: frozenset[str]
    ) -> Iterable[Any]:
        """Reorder or replace an import's records. No transaction is open while they are read."""
        return records

    def derived(self) -> Iterable[Derived]:
        return ()

    def rebuild(self, db: Database, now: str) -> None:
        """Rebuild its derived tables from scratch. Its search tables have just been emptied."""

    def refresh(self, db: Database) -> None:
        """Fill in the derived values that triggers cannot work out, for the rows they marked."""

    def searchable(self) -> Iterable[Searchable]:
        return ()

    def about(self, ctx: Context, person: Person) -> Mapping[str, list[dict[str, Any]]]:
        """Return this subject's rows about a person, keyed by their field in `crm.context`'s reply.

        This is called only if the subject has a `read_by` operation that the caller may call.
        """
        return {}

    def briefing(self, ctx: Context, request: BriefingRequest) -> Iterable[BriefingSection]:
        return ()

    def journal(self) -> Iterable[JournalSection]:
        return ()

    def heartbeat(self) -> Iterable[HeartbeatPart]:
        return ()

    def agenda(self) -> Iterable[AgendaPart]:
        return ()

    def digest(self, ctx: Context) -> Iterable[DigestSection]:
        return ()

    def alerts(self, ctx: Context) -> Iterable[Alert]:
        return ()

    def jobs(self) -> Iterable[Job]:
        return ()
