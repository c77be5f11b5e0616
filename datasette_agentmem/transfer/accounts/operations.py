"""Listing and removing accounts, and the alert about those that fail."""

from typing import Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ...core.errors import Conflict, NotFound
from ...core.gate import audit
from ...core.operations.context import Context
from ...core.operations.inputs import Id, Input, Line
from ...core.operations.operation import DESTRUCTIVE, READ, Audience, operation
from ...core.operations.results import Result, Saved
from ...core.operations.subject import Alert
from ...core.storage import locks
from ...core.text.quoting import count
from ...crm.queries import stale_accounts
from .logins import editing_logins


class ListAccounts(Input):
    pass


class RemoveAccount(Input):
    account: Id | Line = Field(description="The account's id or name.")


class Account(TypedDict):
    id: int
    name: str
    #: `dav` has both calendars and address books.
    kind: Literal["imap", "ics", "caldav", "carddav", "dav"]
    added_at: str
    #: When a sync was last tried, and when one last succeeded.
    tried_at: str | None
    synced_at: str | None
    #: Why the last sync failed, and what to do. Null if it did not.
    error: str | None
    #: Its last sync failed, or none has succeeded for a day.
    stale: bool


class Accounts(Result):
    rows: list[Account]


@operation("accounts.list", effect=READ, audience=Audience.OWNER)
def list_accounts(ctx: Context, args: ListAccounts) -> Accounts:
    """List the synced accounts and their status. No URL or password is shown."""
    return {"rows": all_accounts(ctx)}


@operation("accounts.remove", effect=DESTRUCTIVE, audience=Audience.OWNER, standalone=True)
def remove_account(ctx: Context, args: RemoveAccount) -> Saved:
    """Stop syncing an account, and delete its login and future events.

    Other imported data stays.
    """
    from ...crm.events import drop_coming
    from .intake import source_of

    account = find_account(ctx, args.account)
    source = source_of(account["key"])
    with locks.if_free(ctx.store.lock_path(source)) as free:
        if not free:
            raise Conflict(
                f"{account['name']} is being synced.", hint="Try again when the sync ends."
            )
        with editing_logins(ctx.store) as logins, ctx.db.writing():
            ctx.db.run("delete from _accounts where id = :id", id=account["id"])
            ctx.db.run("delete from _bookmarks where path glob :source || ' *'", source=source)
            drop_coming(ctx, source)
            audit.record(ctx, "accounts.remove", details={"accounts": [account["id"]]})
            # A restore can leave the logins of accounts that its backup did not have.
            for key in logins.keys() - set(ctx.db.column("select key from _accounts")):
                del logins[key]
    return {"id": account["id"]}


def all_accounts(ctx: Context) -> list[Account]:
    stale = {account["name"] for account in stale_accounts(ctx)}
    sql = "select id, name, kind, added_at, tried_at, synced_at, error from _accounts order by id"
    return [row | {"stale": row["name"] in stale} for row in ctx.db.rows(sql)]


def find_account(ctx: Context, name_or_id: int | str) -> dict[str, Any]:
    sql = "select * from _accounts where cast(id as text) = :given or name = :given"
    account: dict[str, Any] | None = ctx.db.one(sql, given=str(name_or_id))
    if account is None:
        # Do not quote the argument, which may be the account's secret URL.
        raise NotFound(
            "No account has that name or id.", hint="`agentmem accounts list` shows them."
        )
    return account


def failure_alert(ctx: Context) -> Alert:
    failing = ctx.db.rows("select id, name, error from _accounts where error is not null")
    return Alert(
        "accounts",
        {str(one["id"]): f"{one['name']}: {one['error']}" for one in failing},
        lambda new: f"{count(new, 'account')} cannot be synced",
        "-/agentmem",
    )
