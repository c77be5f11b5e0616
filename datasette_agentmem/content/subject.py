"""Declares the content pipeline's tables, operations, export, search and journal section."""

from collections.abc import Iterable, Iterator

from ..core.operations.record_types import RecordType
from ..core.operations.reports import Report
from ..core.operations.subject import Derived, JournalSection, Searchable, Subject
from ..core.storage.database import Database
from ..core.storage.schema import Role

_SEARCHED = """
    select id, coalesce(uploaded_at, rendered_at, scripted_at, planned_at) as occurred_at,
      null as project, null as contact_id, status,
      status || iif(status = 'uploaded', ' done', ' open') as states,
      title || ' (' || status || ', ' || channel || ')' || coalesce('. ' || topic, '')
        || coalesce('. ' || substr(notes, 1, 2000), '') as text
    from content_items
"""


class Content(Subject):
    tables = {
        "content_items": Role.CONTENT,
        "content_topics": Role.CONTENT,
        "content_items_fts": Role.SEARCH,
    }
    operations = {"content": ["items", "progress", "topics"]}
    read_by = "content.get"

    def reports(self) -> Iterable[Report]:
        from .progress import PUBLISHED, STUCK
        from .topics import UNCOVERED

        return [PUBLISHED, STUCK, UNCOVERED]

    def record_types(self) -> Iterator[RecordType]:
        yield RecordType(
            "content_item",
            "content_items",
            "id title channel status topic external_id script_path media_paths notes planned_at "
            "scripted_at rendered_at uploaded_at agent",
            identity="title channel planned_at",
            unique="external_id",
            compared="status notes",
            nested="media_paths",
        )
        yield RecordType(
            "content_topic", "content_topics", "topic channel", identity="topic channel"
        )

    def derived(self) -> Iterator[Derived]:
        yield Derived("content_items_fts", "select rowid, * from content_items_fts", "search index")

    def rebuild(self, db: Database, now: str) -> None:
        db.run(
            "insert into content_items_fts (rowid, title, topic, notes) "
            "select id, title, topic, notes from content_items"
        )

    def searchable(self) -> Iterator[Searchable]:
        yield Searchable(
            "content",
            "content_items",
            "content.list",
            _SEARCHED,
            "content_items_fts",
            nouns="content video videos post posts",
            states="open done planned scripted rendered uploaded",
            current="status != 'uploaded'",
        )

    def journal(self) -> Iterator[JournalSection]:
        uploaded = """
            select uploaded_at as at, title || ' (' || channel || ')' as text from content_items
            where status = 'uploaded' and uploaded_at >= :start and uploaded_at < :end
        """
        yield JournalSection(50, "Published", "content.list", uploaded)
