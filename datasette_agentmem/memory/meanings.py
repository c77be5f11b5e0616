"""Storing each memory's embedding from the word table, and finding the nearest to a probe."""

import json
import threading
import time
from collections.abc import Collection
from heapq import nlargest
from typing import Any
from weakref import WeakKeyDictionary

from ..core.gate.gate import Gate
from ..core.operations.context import Context
from ..core.storage.database import Database
from ..core.storage.store import Store
from ..core.text.meaning import MAX_CHARS, Meaning, Probe, embed
from .filters import Selection
from .sign_index import SIGN_BYTES, SignIndex

#: Messages older than this many memories are found by their words only.
SCANNED_MESSAGES = 100_000
#: A recall embeds this many of an upgraded home's memories, so that it needs no upkeep.
CATCH_UP = 500
#: Where a filter excludes the nearest, up to this many times as many are tried.
_WIDEST = 16

# Sequence numbers come from the clock, so that a number is not reused after a rollback.
_SEQ = """max(:micros, 1 + coalesce((select max(seq) from _memory_meanings where slot < 0), 0),
  1 + coalesce((select max(seq) from _memory_meanings where slot > 0), 0))"""
_SAVE = f"insert or replace into _memory_meanings values (:id, :slot, {_SEQ}, :vector, :words)"
# If the memory has changed since it was read, its row is gone or has been filled.
_FILL = f"""
    update _memory_meanings set seq = {_SEQ}, vector = :vector, words = :words
    where memory_id = :id and vector is null
"""
_MISSING = f"""
    select memory_id, slot, substr(printf('%s %s', text, details), 1, {MAX_CHARS}) as text
    from (
      select memory_id, slot from _memory_meanings where vector is null
      order by slot < 0 desc, memory_id desc limit :limit
    ) cross join memories_fts on memories_fts.rowid = memory_id
"""


def save(db: Database, memory_id: int, slot: int, text: str) -> None:
    db.run(_SAVE, id=memory_id, slot=slot, **_columns(text))


def filling_job(gate: Gate) -> str:
    filled = 0
    while not gate.store.closed.is_set():
        with gate.store.connect() as db:
            missing = db.rows(_MISSING, limit=CATCH_UP)
            if not (rows := [{"id": row["memory_id"], **_columns(row["text"])} for row in missing]):
                break
            with db.writing():
                db.run_many(_FILL, rows)
        filled += len(rows)
    return f"{filled} filled in"


