"""Correcting datasette-write's "Update using SQL" for our tables.

Its own statement sets generated columns, and its form shows 0 as a blank, which a STRICT table
refuses or stores as null. The form and the write are still datasette-write's.
"""

from typing import Any
from urllib.parse import urlencode

from datasette import Request
from datasette.utils import await_me_maybe

from ..core.storage.database import quoted
from .connections import is_kept_by_us
from .instance import DATABASE

_LABEL = "Update using SQL"


async def with_working_update(
    datasette: Any, request: Request, database: str, table: str, row: Any, actions: list[Any]
) -> list[dict[str, Any]]:
    links = []
    for given in actions:
        for link in await await_me_maybe(given) or ():
            if database != DATABASE or link.get("label") != _LABEL:
                links.append(link)
            elif not is_kept_by_us([table]):
                links.append(link | {"href": await _form(datasette, request, table, dict(row))})
    return links


async def _form(datasette: Any, request: Request, table: str, row: dict[str, Any]) -> str:
    # Unlike table_xinfo, this leaves out generated columns.
    columns = await datasette.get_database(DATABASE).execute(
        'select name, "notnull", pk from pragma_table_info(:table)', {"table": table}
    )
    keys = [name for name, _, is_key in columns.rows if is_key] or ["rowid"]
    fields, assignments = {}, []
    for name, is_required, is_key in columns.rows:
        if is_key or isinstance(row[name], bytes):
            continue
        text = "" if row[name] is None else str(row[name])
        is_long = "\n" in text or "\r" in text
        field = f"{name}_textarea" if is_long else "_sql" if name == "sql" else name
        fields[field] = text
        # A browser ends each line of a text area with both characters.
        value = f"replace(:{field}, char(13, 10), char(10))" if is_long else f":{field}"
        if not is_required and row[name] != "":
            value = f"nullif({value}, '')"
        assignments.append(f"{quoted(name)} = {value}")
    # The key is written into the SQL. As a parameter it would be a disabled form field, which is
    # only submitted if the page's script has run.
    where = " and ".join(f"{quoted(key)} = {_literal(row[key])}" for key in keys)
    sql = f"update {quoted(table)} set\n  " + ",\n  ".join(assignments) + f"\nwhere {where}"
    title = f"Update {table} where {', '.join(f'{key}={row[key]}' for key in keys)}"
    base_url = datasette.setting("base_url")
    row_page = datasette.urls.path(request.path.removeprefix(base_url))
    fields |= {
        "sql": sql,
        "_redirect_to": datasette.sign(str(row_page), "redirect_to"),
        "_title": datasette.sign(title, "query_title"),
    }
    return f"{datasette.urls.database(DATABASE)}/-/write?{urlencode(fields)}"


def _literal(value: Any) -> str:
    return "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)
