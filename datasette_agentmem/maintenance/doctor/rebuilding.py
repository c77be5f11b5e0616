"""Making again everything that follows from the rows: triggers, indexes, search and summaries."""

from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from ...core.storage.database import Database, quoted
from ...core.storage.files import bundled
from ...core.storage.migrations import migrate
from ...memory.index import THREAD_BITS, text_key
from ..reindex import SEARCH_TABLES, reindex

_OBJECTS = "select name, type, sql from sqlite_master where sql is not null order by rowid"


@cache
def expected_schema() -> dict[str, tuple[str, str]]:
    """The type and SQL of each object that the migrations make."""
    with closing(Database.open(None)) as db:
        migrate(db, Path(), bundled("migrations"))
        return _schema(db)


@cache
def _empty_search_rows() -> dict[str, list[Any]]:
    """What FTS5 keeps for a new search table, and cannot even drop one without."""
    tables = [f"{table}_{part}" for table in SEARCH_TABLES for part in ("config", "data")]
    with closing(Database.open(None)) as db:
        migrate(db, Path(), bundled("migrations"))
        return {name: db.connection.execute(f"select * from {name}").fetchall() for name in tables}


def wrong_objects(db: Database) -> dict[str, str]:
    """The type of each of our objects that is missing or has been changed."""
    found = _schema(db)
    # SQLite rewrites a table's text when it is dumped or altered, so only its presence counts.
    return {
        name: kind
        for name, (kind, sql) in expected_schema().items()
        if name not in found or (kind != "table" and found[name][1].split() != sql.split())
    }


def lost_tables(db: Database) -> list[str]:
    """The missing tables whose rows cannot be worked out again."""
    wrong = wrong_objects(db).items()
    return [name for name, kind in wrong if kind == "table" and not _is_derived(name)]


def restore_objects(db: Database) -> None:
    """Put back our triggers, indexes and views, and the tables that hold only what is derived."""
    # In order of creation, and asking each time: dropping a view drops its triggers too.
    wrong = wrong_objects(db)
    for name, (kind, sql) in expected_schema().items():
        if name in wrong and (kind != "table" or _is_derived(name)):
            db.run(f"drop {kind} if exists {quoted(name)}")
            db.run(sql)
            wrong = wrong_objects(db)


def rebuild(db: Database, now: str) -> None:
    """Call this inside a write transaction. Access times and embeddings are kept."""
    for name, rows in _empty_search_rows().items():
        db.connection.executemany(f"insert or replace into {name} values (?, ?)", rows)
    for table in SEARCH_TABLES:
        config = db.rows(f"select k, v from {table}_config where k != 'version'")
        db.run(f"drop table {table}")
        db.run(expected_schema()[table][1])
        db.run_many(f"insert into {table} ({table}, rank) values (:k, :v)", config)
    db.define(text_key)
    for statement in _REBUILD:
        db.run(statement, now=now)
    reindex(db)


def _is_derived(table: str) -> bool:
    return table in DERIVED or table.startswith(SEARCH_TABLES)


def _schema(db: Database) -> dict[str, tuple[str, str]]:
    return {row["name"]: (row["type"], row["sql"]) for row in db.rows(_OBJECTS)}


#: For each derived table, the part of it that any rebuild must arrive at too.
DERIVED = {
    "memories_fts": "select rowid, text, details, labels, extra_terms from memories_fts",
    "contacts_fts": "select rowid, * from contacts_fts",
    "_memory_index": """
        select memory_id, kind, private_to, valid_from, valid_until, project, text_key
        from _memory_index""",
    "_memory_names": "select * from _memory_names",
    "_memory_vectors": "select memory_id from _memory_vectors order by memory_id",
    # last_at and next_at may be any two neighbours, so the test is that they are neighbours.
    "_contact_summaries": """
        select contact_id, strength, keep_in_touch_days, snoozed_until, emails, tags, name_key,
          last_at = coalesce((select max(occurred_at) from interactions
            where contact_id = summary.contact_id and occurred_at < next_at), ''),
          next_at = coalesce((select min(occurred_at) from interactions
            where contact_id = summary.contact_id and occurred_at > last_at), '~')
        from _contact_summaries as summary""",
    "_cost_days": "select * from _cost_days",
}

_REBUILD = (
    """
    create temp table kept as select id, accessed_at, vector
    from memories
    left join _memory_index as i on i.memory_id = id
    left join _memory_vectors as v on v.memory_id = id and i.text_key = text_key(text)
    """,
    "delete from _memory_index",
    "delete from _memory_names",
    "delete from _memory_vectors",
    f"""
    insert into _memory_index (
      memory_id, slot, kind, private_to, valid_from, valid_until, project, accessed_at
    )
    select id, iif(kind = 'message', 1, -1) * (id << {THREAD_BITS}), kind,
      iif(private, agent, null), occurred_at,
      min(coalesce(expires_at, '~'), coalesce(superseded_at, '~')), project, accessed_at
    from kept join memories using (id)
    """,
    "insert into _reindex_memory select id from memories",
    "update _memory_vectors set vector = kept.vector from kept where kept.id = memory_id",
    "drop table kept",
    "delete from _contact_summaries",
    "insert into _contact_summaries (contact_id, strength) select id, 5 from contacts",
    "insert into _reindex_contact select id from contacts",
    "insert into _recount_contact select id, :now from contacts",
    # The trigger on this row counts the days' costs afresh.
    "update _state set value = value where key = 'timezone'",
)
