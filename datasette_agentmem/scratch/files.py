"""Where scratch files live, and opening one with its limits in force."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from pydantic import Field

from ..core.errors import Forbidden
from ..core.gate.agents import agent_name, require_agent
from ..core.operations.context import Context
from ..core.operations.inputs import Input, Name
from ..core.storage import inventory
from ..core.storage.database import Database, translate_errors
from ..core.storage.store import Store

#: Starts every name that is ours rather than the agent's.
RESERVED = "_agentmem"
#: Litestream adds tables of its own to any file that it replicates.
NOT_THE_AGENTS = (RESERVED, "_litestream")
RECEIPTS = f"{RESERVED}_receipts"

# A deadline cannot stop a single function call, so no call may be given much to work on.
MAX_VALUE_BYTES = 100_000
# Noting a row takes more room than the row, and whatever was stored must be removable.
ROOMY_BYTES = 5 * MAX_VALUE_BYTES
MAX_SQL_BYTES = 1_000_000


class ScratchInput(Input):
    agent: Name | None = Field(
        None, description="For the owner only: whose database. The default is main."
    )

    def whose(self, ctx: Context) -> str:
        if not ctx.caller.is_owner:
            if self.agent not in (None, ctx.caller.name):
                raise Forbidden(
                    "An agent can use only its own scratch database.", hint="Leave out `agent`."
                )
            return ctx.caller.name
        return require_agent(ctx.db, agent_name(self.agent or "main")).name


def scratch_files(store: Store) -> dict[str, Path]:
    """The files that exist, by agent."""
    return {path.stem: path for path in sorted((store.home / "scratch").glob("*.db"))}


@contextmanager
def open_scratch(store: Store, agent: str, *, create: bool = False) -> Iterator[Database]:
    """The agent's database. Until the file is created, an empty temporary one stands in."""
    path = store.home / "scratch" / f"{agent}.db"
    if create:
        path.parent.mkdir(mode=0o700, exist_ok=True)
    with translate_errors(path):
        # The authorizer sees a statement only when it is compiled, so none may be cached.
        file = path if create or path.exists() else None
        with inventory.opening(store.home, file) if file else nullcontext():
            opened = Database.open(file, cached_statements=0)
        with closing(opened) as db:
            db.connection.text_factory = lambda data: data.decode(errors="replace")
            db.connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            db.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, ROOMY_BYTES)
            db.connection.setlimit(sqlite3.SQLITE_LIMIT_SQL_LENGTH, MAX_SQL_BYTES)
            db.connection.setlimit(sqlite3.SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000)
            pages = store.settings.scratch_max_mb * 2**20 // db.value("pragma page_size")
            db.run(f"pragma max_page_count = {pages}")
            yield db


def is_agents_own(name: str) -> bool:
    return not name.lower().startswith((*NOT_THE_AGENTS, "sqlite_"))


def own_objects(db: Database, *types: str) -> list[str]:
    """The names of the agent's tables, views or indexes."""
    rows = db.rows("select type, name from sqlite_master order by name")
    return [row["name"] for row in rows if row["type"] in types and is_agents_own(row["name"])]
