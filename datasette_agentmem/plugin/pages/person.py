"""One person: their page, the form that edits them, and merging them with another."""

import re
from datetime import datetime
from typing import Any

from datasette import Request, Response

from ...crm.fields import FIELDS
from .contact_fields import LABELS, as_update, day_in_words, extras, facts
from .forms import Args, Button, Done
from .memory import highlighter, in_full
from .shell import Call, show

TIMELINE_ROWS = 15
MEMORIES = 12
CANDIDATES = 20

_HELPERS = {"labels": LABELS, "facts": facts, "extras": extras, "fields": FIELDS}


async def person(datasette: Any, request: Request) -> Response:
    def read(call: Call) -> dict[str, Any]:
        contact = call("crm.get_contact", contact=request.url_vars["id"])
        who = {"contact": contact["id"]}
        card = call("crm.context", limit=MEMORIES, **who)
        page = request.args.get("page")
        return _HELPERS | {
            "contact": contact,
            "timeline": call("crm.timeline", limit=TIMELINE_ROWS, page=page, **who),
            "memories": in_full(call, card["memories"]) if card["memories"] else [],
            "more_memories": card["memories_matched"] - len(card["memories"]),
            "tasks": card.get("tasks", []),
            "highlight": highlighter(contact["name"]),
            "merges": call("crm.list_merges", **who),
        }

    return await show(datasette, request, "person", read)


async def edit(datasette: Any, request: Request) -> Response:
    def read(call: Call) -> dict[str, Any]:
        contact = call("crm.get_contact", contact=request.url_vars["id"])
        as_typed = {
            "birthday": day_in_words(contact["birthday"]),
            "emails": "\n".join(contact["emails"]),
            "phones": "\n".join(phone["original"] for phone in contact["phones"]),
        }
        return _HELPERS | {"contact": contact, "values": contact | as_typed}

    return await show(datasette, request, "person_edit", read)


async def pick(datasette: Any, request: Request) -> Response:
    """List contacts to merge with. Until a name is typed, it lists the likely duplicates."""

    def read(call: Call) -> dict[str, Any]:
        contact = call("crm.get_contact", contact=request.url_vars["id"])
        typed = request.args.get("q", "").strip()
        found = call("crm.browse", q=typed or contact["name"][:1000], limit=CANDIDATES)
        likely = [] if typed else call("crm.list_merges", contact=contact["id"])["suggestions"]
        others = {row["id"]: row for row in (*likely, *found["rows"]) if row["id"] != contact["id"]}
        return {"contact": contact, "q": typed, "others": others.values(), "more": found["next"]}

    return await show(datasette, request, "person_pick", read)


async def compare(datasette: Any, request: Request) -> Response:
    def read(call: Call) -> dict[str, Any]:
        pair = [call("crm.get_contact", contact=request.url_vars[one]) for one in ("id", "other")]
        suggested = call("crm.list_merges", contact=pair[0]["id"])["suggestions"]
        return _HELPERS | {
            "pair": pair,
            "timelines": [call("crm.timeline", contact=one["id"], limit=3) for one in pair],
            "is_suggested": any(row["id"] == pair[1]["id"] for row in suggested),
        }

    return await show(datasette, request, "person_compare", read)


def _leaving(message: str, back: str) -> Done:
    """Go back to the person's page if the form was on a page below it. Otherwise stay."""
    below = re.match(r"(contacts/\d+)/", back)
    return Done(message, page=below[1] if below else None)


def _resolved(reply: Args, name: str) -> str:
    """Return how a time that was typed in words was read, or "" if it was not typed in words."""
    if not (said := reply.get("times", {}).get(name)):
        return ""
    at = datetime.fromisoformat(said.split()[-1])
    return f"{at:%A} {at.day} {at:%B %Y, %H:%M}"


def _logged(reply: Args, back: str) -> Done:
    at = _resolved(reply, "occurred_at")
    return Done(f"Logged for {at}." if at else "Logged.")


def _snoozed(reply: Args, back: str) -> Done:
    day = day_in_words(reply["ends_on"])
    return Done(f"Snoozed until {day}." if day else "The snooze has ended.")


def _merged(reply: Args, back: str) -> Done:
    if back.startswith("contacts/"):
        return Done(
            "Merged. You can undo it at the foot of this page.", page=f"contacts/{reply['id']}"
        )
    return Done("Merged. You can undo it on their page.")


BUTTONS = {
    "crm.log_interaction": Button(_logged),
    "crm.delete_interaction": Button("It has been removed from the timeline."),
    "crm.snooze_contact": Button(_snoozed),
    "crm.update_contact": Button(lambda reply, back: _leaving("Saved.", back), as_update),
    "crm.delete_contact": Button(lambda reply, back: Done("Deleted.", page="contacts")),
    "crm.merge_contacts": Button(_merged),
    "crm.unmerge_contacts": Button("They are two contacts again."),
    "crm.dismiss_suggestion": Button(
        lambda reply, back: _leaving("They are kept as two people.", back)
    ),
}
