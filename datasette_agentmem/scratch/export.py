"""Scratch tables in an export. Each is added whole, or not at all."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from ..core.errors import AgentMemError, Forbidden, InvalidInput
from ..core.gate.agents import agent_name
from ..core.operations.record_types import MALFORMED
from ..core.storage.database import Database, quoted
from ..core.storage.store import Store
from ..core.text.jsonable import from_sqlite, to_sqlite
from ..formats.records import Entry, Record, Settled, Skipped
from .files import RESERVED, is_agents_own, open_scratch
from .quota import Quota
from .sandbox import Sandbox

_REFUSED = (InvalidInput, Forbidden, sqlite3.IntegrityError, sqlite3.OperationalError)


def records(db: Database, agent: str) -> Iterator[dict[str, Any]]:
    objects = db.rows(
        """
        select type, name, tbl_name, sql from sqlite_master where sql is not null
        order by type = 'view', tbl_name, type != 'table', name
        """
    )
    for made in (made for made in objects if is_agents_own(made["tbl_name"])):
        name, kind = made["name"], made["type"]
        record = {"record": f"scratch_{kind}", "agent": agent, "name": name, "sql": made["sql"]}
        yield record | _last_id(db, name)
        if kind == "table":
            columns = db.column("select name from pragma_table_info(:name)", name=name)
            listed = ", ".join(map(quoted, columns))
            for row in db.connection.execute(f"select {listed} from {quoted(name)} not indexed"):
                values = dict(zip(columns, map(from_sqlite, row), strict=True))
                yield {"record": "scratch_row", "agent": agent, "table": name, "values": values}


def _last_id(db: Database, table: str) -> dict[str, int]:
    """Return a table's AUTOINCREMENT counter, so that deleted rows' ids are not reused."""
    if not db.value("select 1 from sqlite_master where name = 'sqlite_sequence'"):
        return {}
    # The columns are read by position, as SQLite does, because no check detects damage to their
    # names.
    last_ids = dict(db.connection.execute("select * from sqlite_sequence"))
    return {"last_id": last_ids[table]} if table in last_ids else {}


def taken_aside(store: Store, entries: Iterable[Record]) -> Iterator[Record]:
    """Import the scratch tables among some records, and yield an outcome in place of each.

    Other records pass through. Scratch tables are in their own files, so they are written between
    the main file's transactions.
    """
    tables: dict[tuple[str, str], Any] = {}
    for key, group in groupby(entries, _scratch_object):
        if key is None:
            yield from group
            continue
        pieces: Iterator[Any] = iter(group)
        first = next(pieces)
        if first.data["record"] == "scratch_table":
            tables[key] = first.data.get("sql")
        try:
            if _add(store, first.data, (entry.data for entry in pieces), tables):
                yield Settled(line=first.line)
            else:
                yield Skipped(
                    line=first.line, reason=f"{key[0]} already has {key[1]}, left as it is"
                )
        except (*_REFUSED, *MALFORMED) as error:
            why = error.message if isinstance(error, AgentMemError) else repr(error)
            yield Skipped(line=first.line, reason="could not be stored", warnings=[why])


def _scratch_object(entry: Any) -> tuple[str, str] | None:
    data = entry.data if isinstance(entry, Entry) and isinstance(entry.data, dict) else {}
    if not str(data.get("record")).startswith("scratch_"):
        return None
    return str(data.get("agent")), str(data.get("name", data.get("table")))


def _add(store: Store, made: Any, rows: Iterable[Any], tables: dict[tuple[str, str], Any]) -> bool:
    with open_scratch(store, agent_name(made["agent"]), create=True) as db:
        # Tables come in the order of their names, so a row may come before the one it refers to.
        db.run("pragma foreign_keys = off")
        with db.writing():
            known = "select 1 from sqlite_master where name = :name collate nocase"
            if db.value(known, name=made["name"]):
                return False
            if not made["sql"].lower().startswith("create "):
                raise ValueError("its sql does not create anything")
            budget = Quota(seconds=600, file_mb=store.settings.scratch_max_mb)
            with Sandbox(db, budget, trusted_prefix=RESERVED).run(made["sql"], {}):
                pass
            indexed = db.one(
                "select name, sql from sqlite_master where name = "
                "(select tbl_name from sqlite_master where name = :name and type = 'index')",
                name=made["name"],
            )
            if indexed and tables.get((made["agent"], indexed["name"])) != indexed["sql"]:
                raise InvalidInput(f"{made['name']} is for another {indexed['name']}.", hint="")
            if "last_id" in made:
                db.run("insert into sqlite_sequence values (:name, :last_id)", **made)
            for row in rows:
                values = {name: to_sqlite(value) for name, value in row["values"].items()}
                db.insert_row(made["name"], values)
    return True
