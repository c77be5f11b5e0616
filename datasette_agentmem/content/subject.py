"""The content pipeline, in the export and the journal."""

from collections.abc import Iterable, Iterator

from ..core.operations.record_types import RecordType
from ..core.operations.reports import Report
from ..core.operations.subject import (
    JournalSection,
    Subject,
)
from ..core.storage.schema import Role


class Content(Subject):
    tables = {"content_items": Role.CONTENT, "content_topics": Role.CONTENT}
    operations = {"content": ["items", "questions"]}
    read_by = "content.get"

    def reports(self) -> Iterable[Report]:
        from .questions import REPORTS

        return REPORTS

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

    def journal(self) -> Iterator[JournalSection]:
        uploaded = """
            select uploaded_at as at, title || ' (' || channel || ')' as text from content_items
            where status = 'uploaded' and uploaded_at >= :start and uploaded_at < :end
        """
        yield JournalSection(50, "Published", "content.list", uploaded)
