"""Digests of everything a write touched, to tell whether a later run of it does the same.

There is one entry per column, so that a column can be excused on its own. A column of ids
has further digests in which automatic ids are counted from the first that the write was
given: unrelated inserts shift those ids without changing what the write means.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from .watch import Table

#: By entry: its digests by variant, or None for an entry that always matches.
Digests = dict[str, dict[str, str] | None]


class Fingerprint:
    def __init__(self) -> None:
        self.automatic_ids: dict[str, range] = {}
        self._hashes: dict[str, dict[str, Any]] = {}

    def add(self, entry: str, value: object, *, variant: str = "") -> None:
        variants = self._hashes.setdefault(entry, {})
        if variant not in variants:
            variants[variant] = hashlib.blake2b(digest_size=12)
        variants[variant].update(repr(value).encode())

    def add_rows(self, entry: str, table: Table, rows: Sequence[Sequence[Any]]) -> None:
        references = {key["child"] for key in table.foreign_keys}.union(table.primary_key)
        for column, values in zip(table.columns, zip(*rows, strict=True), strict=True):
            self.add(f"{entry}/{column}", values)
            if column in references or column.lower().endswith("id"):
                for source, ids in self.automatic_ids.items():
                    counted = [
                        (value - ids.start,) if type(value) is int and value in ids else value
                        for value in values
                    ]
                    self.add(f"{entry}/{column}", counted, variant=f"ids of {source}")

    def digests(self) -> Digests:
        return {
            entry: {variant: digest.hexdigest() for variant, digest in variants.items()}
            for entry, variants in self._hashes.items()
        }


def same_effect(approved: Digests, current: Digests) -> bool:
    return approved.keys() == current.keys() and all(
        _agree(digests, current[entry]) for entry, digests in approved.items()
    )


def excuse_volatile(first: Digests, second: Digests) -> Digests:
    """`first`, less the new values that differ between two runs on the very same rows."""
    return {
        entry: digests if "/after/" not in entry or _agree(digests, second.get(entry)) else None
        for entry, digests in first.items()
    }


def _agree(first: Mapping[str, str] | None, second: Mapping[str, str] | None) -> bool:
    return first is None or second is None or not first.items().isdisjoint(second.items())
