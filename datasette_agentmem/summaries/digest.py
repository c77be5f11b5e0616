"""The morning digest: one message a day, built from each subject's digest sections."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..core.operations.context import Context
from ..core.operations.inputs import Input
from ..core.operations.operation import READ, Audience, operation
from ..core.operations.results import Result
from ..core.operations.subject import DigestSection
from ..core.text.quoting import visible
from ..maintenance import alerts
from .agenda import AgendaItem, items
from .people import others_in

if TYPE_CHECKING:
    from ..core.gate.gate import Gate

_MOST_TODAY, _MOST_LINES, _LINE_CHARS = 15, 5, 120


class Digest(Result):
    #: Empty if there is nothing to say.
    text: str


@operation("digest", effect=READ, audience=Audience.OWNER)
def digest(ctx: Context, args: Input) -> Digest:
    """Show what the morning digest would say now. Nothing is sent."""
    return {"text": _text(_sections(ctx))}


def send_if_due(gate: "Gate") -> str:
    """Queue today's digest at the first upkeep after its hour, unless there is no news."""
    with gate.store.connect() as db:
        if not _is_due(gate.context(db)):
            return "not due"
    with gate.owners_transaction() as ctx:
        if not _is_due(ctx):
            return "not due"
        sections, local = _sections(ctx), ctx.moment.astimezone(ctx.zone)
        told = set(json.loads(ctx.db.state("digest") or "{}").get("told", ()))
        standing = [key for one in sections if one.is_standing for key in one.lines]
        ctx.db.set_state("digest", json.dumps({"day": str(local.date()), "told": standing}))
        if told.issuperset(standing) and all(one.is_standing for one in sections):
            return "nothing to say"
        body = f"{_text(sections)}\n\n{ctx.store.url('-/agentmem')}"
        alerts.queue(ctx, f"Your day: {local:%A} {local.day} {local:%B}", body)
        return "queued"


def _is_due(ctx: Context) -> bool:
    """Return whether the digest's hour has passed and today's digest has not been handled."""
    hour, local = ctx.store.settings.digest_hour, ctx.moment.astimezone(ctx.zone)
    last = json.loads(ctx.db.state("digest") or "{}").get("day")
    return hour is not None and local.hour >= hour and last != str(local.date())


def _sections(ctx: Context) -> list[DigestSection]:
    found = [*_agenda(ctx)]
    found += [section for one in ctx.registry.subjects.values() for section in one.digest(ctx)]
    return sorted((section for section in found if section.lines), key=lambda one: one.position)


def _agenda(ctx: Context) -> Iterator[DigestSection]:
    today = str(ctx.moment.astimezone(ctx.zone).date())
    lines: dict[bool, dict[str, str]] = {True: {}, False: {}}
    for item in items(ctx, days=1, limit=1000):
        lines[item["local"] >= today][f"{item['type']} {item['id']}"] = _line(item, today)
    yield DigestSection(10, "Today", lines[True])
    yield DigestSection(15, "Overdue", dict(reversed(lines[False].items())))


def _line(item: AgendaItem, today: str) -> str:
    day, _, clock = item["local"].partition(" ")
    notes = [
        others_in(item) and f"with {others_in(item)}",
        item["type"] == "birthday" and item["note"],
        (item["type"] == "task" and "due") if day == today else f"since {day}",
    ]
    noted = ", ".join(note for note in notes if note)
    return f"{clock if day == today else ''} {item['title'][:80]}{f' ({noted})' if noted else ''}"


def _text(sections: list[DigestSection]) -> str:
    joined: dict[str, list[str]] = {}
    for section in sections:
        joined.setdefault(section.title, []).extend(section.lines.values())
    paragraphs = []
    for title, lines in joined.items():
        most = _MOST_TODAY if title == "Today" else _MOST_LINES
        shown = [visible(" ".join(line.split()))[:_LINE_CHARS] for line in lines[:most]]
        if len(lines) > most:
            shown.append(f"and {len(lines) - most:,} more")
        paragraphs.append("\n- ".join([title, *shown]))
    return "\n\n".join(paragraphs)
