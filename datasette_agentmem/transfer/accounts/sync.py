"""Syncing the accounts. If one fails, its error is recorded and the others are still synced."""

import logging
import traceback
from collections.abc import Sequence
from typing import Any

from typing_extensions import TypedDict

from ...core.errors import AgentMemError, InvalidInput
from ...core.gate.gate import Gate
from ...core.storage import locks
from ...core.storage.database import translate_errors
from ...core.text.times import format_utc
from . import connections
from .intake import Intake, source_of
from .logins import own_addresses, read_logins, require_own_addresses
from .operations import find_account

logger = logging.getLogger(__name__)


class Synced(TypedDict):
    id: int
    name: str
    #: The error, if the sync failed. The counts include what was stored before the failure.
    error: str | None
    #: True if the account was skipped because another process is syncing it.
    busy: bool
    added: int
    updated: int
    skipped: int
    new_contacts: int
    warnings: list[str]
    #: The ids of the imports that the sync added to. Their reports have the details.
    imports: list[int]


def sync_accounts(gate: Gate, names: Sequence[str] = ()) -> list[Synced]:
    """Sync the named accounts, or all: contacts, then mail, then calendars, as with files."""
    with gate.store.connect() as db:
        accounts = [find_account(gate.context(db), name) for name in names] or db.rows(
            "select * from _accounts order by kind not in ('carddav', 'dav'), kind != 'imap', id"
        )
    return [_sync(gate, account) for account in accounts if not gate.store.closed.is_set()]


def run_sync_job(gate: Gate) -> str:
    """Sync every account for upkeep. A failing account has its own alert, so this succeeds."""
    results = sync_accounts(gate)
    failed = "".join(f"; {one['name']} failed: {one['error']}" for one in results if one["error"])
    return f"{sum(one['added'] for one in results)} added{failed}" if results else "none is set up"


def _sync(gate: Gate, account: dict[str, Any]) -> Synced:
    error = None
    with (
        locks.if_free(gate.store.lock_path(source_of(account["key"]))) as free,
        Intake(gate, account) as intake,
    ):
        # It may have been removed while an earlier one was being synced.
        if free and intake.db.value("select 1 from _accounts where id = :id", id=account["id"]):
            error = _attempt(intake)
            if not gate.store.closed.is_set():
                _record(intake, error)
    return {
        "id": account["id"],
        "name": account["name"],
        "error": error,
        "busy": not free,
        "added": intake.counts["added"],
        "updated": intake.counts["updated"],
        "skipped": intake.counts["skipped"],
        "new_contacts": intake.counts["new_contacts"],
        "warnings": intake.warnings,
        "imports": list(intake.imports.values()),
    }


def _attempt(intake: Intake) -> str | None:
    """Read an account, and return what went wrong, if anything did."""
    try:
        with connections.without_library_logs(), translate_errors(intake.gate.store.path):
            _read(intake)
    except AgentMemError as error:
        return str(error)
    except Exception as error:  # noqa: BLE001 - a server can trip a library in any way
        # Its message may quote an address or a password, so only its type and place are kept.
        where = "".join(traceback.format_tb(error.__traceback__))
        logger.error("Syncing %s failed: %s\n%s", intake.account["name"], type(error), where)
        return (
            f"The sync failed unexpectedly ({type(error).__name__}). See the log for the traceback."
        )
    return None


def _read(intake: Intake) -> None:
    store, kind = intake.gate.store, intake.account["kind"]
    logins = read_logins(store)
    if (login := logins.get(intake.account["key"])) is None:
        raise InvalidInput(
            "This account's URL and password are not on this machine, as backups leave them out.",
            hint="Add the account again. The sync will continue from where it stopped.",
        )
    if kind != "carddav":
        require_own_addresses(store, logins.values())
    intake.own_addresses = own_addresses(store, logins.values())
    if kind == "imap":
        from .imap import sync_mail

        sync_mail(login, intake)
    else:
        from .calendars import sync_feed
        from .dav_sync import sync_dav
        from .web import connected

        with connected(login) as web:
            (sync_feed if kind == "ics" else sync_dav)(web, intake)


def _record(intake: Intake, error: str | None) -> None:
    with intake.db.writing():
        ctx = intake.gate.context(intake.db)
        intake.finish(ctx)
        ctx.db.run(
            """
            update _accounts set tried_at = :began, error = :error,
              synced_at = iif(:error is null, :began, synced_at)
            where id = :id
            """,
            id=intake.account["id"],
            began=format_utc(intake.options.now),
            error=error,
        )
