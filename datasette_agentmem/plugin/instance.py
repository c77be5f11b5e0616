"""What the plugin keeps for one configured Datasette: its options, its gate and its threads."""

from collections.abc import Callable
from functools import partial
from typing import Any

from datasette import actor_matches_allow
from datasette.utils import StartupError

from ..app import open_gate
from ..core.errors import AgentMemError, Conflict, did_you_mean
from ..core.gate.gate import Precondition
from ..core.gate.idempotency import earlier_reply
from ..core.operations.context import OWNER_NAME
from ..core.operations.operation import READ
from . import NAME
from .callers import (
    AGENTS_SHARE,
    OWNERS_THREADS,
    SHARED_THREADS,
    Lanes,
    Value,
    Visitor,
    Work,
    thread_pools,
)
from .guests import Guests
from .submissions import Held, Submissions

DATABASE = "agentmem"
SESSION_KEY = "agentmem_session"

OPTIONS = ("home", "private", "owners", "viewers")
#: How long a new token can be seen, and how long a sign-in can be repeated by its own form.
TOKEN_SECONDS, SIGN_IN_SECONDS = 300, 30
#: The same form again within this time is a double tap, or a retry on a slow network.
REPEAT_SECONDS = 60
_ATTRIBUTE = "_agentmem_instance"


class Instance:
    def __init__(self, datasette: Any) -> None:
        options = datasette.plugin_config(NAME) or {}
        for name in options:
            if name not in OPTIONS:
                raise StartupError(
                    f"{NAME} has no option {name!r}. {did_you_mean(name, OPTIONS)}"
                    f"The options are {', '.join(OPTIONS)}."
                )
        try:
            self.gate = open_gate(options.get("home"))
            with self.gate.store.connect():
                self.operations = {op.name: op for op in self.gate.registry}
        except AgentMemError as error:
            raise StartupError(str(error)) from error
        self.store = self.gate.store
        #: Whether the whole instance is closed to everyone but the owner, or only our databases.
        self.private = options.get("private", True) is not False
        #: The databases that are ours, by their names in Datasette.
        self.databases = [DATABASE]
        self._datasette = datasette
        self._owners = options.get("owners")
        self._viewers = options.get("viewers")
        self._owners_threads = thread_pools("agentmem-owner", OWNERS_THREADS)
        self._shared = thread_pools("agentmem", SHARED_THREADS)
        self._owner = Visitor(self.gate, None, Lanes(self._owners_threads, OWNERS_THREADS))
        self._agents: dict[str, Visitor] = {}
        #: Viewers and holders of shared links together get the same share of threads as one agent.
        self.guests = Guests(Lanes(self._shared, AGENTS_SHARE))
        self.submissions = Submissions(REPEAT_SECONDS)
        self.sign_ins = Submissions(SIGN_IN_SECONDS)
        #: Forms that have just failed, for drawing their pages again.
        self.failed_forms = Held(REPEAT_SECONDS)
        #: Replies that contain new tokens, kept briefly for the page that shows them. Tokens are
        #: never stored on disk.
        self.new_tokens = Held(TOKEN_SECONDS)

    def is_owner(self, actor: dict[str, Any] | None) -> bool:
        """Whether the actor is the signed-in owner. An API token never is, even one of root's."""
        if not actor or "token" in actor:
            return False
        if actor.get("id") == "root" and self._datasette.root_enabled:
            return True
        if SESSION_KEY in actor:
            return self.store.credentials.is_live("session", str(actor[SESSION_KEY]))
        return self._owners is not None and bool(actor_matches_allow(actor, self._owners))

    def is_viewer(self, actor: dict[str, Any] | None) -> bool:
        """Whether the actor is signed in and may run the canned queries, but is not the owner."""
        blocks = filter(None, (self._viewers, self.store.settings.viewers))
        is_named = actor and any(actor_matches_allow(actor, block) for block in blocks)
        return bool(actor and is_named and "token" not in actor and not self.is_owner(actor))

    async def in_thread(self, work: Callable[[], Value], kind: Work = "read") -> Value:
        """Run the owner's work, on threads that nobody else can take."""
        return await self._owner.lanes.run(work, kind)

    def visitor(self, token: str | None) -> Visitor:
        """Return the visitor for a token, or the owner for None. An unknown token is refused."""
        if token is None:
            return self._owner
        if token not in self._agents:
            self.gate.identify(token)
            self._agents[token] = Visitor(self.gate, token, Lanes(self._shared, AGENTS_SHARE))
        return self._agents[token]

    def kind_of(self, name: str) -> Work:
        operation = self.operations.get(name)
        if operation and operation.external_database:
            return "external"
        if operation and operation.slow:
            return "slow"
        return "write" if operation and operation.effect is not READ else "read"

    async def as_owner(self, operation: str, /, **args: Any) -> dict[str, Any]:
        """Call the gate for a page whose visitor has been checked."""
        return await self.call_once(operation, args, None)

    async def call_once(
        self,
        operation: str,
        args: dict[str, Any],
        key: str | None,
        precondition: Precondition | None = None,
    ) -> dict[str, Any]:
        """As `as_owner`, with an idempotency key."""
        call = partial(self.gate.call, idempotency_key=key, precondition=precondition)
        work = partial(call, OWNER_NAME, operation, args)
        return await self.in_thread(work, self.kind_of(operation))

    def has_used(self, key: str) -> bool:
        """Whether the gate has already run one of the owner's writes with this idempotency key."""
        with self.store.connect() as db:
            try:
                return earlier_reply(self.gate.context(db), key, request="") is not None
            except Conflict:
                return True

    def close(self) -> None:
        self.store.closed.set()
        for threads in (*self._owners_threads.values(), *self._shared.values()):
            threads.shutdown()
        self.store.close()


def instance(datasette: Any) -> Instance:
    if not hasattr(datasette, _ATTRIBUTE):
        setattr(datasette, _ATTRIBUTE, Instance(datasette))
    found: Instance = getattr(datasette, _ATTRIBUTE)
    return found
