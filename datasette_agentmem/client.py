"""The public Python client."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, TypeVar, overload

from .core.errors import InvalidInput
from .core.text.times import Clock
from .transports import Local, Remote, Transport

if TYPE_CHECKING:
    from .core.gate.batch import BatchResult
    from .core.gate.proposal_view import Proposal
    from .core.operations.results import Pending, Saved
    from .costs.budgets import Standing
    from .costs.calls import LoggedCall
    from .costs.totals import DailyCosts
    from .crm.contacts import AddedContact
    from .crm.interactions import InteractionType
    from .crm.queries import Answer, QueryType
    from .memory.context import PromptContext
    from .memory.forgetting import Forgotten, ForgottenMany
    from .memory.kinds import KindName
    from .memory.messages import AddedMessages
    from .memory.search.recall import Recalled
    from .memory.writing import Stored
    from .scratch.read import Rows
    from .scratch.write import Applied
    from .summaries.agenda import Agenda
    from .summaries.briefing import Briefing
    from .summaries.heartbeat import Heartbeat
    from .tasks.leases import Claimed, Failed, Renewed
    from .tasks.planning import AddedTask
    from .tasks.rows import Finished

When: TypeAlias = str | date | None
Reply = TypeVar("Reply")
Function = TypeVar("Function", bound=Callable[..., Any])
ToolArguments: TypeAlias = Mapping[str, Any] | str | None

#: The operations that receive the client's default project: those that store in a project or search
#: one. It leaves out updates, which would move a row, and deletes, where it would pick the target.
IN_PROJECT = frozenset(
    """
    memory.remember memory.add_messages memory.add_episode memory.add_insight memory.add_procedure
    memory.add_entity memory.log_error memory.recall memory.list memory.brief memory.context
    tasks.add tasks.claim tasks.list agenda
    """.split()
)


class AgentMem:
    """A client for one store, acting as an agent or as the owner.

        AgentMem(home, agent="main")     an agent, using the local files
        AgentMem(home, owner=True)       the owner, using the local files
        AgentMem(url=..., token=...)     an agent, using a server

    Methods return the same dict as the JSON API, and raise `AgentMemError` on failure. A write that
    needs the owner's approval is not a failure: it returns a dict with `"pending": True` and a
    `proposal_id`, which you can pass to `wait()`.

    Arguments that are left as None take the operation's default. A time can be a `date`, a
    `datetime`, an ISO 8601 string, or a phrase such as "last Friday 3pm". Use `call()` for
    operations that have no method.

    A client is safe to share between threads. Use it in a `with` block, or call `close()`.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        agent: str | None = None,
        *,
        owner: bool = False,
        url: str | None = None,
        token: str | None = None,
        clock: Clock | None = None,
        project: str | None = None,
    ) -> None:
        """Open a local store, or prepare to call a server.

        Args:
            home: The store's folder. Defaults to $AGENTMEM_HOME, or ~/.agentmem.
            agent: The agent to act as. Defaults to $AGENTMEM_AGENT, or "main".
            owner: Act as the owner, whose writes never need approval. This raises `Forbidden`
                if $AGENTMEM_AGENT or $AGENTMEM_TOKEN is set.
            url: A server to use instead of local files, such as "http://127.0.0.1:8001".
            token: The agent's token for that server. Defaults to $AGENTMEM_TOKEN.
            clock: A function that returns the current time, for tests of a local store.
            project: The default project for storing and finding memories and tasks. A call
                can name another project, or pass "" for none.
        """
        self._project = project
        self._transport: Transport
        if url is not None:
            if home is not None or agent is not None or owner or clock is not None:
                raise InvalidInput(
                    "`url` cannot be combined with `home`, `agent`, `owner` or `clock`.",
                    hint="On a server, the token says which agent you are.",
                )
            self._transport = Remote(url, token or os.environ.get("AGENTMEM_TOKEN", ""))
        elif token is not None:
            raise InvalidInput(
                "`token` was given without `url`.", hint="Give the server's `url` as well."
            )
        elif owner and agent is not None:
            raise InvalidInput(
                "`owner` cannot be combined with `agent`.", hint="Give only one of them."
            )
        else:
            name = None if owner else agent or os.environ.get("AGENTMEM_AGENT") or "main"
            self._transport = Local(home, name, clock)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the database or HTTP connections."""
        self._transport.close()

    def call(
        self, operation: str, /, *, idempotency_key: str | None = None, **args: Any
    ) -> dict[str, Any]:
        """Call any operation by name, and return its reply.

            mem.call("memory.get", id=12)

        `agentmem operations` lists the operations and their arguments. To make a write safe to
        retry, pass an `idempotency_key`: a repeat with the same key returns the first reply instead
        of running again.
        """
        return self._transport.send(operation, self._with_project(operation, args), idempotency_key)

    async def acall(
        self, operation: str, /, *, idempotency_key: str | None = None, **args: Any
    ) -> dict[str, Any]:
        """Run `call()` in a thread, so that it does not block the event loop.

        Cancelling the awaiting task does not stop a call that has already started.
        """
        import asyncio

        return await asyncio.to_thread(
            self.call, operation, idempotency_key=idempotency_key, **args
        )

    def tools(
        self, format: Literal["openai", "anthropic", "mcp"] = "openai"
    ) -> list[dict[str, Any]]:
        """Return definitions of the tools that this agent may use, for a model's API.

        Pass the model's tool calls to `call_tool()`.
        """
        from .mcp.schemas import list_tools

        return list_tools(self._call_with, format)

    @overload
    def call_tool(
        self, name: str, arguments: ToolArguments = None, *, compact: Literal[False] = False
    ) -> dict[str, Any]: ...

    @overload
    def call_tool(
        self, name: str, arguments: ToolArguments = None, *, compact: Literal[True]
    ) -> str: ...

    def call_tool(
        self, name: str, arguments: ToolArguments = None, *, compact: bool = False
    ) -> dict[str, Any] | str:
        """Run a tool that a model has called, and return the reply to send back to it.

        `arguments` is a dict, or the JSON string that the model's API provided. A failure does not
        raise: it returns `"ok": False` with a `hint`, so that the model can try again. With
        `compact=True`, the reply is short lines of text instead of a dict.
        """
        from .mcp.calling import call_tool, call_tool_compact

        if compact:
            return call_tool_compact(self._call_with, name, arguments).text
        return call_tool(self._call_with, name, arguments)

    def batch(
        self, calls: Sequence[Mapping[str, Any]], *, idempotency_key: str | None = None
    ) -> BatchResult | Pending:
        """Run up to 1,000 calls in one transaction, and return their replies in `results`.

        Each call is `{"operation": ..., "args": {...}}`. If one fails, none takes effect. If one
        needs approval, the whole batch becomes a single proposal.
        """
        return self._call_from_locals("batch", locals())

    def remember(
        self,
        text: str | None = None,
        *,
        subject: str | None = None,
        predicate: str | None = None,
        object: str | None = None,
        kind: KindName | None = None,
        confidence: float | None = None,
        category: str | None = None,
        tags: Sequence[str] | None = None,
        importance: int | str | None = None,
        project: str | None = None,
        source: str | None = None,
        occurred_at: When = None,
        expires_at: When = None,
        replace: bool | None = None,
        supersedes: int | Sequence[int] | None = None,
        pinned: bool | None = None,
        private: bool | None = None,
        idempotency_key: str | None = None,
    ) -> Stored | Pending:
        """Store a fact, as a sentence or as a subject, predicate and object.

            mem.remember("Sam prefers tea", category="preference")
            mem.remember(subject="Sam", predicate="lives_in", object="Oslo")

        The reply has the memory's `id`, and the closest current memories in `related`. If the new
        fact makes one of those untrue, call this again with that id in `supersedes`.

        `importance` is 1 to 10, or "low", "medium" or "high". `confidence` is 0 to 1. A `pinned`
        memory does not decay, and a `private` one is hidden from other agents.
        """
        return self._call_from_locals("memory.remember", locals())

    def add_messages(
        self,
        session: str,
        messages: Sequence[Mapping[str, Any]],
        *,
        project: str | None = None,
        private: bool | None = None,
    ) -> AddedMessages | Pending:
        """Store the messages of the conversation whose id is `session`.

        Each message has `role` and `content`, as in a model's API, or `speaker` and `text`. A
        message with a `source` (its own id) or an `occurred_at` is stored only once, however often
        it is sent.
        """
        return self._call_from_locals("memory.add_messages", locals())

    def recall(
        self,
        query: str,
        *,
        limit: int | None = None,
        kinds: Sequence[KindName] | None = None,
        project: str | None = None,
        category: str | None = None,
        tags: Sequence[str] | None = None,
        since: When = None,
        until: When = None,
        as_of: When = None,
        include_history: bool | None = None,
    ) -> Recalled:
        """Search memory with keywords or a whole question.

        In the reply, `rows` has the best memories (10 by default), `related` has matching contacts,
        interactions, tasks and content, and `unmatched` has the words of the query that were not
        found anywhere. A row with a low `similarity` is a weak match.

        `as_of` searches what was true at an earlier time. `include_history` adds memories that have
        been superseded or have expired.
        """
        return self._call_from_locals("memory.recall", locals())

    def brief(
        self,
        *,
        project: str | None = None,
        query: str | None = None,
        max_chars: int | None = None,
        session: str | None = None,
    ) -> Briefing:
        """Return a briefing, in `text`, to give a model at the start of a conversation.

        `query` describes the task at hand, so that relevant memories come first. Pass the
        conversation's id as `session` so that `context()` does not repeat the briefing. `max_chars`
        defaults to 8,000.
        """
        return self._call_from_locals("memory.brief", locals())

    def context(
        self,
        prompt: str,
        *,
        project: str | None = None,
        session: str | None = None,
        max_chars: int | None = None,
    ) -> PromptContext:
        """Return a few relevant lines, in `text`, to insert before one user prompt.

        The text is empty if nothing is relevant, which is common. With `session`, it leaves out
        what that conversation has already said or been given. `max_chars` defaults to 1,500.
        """
        return self._call_from_locals("memory.context", locals())

    def forget(self, id: int, *, reason: str | None = None) -> Forgotten | Pending:
        """Delete a memory permanently, with its history.

        By default an agent needs the owner's approval for this, and the owner is shown `reason`. To
        record that a fact is no longer true, use `remember(supersedes=...)` instead.
        """
        return self._call_from_locals("memory.forget", locals())

    def forget_session(
        self, session: str, *, agent: str | None = None, reason: str | None = None
    ) -> ForgottenMany | Pending:
        """Delete a conversation permanently, with the memories that were derived from it.

        By default an agent needs the owner's approval for this. `agent` says whose conversation it
        is, if several agents have used the same session id.
        """
        return self._call_from_locals("memory.forget_session", locals())

    def forget_project(self, project: str, *, reason: str | None = None) -> ForgottenMany | Pending:
        """Delete a project's memories and conversations permanently.

        By default an agent needs the owner's approval for this.
        """
        return self._call_from_locals("memory.forget_project", locals())

    def add_contact(
        self,
        name: str | None = None,
        *,
        emails: Sequence[str] | None = None,
        phones: Sequence[str] | None = None,
        nickname: str | None = None,
        company: str | None = None,
        title: str | None = None,
        birthday: str | None = None,
        keep_in_touch_days: int | None = None,
        location: str | None = None,
        relationship_strength: int | None = None,
        notes: str | None = None,
        tags: Sequence[str] | None = None,
        idempotency_key: str | None = None,
    ) -> AddedContact | Pending:
        """Add a contact, and return its `id`.

        If a contact already has one of these email addresses, its empty fields are filled in
        instead. Nothing is overwritten: the reply's `kept` names the fields that differed.

        `relationship_strength` is from 1 (distant) to 10 (close). The contact is listed as cold
        after `keep_in_touch_days` without an interaction.
        """
        return self._call_from_locals("crm.add_contact", locals())

    def log_interaction(
        self,
        contact: int | str,
        type: InteractionType | None = None,
        *,
        occurred_at: When = None,
        subject: str | None = None,
        summary: str | None = None,
        idempotency_key: str | None = None,
    ) -> Saved | Pending:
        """Record an email, meeting, call or message with a contact.

        `contact` is an id, an email address, or a name that only one contact has. `type` defaults
        to "message", and `occurred_at` to now.
        """
        return self._call_from_locals("crm.log_interaction", locals())

    def crm_query(
        self,
        query_type: QueryType,
        *,
        days_threshold: int | None = None,
        contact_email: str | None = None,
        contact: int | str | None = None,
        search_term: str | None = None,
        tags: Sequence[str] | None = None,
        location: str | None = None,
        limit: int | None = None,
    ) -> Answer:
        """Find contacts, or one contact's interactions, and return them in `rows`.

        `query_type` is one of:

        - "cold_contacts": no interaction in `days_threshold` days, which defaults to each
          contact's own interval, or 60
        - "recent_contacts": an interaction in the last `days_threshold` days, by default 30
        - "contact_history": the interactions with `contact` or `contact_email`
        - "search": contacts that match `search_term`
        - "tag_filter": contacts that match `tags` and `location`
        """
        return self._call_from_locals("crm.query", locals())

    def add_task(
        self,
        title: str,
        *,
        type: str | None = None,
        payload: Any = None,
        priority: int | None = None,
        skill: str | None = None,
        project: str | None = None,
        due_at: When = None,
        not_before_at: When = None,
        remind_at: When = None,
        repeat: str | None = None,
        contacts: Sequence[int | str] | None = None,
        depends_on: Sequence[int] | None = None,
        max_attempts: int | None = None,
        dedupe_key: str | None = None,
        idempotency_key: str | None = None,
    ) -> AddedTask | Pending:
        """Add a task, and return its `id`. With `remind_at`, the owner is alerted at that time.

        `priority` is from 1, which goes first, to 10. `repeat` is a schedule such as "weekdays" or
        "every 2 weeks", or an RRULE. `depends_on` lists the ids of tasks that must be done first.
        If any task already has `dedupe_key`, even a finished one, nothing is added.
        """
        return self._call_from_locals("tasks.add", locals())

    def claim_task(
        self,
        *,
        lease_seconds: float | None = None,
        type: str | None = None,
        skill: str | None = None,
        project: str | None = None,
        id: int | None = None,
        idempotency_key: str | None = None,
    ) -> Claimed:
        """Claim the next task that is ready. The reply's `task` is None if there is none.

        Pass the task's `id` and `lease` to `complete_task()`, `fail_task()` or `renew_task()`. No
        other worker can claim the task until the lease expires, after `lease_seconds` (300 by
        default). `type`, `skill`, `project` and `id` limit which task is chosen.
        """
        return self._call_from_locals("tasks.claim", locals())

    def renew_task(self, id: int, lease: str, *, lease_seconds: float | None = None) -> Renewed:
        """Extend the lease on a claimed task to `lease_seconds` from now (300 by default)."""
        return self._call_from_locals("tasks.renew", locals())

    def complete_task(
        self,
        id: int,
        lease: str | None = None,
        *,
        result: Any = None,
        idempotency_key: str | None = None,
    ) -> Finished | Pending:
        """Mark a task as done, with any JSON value as its `result`.

        `lease` comes from `claim_task()`. Leave it out if nobody has claimed the task.
        """
        return self._call_from_locals("tasks.complete", locals())

    def fail_task(
        self, id: int, lease: str, error: str | None = None, *, retry: bool | None = None
    ) -> Failed:
        """Report that a claimed task failed.

        The task is retried later if it has attempts left, unless `retry` is False.
        """
        return self._call_from_locals("tasks.fail", locals())

    def heartbeat(self, *, limit: int | None = None, days: int | None = None) -> Heartbeat:
        """Return what to do next: reminders, tasks, decisions on proposals, health and budgets.

        `limit` is the most rows in each section (10 by default). `days` is how far back to look for
        decisions on this agent's proposals (3 by default).
        """
        return self._call_from_locals("heartbeat", locals())

    def agenda(
        self, *, days: int | None = None, project: str | None = None, limit: int | None = None
    ) -> Agenda:
        """Return reminders, due tasks, birthdays and meetings for the next `days` (default 7)."""
        return self._call_from_locals("agenda", locals())

    def log_cost(
        self,
        model: str,
        *,
        usage: Any = None,
        web_searches: int | None = None,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
        cached_tokens: int | None = None,
        cache_write_tokens: int | None = None,
        cache_write_1h_tokens: int | None = None,
        input_includes_cache: bool | None = None,
        session_type: str | None = None,
        cost_usd: float | None = None,
        occurred_at: When = None,
        call_id: str | None = None,
        task_id: int | None = None,
        idempotency_key: str | None = None,
    ) -> LoggedCall | Pending:
        """Record one model call, from the provider's `usage` object or from token counts.

            mem.log_cost(response.model, usage=response.usage)

        `usage` is a dict or the SDK's own object. `input_tokens` includes tokens read from and
        written to a cache, unless `input_includes_cache` is False. Without `cost_usd`, the cost is
        calculated from the model's price. A `call_id` that is logged again is not counted twice.
        """
        return self._call_from_locals("costs.log", locals())

    def budget(self, planned_usd: float | None = None) -> Standing:
        """Return the state of each budget, and in `allowed` whether `planned_usd` fits in them."""
        return self._call_from_locals("costs.budget", locals())

    def daily_costs(self, days: int | None = None) -> DailyCosts:
        """Return spending by day and session type for the last `days` (default 30)."""
        return self._call_from_locals("costs.daily", locals())

    def scratch_query(
        self,
        sql: str,
        params: Mapping[str, Any] | None = None,
        *,
        limit: int | None = None,
        draft: str | None = None,
    ) -> Rows:
        """Run a read-only SQL query on the agent's scratch database.

            mem.scratch_query("select * from leads where city = :city", {"city": "York"})

        Without `limit`, a result of more than 1,000 rows is an error. Pass a waiting proposal's id
        as `draft` to query the database as if that proposal had been applied.
        """
        return self._call_from_locals("scratch.query", locals())

    def scratch_write(
        self,
        statements: Sequence[str | Mapping[str, Any]],
        *,
        reason: str | None = None,
        extends: str | None = None,
        idempotency_key: str | None = None,
    ) -> Pending | Applied:
        """Propose SQL statements that change the agent's scratch database.

        Each statement is a string, or `{"sql": ..., "params": {...}}`. Nothing changes until the
        owner approves, and then they run in one transaction. Pass a waiting proposal's id as
        `extends` to add the statements to that proposal.
        """
        return self._call_from_locals("scratch.write", locals())

    def wait(self, id: str, *, timeout_seconds: float | None = None) -> Proposal:
        """Wait for the owner to decide a proposal, and return the proposal.

        Check its `state`, which is "applied" if the write was approved and has run. If
        `timeout_seconds` (30 by default) pass first, the state is still "pending".
        """
        return self._call_from_locals("approvals.wait", locals())

    @overload
    def requires_approval(self, title: Function, /) -> Function: ...

    @overload
    def requires_approval(
        self, title: str | None = None, *, timeout_seconds: float | None = None
    ) -> Callable[[Function], Function]: ...

    def requires_approval(
        self, title: Any = None, *, timeout_seconds: float | None = None
    ) -> Callable[..., Any]:
        """Decorate a sync or async function, so that each call needs the owner's approval.

            @mem.requires_approval("Pay {payee}")
            def pay(payee, amount): ...

        The owner sees `title`, formatted with the call's arguments, and the value of every
        argument. The call blocks until the owner approves, and then runs once.

        It raises `NotApproved` if the owner rejects the request, the request expires, or
        `timeout_seconds` pass.
        """
        from .approval_decorator import gated

        if callable(title):
            return gated(self.call, title, None, timeout_seconds)
        return lambda function: gated(self.call, function, title, timeout_seconds)

    def _call_with(self, operation: str, args: dict[str, Any]) -> dict[str, Any]:
        return self.call(operation, **args)

    def _with_project(self, operation: Any, args: Any) -> Any:
        """Add the client's project to the arguments. Malformed ones are left for the gate."""
        if not (self._project and isinstance(operation, str) and isinstance(args, Mapping)):
            return args
        if operation == "batch" and isinstance(calls := args.get("calls"), list | tuple):
            return {**args, "calls": [self._call_with_project(call) for call in calls]}
        if operation not in IN_PROJECT:
            return args
        project = self._project if args.get("project") is None else args["project"]
        return {**args, "project": project or None}

    def _call_with_project(self, call: Any) -> Any:
        if not isinstance(call, Mapping):
            return call
        return {**call, "args": self._with_project(call.get("operation"), call.get("args") or {})}

    def _call_from_locals(self, operation: str, parameters: dict[str, Any]) -> Reply:  # type: ignore[type-var]
        """Call an operation with a method's `locals()`, whose names match its arguments."""
        given = {name: value for name, value in parameters.items() if value is not None}
        del given["self"]
        return self.call(operation, **given)  # type: ignore[return-value]
