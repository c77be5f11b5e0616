"""Adding an account.

A login can name a shell command, so this is not an operation and cannot be reached over HTTP.
"""

import hashlib

from ...core.errors import Conflict, InvalidInput
from ...core.gate import audit
from ...core.gate.gate import Gate
from ...core.operations.context import Context
from ...core.text.quoting import visible
from ...formats.values import addresses_in
from . import calendars, connections, dav, imap, web
from .addresses import host_of
from .dav_sync import nothing_found
from .logins import Login, editing_logins, require_own_addresses
from .operations import Account, all_accounts


def add_account(
    gate: Gate, login: Login, *, kind: str | None = None, name: str | None = None
) -> Account:
    """Test a login, and save it if it works. For a known account, this replaces its login."""
    _check(login, kind)
    # One address may be added once for its calendars, and once for its contacts.
    part = kind if kind in dav.PROTOCOLS else None
    key = hashlib.sha256(repr((login.url, login.user, part)).encode()).hexdigest()[:24]
    with connections.without_library_logs():
        kind = _find_kind(login, kind)
    with editing_logins(gate.store) as logins, gate.owners_transaction() as ctx:
        logins[key] = login
        if kind != "carddav":
            require_own_addresses(gate.store, logins.values())
        account_id = ctx.db.value(
            """
            insert into _accounts (key, name, kind, added_at) values (:key, :name, :kind, :now)
            on conflict (key) do update set name = :name, kind = :kind returning id
            """,
            key=key,
            name=_name(ctx, key, login, name),
            kind=kind,
            now=ctx.now,
        )
        audit.record(ctx, "accounts.add", details={"accounts": [account_id]})
        return next(account for account in all_accounts(ctx) if account["id"] == account_id)


def _check(login: Login, kind: str | None) -> None:
    if login.url.startswith("imap") != (kind == "imap"):
        raise InvalidInput("--kind does not match this URL's scheme.", hint="Leave --kind out.")
    is_nameless = not login.user and (
        kind == "imap" or (login.has_secret and not login.token_command)
    )
    if is_nameless:
        raise InvalidInput("This account needs a user name.", hint="Give it with --user.")
    if kind == "imap" and not login.has_secret:
        raise InvalidInput(
            "This account needs a password.",
            hint="Type it at the prompt, or use --password-variable or --password-command.",
        )
    if not (login.user + login.password).isprintable():
        raise InvalidInput(
            "The user name or the password has a control character.", hint="Type it again."
        )
    if not all(map(addresses_in, login.own_emails)):
        raise InvalidInput("--me takes an email address.", hint="Write --me you@example.com.")


def _find_kind(login: Login, kind: str | None) -> str:
    """Connect to the account, and return its kind: imap, ics, caldav, carddav or dav."""
    if kind == "imap":
        with imap.signed_in(login) as client:
            imap.folders(client)
        return kind
    with web.connected(login) as site:
        is_a_file = site.url.path.lower().endswith((".ics", ".ical"))
        if kind == "ics" or (kind is None and is_a_file):
            calendars.check_feed(site, site.request("GET", site.url, {}))
            return "ics"
        # Some servers also offer a DAV calendar as a feed. Prefer DAV, which reports what changed.
        reply = None if kind else site.request("GET", site.url, {})
        is_feed = reply is not None and calendars.is_feed(reply)
        if is_feed and not (login.has_secret and not site.url.query and dav.is_dav_server(site)):
            return "ics"
        found = [one.name for one in dav.PROTOCOLS[kind or "dav"] if dav.collections(site, one)]
        if not found:
            raise site.failure(reply) if reply and reply.status >= 500 else nothing_found(site)
        return found[0] if len(found) == 1 else "dav"


def _name(ctx: Context, key: str, login: Login, wanted: str | None) -> str:
    """Choose the account's name. Agents and alerts see it, so it uses only the URL's host."""

    def is_taken(name: str) -> bool:
        sql = "select 1 from _accounts where name = :name and key != :key"
        return bool(ctx.db.value(sql, name=name, key=key))

    if wanted is not None:
        wanted = visible(" ".join(wanted.split()))
        if not 0 < len(wanted) <= 100 or wanted.isdecimal():
            raise InvalidInput(
                "An account's name must be 1 to 100 characters long, and cannot be a number.",
                hint="Try --name work.",
            )
        if is_taken(wanted):
            raise Conflict(
                f"Another account is named {wanted}.",
                hint="Choose another name, or remove that account first.",
            )
        return wanted
    if known := ctx.db.value("select name from _accounts where key = :key", key=key):
        return str(known)
    host = host_of(login.url)
    name = usual = f"{login.user} at {host}" if login.user else host
    number = 1
    while is_taken(name):
        name = f"{usual} ({(number := number + 1)})"
    return name
