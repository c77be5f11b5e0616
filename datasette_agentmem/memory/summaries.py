"""Writing the memories that quote others: the summary of a period, and a conversation's episode.

Triggers mark one as stale when a source changes, and blank it when a source is deleted or made
private. Each is then written from the sources that its own readers may see.
"""

import json
import re
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from ..core.storage.database import Database
from ..core.text.times import local_day
from .rows import snippet

QUOTED_CHARS = 200
_LISTED_EPISODES = 40
_CONVERSATION = re.compile(
    r"A conversation(?:, (?P<title>.*?))?(?: \(\d+ messages?\))?"
    r"(?:: (?P<first>“.*?”|\[forgotten\])(?: It ended: (?P<last>“.*”|\[forgotten\]))?)?"
)
_MESSAGES = """
    from memory_messages cross join memories on id = memory_id
    where session = :session and agent = :agent and (not private or :private)
"""


def refresh(db: Database) -> None:
    # Conversations first, as the summary of their month quotes them.
    stale = """
        select id, text, agent, private, importance, period, session, decisions, lessons
        from _memory_summaries indexed by _memory_summaries_stale
        cross join memories on id = _memory_summaries.memory_id
        left join memory_episodes on memory_episodes.memory_id = id
        where is_stale
    """
    while rows := db.rows(stale):
        for summary in [row for row in rows if not row["period"]] or rows:
            if summary["period"]:
                _write_period(db, summary)
            elif summary["session"]:
                _write_conversation(db, summary)
            db.update("_memory_summaries", summary["id"], is_stale=False)


def reworded(db: Database, memory_id: int) -> set[str]:
    """Return the fields that someone has edited since the summary was last blanked."""
    return set(
        db.column(
            """
            select key from memory_history, json_each(before)
            where memory_id = :id and memory_history.id > coalesce((
              select max(id) from memory_history where memory_id = :id and event = 'withheld'), 0)
            union select field from _revisions where table_name = 'memories' and row_id = :id
              and coalesce(agent, 'owner') = 'owner'
            """,
            id=memory_id,
        )
    )


def title_of(text: str) -> str | None:
    found = _CONVERSATION.fullmatch(text)
    return found["title"] if found else None


def describe(db: Database, title: str | None, **whose: Any) -> str:
    """Describe a conversation by quoting it. `whose` holds its session, agent and privacy."""

    def pick(order: str) -> list[str]:
        return list(
            map(_quotation, db.column(f"select text {_MESSAGES} order by {order} limit 1", **whose))
        )

    about = "A conversation" + (f", {title}" if title else "")
    if not (count := db.value(f"select count(*) {_MESSAGES}", **whose)):
        return about
    # A greeting says little, so the first turn with something in it is preferred.
    (first,) = pick("speaker = 'assistant', length(text) < 20, id")
    (last,) = pick("speaker != 'assistant', id desc")
    ending = f" It ended: {last}" if last != first else ""
    return f"{about} ({count} message{'s' * (count != 1)}): {first}{ending}"


def _quotation(text: str) -> str:
    flat = " ".join(text[: QUOTED_CHARS * 2].split())
    return f"“{flat[:QUOTED_CHARS]}{'…' * (len(flat) > QUOTED_CHARS)}”"


def _write_conversation(db: Database, episode: Any) -> None:
    found = _CONVERSATION.fullmatch(episode["text"])
    if not found or "text" in reworded(db, episode["id"]):
        return
    whose = {name: episode[name] for name in ("session", "agent", "private")}
    said = set(map(_quotation, db.column(f"select substr(text, 1, 1000) {_MESSAGES}", **whose)))
    if found["first"] and {found["first"], found["last"]} <= {*said, None, "[forgotten]"}:
        return
    if not said and db.value(f"select 1 {_MESSAGES}", **whose | {"private": True}):
        whose["private"] = True
    _set(db, episode, text=describe(db, found["title"], **whose), private=whose["private"])


def _write_period(db: Database, summary: Any) -> None:
    linked = db.rows(
        """
        select id, text, agent, private, importance, occurred_at, decisions, lessons, superseded_at
        from _memory_links as link cross join memories on id = linked_id
        left join memory_episodes on memory_episodes.memory_id = id
        where link.memory_id = :id order by occurred_at, id
        """,
        id=summary["id"],
    )
    if not linked:
        db.run("delete from memories where id = :id", id=summary["id"])
        return
    linked = [one for one in linked if not one["superseded_at"]] or linked

    def seen_by(reader: Any) -> list[Any]:
        mine = reader["private"] and reader["agent"]
        return [one for one in linked if not one["private"] or one["agent"] == mine]

    # If the summary's readers can see none of its episodes, it takes the visibility of the first
    # episode.
    audience = summary if seen_by(summary) else linked[0]
    fields = _compose(db, summary["period"], seen_by(audience))
    supplied = reworded(db, summary["id"])
    fields = {name: value for name, value in fields.items() if name not in supplied}
    _set(db, summary, agent=audience["agent"], private=audience["private"], **fields)


def _compose(db: Database, period: str, episodes: list[Any]) -> dict[str, Any]:
    zone = ZoneInfo(db.state("timezone") or "UTC")
    weightiest = sorted(episodes, key=lambda episode: -episode["importance"])[:_LISTED_EPISODES]
    title = period if "W" in period else f"{date.fromisoformat(f'{period}-01'):%B %Y}"
    lines = [f"Summary of {title}:"]
    for episode in (episode for episode in episodes if episode in weightiest):
        opening = re.split(r"(?<=[.!?]) ", " ".join(episode["text"].split()), maxsplit=1)[0]
        lines.append(f"{local_day(episode['occurred_at'], zone)}: {snippet(opening, length=160)}")
    if len(episodes) > len(weightiest):
        lines.append(f"And {len(episodes) - len(weightiest)} more.")
    fields = {"text": "\n".join(lines), "importance": weightiest[0]["importance"]}
    for name in ("decisions", "lessons"):
        points = (str(point) for one in episodes for point in json.loads(one[name] or "[]"))
        fields[name] = json.dumps(list(dict.fromkeys(points)), ensure_ascii=False)
    return fields


def _set(db: Database, summary: Any, **fields: Any) -> None:
    changed = {name: value for name, value in fields.items() if value != summary[name]}
    if points := {name: changed.pop(name) for name in ("decisions", "lessons") if name in changed}:
        db.update("memory_episodes", summary["id"], **points)
    if changed:
        db.update("memories", summary["id"], **changed)
