"""The owner's commands for adding and syncing mail, calendar and address book accounts."""

import sys
from typing import Any

import click

from ..core.errors import Unavailable
from ..core.text.quoting import count
from . import cli
from .output import one_line, say, table
from .session import Reply, Session, as_owner

_SECRET_OPTIONS = ("password_variable", "password_command", "token_command")
_NO_ACCOUNTS = "No accounts yet. Add one with `agentmem accounts add URL`."


@cli.group(invoke_without_command=True)
@as_owner
def accounts(session: Session) -> None:
    """Manage the mail, calendar and address book accounts that feed the CRM.

    Without a subcommand, list the accounts.
    """
    if click.get_current_context().invoked_subcommand is None:
        session.run("accounts.list", _show_accounts)


@accounts.command("list")
@as_owner
def list_(session: Session) -> None:
    """List the accounts, and when each was last synced."""
    session.run("accounts.list", _show_accounts)


@accounts.command()
@click.argument("url")
@click.option("--user", help="The user name to sign in with, if it is not in the URL.")
@click.option(
    "--password-variable", metavar="NAME", help="Read the password from this environment variable."
)
@click.option("--password-command", metavar="COMMAND", help="A command that prints the password.")
@click.option(
    "--token-command", metavar="COMMAND", help="A command that prints an OAuth access token."
)
@click.option("--name", help="A name for the account. Default: its user name and host.")
@click.option(
    "--me",
    multiple=True,
    metavar="ADDRESS",
    help="One of your own email addresses. Can be repeated.",
)
@click.option(
    "--kind",
    type=click.Choice(["ics", "caldav", "carddav"]),
    help="The protocol to use for an http(s) URL. Default: ask the server what it offers.",
)
@as_owner
def add(session: Session, url: str, **options: Any) -> None:
    """Add an IMAP, CalDAV or CardDAV account, or a calendar feed.

    \b
    URL takes one of these forms:
      imaps://you@example.com@imap.example.com
      https://you@dav.example.com/
      webcal://example.com/calendar.ics

    If the URL is itself a secret, give - to be prompted for it. You are prompted for the password
    unless an option says where to get it. To change an account's password, add the account again.
    """
    from ..transfer.accounts.adding import add_account
    from ..transfer.accounts.addresses import read_address
    from ..transfer.accounts.logins import Login

    address = read_address(_prompt_secret("URL") if url == "-" else url)
    user, password = options["user"] or address.user, address.password
    sources = {name: options[name] for name in _SECRET_OPTIONS if options[name]}
    if len(sources) + bool(password) > 1:
        raise click.UsageError(
            "Give only one of: a password in the URL, --password-variable, --password-command "
            "and --token-command."
        )
    if password and url != "-":
        click.echo("Your shell's history may now contain the password in that URL.", err=True)
    if user and not (password or sources):
        password = _prompt_secret("Password")
    login = Login(address.url, user, password, own_emails=list(options["me"]), **sources)
    with session.open_gate() as gate:
        account = add_account(
            gate, login, kind=options["kind"] or address.kind, name=options["name"]
        )
    session.show({"ok": True, **account}, _show_added)


@accounts.command()
@click.argument("account")
@as_owner
def remove(session: Session, account: str) -> None:
    """Stop syncing an account, and delete its saved password.

    ACCOUNT is a name or an id from `agentmem accounts list`. The account's upcoming events are
    removed. Everything else that was imported from it is kept.
    """
    session.run(
        "accounts.remove", lambda reply: say(f"Account {reply['id']} removed."), account=account
    )


@cli.command()
@click.argument("names", metavar="[ACCOUNT]...", nargs=-1)
@as_owner
def sync(session: Session, names: tuple[str, ...]) -> None:
    """Fetch new mail, events and contacts from your accounts.

    Name one or more accounts to sync only those. Upkeep syncs every account every 15 minutes.
    """
    from ..transfer.accounts.sync import sync_accounts

    with session.open_gate() as gate:
        rows = sync_accounts(gate, names)
    failed = [f"{row['name']}: {row['error']}" for row in rows if row["error"]]
    error = Unavailable(
        f"{count(len(failed), 'account')} could not be synced.", hint="\n".join(failed)
    )
    session.show_partial({"rows": rows}, _show_synced, error if failed else None)


def _prompt_secret(what: str) -> str:
    """Prompt for a secret without echoing it. Outside a terminal, read a line from stdin."""
    if sys.stdin.isatty():
        return str(click.prompt(what, hide_input=True, err=True))
    if line := sys.stdin.readline().rstrip("\r\n"):
        return line
    raise click.UsageError(
        f"{what} needed. Type it at a terminal or pipe it in, or see --help for other ways."
    )


def _show_added(reply: Reply) -> None:
    say(f"Account {reply['id']} works, and is saved: {reply['name']} ({reply['kind']}).")
    say("Upkeep syncs it every 15 minutes. To start now: agentmem sync", dim=True)


def _show_accounts(reply: Reply) -> None:
    for row in reply["rows"]:
        row["state"] = "failing" if row["error"] else "stale" if row["stale"] else "ok"
        row["synced_at"] = row["synced_at"] or "never"
    columns = ["id", "name", "kind", "state", "synced_at:last synced (UTC)"]
    table(reply, columns, empty=_NO_ACCOUNTS)
    for row in (row for row in reply["rows"] if row["error"]):
        say(one_line(f"{row['name']}: {row['error']}"), fg="yellow")


def _show_synced(reply: Reply) -> None:
    if not reply["rows"]:
        say(_NO_ACCOUNTS)
    for row in reply["rows"]:
        if row["busy"]:
            said = "another process is syncing it"
        elif row["added"] or row["updated"] or row["skipped"]:
            said = ", ".join(f"{row[name]:,} {name}" for name in ("added", "updated", "skipped"))
            said += f", {count(row['new_contacts'], 'new contact')}" * bool(row["new_contacts"])
            said += f" (import {one_line(row['imports'])})"
        else:
            said = "failed" if row["error"] else "nothing new"
        say(f"{row['name']}: {said}")
        for warning in row["warnings"]:
            say(f"  {warning}", fg="yellow")
