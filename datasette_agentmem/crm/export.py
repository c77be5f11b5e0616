"""The CRM's record types in the export, and how each is matched with existing rows."""

from ..core.changes.undo import find_deleted
from ..core.operations.ledger import ADDED, ImportOutcome, Ledger
from ..core.operations.record_types import Data, RecordType
from ..core.storage.database import Database
from ..formats.records import Person
from .addresses import surviving
from .fields import FIELDS
from .importing import fill_known
from .matching import Matcher
from .tags import add_tags

PHONE = RecordType("phone", "contact_phones", "original number digits")
_TAG_BY_NAME = RecordType("tag", "tags", "name", identity="name")


class _Tags(RecordType):
    """Tags have ids so that the owner's tables can refer to them. Older exports have only names."""

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        return super().load(ledger, data) if "id" in data else _TAG_BY_NAME.load(ledger, data)

    def store(self, ledger: Ledger, row: Data, data: Data) -> tuple[int, ImportOutcome]:
        """Keep a tag's id in an empty home. Tags are sorted by name, so ids come in any order."""
        if ledger.was_empty and ledger.ctx.db.insert_row("tags", row, "on conflict do nothing"):
            return row["id"], ADDED
        return super().store(ledger, row, data)


class _Contacts(RecordType):
    def parts(self, db: Database, row: Data) -> Data:
        mine = f"contact_id = {row['id']:d}"
        tags = (
            f"select name from contact_tags join tags on tags.id = tag_id where {mine} order by 1"
        )
        return {
            "emails": db.column(f"select email from contact_emails where {mine} order by id"),
            "phones": list(PHONE.read(db, f"{mine} order by id")),
            "tags": db.column(tags),
        }

    def add_parts(self, ledger: Ledger, row_id: int, data: Data) -> None:
        for email in data.get("emails", ()):
            ledger.queue.insert("contact_emails", contact_id=row_id, email=email)
        for phone in data.get("phones", ()):
            ledger.queue.insert("contact_phones", contact_id=row_id, **PHONE.row(phone))
        add_tags(ledger.ctx, row_id, data.get("tags", ()), ledger.queue.insert)

    def find(self, ledger: Ledger, row: Data, data: Data, before: int) -> int | None:
        matcher = Matcher(ledger.ctx, row["name"], data.get("emails", ()))
        if same := matcher.by_uid(row["uid"]):
            return int(same[0]["id"])
        merged_away = find_deleted(ledger.ctx.db, self.table, "uid", row["uid"])
        alike = (one["id"] for one in matcher.by_address_and_name() if one["id"] <= before)
        return merged_away or next(alike, None)

    def fill(self, ledger: Ledger, row_id: int, row: Data, data: Data) -> bool:
        """Fill in a contact that came from elsewhere. One with the same uid is left unchanged."""
        contact = ledger.ctx.db.one("select * from contacts where id = :id", id=row_id)
        person = Person(
            fields={name: row[name] for name in (*FIELDS, "snoozed_until") if row.get(name)},
            emails=data.get("emails", []),
            phones=[phone["original"] for phone in data.get("phones", ())],
            tags=data.get("tags", []),
            extra=data.get("extra", {}),
        )
        is_another = contact is not None and contact["uid"] != row["uid"]
        return is_another and fill_known(ledger, contact, person)

    def current_id(self, ledger: Ledger, row_id: int) -> int:
        return surviving(ledger.ctx, row_id)


class _Interactions(RecordType):
    def find(self, ledger: Ledger, row: Data, data: Data, before: int) -> int | None:
        found = super().find(ledger, row, data, before)
        if found or not ledger.is_matched("contact", row["contact_id"]):
            return found
        # A merge may have moved the interaction to another contact, so look for one that is
        # otherwise identical.
        moved = ledger.ctx.db.column(
            """
            select id from interactions
            where occurred_at = :occurred_at and created_at = :created_at and agent is :agent
              and type = :type and subject is :subject and summary is :summary and +id <= :before
            """,
            before=before,
            **row,
        )
        return next((one for one in moved if not ledger.is_matched(self.name, one)), None)


RECORD_TYPES = (
    RecordType("place_alias", "place_aliases", "alias place", identity="alias", is_preset=True),
    _Tags("tag", "tags", "id name", identity="name", unique="name", order="name"),
    _Contacts(
        "contact",
        "contacts",
        f"id uid {' '.join(FIELDS)} snoozed_until extra agent created_at updated_at",
        identity="uid",
        compared=" ".join(name for name in FIELDS if name != "deceased"),
        nested="extra",
        flags="deceased",
    ),
    RecordType(
        "contact_suggestion",
        "_contact_suggestions",
        "contact_id other_id reason dismissed",
        identity="contact_id other_id",
        refers={"contact_id": "contact", "other_id": "contact"},
        flags="dismissed",
        where="contact_id in (select id from contacts) and other_id in (select id from contacts)",
    ),
    _Interactions(
        "interaction",
        "interactions",
        "id contact_id type occurred_at subject summary agent created_at",
        identity="contact_id occurred_at type subject summary",
        refers={"contact_id": "contact"},
    ),
    RecordType(
        "event",
        "events",
        "id title starts_at day state attendees series occurrence calendar sequence digest",
        identity="series occurrence starts_at title",
        unique="series occurrence",
        nested="attendees",
    ),
)
