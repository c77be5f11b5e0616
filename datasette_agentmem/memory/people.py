"""What is remembered about a person, for their card."""

import json
from collections.abc import Iterable
from typing import Any

from ..core.operations.context import Context
from ..core.operations.subject import Person
from ..core.text.folding import fts_term
from .filters import selection_of
from .index import CURATED
from .mentions import Mentions, is_ordinary
from .rows import snippet
from .timeline import names_of

#: Each look-up reads this many of its newest matches, so the cost does not grow with the store.
_NEWEST = 500
_TEXT_CHARS = 300
_COLUMNS = """
    memories.id, memories.kind, memories.text, occurred_at, pinned, importance,
    (select speaker from memory_messages where memory_id = memories.id) as speaker
"""


def memories_about(ctx: Context, person: Person) -> list[dict[str, Any]]:
    """Pinned and important ones first, then the latest. Messages come after all the rest."""
    names = _with_aliases(ctx, person)
    found = {row["id"]: row for row in _naming(ctx, names)}
    mentions = Mentions(names, person.others)
    # Search each group separately, so that messages or matches for a common word such as "will"
    # cannot use up the whole limit.
    plain = list(filter(is_ordinary, names))
    for group in filter(None, ([name for name in names if name not in plain], plain)):
        for kinds in (f"AND {CURATED}", f"NOT {CURATED}"):
            for row in _having(ctx, group, kinds):
                details = row.pop("details") or ""
                if row["id"] not in found and mentions.are_in(f"{row['text']}\n{details}"):
                    found[row["id"]] = row
    rows = sorted(found.values(), key=_precedence, reverse=True)
    for row in rows:
        del row["pinned"], row["importance"]
        row["text"] = snippet(row["text"], names, _TEXT_CHARS)
    ctx.shows("memories", *found)
    return rows


def _precedence(row: dict[str, Any]) -> tuple[Any, ...]:
    return row["kind"] != "message", row["pinned"], row["importance"], row["occurred_at"], row["id"]


def _with_aliases(ctx: Context, person: Person) -> list[str]:
    """Return the person's names and their entity's aliases, except any that others share."""
    shared = {*person.others, *" ".join(person.others).split()}
    aliases = [
        alias
        for name in person.names
        if " " in name or len(person.names) == 1
        for alias in names_of(ctx, name)
        if alias not in shared
    ]
    return list(dict.fromkeys([*person.names, *aliases]))


def _naming(ctx: Context, names: list[str]) -> list[Any]:
    """Find the triples and entities with one of these names.

    A name that is also an ordinary word, such as Brown, does not count as a triple's object.
    """
    selection = selection_of(ctx)
    return ctx.db.rows(
        f"""
        select distinct {_COLUMNS} from _memory_names
        cross join _memory_index as i using (memory_id)
        cross join memories on memories.id = i.memory_id
        where name_key in (select value from json_each(:names)) and {selection.sql}
          and (role != 'object' or name_key not in (select value from json_each(:plain)))
        order by memories.id desc limit {_NEWEST}
        """,
        names=json.dumps(names),
        plain=json.dumps(list(filter(is_ordinary, names))),
        **selection.params,
    )


def _having(ctx: Context, names: Iterable[str], kinds: str) -> list[Any]:
    selection = selection_of(ctx)
    # Match the words separately and not as a phrase, because a word with a letter such as ł is
    # indexed in a different column.
    any_name = " OR ".join(f"({' '.join(map(fts_term, name.split()))})" for name in names)
    return ctx.db.rows(
        f"""
        select {_COLUMNS}, iif(memories.kind in ('message', 'fact'), null, details) as details
        from memories_fts(:match)
        cross join _memory_index as i on i.memory_id = memories_fts.rowid
        cross join memories on memories.id = i.memory_id
        where {selection.sql} order by memories_fts.rowid desc limit {_NEWEST}
        """,
        match=f"({{text details extra_terms}}: ({any_name})) {kinds}",
        **selection.params,
    )
