"""Which file and line a memory came from, for the rules that depend on it."""

import json
import re
from collections.abc import Iterator

from ..core.storage.database import Database
from ..core.text.folding import text_key
from ..formats.note_changes import line_key, readings
from .rows import Memory

#: The `source` that an import gives.
_SOURCE = re.compile(r"(?P<file>.*\.\w+(/.+)?):\d+(?: \(user (?P<user>.*)\))?")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_ENDED_BY_A_LINE = """exists (
  select 1 from memory_lines where memory_id = memories.id and ended_at = superseded_at)"""


def is_from_a_file(source: str | None) -> bool:
    return bool(_SOURCE.fullmatch(source or ""))


def is_from_a_note(source: str | None) -> bool:
    return bool(re.fullmatch(r"(?is).*\.(md|markdown):\d+", source or ""))


def teller(source: str | None) -> str | None:
    """The user that a source names, or else its file."""
    found = _SOURCE.fullmatch(source or "")
    return found["user"] or found["file"] if found else source


def is_undated_copy(db: Database, memory_id: int) -> bool:
    """Whether a memory was imported without a date, and has not been reinforced since."""
    sql = "select source from memories where id = :id and occurred_at = created_at "
    return is_from_a_file(db.value(f"{sql} and not reinforcements", id=memory_id))


def was_ended_by_its_line(db: Database, memory_id: int) -> bool:
    return bool(db.value(f"select {_ENDED_BY_A_LINE} from memories where id = :id", id=memory_id))


def keep_ended(db: Database, ids: list[int]) -> None:
    """Keep these memories ended if their lines were edited, when the successor is forgotten."""
    db.run(
        f"""
        update memories set superseded_by = null
        where id in (select value from json_each(:ids)) and {_ENDED_BY_A_LINE}
        """,
        ids=json.dumps(ids),
    )


def inner_key(line: str) -> str:
    """The key of one line of a longer item."""
    bullet = _BULLET.match(line)
    return line_key(line[bullet.end() if bullet else 0 :])


def lines_said(
    db: Database, memory: Memory, wordings: list[str]
) -> Iterator[tuple[str, str | None]]:
    """Yield the key of each note line behind a memory, without headings, and its subject's key."""
    if memory["kind"] not in ("fact", "episode"):
        return
    sql = "select key, about from memory_lines where memory_id = :id and key is not null"
    known = {row["key"]: row["about"] for row in db.rows(sql, id=memory["id"])}
    yield from known.items()
    for text in wordings:
        whole, *shorter = readings(text)
        if known or is_from_a_note(memory["source"]):
            # If no key was stored, we cannot tell which colon ends the headings, so try each one.
            for line in (one for one in (whole, *shorter) if not known or line_key(one) in known):
                about = known.get(line_key(line))
                yield line_key(line), about
                telling = (one for one in line.split("\n") if len(one.split()) > 2)
                yield from ((inner_key(one), about) for one in telling)
        elif shorter and is_from_a_file(memory["source"]):
            yield line_key(shorter[0]), text_key(text.partition(": ")[0])
