"""Everyday CRM commands."""

from collections.abc import Callable
from typing import Any

import click

from .output import say, table
from .session import Command, Reply, Session, as_agent, with_options


@click.group()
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
@click.option("--company")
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


def _show_contacts(reply: Reply) -> None:
    for row in reply["rows"]:
        days = row["days_since_contact"]
        row["last"] = {None: "never", 0: "today", 1: "1 day ago"}.get(days, f"{days} days ago")
    columns = ["id", "name", "relationship_strength:strength", "last:last contact", "company"]
    table(reply, [*columns, "emails"], empty="Nobody matches.")


COMMANDS = (contacts,)
