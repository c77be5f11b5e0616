"""Digests of everything that a write touched, to tell whether running it again does the same.

Each column has its own entry, so that one column can be left out of the comparison. A column of ids
has additional digests, in which automatic ids are counted from the first one that the write was
given. Unrelated inserts shift those ids without changing what the write means.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from ..storage.schema import Table

#: Maps each entry to its digests by variant, or to None if it is left out of the comparison.
Digests = dict[str, dict[str, str] | None]
_EMPTY = "empty"


class Fingerprint:
    def __init__(self) -> None:
        self.automatic_ids: dict[str, range] = {}
        #: About how many bytes the values come to.
        self.size = 0
        self._hashes: dict[str, dict[str, Any]] = {}
        self._is_empty: dict[str, bool] = {}
        self._is_zero: dict[str, bool] = {}

    def add(self, entry: str, value: object, *, variant: str = "") -> None:
        variants = self._hashes.setdefault(entry, {})
        if variant not in variants:
            variants[variant] = hashlib.blake2b(digest_size=12)
        variants[variant].update(written := repr(value).encode())
        self.size += 0 if variant else len(written)

    def add_changes(self, entry: str, table: Table, pairs: Sequence[tuple[Any, Any]]) -> None:
        """Each pair is a row's old and new values. One side is None in all of them, or in none."""
        for side, rows in zip(("before", "after"), zip(*pairs, strict=True), strict=True):
            if rows[0] is not None:
                self.add_rows(f"{entry}/{side}", table, rows)

    def add_rows(self, entry: str, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        for column, values in zip(table.columns, zip(*rows, strict=True), strict=True):
            name = f"{entry}/{column}"
            self.add(name, values)
            self._is_empty[name] = self._is_empty.get(name, True) and set(values) == {None}
            self._is_zero[name] = self._is_zero.get(name, True) and set(values) == {0}
            for source, ids in self.automatic_ids.items():
                if _may_hold_ids(table, column, source):
                    counted = [_counted_from(ids, value) for value in values]
                    self.add(name, counted, variant=f"ids of {source}")

    def digests(self) -> Digests:
        return {
            entry: {variant: digest.hexdigest() for variant, digest in variants.items()}
            | ({_EMPTY: ""} if self._is_empty.get(entry) else {})
            | ({_EMPTY: variants[""].hexdigest()} if self._is_zero.get(entry) else {})
            for entry, variants in self._hashes.items()
        }


class ExactFingerprint(Fingerprint):
    """A fingerprint for drafts, whose later statements may use ids from their earlier ones.

    Ids must therefore match exactly. It is a sum of digests, so that one row's digest can be
    subtracted again.
    """

    def __init__(self) -> None:
        super().__init__()
        self.total = 0

    def include(self, total: int, size: int) -> None:
        self.total += total
        self.size += size

    def add(self, entry: str, value: object, *, variant: str = "") -> None:
        self.total += int.from_bytes(hashlib.sha256(repr((entry, value)).encode()).digest())

    def add_changes(self, entry: str, table: Table, pairs: Sequence[tuple[Any, Any]]) -> None:
        for old, new in pairs:
            digest, size = digest_change(table, old, new)
            self.include(int.from_bytes(digest), size)

    def digests(self) -> Digests:
        return {"exact": {"": f"{self.total:x}"}}


def digest_change(table: Table, old: Any, new: Any) -> tuple[bytes, int]:
    """The digest of a change to one row, and about how many bytes its values come to."""
    written = repr((old, new)).encode()
    return hashlib.sha256(repr((table.name, table.columns)).encode() + written).digest(), len(
        written
    )


def _may_hold_ids(table: Table, column: str, source: str) -> bool:
    """Whether a column can refer to the rows of `source`. Agents often declare no foreign key."""
    if parents := {key["parent"].lower() for key in table.foreign_keys if key["child"] == column}:
        return source.lower() in parents
    if source == table.name:
        return table.primary_key == [column] or column.lower().startswith("parent")
    return True


def _counted_from(ids: range, value: Any) -> Any:
    number = int(value) if type(value) is str and len(value) < 19 and value.isdecimal() else value
    return (number - ids.start,) if type(number) is int and number in ids else value


def same_effect(approved: Digests, current: Digests) -> bool:
    """Compare two fingerprints, ignoring a new column that is null or 0 in all of the rows."""
    added = (current[entry] or {} for entry in current.keys() - approved.keys())
    return (
        approved.keys() <= current.keys()
        and all(_EMPTY in one for one in added)
        and all(_agree(digests, current[entry]) for entry, digests in approved.items())
    )


def excuse_volatile(first: Digests, second: Digests) -> Digests:
    """Return `first` without the columns whose new values are not deterministic.

    The two fingerprints come from running the same write twice on the same rows.
    """
    return {
        entry: digests if "/after/" not in entry or _agree(digests, second.get(entry)) else None
        for entry, digests in first.items()
    }


def _agree(first: Mapping[str, str] | None, second: Mapping[str, str] | None) -> bool:
    return first is None or second is None or not first.items().isdisjoint(second.items())
