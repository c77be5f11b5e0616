"""Memory's record types in the export, and how each is matched with existing rows."""

import json
from collections.abc import Iterator
from typing import Any

from ..core.operations.context import Context
from ..core.operations.ledger import ADDED, KNOWN, ImportOutcome, Ledger
from ..core.operations.record_types import Data, RecordType
from ..core.storage.database import Database
from ..core.text.folding import text_key
from .kinds import DETAILS, LIST_COLUMNS
from .tombstones import Tombstones


def _details(kind: str, table: str, columns: tuple[str, ...]) -> RecordType:
    own, flags = {"episode": ("consolidated", "consolidated"), "message": ("turn_key", "")}.get(
        kind, ("", "")
    )
    nested = " ".join(LIST_COLUMNS.intersection(columns))
    return RecordType(kind, table, f"{' '.join(columns)} {own}", nested=nested, flags=flags)


#: A memory's `details`, by its kind.
DETAIL_TYPES = {
    kind: _details(kind, one.table, one.columns) for kind, one in DETAILS.items() if one.table
}
LIST_TYPES = (
    RecordType(
        "history",
        "memory_history",
        "event agent source held_at before created_at private_to",
        nested="before",
    ),
    RecordType("runs", "procedure_runs", "succeeded note agent occurred_at", flags="succeeded"),
)


class _Memories(RecordType):
    def parts(self, db: Database, row: Data) -> Data:
        details = DETAIL_TYPES.get(row["kind"])
        mine, memory_id = "memory_id = :id", row["id"]
        return {
            "details": details and next(details.read(db, mine, id=memory_id), None),
            **{t.name: list(t.read(db, f"{mine} order by id", id=memory_id)) for t in LIST_TYPES},
            "last_accessed_at": db.value(
                f"select accessed_at from _memory_index where {mine}", id=memory_id
            ),
        }

    def add_parts(self, ledger: Ledger, row_id: int, data: Data) -> None:
        if data.get("details"):
            kind = DETAIL_TYPES[data["kind"]]
            details = kind.row(data["details"])
            # In a home that has memories, an episode counts as summarised only if its summary is
            # imported too.
            if details.get("consolidated") and ledger.last_id_before(self.table):
                details["consolidated"] = False
            ledger.queue.insert(kind.table, memory_id=row_id, **details)
        for kind in LIST_TYPES:
            for item in data.get(kind.name, ()):
                ledger.queue.insert(kind.table, memory_id=row_id, **kind.row(item))
        if at := data.get("last_accessed_at"):
            ledger.ctx.db.update("_memory_index", row_id, accessed_at=at)

    def identify(self, row: Data, data: Data) -> list[Any]:
        return [*super().identify(row, data), _first_text(data)]

    def find(self, ledger: Ledger, row: Data, data: Data, before: int) -> int | None:
        found: int | None = ledger.ctx.db.value(
            """
            select id from memories
            where id in (
                select memory_id from _memory_index where text_key = :first_key and :first != :text
                union all
                select memory_id from memory_history where json_extract(before, '$.text') = :first
              )
              and +id <= :before and created_at = :created_at and +kind = :kind and agent is :agent
            union all
            select * from (
              select id from _memory_index as i indexed by _memory_index_by_key
              cross join memories on id = i.memory_id
              left join memory_messages as turn on turn.memory_id = id
              where text_key = :key and i.kind = :kind and id <= :before and i.project is :project
                and private_to is iif(:private, :agent, null) and session is :session
                and (occurred_at = :occurred_at
                  or (:kind = 'fact' and :superseded_at is null and valid_until > :now))
              order by id != :id
            )
            limit 1
            """,
            **row,
            before=before,
            key=text_key(row["text"]),
            first=_first_text(data),
            first_key=text_key(_first_text(data)),
            session=(data.get("details") or {}).get("session"),
            now=ledger.ctx.now,
        )
        return found

    def refusal(self, ledger: Ledger, row: Data, data: Data) -> str | None:
        details = data.get("details") or {}
        tombstones = Tombstones(ledger.ctx, data.get("agent") if data.get("private") else None)
        turn_key = details.get("turn_key")
        if tombstones.has_text(data["text"]) or (turn_key and tombstones.has_turn(turn_key)):
            return "forgotten"
        before = details.get("period") and ledger.last_id_before(self.table)
        # A summary may quote an episode that this home has forgotten, or duplicate one of its
        # summaries.
        if before and ledger.ctx.db.value(
            """
            select 1 from _forgotten union all
            select 1 from memory_episodes cross join _memory_index using (memory_id)
            where period = :period and project is :project and memory_id <= :before limit 1
            """,
            period=details["period"],
            project=data.get("project"),
            before=before,
        ):
            return "a summary, which this home makes from the episodes"
        return None


