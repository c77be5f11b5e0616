"""Selecting the memories that a read considers, by visibility, validity and filters."""

import json
from dataclasses import dataclass, replace
from typing import Any

from pydantic import Field

from ..core.operations.context import Context
from ..core.operations.inputs import EndTime, Input, Line, Name, Time, Words
from ..core.text.tags import has_tags
from .kinds import Kind


class Filters(Input):
    kinds: Words[Kind] = Field(default=[], description="Only these kinds. The default is all.")
    project: Line | None = None
    category: Line | None = None
    tags: Words[Name] = Field(default=[], description="Only memories that have all of these.")
    agent: Line | None = Field(None, description="Only what this agent wrote.")
    session: Line | None = Field(None, description="Only the messages of this conversation.")
    since: Time = Field(None, description="Only what happened from then on, such as 'last week'.")
    until: EndTime = Field(None, description="Only what happened up to this time or day.")
    as_of: EndTime = Field(None, description="What held at this time or day, rather than now.")
    include_history: bool = Field(False, description="Include what is superseded or expired.")


@dataclass(frozen=True)
class Selection:
    """A condition on `_memory_index as i`, with its parameters."""

    sql: str
    params: dict[str, Any]
    #: Whether it may well exclude most of the store.
    is_narrow: bool = False
    has_messages: bool = True

    def within_project(self, project: str | None) -> "Selection":
        """Also leaves out what belongs to any other project."""
        return self._and("coalesce(i.project = :within, true)", within=project) if project else self

    def outside_session(self, session: str | None) -> "Selection":
        said_in = "select 1 from memory_messages where memory_id = i.memory_id and session = :apart"
        return self._and(f"not exists ({said_in})", apart=session) if session else self

    def _and(self, sql: str, **params: str) -> "Selection":
        return replace(self, sql=f"{self.sql} and {sql}", params=self.params | params)


def readable(ctx: Context) -> Selection:
    if ctx.caller.is_owner:
        return Selection("true", {})
    return Selection(
        "(i.private_to is null or i.private_to = :reader)", {"reader": ctx.caller.name}
    )


def selection_of(ctx: Context, filters: Filters | None = None) -> Selection:
    """With no filters: all that the caller may see and that holds now."""
    seen = readable(ctx)
    if filters is None:
        return Selection(f"{seen.sql} and i.valid_until > :at", seen.params | {"at": ctx.now})
    of_row = "(select {} from memories where id = i.memory_id)".format
    wanted = {
        "at": ("i.valid_until > :at", not filters.include_history and (filters.as_of or ctx.now)),
        "as_of": ("i.valid_from <= :as_of", filters.as_of),
        "since": ("i.valid_from >= :since", filters.since),
        "until": ("i.valid_from <= :until", filters.until),
        "project": ("i.project = :project", filters.project),
        "category": (of_row("category = :category"), filters.category),
        "writer": (of_row("agent = :writer"), (filters.agent or "").lower()),
        "session": (
            "i.memory_id in (select memory_id from memory_messages where session = :session)",
            filters.session,
        ),
        "tags": (of_row("has_tags(tags, :tags)"), ",".join(filters.tags)),
    }
    if len(filters.kinds) == 1:
        wanted["kinds"] = ("i.kind = :kinds", filters.kinds[0])
    elif filters.kinds:
        wanted["kinds"] = ("instr(:kinds, i.kind)", json.dumps(filters.kinds))
    if filters.tags:
        ctx.db.define(has_tags)
    used = {name: pair for name, pair in wanted.items() if pair[1]}
    return Selection(
        " and ".join([seen.sql, *(sql for sql, _ in used.values())]),
        seen.params | {name: value for name, (_, value) in used.items()},
        is_narrow=bool(used.keys() - {"at"}),
        has_messages=not filters.kinds or "message" in filters.kinds,
    )
