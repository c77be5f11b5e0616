"""auth.db: agents' tokens, the owner's sign-in links and sessions, and the signing secret.

Only hashes of credentials are kept. They are long and random, so a fast hash is enough.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..text.times import format_utc, shift, system_clock
from .pool import Pool

TOKEN_PREFIX = "amem_"
LINK_MINUTES = 60
SESSION_DAYS = 30


def _new_secret() -> str:
    return os.urandom(24).hex()


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Credentials:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    def close(self) -> None:
        self._pool.close()

    @contextmanager
    def issuing_token(self, agent: str) -> Iterator[str]:
        """Yield a new token, which replaces the agent's old one if the block succeeds."""
        token = TOKEN_PREFIX + _new_secret()
        with self._pool.borrow() as db, db.writing():
            db.run(
                """
                insert into tokens (agent, hash, created_at) values (:agent, :hash, :now)
                on conflict (agent) do update set hash = :hash, created_at = :now
                """,
                agent=agent,
                hash=_hash(token),
                now=format_utc(system_clock()),
            )
            yield token

    def revoke_token(self, agent: str) -> None:
        self._write("delete from tokens where agent = :agent", agent=agent)

    def agent_for(self, token: str) -> str | None:
        return self._read("select agent from tokens where hash = :hash", hash=_hash(token))

    def token_created_at(self, agent: str) -> str | None:
        return self._read("select created_at from tokens where agent = :agent", agent=agent)

    def issue_link(self) -> str:
        """Create a single-use sign-in link, and return its secret."""
        return self._issue_sign_in("link", minutes=LINK_MINUTES)

    def redeem_link(self, secret: str) -> str | None:
        """Use up a sign-in link, and return the session that it starts."""
        used = self._write(
            "delete from sign_ins where hash = :hash and kind = 'link' and expires_at > :now",
            hash=_hash(secret),
        )
        return self._issue_sign_in("session", days=SESSION_DAYS) if used else None

    def is_live(self, kind: str, secret: str) -> bool:
        """Whether this is a 'link' or a 'session' that still works."""
        found = self._read(
            "select hash from sign_ins where hash = :hash and kind = :kind and expires_at > :now",
            hash=_hash(secret),
            kind=kind,
            now=format_utc(system_clock()),
        )
        return found is not None

    def end_session(self, secret: str) -> None:
        self._write("delete from sign_ins where hash = :hash", hash=_hash(secret))

    def end_all_sign_ins(self) -> None:
        self._write("delete from sign_ins")

    def secret(self, name: str) -> str:
        """Return a persistent random key, creating it on first use."""
        select = "select value from _state where key = :name"
        if (value := self._read(select, name=name)) is None:
            self._write(
                "insert into _state (key, value) values (:name, :value) on conflict do nothing",
                name=name,
                value=_new_secret(),
            )
            value = self._read(select, name=name)
        return str(value)

    def set_secret(self, name: str, value: str) -> None:
        self._write(
            """
            insert into _state (key, value) values (:name, :value)
            on conflict (key) do update set value = :value
            """,
            name=name,
            value=value,
        )

    def server_url(self) -> str | None:
        """Where the server last listened, for the links that other processes print."""
        return self._read("select value from _state where key = 'server_url'")

    def set_server_url(self, url: str) -> None:
        self.set_secret("server_url", url)

    def _issue_sign_in(self, kind: str, **lifetime: int) -> str:
        secret = _new_secret()
        self._write("delete from sign_ins where expires_at <= :now")
        self._write(
            "insert into sign_ins (hash, kind, expires_at) values (:hash, :kind, :expires_at)",
            hash=_hash(secret),
            kind=kind,
            expires_at=shift(format_utc(system_clock()), **lifetime),
        )
        return secret

    def _read(self, sql: str, **params: Any) -> str | None:
        with self._pool.borrow() as db:
            value: str | None = db.value(sql, **params)
            return value

    def _write(self, sql: str, **params: Any) -> int:
        with self._pool.borrow() as db, db.writing():
            return db.run(sql, now=format_utc(system_clock()), **params)
