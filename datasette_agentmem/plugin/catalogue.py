"""Showing the store in Datasette: attaching it, describing its tables, adding canned queries.

Each subject's `metadata.yml` has `queries` and `tables`, as Datasette's own does, and may have
`filters`, `links`, `row_pages`, `table_pages` and `lists`. The user's settings take precedence.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from datasette.utils import StartupError

from ..app import build_registry
from ..core.operations.reports import Report
from ..core.storage.files import bundled
from ..core.storage.integrity import unreadable
from ..core.storage.store import Store
from ..scratch.files import scratch_files
from . import NAME
from .instance import DATABASE, instance
from .logs import QuietDatabase

_TABLE_CONFIG = ("facets", "fts_pk", "fts_table", "hidden", "label_column", "sort", "sort_desc")


_REGISTRY = build_registry()

logger = logging.getLogger(__name__)


def reports() -> dict[str, Report]:
    """The canned queries, by name."""
    return _REGISTRY.reports


async def is_canned(datasette: Any, name: str) -> bool:
    """Whether this is one of our canned queries, and the user has not replaced it."""
    stored = name in reports() and await datasette.get_query(DATABASE, name)
    return bool(stored and stored.sql == reports()[name].canned_sql)


def filters(query: str) -> dict[str, dict[str, Any]]:
    """Return each parameter's `label`, and what leaving it `blank` means if that is described."""
    described = declared("filters").get(query, {})
    return {
        name: {"label": name.replace("_", " ").capitalize()} | described.get(name, {})
        for name in reports()[query].parameters
    }


def bundled_metadata() -> dict[str, Any]:
    return _read(bundled("metadata.yml"))


def declared(part: str) -> dict[str, Any]:
    """One part of every subject's metadata, such as each query's title and description."""
    return _merged().get(part, {})


@cache
def _merged() -> dict[str, dict[str, Any]]:
    merged: dict[str, dict[str, Any]] = {}
    for package in _REGISTRY.subjects:
        file = files(package) / "metadata.yml"
        for part, entries in _read(file).items() if file.is_file() else ():
            merged.setdefault(part, {}).update(entries)
    return merged


def _read(file: Any) -> dict[str, Any]:
    text = file.read_text(encoding="utf-8")
    loaded: dict[str, Any] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return loaded


async def publish(datasette: Any) -> None:
    _attach(datasette, instance(datasette).store.path)
    await datasette.refresh_schemas(force=True)
    await attach_scratch(datasette)
    about = bundled_metadata()["databases"][DATABASE]["description"]
    if "description" not in await datasette.get_database_metadata(DATABASE):
        await datasette.set_database_metadata(DATABASE, "description", about)
    for table, description in declared("tables").items():
        await _describe_table(datasette, table, description)
    for table in (*_REGISTRY.search_tables, "sqlite_sequence"):
        await _describe_table(datasette, table, {"description": "Kept by SQLite.", "hidden": True})
    await _add_queries(datasette)


def _attach(datasette: Any, path: Path) -> None:
    if datasette.crossdb:
        raise StartupError(f"{NAME} cannot keep its databases private under --crossdb.")
    # Datasette puts the path in a URI without escaping it.
    if set("?#%") & set(str(path)):
        raise StartupError(f"Datasette cannot open {path}: choose a home without ?, # or % in it.")
    home = path.parent.resolve()
    for name, database in datasette.databases.items():
        file = Path(database.path).resolve() if database.path else None
        if name == DATABASE and file == path.resolve() and database.is_mutable:
            continue
        ours = file and (
            file in (path.resolve(), home / "auth.db")
            or file.parent in (home / "scratch", home / "backups")
        )
        if name == DATABASE or ours:
            raise StartupError(
                f"{NAME} attaches its own files, as {DATABASE!r}. "
                f"Start Datasette without {database.path or name}."
            )
    if DATABASE not in datasette.databases:
        datasette.add_database(
            QuietDatabase(datasette, path=str(path), is_mutable=True), name=DATABASE
        )


async def _describe_table(datasette: Any, table: str, described: dict[str, Any]) -> None:
    config = datasette.config
    for key in ("databases", DATABASE, "tables", table):
        config = config.setdefault(key, {})
    sorted_by_user = "sort" in config or "sort_desc" in config
    for key in _TABLE_CONFIG:
        if key in described and not (key.startswith("sort") and sorted_by_user):
            config.setdefault(key, described[key])

    if "description" not in await datasette.get_resource_metadata(DATABASE, table):
        await datasette.set_resource_metadata(
            DATABASE, table, "description", described["description"]
        )
    for column, text in described.get("columns", {}).items():
        if not await datasette.get_column_metadata(DATABASE, table, column):
            await datasette.set_column_metadata(DATABASE, table, column, "description", text)
    for column, kind in described.get("column_types", {}).items():
        if await datasette.get_column_type(DATABASE, table, column) is None:
            await datasette.set_column_type(DATABASE, table, column, kind)


async def _add_queries(datasette: Any) -> None:
    # A persistent internal database may still hold the queries of another version of ours.
    await datasette.get_internal_database().execute_write(
        "delete from queries where source = :source", {"source": NAME}
    )
    for report in reports().values():
        if await datasette.get_query(DATABASE, report.name) is None:
            await datasette.add_query(
                DATABASE,
                report.name,
                report.canned_sql,
                parameters=report.parameters,
                hide_sql=True,
                is_trusted=True,
                source=NAME,
                **declared("queries")[report.name],
            )


class _Scratch(QuietDatabase):
    def __init__(self, datasette: Any, path: Path, inode: int) -> None:
        # Only mode="ro" stops every way that Datasette and its plugins have of writing.
        super().__init__(datasette, path=str(path), is_mutable=True, mode="ro")
        self.inode = inode


@lru_cache(maxsize=1024)
def _is_readable(path: Path, *version: int) -> bool:
    """Check a scratch file. `version` is part of the cache key, so a changed file is rechecked."""
    if problem := unreadable(path):
        logger.warning("%s It is not being served. Run `agentmem doctor`.", problem)
    return not problem


def _servable(store: Store) -> Iterator[tuple[str, tuple[Path, int]]]:
    """Yield the scratch files that can be read.

    Most Datasette pages read every attached schema, so one damaged file would break them all.
    """
    for agent, path in scratch_files(store).items():
        with suppress(OSError):
            file = path.stat()
            if _is_readable(path, file.st_ino, file.st_size, file.st_ctime_ns):
                yield f"scratch_{agent}", (path, file.st_ino)


async def attach_scratch(datasette: Any) -> None:
    """Attach and detach scratch databases to match the files, which other processes may change."""
    plugin = instance(datasette)
    files = dict(_servable(plugin.store))
    gone = [
        name
        for name in plugin.databases[1:]
        if name not in files or datasette.databases[name].inode != files[name][1]
    ]
    for name in gone:
        datasette.remove_database(name)
        plugin.databases.remove(name)
    new = [name for name in files if name not in datasette.databases]
    for name in new:
        # Listed first, so that it is never attached without our permission rules.
        plugin.databases.append(name)
        datasette.add_database(_Scratch(datasette, *files[name]), name=name)
    for name in new:
        description = f"The tables that {files[name][0].stem} keeps. They change only by approval."
        await datasette.set_database_metadata(name, "description", description)
    if new or gone:
        await datasette.refresh_schemas(force=True)
