"""Who may do what in Datasette itself: the owner browses and repairs; viewers run queries."""

import json
from typing import Any

from datasette.permissions import PermissionSQL

from ..core.storage.schema import RECORDS
from . import NAME
from .instance import DATABASE, instance

_BROWSE = {
    *("view-database", "view-database-download", "view-table", "view-query", "execute-sql"),
    *("store-query", "set-column-type"),
}
_EDIT_ROWS = {"insert-row", "update-row", "delete-row"}
_REPAIR = {*_EDIT_ROWS, "datasette-write", "execute-write-sql"}
# Datasette alters a table by rebuilding it, which silently drops its triggers.
_RESHAPE = {"create-table", "alter-table", "drop-table", "drop-view"}


def rules(datasette: Any, actor: dict[str, Any] | None, action: str) -> list[PermissionSQL]:
    plugin = instance(datasette)
    scratch = [name for name in plugin.databases if name != DATABASE]
    if not plugin.is_owner(actor):
        found = [_on("closed", plugin.databases, allow=False, reason="only the owner may use this")]
        is_viewer = plugin.is_viewer(actor)
        if is_viewer and action == "view-instance":
            return [PermissionSQL.allow(reason="agentmem viewer")]
        if is_viewer and action == "view-query":
            found.append(_canned_queries())
        if plugin.private:
            found.append(PermissionSQL.deny(reason="this instance is the owner's alone"))
        return found
    if action == "view-instance":
        return [PermissionSQL.allow(reason="agentmem owner")]
    if action in _BROWSE:
        browse = _on("open", plugin.databases, allow=True, reason="agentmem owner")
        return [browse, _internal_views()] if action == "view-table" else [browse]
    if action in _RESHAPE:
        return [_on("fixed", plugin.databases, allow=False, reason="agentmem keeps this schema")]
    if action not in _REPAIR:
        return []
    found = [
        _on("repair", [DATABASE], allow=True, reason="agentmem owner"),
        _on("scratch", scratch, allow=False, reason="scratch changes only by approval"),
    ]
    if action in _EDIT_ROWS:
        found.append(
            PermissionSQL(
                sql="""
                select database_name as parent, table_name as child, 0 as allow,
                  'agentmem keeps this table itself' as reason
                from catalog_tables
                where database_name = :agentmem_database and (
                  table_name glob '_*' or table_name glob '*_fts*'
                  or table_name in (select value from json_each(:agentmem_records))
                )
                """,
                params={"agentmem_database": DATABASE, "agentmem_records": json.dumps(RECORDS)},
            )
        )
    return found


def _canned_queries() -> PermissionSQL:
    """Allow only our canned queries. A query that the owner saved may show private memories."""
    return PermissionSQL(
        sql="""
        select database_name as parent, name as child, 1 as allow, 'agentmem viewer' as reason
        from queries where database_name = :agentmem_canned and source = :agentmem_source
        """,
        params={"agentmem_canned": DATABASE, "agentmem_source": NAME},
    )


def _internal_views() -> PermissionSQL:
    """Deny the views that exist only for our triggers, since Datasette cannot hide a view."""
    return PermissionSQL(
        sql="""
        select database_name as parent, view_name as child, 0 as allow, 'internal' as reason
        from catalog_views where database_name = :agentmem_views and view_name glob '_*'
        """,
        params={"agentmem_views": DATABASE},
    )


def _on(key: str, databases: list[str], *, allow: bool, reason: str) -> PermissionSQL:
    return PermissionSQL(
        sql=f"""
        select value as parent, null as child, {int(allow)} as allow,
          :agentmem_{key}_reason as reason
        from json_each(:agentmem_{key})
        """,
        params={f"agentmem_{key}": json.dumps(databases), f"agentmem_{key}_reason": reason},
    )