def _first_text(memory: Data) -> Any:
    """Return a memory's original text, which identifies it even after it has been edited."""
    earlier = [event["before"].get("text") for event in memory.get("history", ())]
    return next(filter(None, earlier), memory["text"])


class _Supersessions(RecordType):
    def store(self, ledger: Ledger, row: Data, data: Data) -> tuple[int, ImportOutcome]:
        if ledger.ctx.db.value("select superseded_by from memories where id = :id", **row):
            return 0, KNOWN
        ledger.ctx.db.update("memories", row.pop("id"), **row)
        return 0, ADDED


class _Links(RecordType):
    def store(self, ledger: Ledger, row: Data, data: Data) -> tuple[int, ImportOutcome]:
        """Link two memories, unless that would extend a summary that the home already has."""
        db, period = (
            ledger.ctx.db,
            "select period from memory_episodes where memory_id = :memory_id",
        )
        if not ledger.was_empty and db.value(period, **row):
            if row["memory_id"] <= ledger.last_id_before("memories"):
                return 0, KNOWN
            db.update("memory_episodes", row["linked_id"], consolidated=True)
        return super().store(ledger, row, data)


class _Tombstones(RecordType):
    def records(self, ctx: Context) -> Iterator[Data]:
        if hashes := ctx.db.column("select hash from _forgotten order by hash"):
            yield {"key": ctx.store.credentials.secret("forgetting_key"), "hashes": hashes}

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        db, credentials = ledger.ctx.db, ledger.ctx.store.credentials
        if not db.value("select 1 from _forgotten limit 1") and 0 < len(data["key"].encode()) <= 64:
            credentials.set_secret("forgetting_key", data["key"])
        if credentials.secret("forgetting_key") != data["key"]:
            return ImportOutcome("skipped", "another home's list of forgotten memories")
        sql = "insert or ignore into _forgotten select value from json_each(:all)"
        return ADDED if db.run(sql, all=json.dumps(data["hashes"])) else KNOWN


RECORD_TYPES = (
    RecordType(
        "half_life", "half_lives", "category days", identity="category", is_preset=True, position=20
    ),
    RecordType(
        "single_valued_predicate",
        "single_valued_predicates",
        "predicate",
        identity="predicate",
        is_preset=True,
        position=20,
    ),
    _Memories(
        "memory",
        "memories",
        "id kind text category tags importance project source agent private pinned confidence "
        "confirmed_at reinforcements occurred_at expires_at superseded_at created_at",
        identity="kind agent created_at",
        compared="text",
        nested="tags",
        flags="private pinned",
    ),
    _Supersessions(
        "supersession",
        "memories",
        "id superseded_by superseded_at",
        identity="id superseded_by",
        refers={"id": "memory", "superseded_by": "memory"},
        where="superseded_by in (select id from memories)",
    ),
    _Links(
        "memory_link",
        "_memory_links",
        "memory_id linked_id",
        identity="memory_id linked_id",
        refers={"memory_id": "memory", "linked_id": "memory"},
    ),
    RecordType(
        "similar_memories",
        "_similar_memories",
        "memory_id other_id similarity conflict dismissed",
        identity="memory_id other_id",
        refers={"memory_id": "memory", "other_id": "memory"},
        flags="conflict dismissed",
    ),
    RecordType(
        "memory_line",
        "memory_lines",
        "id memory_id file key wording about labels is_struck removed_at ended_at",
        flags="is_struck",
        identity="memory_id file removed_at",
        refers={"memory_id": "memory"},
    ),
    # These come after the memories, because a forgotten memory may have been remembered again
    # since.
    _Tombstones("forgotten", "_forgotten", "key hashes", position=90),
)