def _columns(text: str) -> dict[str, Any]:
    vector, words = meaning.pack() if (meaning := embed(text)) else (b"", b"")
    return {"vector": vector, "words": words, "micros": time.time_ns() // 1000}


class _Signs:
    """An in-memory index of the vectors' signs, either for messages or for the other memories.

    It may still hold vectors that have been deleted, so its results are checked against the
    database.
    """

    def __init__(self, *, of_messages: bool) -> None:
        self.index, self.lock = SignIndex(), threading.Lock()
        self.side = "slot > 0" if of_messages else "slot < 0"
        self._most = SCANNED_MESSAGES if of_messages else 1 << 60
        self._seq = 0
        self._unsaved: set[int] = set()

    def load(self, db: Database, unsaved: dict[int, bytes]) -> None:
        cursor = db.connection.execute(
            f"""
            select seq, slot, substr(vector, 1, {SIGN_BYTES}) from _memory_meanings
            where {self.side} and seq > :seq
              and memory_id > (select max(memory_id) from _memory_index) - :most
            order by seq
            """,
            {"seq": self._seq, "most": self._most},
        )
        while rows := cursor.fetchmany(8192):
            self._seq = rows[-1][0]
            rows = [row for row in rows if row[2]]
            self.index.extend([row[1] for row in rows], [row[2] for row in rows])
        if new := [slot for slot in unsaved if slot not in self._unsaved]:
            self._unsaved.update(new)
            self.index.extend(new, [unsaved[slot][:SIGN_BYTES] for slot in new])


_loaded: WeakKeyDictionary[Store, tuple[_Signs, _Signs]] = WeakKeyDictionary()


class Meanings:
    """The stored meanings that one call may use."""

    def __init__(self, ctx: Context, selection: Selection) -> None:
        self._ctx, self._selection = ctx, selection
        if ctx.store not in _loaded:
            _loaded[ctx.store] = (_Signs(of_messages=False), _Signs(of_messages=True))
        self._sides = _loaded[ctx.store]
        self._unsaved: dict[int, tuple[int, bytes, bytes]] = {}

    def catch_up(self, *, saving: bool) -> None:
        """Work out some of the meanings that an upgraded home still lacks."""
        writes = self._ctx.store.deferred_writes
        for row in self._ctx.db.rows(_MISSING, limit=CATCH_UP if saving else CATCH_UP // 5):
            columns = writes.waiting(_FILL, row["memory_id"]) or _columns(row["text"])
            if saving and "id" not in columns:
                writes.add(_FILL, row["memory_id"], **columns)
            if columns["vector"]:
                self._unsaved[row["slot"]] = (row["slot"], columns["vector"], columns["words"])

    def has_any(self, *, messages: bool) -> bool:
        side = self._sides[messages]
        sql = f"select 1 from _memory_index where {side.side} limit 1"
        return bool(side.index or self._ctx.db.value(sql))

    def nearest(self, probe: Probe, count: int, *, messages: bool = False) -> list[int]:
        """The slots of about `count` selected memories."""
        signs = self._sides[messages]
        unsaved = {slot: row[1] for slot, row in self._unsaved.items() if (slot > 0) == messages}
        with signs.lock:
            signs.load(self._ctx.db, unsaved)
            asked = count
            while asked <= _WIDEST * count:
                likely = signs.index.nearest(probe, asked)
                selected = self._selected(likely) if likely else []
                if len(selected) > 2 * count:
                    return self._nearest_of(probe, selected, count)
                if 2 * len(selected) >= count or asked >= len(signs.index):
                    return selected
                asked *= 4
        # The selection excludes nearly all of the store, so start from what it allows.
        allowed = self._ctx.db.column(
            f"select slot from _memory_index as i where {signs.side} and {self._selection.sql}",
            **self._selection.params,
        )
        return self._nearest_of(probe, allowed, count)

    def read(self, slots: Collection[int]) -> dict[int, Meaning]:
        """The meanings of those of the slots that are selected, and have one."""
        return {slot: Meaning.unpack(vector, words) for slot, vector, words in self.packed(slots)}

    def packed(self, slots: Collection[int]) -> list[tuple[int, bytes, bytes]]:
        """As `read`, with each slot's meaning as it is stored."""
        rows = self._ctx.db.connection.execute(
            f"""
            select i.slot, vector, m.words from json_each(:slots)
            cross join _memory_index as i on i.slot = value
            cross join _memory_meanings as m using (memory_id)
            where {self._selection.sql}
            """,
            {"slots": json.dumps(sorted(slots)), **self._selection.params},
        ).fetchall()
        if self._unsaved:
            rows = [self._unsaved.get(row[0], row) for row in rows]
        return [row for row in rows if row[1]]

    def _selected(self, slots: list[int]) -> list[int]:
        return self._ctx.db.column(
            f"select slot from json_each(:slots) cross join _memory_index as i on slot = value "
            f"where {self._selection.sql}",
            slots=json.dumps(slots),
            **self._selection.params,
        )

    def _nearest_of(self, probe: Probe, slots: list[int], count: int) -> list[int]:
        rows = self.packed(slots)
        cosines = probe.cosines(int.from_bytes(row[1]) for row in rows)
        return [
            slot for _, slot in nlargest(count, zip(cosines, (r[0] for r in rows), strict=True))
        ]
