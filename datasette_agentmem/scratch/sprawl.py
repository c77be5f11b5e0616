"""Detecting when two tables probably store the same kind of data."""

import re
from dataclasses import dataclass

from ..core.changes.steps import Step
from ..core.storage.database import Database
from ..core.text.folding import words
from .files import own_objects

# Words that mark a version or copy of a table, and do not describe its contents.
_QUALIFIERS = re.compile(
    r"list|data|table|tbl|info|record|new|old|tmp|temp|copy|backup|bak|archive|final|draft|test"
    r"|all|my|main|master|current|latest|raw|clean|full|tracker|tracking|[vq]|\d+|[a-z]{4,}ed"
    r"|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?(ember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?"
)
# Columns that any table may have.
_ROUTINE = re.compile(
    r"id|uuid|pk|key|(created|updated|modified|added|deleted)(at|on|by)?|timestamp"
)
# Columns too vague to be evidence on their own.
_VAGUE = {"name", "title", "status", "note", "description", "type", "value", "date", "url", "tag"}


@dataclass(frozen=True)
class TableShape:
    name: str
    columns: tuple[str, ...]
    #: The tables that its foreign keys point to.
    parents: tuple[str, ...] = ()

    @classmethod
    def proposed(cls, step: Step) -> "TableShape":
        return cls(step["table"], tuple(column.split()[0] for column in step["columns"]))


def read_shapes(db: Database) -> list[TableShape]:
    return [
        TableShape(
            name,
            tuple(db.column("select name from pragma_table_info(:name)", name=name)),
            tuple(
                db.column('select lower("table") from pragma_foreign_key_list(:name)', name=name)
            ),
        )
        for name in own_objects(db, "table")
    ]


def resemblance(first: TableShape, second: TableShape) -> str | None:
    """Describe how two tables are alike, or return None if they are not."""
    if first.name.lower() in second.parents or second.name.lower() in first.parents:
        return None
    ways = []
    one, other = sorted((_topic(first.name), _topic(second.name)), key=len)
    # The last word names the rows: sales_leads contains leads, but lead_notes does not.
    if one and one[-1] == other[-1] and set(one) <= set(other):
        ways.append("a similar name")
    ours, theirs = _columns(first), _columns(second)
    shared, either = ours.keys() & theirs.keys(), ours.keys() | theirs.keys()
    telling = {column for column in shared - _VAGUE if not column.endswith("id")}
    mostly = len(shared) >= 0.6 * len(either) or len(shared) >= max(3, min(len(ours), len(theirs)))
    if mostly and len(shared) >= (2 if telling else 4):
        ways.append("the columns " + ", ".join(sorted(ours[key] for key in shared)[:6]))
    return " and ".join(ways) or None


def _topic(name: str) -> list[str]:
    found = _singular_words(name)
    return [word for word in found if not _QUALIFIERS.fullmatch(word)] or found[:1]


def _columns(shape: TableShape) -> dict[str, str]:
    keyed = {"".join(_singular_words(column)): column for column in shape.columns}
    return {key: column for key, column in keyed.items() if not _ROUTINE.fullmatch(key)}


def _singular_words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", " ", name)
    return [
        re.sub(r"(?<=ss|sh|ch)es$|(?<=x)es$|(?<=..[^su])s$", "", re.sub(r"(?<=..)ies$", "y", word))
        for word in words(spaced)
    ]
