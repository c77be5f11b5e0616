"""Tombstones, which stop forgotten memories from being imported again.

A tombstone is a keyed hash of the text. The key is not stored in the main file.
"""

import hashlib
from functools import cached_property

from ..core.operations.context import Context
from ..core.text.folding import text_key


class Tombstones:
    def __init__(self, ctx: Context, private_to: str | None) -> None:
        """Tombstones of private memories are private too, so other agents cannot detect them."""
        self._ctx = ctx
        self._private_to = private_to or ""

    def has_text(self, text: str) -> bool:
        return self._any_exist and self._has(f"text {text_key(text)}")

    def has_turn(self, turn_key: str) -> bool:
        return self._any_exist and self._has(f"turn {turn_key}")

    def has_line(self, key: str, about: str | None) -> bool:
        """Check a note's line, given the `text_key`s of the line and of its subject.

        The subject matters because something forgotten about one person may still be stored about
        another.
        """
        return self._any_exist and (self._has(f"text {key}") or self._has(f"line {key} {about}"))

    def add_line(self, key: str, about: str | None) -> None:
        for name in (f"line {key} {about}", f"line {key} None") if about else (f"text {key}",):
            self._add(name)

    def add_text(self, text: str) -> None:
        self._add(f"text {text_key(text)}")

    def add_turn(self, turn_key: str) -> None:
        self._add(f"turn {turn_key}")

    def _has(self, name: str) -> bool:
        return bool(
            self._ctx.db.value(
                "select 1 from _forgotten where hash in (:shared, :private)",
                shared=self._hash(name, ""),
                private=self._hash(name, self._private_to),
            )
        )

    def _add(self, name: str) -> None:
        self._ctx.db.run(
            "insert into _forgotten (hash) values (:hash) on conflict do nothing",
            hash=self._hash(name, self._private_to),
        )

    def _hash(self, name: str, private_to: str) -> str:
        return hashlib.blake2b(
            f"{private_to} {name}".encode(), key=self._key, digest_size=16
        ).hexdigest()

    @cached_property
    def _any_exist(self) -> bool:
        return bool(self._ctx.db.value("select 1 from _forgotten limit 1"))

    @cached_property
    def _key(self) -> bytes:
        return self._ctx.store.credentials.secret("forgetting_key").encode()
