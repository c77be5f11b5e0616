"""Finding the stored vectors that are nearest to a query's.

Only each vector's signs are held in memory, a thirty-second of its size as floats. They pick
the likely ones, which are then read and compared in full.
"""

import json
import threading
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ...core.operations.context import Context
from ...core.storage.database import Database
from ...core.storage.store import Store
from ..filters import Selection
from ..search.postings import Postings
from . import Status
from .model import Model, as_matrix, load_model

#: A recall embeds this many memories itself, so that a new one is found before upkeep has run.
CATCH_UP = 32
_COMPARED = 600

UNEMBEDDED = """
    select seq, memory_id, substr(printf('%s %s', text, details), 1, 2000) as text
    from _memory_vectors cross join memories_fts on memories_fts.rowid = memory_id
    where vector is null order by memory_id desc limit :limit
"""
# If the memory has changed since it was read, its row has another seq and is left alone.
_SAVE = """
    insert into _memory_vectors (memory_id, vector)
    select memory_id, :vector from _memory_vectors
    where seq = :id and (select value from _state where key = 'embedding_model') = :model
    on conflict (memory_id) do update set seq = excluded.seq, vector = excluded.vector
"""


class _Signs:
    def __init__(self, identity: str) -> None:
        self.identity = identity
        self._lock = threading.Lock()
        self._seq = 0
        self._ids: Any = np.empty(0, dtype=np.int64)
        self._bits: Any = None

    def nearest_first(self, db: Database, query: Any) -> Any:
        with self._lock:
            cursor = db.connection.execute(
                "select seq, memory_id, vector from _memory_vectors "
                "where seq > ? and vector is not null order by seq",
                [self._seq],
            )
            while chunk := cursor.fetchmany(10_000):
                seqs, ids, vectors = zip(*chunk, strict=True)
                bits = np.packbits(as_matrix(list(vectors)) > 0, axis=1)
                self._bits = bits if self._bits is None else np.concatenate([self._bits, bits])
                self._ids, self._seq = np.concatenate([self._ids, ids]), seqs[-1]
            ids, bits = self._ids, self._bits
        if bits is None:
            return ids
        distances = np.bitwise_count(bits ^ np.packbits(query > 0)).sum(axis=1, dtype=np.uint16)
        return ids[np.argsort(distances, kind="stable")]


_signs: WeakKeyDictionary[Store, _Signs] = WeakKeyDictionary()


def save_vector(db: Database, seq: int, vector: bytes, model: Model) -> None:
    db.run(_SAVE, id=seq, vector=vector, model=model.identity)


def compare(
    ctx: Context, query: str, selection: Selection, found: list[Postings], *, is_english: bool
) -> tuple[Status, dict[int, float]]:
    model = load_model(ctx.store)
    if not (is_english or model.is_multilingual):
        return "on", {}
    wanted = as_matrix([model.embed(query)])[0]
    is_indexed = ctx.db.state("embedding_model") == model.identity
    vectors, complete = _catch_up(ctx, selection, model)
    if is_indexed:
        if ctx.store not in _signs or _signs[ctx.store].identity != model.identity:
            _signs[ctx.store] = _Signs(model.identity)
        order = _signs[ctx.store].nearest_first(ctx.db, wanted)
        # The selection may exclude any share of them, so read on until there are enough.
        for start in range(0, len(order), _COMPARED):
            vectors |= _read(
                ctx, selection, "i.memory_id", order[start : start + _COMPARED].tolist()
            )
            if len(vectors) >= _COMPARED // 2:
                break
        rarest = sorted(found, key=lambda postings: len(postings.slots))
        slots = [slot for postings in rarest for slot in postings.slots if slot not in vectors]
        vectors |= _read(ctx, selection, "slot", slots[:_COMPARED])
    status: Status = "on" if complete else "indexing"
    if not vectors:
        return status, {}
    matrix, direction = (
        as_matrix(list(vectors.values())).astype(np.float32),
        wanted.astype(np.float32),
    )
    cosines = (
        matrix @ direction / (np.linalg.norm(matrix, axis=1) * np.linalg.norm(direction) + 1e-9)
    )
    return status, dict(zip(vectors, cosines.tolist(), strict=True))


def _catch_up(ctx: Context, selection: Selection, model: Model) -> tuple[dict[int, bytes], bool]:
    """Vectors for the newest memories that have none, and whether that leaves none without."""
    rows = ctx.db.rows(UNEMBEDDED, limit=CATCH_UP + 1)
    vectors = {}
    for row in rows[:CATCH_UP]:
        slot = ctx.db.value(
            f"select slot from _memory_index as i where memory_id = :id and {selection.sql}",
            id=row["memory_id"],
            **selection.params,
        )
        if slot is not None:
            queued = ctx.store.deferred_writes.waiting(_SAVE, row["seq"])
            vectors[slot] = queued.get("vector") or model.embed(row["text"])
            ctx.store.deferred_writes.add(
                _SAVE, row["seq"], vector=vectors[slot], model=model.identity
            )
    return vectors, len(rows) <= CATCH_UP


def _read(ctx: Context, selection: Selection, column: str, values: list[int]) -> dict[int, bytes]:
    cursor = ctx.db.connection.execute(
        f"""
        select slot, vector from json_each(:values) as wanted
        cross join _memory_index as i on {column} = wanted.value
        cross join _memory_vectors using (memory_id)
        where vector is not null and {selection.sql}
        """,
        {"values": json.dumps(values), **selection.params},
    )
    return dict(cursor.fetchall())
