"""The gate that every interface calls.

identify → authorise → validate → policy → transaction → audit
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..errors import Conflict, LimitExceeded, Unauthenticated
from ..operations.context import OWNER, OWNER_NAME, Caller, Context, NeedsApproval
from ..operations.inputs import Input
from ..operations.operation import READ
from ..operations.registry import AnyOperation, Registry
from ..storage.database import Database
from ..storage.deadlines import Overdue
from ..storage.store import Store
from ..storage.write_priority import AgentPriority, OwnerPriority, WritePriority
from ..text.bounded_json import counted_together
from ..text.idempotency_keys import check_key
from ..text.jsonable import to_jsonable
from . import audit, working_copies
from .agents import ALL_SCOPES, active_caller, create_agent, refuse_paused
from .dispatch import dispatch, read_arguments
from .idempotency import earlier_reply, keep_reply, request_hash
from .resolved_times import resolved_times
from .scrub import scrub

MAX_KEPT_REPLY_CHARS = 1_000_000

Precondition = Callable[[Context], None]


class Gate:
    def __init__(self, store: Store, registry: Registry) -> None:
        self.store = store
        self.registry = registry
        self._owners_flag = store.home / "locks" / "owner-waiting"
        self._is_upgraded = False

    def identify(self, token: str) -> str:
        """The name of the agent that holds a token."""
        agent = self.store.credentials.agent_for(token)
        if agent is None:
            raise _unknown_token()
        return agent

    def call(
        self,
        caller: str,
        name: str,
        arguments: Mapping[str, Any],
        *,
        idempotency_key: str | None = None,
        enrol: bool = False,
        precondition: Precondition | None = None,
    ) -> dict[str, Any]:
        """Run an operation as `caller`, an agent's name or 'owner', and return its reply.

        With `enrol`, an agent that does not exist yet is created, with every scope. A
        `precondition` runs first in a write's transaction, and raises to refuse the write.
        """
        operation = self.registry.get(name)
        with self.store.connect() as db:
            self._finish_upgrade(db)
            with self._write_priority(db, caller):
                reply = self._run(db, caller, operation, arguments, idempotency_key, precondition)
                if reply is None and enrol:
                    self._enrol(db, caller)
                    reply = self._run(
                        db, caller, operation, arguments, idempotency_key, precondition
                    )
            if reply is None:
                raise _unknown_token()
            self.store.deferred_writes.save(db)
            if operation.effect is not READ:
                # Deciding, revoking and forgetting can each end a proposal, so look for unneeded
                # working copies after every write.
                working_copies.sweep(self.store, db)
            return reply

    def _finish_upgrade(self, db: Database) -> None:
        """Rebuild any derived values that a migration marked as out of date, before a read."""
        if not self._is_upgraded and db.state("refresh") == "due":
            with db.writing():
                self.registry.refresh(db)
                db.set_state("refresh", None)
        self._is_upgraded = True

    @contextmanager
    def _write_priority(self, db: Database, caller: str) -> Iterator[None]:
        """Apply the caller's lock priority and time limit to every transaction of a call."""
        flag, seconds = self._owners_flag, self.store.settings.agent_write_seconds
        db.priority = OwnerPriority(flag) if caller == OWNER_NAME else AgentPriority(flag, seconds)
        try:
            yield
        except Overdue:
            raise LimitExceeded(
                f"The write took more than {seconds} s, and was undone.",
                hint="Split it into smaller calls: nobody else can write while one runs.",
            ) from None
        finally:
            db.priority = WritePriority()

    def _run(
        self,
        db: Database,
        name: str,
        operation: AnyOperation,
        arguments: Any,
        key: str | None,
        precondition: Precondition | None,
    ) -> dict[str, Any] | None:
        """Run the operation and return its reply, or return None if the caller does not exist."""
        with db.reading():
            if (caller := active_caller(db, name)) is None:
                return None
            ctx = self.context(db, caller)
            with counted_together():
                args = read_arguments(ctx, operation, arguments)
            times = resolved_times(ctx, args)
            if not operation.standalone and (operation.effect is READ or not args.writes()):
                return {"ok": True, **times, **operation.function(ctx, args)}
        if operation.standalone:
            return {"ok": True, **times, **operation.function(ctx, args)}
        key = None if operation.secret else key
        return _Write(ctx, operation, args, key, arguments, times).run(precondition)

    @contextmanager
    def owners_transaction(self) -> Iterator[Context]:
        """Open a write transaction as the owner.

        Long jobs such as imports use one for each step.
        """
        with self.store.connect() as db, db.writing():
            yield self.context(db)

    def context(self, db: Database, caller: Caller = OWNER) -> Context:
        return Context(self.store, self.registry, db, caller, self.store.now())

    def context_for(self, db: Database, name: str) -> Context:
        """The context of a caller who exists and is not paused."""
        if (caller := active_caller(db, name)) is None:
            raise _unknown_token()
        return self.context(db, caller)

    def _enrol(self, db: Database, name: str) -> None:
        ctx = self.context(db, Caller(name))
        with db.writing():
            if create_agent(db, name, ALL_SCOPES, ctx.now):
                audit.record(ctx, "agents.add", details={"agents": [name]})


