"""Showing each scratch database in Datasette, from the moment its file exists."""

from typing import Any

from datasette.database import Database

from ..scratch.files import scratch_files
from .instance import instance


async def attach_scratch(datasette: Any) -> None:
    """Match the attached databases to the files, which any process may have created."""
    plugin = instance(datasette)
    files = {f"scratch_{agent}": path for agent, path in scratch_files(plugin.store).items()}
    new = [name for name in files if name not in datasette.databases]
    gone = [name for name in plugin.databases[1:] if name not in files]
    for name in gone:
        datasette.remove_database(name)
        plugin.databases.remove(name)
    for name in new:
        # Listed first, so that it is never attached without our permission rules.
        plugin.databases.append(name)
        # Only mode="ro" stops every way that Datasette and its plugins have of writing.
        database = Database(datasette, path=str(files[name]), is_mutable=True, mode="ro")
        datasette.add_database(database, name=name)
    for name in new:
        description = f"The tables that {files[name].stem} keeps. They change only by approval."
        await datasette.set_database_metadata(name, "description", description)
    if new or gone:
        await datasette.refresh_schemas(force=True)
