"""Validating agents' names, and looking up an agent's scopes."""

import json
import re
from functools import lru_cache

from ..errors import InvalidInput, NotFound, Paused, did_you_mean
from ..operations.context import OWNER, OWNER_NAME, Caller
from ..storage.database import Database

ALL_SCOPES = ["*:write"]

# A name is also a file name and part of a URL, on file systems that ignore case.
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_RESERVED = (OWNER_NAME, "root")


def agent_name(name: str) -> str:
    """Validate an agent's name, and return it in lower case."""
    lowered = name.strip().lower()
    if lowered in _RESERVED:
        raise InvalidInput(f"The name {lowered!r} is reserved.", hint="Choose another agent name.")
    if not _NAME.fullmatch(lowered):
        raise InvalidInput(
            f"{name[:80]!r} cannot be an agent's name.",
            hint="Use up to 64 letters, digits, '-' and '_', starting with a letter or digit.",
        )
    return lowered


def find_caller(db: Database, name: str) -> Caller | None:
    if name == OWNER_NAME:
        return OWNER
    scopes = db.value("select scopes from agents where name = :name", name=name)
    return None if scopes is None else _caller(name, scopes)


def active_caller(db: Database, name: str) -> Caller | None:
    """Like `find_caller`, but raise `Paused` if the owner has paused the agent."""
    if name == OWNER_NAME:
        return OWNER
    sql = "select scopes, paused_at from agents where name = :name"
    for scopes, paused_at in db.connection.execute(sql, {"name": name}).fetchall():
        if paused_at:
            raise Paused(
                f"The owner has paused {name}.",
                hint=f"Stop, and tell the owner. They can run `agentmem agents resume {name}`.",
            )
        return _caller(name, scopes)
    return None


def refuse_paused(db: Database, caller: Caller) -> None:
    active_caller(db, caller.name)


def agent_names(db: Database) -> list[str]:
    return db.column("select name from agents")


def require_agent(db: Database, name: str) -> Caller:
    caller = find_caller(db, name)
    if caller is None:
        raise NotFound(
            f"There is no agent {name!r}.",
            hint=did_you_mean(name, agent_names(db)) + f"`agentmem agents add {name}` creates it.",
        )
    return caller


@lru_cache(maxsize=256)
def _caller(name: str, scopes: str) -> Caller:
    return Caller(name, frozenset(json.loads(scopes)))


def create_agent(db: Database, name: str, scopes: list[str], now: str) -> bool:
    """Add an agent, and say whether it is new."""
    return bool(
        db.run(
            """
            insert into agents (name, scopes, created_at) values (:name, :scopes, :now)
            on conflict do nothing
            """,
            name=name,
            scopes=json.dumps(scopes),
            now=now,
        )
    )
