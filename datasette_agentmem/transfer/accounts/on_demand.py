"""The operation behind the "Sync now" button."""

import threading

from pydantic import Field

from ...core.gate import audit
from ...core.gate.gate import Gate
from ...core.operations.context import Context
from ...core.operations.inputs import Id, Input, Line
from ...core.operations.operation import WRITE, Audience, operation
from ...core.operations.results import Result
from .operations import find_account

_WAIT_SECONDS = 10


class SyncAccount(Input):
    account: Id | Line = Field(description="The account's id or name.")


class SyncOutcome(Result):
    name: str
    #: False if the sync is still running. `accounts.list` will show how it ended.
    finished: bool
    error: str | None
    added: int
    updated: int


@operation("accounts.sync", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def sync(ctx: Context, args: SyncAccount) -> SyncOutcome:
    """Sync an account now. After ten seconds, a server replies and continues in the background."""
    from .sync import Synced, sync_accounts

    account, gate = find_account(ctx, args.account), Gate(ctx.store, ctx.registry)
    with ctx.db.writing():
        audit.record(ctx, "accounts.sync", "started", details={"accounts": [account["id"]]})
    results: list[Synced] = []
    thread = threading.Thread(
        target=lambda: results.extend(sync_accounts(gate, [str(account["id"])])), daemon=True
    )
    thread.start()
    thread.join(_WAIT_SECONDS)
    done = next((one for one in results if not one["busy"]), None)
    return {
        "name": account["name"],
        "finished": done is not None,
        "error": done["error"] if done else None,
        "added": done["added"] if done else 0,
        "updated": done["updated"] if done else 0,
    }
