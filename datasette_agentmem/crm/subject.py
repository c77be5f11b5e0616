"""The CRM's declaration: its tables and operations, and what it adds to shared features."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ..core.operations.context import Context
from ..core.operations.subject import (
    AgendaPart,
    Alert,
    Derived,
    DigestSection,
    JournalSection,
    Searchable,
    Subject,
)
from ..core.storage.database import Database
from ..core.storage.schema import Role
from ..core.storage.store import Store

if TYPE_CHECKING:
    from ..core.operations.ledger import Importer
    from ..core.operations.record_types import RecordType
    from ..core.operations.reports import Report


_INTERNAL = """
    _contact_summaries _contact_suggestions _merged_contacts _reindex_contact _recount_contact
    _tag_keys
"""
# last_at and next_at depend on when they were computed, so this checks only that no interaction
# lies between them.
_SUMMARIES = """
    select contact_id, strength, keep_in_touch_days, snoozed_until, emails, tags, name_key,
      last_at = coalesce((select max(occurred_at) from interactions
        where contact_id = summary.contact_id and occurred_at < next_at), ''),
      next_at = coalesce((select min(occurred_at) from interactions
        where contact_id = summary.contact_id and occurred_at > last_at), '~')
    from _contact_summaries as summary
"""
_CONTACTS = """
    select id, created_at as occurred_at, null as project, id as contact_id, '' as states,
      name || coalesce(' (' || nickname || ')', '') || coalesce(', ' || title, '')
        || coalesce(', ' || company, '')
        || coalesce(', ' || location, '')
        || coalesce(' <' || json_extract(emails, '$[0]') || '>', '')
        || coalesce(' [' || (select group_concat(value, ', ') from json_each(tags)) || ']', '')
        || iif(deceased, '. Died' || coalesce(' ' || died_on, ''), '')
        || coalesce('. Birthday ' || birthday, '') || coalesce('. ' || substr(notes, 1, 2000), '')
        as text
    from contacts cross join _contact_summaries on _contact_summaries.contact_id = id
"""
_INTERACTIONS = """
    select interactions.id, occurred_at, null as project, contact_id,
      iif(type glob 'email*', 'email', type) as states,
      case type when 'email_sent' then 'Email to ' when 'email_received' then 'Email from '
        else upper(substr(type, 1, 1)) || substr(type, 2) || ' with ' end
        || name || coalesce(': ' || subject, '')
        || coalesce(iif(subject is null, ': ', '. ') || substr(summary, 1, 2000), '') as text
    from interactions cross join contacts on contacts.id = contact_id
"""
_LATEST_INTERACTIONS = """occurred_at >= coalesce(
  (select occurred_at from interactions order by occurred_at desc limit 1 offset 5000), '')"""


class Crm(Subject):
    tables = {
        **dict.fromkeys(("contacts", "interactions", "events", "place_aliases"), Role.CONTENT),
        **dict.fromkeys(("contact_emails", "contact_phones", "contact_tags"), Role.PART),
        **dict.fromkeys(("events.calendar", "events.sequence"), Role.INTERNAL),
        "tags": Role.LABEL,
        **dict.fromkeys(("contacts_fts", "interactions_fts"), Role.SEARCH),
        **dict.fromkeys(_INTERNAL.split(), Role.INTERNAL),
    }
    operations = {
        "crm": [
            *("queries", "contacts", "interactions", "tags", "context", "merging"),
            *("browsing", "timeline", "merge_history"),
        ]
    }
    read_by = "crm.get_contact"

    def reports(self) -> Iterable[Report]:
        from .queries import REPORTS

        return REPORTS

    def record_types(self) -> Iterable[RecordType]:
        from .export import RECORD_TYPES

        return RECORD_TYPES

    def importers(self) -> Mapping[type, Importer]:
        from ..formats.linkedin import Message
        from ..formats.records import Mail, Person
        from .conversations import import_mail
        from .events import IMPORTERS
        from .importing import import_person
        from .messages import import_message

        return {Person: import_person, Mail: import_mail, Message: import_message, **IMPORTERS}

    def arrange(
        self, records: Iterable[Any], store: Store, owners: frozenset[str]
    ) -> Iterable[Any]:
        from .conversations import sent_first

        return sent_first(records, owners, store.home)

    def derived(self) -> Iterator[Derived]:
        yield Derived("contacts_fts", "select rowid, * from contacts_fts", "search index")
        yield Derived("interactions_fts", "select rowid, * from interactions_fts", "search index")
        yield Derived("_contact_summaries", _SUMMARIES)
        yield Derived("_tag_keys", "select * from _tag_keys", "search index")

    def rebuild(self, db: Database, now: str) -> None:
        db.run("delete from _tag_keys")
        db.run("insert into _tag_keys (tag_id) select id from tags")
        db.run("delete from _contact_summaries")
        db.run("insert into _contact_summaries (contact_id, strength) select id, 5 from contacts")
        db.run("insert into _reindex_contact select id from contacts")
        db.run("insert into _recount_contact select id, :now from contacts", now=now)
        db.run(
            """
            insert into interactions_fts (rowid, subject, summary)
            select id, subject, summary from interactions
            where coalesce(subject, summary) is not null
            """
        )

    def refresh(self, db: Database) -> None:
        from . import index

        index.refresh(db)
        index.refresh_tags(db)

    def searchable(self) -> Iterator[Searchable]:
        yield Searchable(
            "contact",
            "contacts",
            "crm.get_contact",
            _CONTACTS,
            "contacts_fts",
            nouns="contact contacts",
            current="false",
            during="false",
            has_contacts=True,
            names="{name extra_terms}",
        )
        yield Searchable(
            "interaction",
            "interactions",
            "crm.query",
            _INTERACTIONS,
            "interactions_fts",
            nouns="interaction interactions call calls meeting meetings email emails",
            states="call meeting email",
            current="occurred_at > date(:now, '-30 days')",
            listed=_LATEST_INTERACTIONS,
            order="occurred_at desc",
            has_contacts=True,
        )

    def journal(self) -> Iterator[JournalSection]:
        met = """
            select occurred_at as at,
              name || ', ' || replace(type, '_', ' ') || coalesce(': ' || subject, '') as text
            from interactions join contacts on contacts.id = contact_id
            where occurred_at >= :start and occurred_at < :end
        """
        yield JournalSection(40, "People", "crm.query", met)

    def agenda(self) -> Iterator[AgendaPart]:
        from .summaries import AGENDA

        yield AgendaPart("crm.get_contact", AGENDA)

    def digest(self, ctx: Context) -> Iterator[DigestSection]:
        from .summaries import gone_cold

        yield DigestSection(20, "Gone cold", gone_cold(ctx), is_standing=True)

    def alerts(self, ctx: Context) -> Iterable[Alert]:
        from .summaries import cold_alerts

        return cold_alerts(ctx)