class _Write:
    """One write passing through the gate. Its audit row and idempotency key commit with it."""

    def __init__(
        self,
        ctx: Context,
        operation: AnyOperation,
        args: Input,
        key: str | None,
        arguments: Any,
        times: dict[str, Any],
    ) -> None:
        if key is not None:
            check_key(key)
        self.ctx, self.operation, self.args, self.key = ctx, operation, args, key
        self.arguments, self.times = arguments, times
        self.request = request_hash(operation.name, to_jsonable(arguments)) if key else ""

    def run(self, precondition: Precondition | None) -> dict[str, Any]:
        ctx = self.ctx
        try:
            with ctx.db.writing():
                # The wait for the lock may have been long.
                ctx.set_time(ctx.store.now())
                refuse_paused(ctx.db, ctx.caller)
                earlier = self._earlier()
                if not earlier:
                    if precondition:
                        precondition(ctx)
                    if self.operation.external_database is not None:
                        raise NeedsApproval
                    reply = {"ok": True, **self.times, **dispatch(ctx, self.operation, self.args)}
                    self._keep(reply)
                    scrub(ctx)
                    return reply
        except NeedsApproval:
            earlier = None
        return self._replay(earlier) if earlier else self._propose()

    def _propose(self) -> dict[str, Any]:
        # Imported here, as most calls never need the machinery of previews.
        from . import approval, drafts

        if (external := self.operation.external_database) is not None:
            # Finish this agent's approved proposals first. Otherwise a stream of new previews could
            # keep the file locked and delay them indefinitely.
            for proposal_id in self.ctx.db.column(
                "select id from proposals where state = 'approved' and agent = :agent "
                "order by decided_at, rowid",
                agent=self.ctx.caller.name,
            ):
                approval.finish(self.ctx, proposal_id)
            if draft_id := external.extends(self.args):
                return drafts.extend(
                    self.ctx, self.operation, self.args, draft_id, self._earlier, self._keep
                )
        identity = self._identity()
        reply = approval.propose(self.ctx, self.operation, self.args, identity, self._keep_pending)
        if self.ctx.caller.is_owner:
            approval.approve(self.ctx, reply["proposal_id"])
            return self._replay(reply)
        return reply

    def _earlier(self) -> dict[str, Any] | None:
        return earlier_reply(self.ctx, self.key, self.request) if self.key else None

    def _identity(self) -> str:
        """Hash the write, so that a repeat of a waiting proposal can be recognised.

        The reason is left out. Relative times are resolved from midnight, so that "an hour ago"
        hashes the same all day.
        """
        midnight = self.ctx.moment.astimezone(self.ctx.zone).replace(hour=0, minute=0, second=0)
        args = read_arguments(self.ctx.at(midnight), self.operation, self.arguments)
        return request_hash(self.operation.name, args.model_dump(mode="json", exclude={"reason"}))

    def _replay(self, reply: dict[str, Any]) -> dict[str, Any]:
        """Return an earlier reply. If it was pending, reflect the proposal's current state."""
        if not reply.get("pending"):
            return reply
        from . import proposal_view

        proposal = proposal_view.load(self.ctx, reply["proposal_id"])
        times = {"times": reply["times"]} if "times" in reply else {}
        if proposal["state"] in ("pending", "approved"):
            return {**proposal_view.pending_reply(self.ctx, proposal), **times}
        if proposal["state"] == "applied":
            result = proposal["result"] or {"summary": proposal["effect"]["summary"]}
            return {"ok": True, **times, **result}
        raise Conflict(
            f"This write was proposal {proposal['id']}. {proposal['message']}",
            hint="To propose it again, use a new idempotency key.",
        )

    def _keep_pending(self, reply: dict[str, Any]) -> None:
        if self.times:
            from . import proposal_view

            proposal = proposal_view.load(self.ctx, reply["proposal_id"])
            reply |= resolved_times(self.ctx, self.args, proposal["args"])
        self._keep(reply)

    def _keep(self, reply: dict[str, Any]) -> None:
        if not self.key:
            return
        if len(json.dumps(reply, ensure_ascii=False)) > MAX_KEPT_REPLY_CHARS:
            raise LimitExceeded(
                f"The reply is over {MAX_KEPT_REPLY_CHARS:,} characters, too long to keep for a "
                "retry, so the write was undone.",
                hint="Send the reads on their own: they need no idempotency key.",
            )
        keep_reply(self.ctx, self.key, self.request, reply)


def _unknown_token() -> Unauthenticated:
    return Unauthenticated(
        "This token is wrong, or has been revoked.",
        hint="The owner can issue one with `agentmem agents add NAME` or `agentmem agents rotate`.",
    )
