"""Where scratch files live, and opening one with its limits in force."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..core.storage import inventory
from ..core.storage.database import Database, translate_errors

if TYPE_CHECKING:
    from ..core.storage.store import Store

#: The prefix of internal names, which the agent cannot use.
RESERVED = "_agentmem"
#: Litestream adds tables of its own to any file that it replicates.
RESERVED_PREFIXES = (RESERVED, "_litestream")
RECEIPTS = f"{RESERVED}_receipts"

MAX_VALUE_BYTES = 100_000
# The length limit for internal SQL and for deletes. Logging a row takes more space than the row
# itself, and it must be possible to delete any row that was stored.
MAX_INTERNAL_VALUE_BYTES = 5 * MAX_VALUE_BYTES
MAX_SQL_BYTES = 1_000_000


class ScratchFile(NamedTuple):
    """All that a worker needs to open an agent's database."""

    home: Path
    agent: str
    max_mb: int
    #: A draft's working copy, to open in place of the real file.
    copy: Path | None = None

    @property
    def path(self) -> Path:
        return self.copy or self.home / "scratch" / f"{self.agent}.db"

    @classmethod
    def of(cls, store: "Store", agent: str) -> "ScratchFile":
        return cls(store.home, agent, store.settings.scratch_max_mb)


def scratch_files(store: "Store") -> dict[str, Path]:
    """Return the path of each existing scratch database, by agent."""
    return {path.stem: path for path in sorted((store.home / "scratch").glob("*.db"))}


def open_scratch(
    store: "Store", agent: str, *, create: bool = False
) -> AbstractContextManager[Database]:
    """Open an agent's database in this process. SQL written by an agent must run in a worker."""
    return open_file(ScratchFile.of(store, agent), create=create)


@contextmanager
def open_file(file: ScratchFile, *, create: bool = False) -> Iterator[Database]:
    """Open a scratch file with its limits set.

    If the file does not exist and `create` is false, an empty temporary database is opened instead.
    """
    path = file.path
    if create:
        path.parent.mkdir(mode=0o700, exist_ok=True)
    with translate_errors(path):
        # The authorizer sees a statement only when it is compiled, so none may be cached.
        real = path if create or path.exists() else None
        with inventory.opening(file.home, real) if real and not file.copy else nullcontext():
            opened = Database.open(real, cached_statements=0)
        with closing(opened) as db:
            db.connection.text_factory = lambda data: data.decode(errors="replace")
            db.connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            db.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_INTERNAL_VALUE_BYTES)
            db.connection.setlimit(sqlite3.SQLITE_LIMIT_SQL_LENGTH, MAX_SQL_BYTES)
            db.connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000)
            pages = file.max_mb * 2**20 // db.value("pragma page_size")
            db.run(f"pragma max_page_count = {pages}")
            yield db


def is_agents_own(name: str) -> bool:
    return not name.lower().startswith((*RESERVED_PREFIXES, "sqlite_"))


def own_objects(db: Database, *types: str) -> list[str]:
    """Return the names of the agent's schema objects of these types, such as "table"."""
    rows = db.rows("select type, name from sqlite_master order by name")
    return [row["name"] for row in rows if row["type"] in types and is_agents_own(row["name"])]
