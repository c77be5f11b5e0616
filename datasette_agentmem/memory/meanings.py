"""Keeping each memory's meaning by the word table, and finding the nearest among them.

A process holds only each vector's signs. They pick the likely memories, which are then read.
"""

import json
import threading
import time
from collections.abc import Collection, Iterable
from itertools import compress, islice
from typing import Any
from weakref import WeakKeyDictionary

from ..core.gate.gate import Gate
from ..core.operations.context import Context
from ..core.storage.database import Database
from ..core.storage.store import Store
from ..core.text.meaning import MAX_CHARS, Meaning, Probe, embed
from .filters import Selection

#: Messages older than this many memories are found by their words only.
SCANNED_MESSAGES = 100_000
#: A recall embeds this many of an upgraded home's memories, so that it needs no upkeep.
CATCH_UP = 500

# A seq comes from the clock, so that none is given again after a rollback.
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
    """The signs of the messages' vectors, or of the other memories', by slot.

    It may also have slots that are gone, so whatever it gives is checked against the file.
    """

    def __init__(self, *, of_messages: bool) -> None:
        self.by_slot: dict[int, int] = {}
        self.lock = threading.Lock()
        self._side = "slot > 0" if of_messages else "slot < 0"
        self._most = SCANNED_MESSAGES if of_messages else 1 << 60
        self._seq = 0
        self._unsure: set[int] = set()

    def load(self, db: Database) -> None:
        if self._unsure and not db.is_writing:
            # A write changed these, and may have been rolled back since.
            unsure, self._unsure = json.dumps(list(self._unsure)), set()
            of_slots = (
                "select memory_id from json_each(:slots) cross join _memory_index on slot = value"
            )
            self._read(db, f"memory_id in ({of_slots})", slots=unsure)
        recent = "memory_id > (select max(memory_id) from _memory_index) - :most"
        self._read(db, f"seq > :seq and {recent}", seq=self._seq, most=self._most)

    def _read(self, db: Database, condition: str, **params: Any) -> None:
        cursor = db.connection.execute(
            f"select seq, slot, substr(vector, 1, 48) from _memory_meanings "
            f"where {self._side} and {condition} order by seq",
            params,
        )
        while rows := cursor.fetchmany(5000):
            loaded = {slot: int.from_bytes(bits) for _, slot, bits in rows if bits}
            if db.is_writing:
                self._unsure.update(filter(self.by_slot.__contains__, loaded))
            self.by_slot |= loaded
            self._seq = max(self._seq, rows[-1][0])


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

    def nearest(
        self, probe: Probe, count: int, *, messages: bool = False, newest: int | None = None
    ) -> list[int]:
        """The slots of about `count` selected memories, among the `newest` or among all."""
        side, wanted = self._sides[messages], probe.signs
        with side.lock:
            side.load(self._ctx.db)
            for slot, packed, _ in self._unsaved.values():
                if (slot > 0) == messages:
                    side.by_slot.setdefault(slot, int.from_bytes(packed[:48]))
            if not (known := side.by_slot):
                return []
            slots, bits = (islice(reversed(part), newest) for part in (known, known.values()))
            likely = _closest(wanted, slots, bits, count)
            selected = self._selected("slot in (select value from json_each(:slots))", likely)
            if len(selected) < len(likely) // 2 and len(likely) < len(known):
                # The selection excludes most of the store, so start from what it allows.
                allowed = self._selected(f"slot {'>' if messages else '<'} 0", [])
                allowed = [slot for slot in allowed if slot in known][:newest]
                selected = _closest(wanted, allowed, map(known.__getitem__, allowed), count)
        return selected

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

    def _selected(self, condition: str, slots: list[int]) -> list[int]:
        selected: list[int] = json.loads(
            self._ctx.db.value(
                f"select json_group_array(slot) from _memory_index as i "
                f"where {condition} and {self._selection.sql}",
                slots=json.dumps(slots),
                **self._selection.params,
            )
        )
        return selected


def _closest(wanted: int, slots: Iterable[int], bits: Iterable[int], count: int) -> list[int]:
    distances = list(map(int.bit_count, map(wanted.__xor__, bits)))
    if not distances:
        return []
    # The nearest of every few give a bound that lets through at least `count`, and not many more.
    sample = distances[:: 1 + len(distances) // (50 * count)]
    farthest = sorted(sample)[:count][-1]
    within = list(map(farthest.__ge__, distances))
    close = zip(compress(distances, within), compress(slots, within), strict=True)
    return [slot for _, slot in sorted(close)[:count]]
