"""Formatting a contact's fields for the pages, and turning the contact form into arguments."""

import re
from contextlib import suppress
from datetime import date

from ...core.errors import Conflict, NotFound
from ...core.text.quoting import count
from ...crm.addresses import read_address
from ...crm.fields import FIELDS
from .forms import Args
from .shell import Call

LABELS = {name: name.replace("_", " ").capitalize() for name in FIELDS} | {
    "title": "Job title",
    "location": "Place",
    "address": "Postal address",
    "keep_in_touch_days": "Cold after",
    "relationship_strength": "Strength",
    "died_on": "Died",
}


def day_in_words(stored: str | None) -> str:
    """Format a stored date that may lack its year, or its day and month."""
    text = stored or ""
    with suppress(ValueError):
        if re.fullmatch(r"(\d{4}|-)-\d\d-\d\d", text):
            day = date.fromisoformat(text.replace("--", "2000-"))
            return f"{day.day} {day:%B} {text[:-6].strip('-')}".strip()
        return f"{date.fromisoformat(f'{text}-01'):%B %Y}"
    return text


def facts(contact: Args) -> dict[str, str]:
    """Return each of a contact's fields as text, by name. An unset field is an empty string."""
    days = contact["keep_in_touch_days"]
    return {name: str(contact[name] or "") for name in FIELDS} | {
        "birthday": day_in_words(contact["birthday"]),
        "died_on": day_in_words(contact["died_on"]),
        "deceased": "yes" if contact["deceased"] else "",
        "keep_in_touch_days": count(days, "day") if days else "",
        "relationship_strength": f"{contact['relationship_strength']} of 10",
    }


def extras(contact: Args) -> list[tuple[str, str]]:
    """Return a label and value for each detail from an import or merge that has no field."""

    def label(name: str) -> str:
        merged = re.fullmatch(r"(.+) of contact \d+", name)
        return f"{LABELS.get(merged[1], merged[1])} (merged)" if merged else name

    return [
        (label(name), str(value))
        for name, value in contact["extra"].items()
        if value and value != contact["nickname"]
    ]


def as_new_contact(args: Args, call: Call) -> Args:
    """Turn the form for a new person into the arguments of `crm.add_contact`.

    An email address that is already in use is refused. The operation would match that contact and
    drop any typed value that differs from theirs.
    """
    emails = _emails(args.get("emails", ""))
    for email in emails:
        with suppress(ValueError, NotFound):
            holder = call("crm.get_contact", contact=read_address(email))
            raise Conflict(
                f"{email} already belongs to {holder['name']}.",
                hint="Edit that person, or leave the address out.",
            )
    # Drop the unticked "deceased" box, so that a date of death is enough by itself.
    given = {name: value for name, value in args.items() if (name, value) != ("deceased", "false")}
    return given | {"emails": emails, "phones": _lines(args.get("phones", ""))}


def as_update(args: Args, call: Call) -> Args:
    """Turn the edit form into the arguments of `crm.update_contact`.

    The form sends whole lists of emails and phones, but the operation takes those to add and
    remove.
    """
    changes = dict(args)
    if changes.get("keep_in_touch_days") == "":
        changes["keep_in_touch_days"] = 0
    for name, read in (("emails", _emails), ("phones", _lines)):
        if name in changes:
            stored = call("crm.get_contact", contact=args.get("contact"))[name]
            had = [one if name == "emails" else one["original"] for one in stored]
            typed = read(changes.pop(name))
            changes[f"add_{name}"] = [one for one in typed if one not in had]
            changes[f"remove_{name}"] = [one for one in had if one not in typed]
    return changes


def _lines(text: str) -> list[str]:
    return [line.strip() for line in str(text).splitlines() if line.strip()]


def _emails(text: str) -> list[str]:
    return _lines(re.sub("[,;]", "\n", str(text)))
