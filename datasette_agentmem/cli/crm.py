"""Commands for contacts and interactions."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ..core.text.quoting import count
from . import cli
from .output import say, table
from .passthrough import Decorator, input_command, passthrough
from .session import Reply, Session, as_agent

_DETAILS: dict[str, Any] = {
    "keep_in_touch_days": "--every DAYS",
    "relationship_strength": "--strength",
}


@cli.group()
def contacts() -> None:
    """Manage contacts, log interactions, and see who you have lost touch with."""


def _query(usage: str, days_help: str) -> Decorator:
    """Return a decorator that makes a command for one of the `crm.query` types that list people."""
    days = {"flags": "--days", "help": days_help}
    unused = dict.fromkeys(["query_type", "contact", "contact_email", "search_term"])
    return input_command(contacts, usage, "crm.query", days_threshold=days, **unused)


@_query(
    "cold",
    "Days without an interaction before a contact is cold. Default: the contact's --every, or 60.",
)
@as_agent
def cold(session: Session, /, **args: Any) -> None:
    """List the contacts you have lost touch with, strongest relationships first."""
    session.run("crm.query", _show_contacts, query_type="cold_contacts", **args)


@_query("find", "Only contacts with no interaction in this many days.")
@click.argument("words", nargs=-1)
@as_agent
def find(session: Session, /, words: tuple[str, ...], **args: Any) -> None:
    """Find contacts by words, tags or location.

    With no words or filters, list every contact.
    """
    query_type = "search" if words else "tag_filter"
    term = " ".join(words) or None
    session.run("crm.query", _show_contacts, query_type=query_type, search_term=term, **args)


@_query("recent", "How many days to look back. Default: 30.")
@as_agent
def recent(session: Session, /, **args: Any) -> None:
    """List the contacts you have interacted with recently."""
    session.run("crm.query", _show_contacts, query_type="recent_contacts", **args)


@contacts.command()
@click.argument("contact")
@click.option("-n", "--limit", type=int, help="The most rows to return. Default: 20.")
@as_agent
def history(session: Session, **args: Any) -> None:
    """List the latest interactions with a contact.

    CONTACT is a name, an email address or an id.
    """
    columns = ["id", "occurred_at:when (UTC)", "type", "subject", "summary"]
    session.run(
        "crm.query",
        lambda reply: table(reply, columns, empty="No interactions yet."),
        query_type="contact_history",
        **args,
    )


@contacts.command()
@click.argument("tag")
@click.argument("contacts", metavar="CONTACT...", nargs=-1, required=True)
@click.option("--remove", is_flag=True, help="Remove the tag instead of adding it.")
@as_agent
def tag(session: Session, tag: str, contacts: tuple[str, ...], remove: bool) -> None:
    """Add a tag to one or more contacts, or remove it.

    Each CONTACT is a name, an email address or an id.
    """
    tags = {"remove_tags" if remove else "tags": [tag]}
    session.run(
        "crm.tag_contacts",
        lambda reply: say(f"{reply['added']} added, {reply['removed']} removed."),
        contacts=contacts,
        **tags,
    )


@contacts.command()
@click.argument("path", default="-")
@click.option(
    "--format",
    "form",
    type=click.Choice(["vcard", "csv"]),
    help="Default: csv if PATH ends in csv, otherwise vcard.",
)
@as_agent
def export(session: Session, path: str, form: str | None) -> None:
    """Export every contact as vCard or CSV.

    Without PATH, write to standard output.
    """
    from ..core.storage.files import atomic_write
    from ..formats.export import as_csv, as_vcard

    def everyone(page: Reply) -> Iterator[Reply]:
        yield from page["rows"]
        while page["next"]:
            page = session.client.call("crm.list_contacts", limit=1000, next=page["next"])
            yield from page["rows"]

    first = session.client.call("crm.list_contacts", limit=1000)
    write = as_csv if (form or path.lower()[-3:]) == "csv" else as_vcard
    pieces = (piece.encode() for piece in write(everyone(first)))
    if path == "-":
        sys.stdout.buffer.writelines(pieces)
        return
    with atomic_write(Path(path).resolve()) as draft, draft.open("wb") as file:
        file.writelines(pieces)


def _show_contacts(reply: Reply) -> None:
    for row in reply["rows"]:
        days = row["days_since_contact"]
        row["last"] = {None: "never", 0: "today", 1: "1 day ago"}.get(days, f"{days} days ago")
    columns = ["id", "name", "relationship_strength:strength", "last:last contact", "company"]
    table(reply, [*columns, "emails"], empty="Nobody matches.")
    if reply["truncated"]:
        say(f"At least {reply['matched']:,} match.", dim=True)
    for key, lacking in (("contacts_without_tags", "tags"), ("contacts_without_place", "place")):
        if number := reply.get(key):
            say(f"{count(number, 'contact has', 'contacts have')} no {lacking} to match.", dim=True)
    if reply["mail_until"]:
        say(f"Imported mail goes up to {reply['mail_until'][:10]}.", dim=True)
    for account in reply.get("stale_accounts", ()):
        when = f"since {account['synced_at'][:10]}" if account["synced_at"] else "yet"
        say(f"This may be out of date: {account['name']} is stale, not synced {when}.", fg="yellow")


def _show_added(reply: Reply) -> None:
    say(f"Contact {reply['id']} {reply['outcome']}.")
    if reply["kept"]:
        say(f"Left as they were: {', '.join(reply['kept'])}.")
    for row in reply.get("possible_duplicates", ()):
        details = ", ".join(filter(None, [row["name"], row["company"], *row["emails"][:1]]))
        say(f"This may be contact {row['id']} ({details}): {row['reason']}.")
        say(f"If so: agentmem contacts merge {row['id']} {reply['id']}", dim=True)


def _show_suggestions(reply: Reply) -> None:
    columns = ["id", "name", "company", "other_id", "other_name", "other_company", "reason"]
    table(reply, columns, empty="None.")


passthrough(
    contacts,
    "add NAME",
    "crm.add_contact",
    _show_added,
    emails="-e --email",
    phones="--phone",
    **_DETAILS,
)
passthrough(
    contacts,
    "update CONTACT",
    "crm.update_contact",
    "Contact {id} updated.",
    help="Change a contact's details.\n\nTo clear a field, give it an empty value: --company ''",
    **_DETAILS,
)
passthrough(
    contacts,
    "log CONTACT [TYPE]",
    "crm.log_interaction",
    "Interaction {id} logged.",
    help="Log an email, meeting, call or message with a contact.",
)
passthrough(
    contacts,
    "note CONTACT TEXT...",
    "crm.add_note",
    "Noted for contact {id}.",
    help="Add a dated line to a contact's notes.",
)
passthrough(
    contacts,
    "show CONTACT",
    "crm.context",
    "{text}",
    help="Show a contact's details, open tasks, related memories and latest interactions.",
)
passthrough(
    contacts,
    "snooze CONTACT [UNTIL]",
    "crm.snooze_contact",
    "Done.",
    help="Hide a contact from `agentmem contacts cold` for a while.\n\n"
    'UNTIL is a time such as "in 30 days". Leave it out to end the snooze.',
)
passthrough(contacts, "suggestions", "crm.list_suggestions", _show_suggestions)
passthrough(
    contacts,
    "merge CONTACT OTHER",
    "crm.merge_contacts",
    "Merged. To reverse it: agentmem contacts unmerge {merged_id}",
    help="Merge OTHER into CONTACT.\n\n"
    "By default this needs the owner's approval. `agentmem contacts unmerge` reverses it.",
)
passthrough(contacts, "unmerge ID", "crm.unmerge_contacts", "Contact {id} is back.")
