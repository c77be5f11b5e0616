"""The memory subject: its tables and operations, and its part in features that span subjects."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ..core.gate.gate import Gate
from ..core.operations.context import Context
from ..core.operations.subject import (
    BriefingRequest,
    BriefingSection,
    Derived,
    Job,
    JournalSection,
    Person,
    Subject,
)
from ..core.storage.database import Database
from ..core.storage.schema import Role
from ..core.storage.store import Store

if TYPE_CHECKING:
    from ..core.operations.ledger import Importer
    from ..core.operations.record_types import RecordType
    from ..core.operations.reports import Report


_OF_THE_DAY = """
    select {at} as at, text from _memory_index as i cross join memories on id = memory_id
    where i.kind in ({kinds}) and {at} >= :start and {at} < :end
      and (private_to is null or :reader in (private_to, 'owner'))
      and (i.kind != 'episode' or superseded_at is null)
"""
_SUMMARIES = """
    select id, text, private from memory_episodes cross join memories on id = memory_id
    where period is not null or session is not null
"""
_DETAILS = "triples episodes procedures errors projects entities messages"
_INTERNAL = """
    facts episodes procedures insights errors projects entities messages _decay _reindex_memory
    _memory_index _memory_names _memory_vectors _memory_meanings _similar_memories
    _forgotten _review_decisions
    _memory_summaries _outdate_summary _blank_summary _withdraw_memory _summary_links
    _conversation_links _merged_memories _owners_marks memory_episodes.consolidated
"""


class Memory(Subject):
    tables = {
        "memories": Role.CONTENT,
        **{f"memory_{name}": Role.PART for name in _DETAILS.split()},
        "procedure_runs": Role.PART,
        "memory_history": Role.HISTORY,
        "memory_lines": Role.LABEL,
        "half_lives": Role.CONTENT,
        "single_valued_predicates": Role.CONTENT,
        "_memory_links": Role.BOOKKEEPING,
        "memories_fts": Role.SEARCH,
        **dict.fromkeys(_INTERNAL.split(), Role.INTERNAL),
    }
    operations = {
        "memory": [
            *(
                "search.recall",
                "context",
                "adding",
                "reading",
                "messages",
                "editing",
                "errors",
                "forgetting",
            ),
            *("graph", "similar", "consolidation", "rules", "sessions", "semantic.embedding"),
            *("ending", "review", "traces"),
        ]
    }
    read_by = "memory.get"

    def hides(self, ctx: Context, table: str, ids: list[int]) -> bool:
        from .reading import hides

        return hides(ctx, table, ids)

    def reports(self) -> Iterable[Report]:
        from . import errors, reading, similar

        return [
            reading.FACTS_TO_RECHECK,
            errors.OPEN_ERRORS,
            similar.SIMILAR_MEMORIES,
            *reading.BROWSING_REPORTS,
        ]

    def record_types(self) -> Iterable[RecordType]:
        from .export import RECORD_TYPES

        return RECORD_TYPES

    def importers(self) -> Mapping[type, Importer]:
        from . import following, importing

        return importing.IMPORTERS | following.IMPORTERS

    def arrange(
        self, records: Iterable[Any], store: Store, owners: frozenset[str]
    ) -> Iterable[Any]:
        from .following import arrange

        return arrange(records, store)

    def derived(self) -> Iterator[Derived]:
        for table, columns in {
            "memories_fts": "rowid, text, details, labels, extra_terms",
            "_memory_index": "memory_id, kind, private_to, valid_from, valid_until, project, "
            "text_key",
            "_memory_names": "name_key, role, memory_id",
            "_memory_vectors": "memory_id",
            "_memory_meanings": "memory_id",
        }.items():
            yield Derived(table, f"select {columns} from {table} order by 1", "search index")
        yield Derived("_memory_summaries", _SUMMARIES)

    def rebuild(self, db: Database, now: str) -> None:
        from . import index

        index.rebuild(db)

    def refresh(self, db: Database) -> None:
        from . import index

        index.refresh(db)

    def about(self, ctx: Context, person: Person) -> Mapping[str, list[dict[str, Any]]]:
        from .people import memories_about

        return {"memories": memories_about(ctx, person)}

    def briefing(self, ctx: Context, request: BriefingRequest) -> Iterable[BriefingSection]:
        from .briefing import sections

        return sections(ctx, request)

    def journal(self) -> Iterator[JournalSection]:
        happened = _OF_THE_DAY.format(at="valid_from", kinds="'episode'")
        yield JournalSection(10, "What happened", "memory.list", happened)
        learnt = _OF_THE_DAY.format(at="created_at", kinds="'fact', 'insight', 'procedure'")
        yield JournalSection(20, "Learnt", "memory.list", learnt)

    def jobs(self) -> Iterator[Job]:
        from .consolidation import consolidation_job
        from .meanings import filling_job
        from .semantic.embedding import embedding_job

        def erase(gate: Gate) -> str:
            erased = gate.call("owner", "memory.erase", {})["erased"]
            return (
                "nothing left" if erased else "forgotten text is still in the log, which is in use"
            )

        yield Job("consolidation", consolidation_job, is_slow=True)
        yield Job("erasure", erase, position=55)
        yield Job("meanings", filling_job, is_slow=True, position=85)
        yield Job("embeddings", embedding_job, is_slow=True, position=90)
