"""Everyday CRM commands."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from . import cli
from .output import say, table
from .session import Command, Reply, Session, as_agent, with_options


@cli.group()
def contacts() -> None:
    """Add people, log contact with them, and see who has gone cold."""


def _narrowing(days_help: str) -> Callable[[Command], Command]:
    return with_options(
        click.option("--days", "days_threshold", type=int, help=days_help),
        click.option("-t", "--tag", "tags", multiple=True, help="Only people with this tag."),
        click.option("--location", help="Only people in this place."),
        click.option("-n", "--limit", type=int),
    )


@contacts.command()
@click.argument("name")
@click.option("-e", "--email", "emails", multiple=True, help="Repeat it for several.")
@click.option("--phone", "phones", multiple=True, help="Repeat it for several.")
@click.option("--company")
@click.option("--title")
@click.option("--birthday", help="As 1974-11-02, or --birthday=--11-02.")
@click.option("--every", "keep_in_touch_days", type=int, metavar="DAYS", help="Keep in touch.")
@click.option("--location")
@click.option("--strength", "relationship_strength", type=int, help="1 (distant) to 10 (close).")
@click.option("--notes")
@click.option("-t", "--tag", "tags", multiple=True, help="Repeat it for several.")
@as_agent
def add(session: Session, **args: Any) -> None:
    """Add a contact, or fill in the one who has that address."""

    def show(reply: Reply) -> None:
        say(f"Contact {reply['id']} {reply['outcome']}.")
        if reply["kept"]:
            say(f"Left as they were: {', '.join(reply['kept'])}.")

    session.run("crm.add_contact", show, **args)


@contacts.command()
@click.argument("contact")
@click.argument("type", required=False)
@click.option("--at", "occurred_at", help="When. Default: now.")
@click.option("--subject")
@click.option("--summary")
@as_agent
def log(session: Session, **args: Any) -> None:
    """Log an interaction with CONTACT, an id or an address.

    TYPE is email_sent, email_received, meeting, call or message.
    """
    session.run("crm.log_interaction", lambda r: say(f"Interaction {r['id']} logged."), **args)


@contacts.command()
@_narrowing("How long a silence is cold. Default: 60.")
@as_agent
def cold(session: Session, **args: Any) -> None:
    """Show who you have not been in touch with, closest first."""
    session.run("crm.query", _show_contacts, query_type="cold_contacts", **args)


@contacts.command()
@click.argument("words", nargs=-1)
@_narrowing("Only people not in touch within this many days.")
@as_agent
def find(session: Session, words: tuple[str, ...], **args: Any) -> None:
    """Find contacts by words, tags or place. With none of them, list everyone."""
    query_type = "search" if words else "tag_filter"
    term = " ".join(words) or None
    session.run("crm.query", _show_contacts, query_type=query_type, search_term=term, **args)


@contacts.command()
@click.argument("contact")
@click.option("-n", "--limit", type=int)
@as_agent
def history(session: Session, **args: Any) -> None:
    """Show the latest interactions with CONTACT, an id or an address."""
    columns = ["id", "occurred_at:when (UTC)", "type", "subject", "summary"]
    session.run(
        "crm.query",
        lambda reply: table(reply, columns, empty="No interactions yet."),
        query_type="contact_history",
        **args,
    )


@contacts.command()
@_narrowing("How far back. Default: 30.")
@as_agent
def recent(session: Session, **args: Any) -> None:
    """Show who you have been in touch with lately."""
    session.run("crm.query", _show_contacts, query_type="recent_contacts", **args)


@contacts.command()
@click.argument("contact")
@as_agent
def show(session: Session, contact: str) -> None:
    """Show who CONTACT is, and their latest interactions."""
    session.run("crm.context", lambda reply: say(reply["text"]), contact=contact)


@contacts.command()
@click.argument("contact")
@click.argument("until", required=False)
@as_agent
def snooze(session: Session, **args: Any) -> None:
    """Keep CONTACT off the cold list UNTIL a time, such as "in 30 days". With none, wake them."""
    session.run("crm.snooze_contact", lambda _: say("Done."), **args)


@contacts.command()
@click.argument("tag")
@click.argument("contacts", metavar="CONTACT...", nargs=-1, required=True)
@click.option("--remove", is_flag=True, help="Take the tag off instead.")
@as_agent
def tag(session: Session, tag: str, contacts: tuple[str, ...], remove: bool) -> None:
    """Tag several contacts."""
    tags = {"remove_tags" if remove else "tags": [tag]}
    session.run(
        "crm.tag_contacts",
        lambda reply: say(f"{reply['added']} added, {reply['removed']} removed."),
        contacts=contacts,
        **tags,
    )


@contacts.command()
@as_agent
def suggestions(session: Session) -> None:
    """List pairs that may be one person."""
    columns = ["id", "name", "company", "other_id", "other_name", "other_company", "reason"]
    session.run("crm.list_suggestions", lambda reply: table(reply, columns, empty="None."))


@contacts.command()
@click.argument("contact")
@click.argument("other")
@as_agent
def merge(session: Session, **args: Any) -> None:
    """Fold OTHER into CONTACT. This asks the owner first."""
    undo = "To reverse it: agentmem contacts unmerge {merged_id}"
    session.run("crm.merge_contacts", lambda reply: say(f"Merged. {undo.format(**reply)}"), **args)


@contacts.command()
@click.argument("id", type=int)
@as_agent
def unmerge(session: Session, id: int) -> None:
    """Reverse a merge, by the id that the folded contact had."""
    session.run("crm.unmerge_contacts", lambda _: say(f"Contact {id} is back."), id=id)


@contacts.command()
@click.argument("path", default="-")
@click.option("--format", "form", type=click.Choice(["vcard", "csv"]), help="Default: by PATH.")
@as_agent
def export(session: Session, path: str, form: str | None) -> None:
    """Write every contact as vCard or CSV, to PATH or to standard output."""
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
    if reply["mail_until"]:
        say(f"Imported mail goes up to {reply['mail_until'][:10]}.", dim=True)
