"""What the plugin keeps for one configured Datasette: its options, its gate and its threads."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Literal, TypeVar

from datasette import actor_matches_allow
from datasette.utils import StartupError

from ..app import open_gate
from ..core.errors import AgentMemError, did_you_mean
from ..core.operations.context import OWNER_NAME
from ..core.operations.operation import READ
from . import NAME

DATABASE = "agentmem"
SESSION_KEY = "agentmem_session"

OPTIONS = ("home", "private", "owners", "viewers")
_ATTRIBUTE = "_agentmem_instance"

Value = TypeVar("Value")
Work = Literal["read", "write", "slow"]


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
        # A read never queues behind writes that wait for the lock, and neither queues behind
        # approvals.wait or scratch SQL, which can take seconds.
        self._threads = {
            kind: ThreadPoolExecutor(count, thread_name_prefix=f"agentmem-{kind}")
            for kind, count in {"read": 4, "write": 2, "slow": 64}.items()
        }

    def is_owner(self, actor: dict[str, Any] | None) -> bool:
        """Only a person who signed in is the owner. No token is, not even root's."""
        if not actor or "token" in actor:
            return False
        if actor.get("id") == "root" and self._datasette.root_enabled:
            return True
        if SESSION_KEY in actor:
            return self.store.credentials.is_live("session", str(actor[SESSION_KEY]))
        return self._owners is not None and bool(actor_matches_allow(actor, self._owners))

    def is_viewer(self, actor: dict[str, Any] | None) -> bool:
        """Someone signed in, other than the owner, who may run the canned queries."""
        blocks = filter(None, (self._viewers, self.store.settings.viewers))
        is_named = actor and any(actor_matches_allow(actor, block) for block in blocks)
        return bool(actor and is_named and "token" not in actor and not self.is_owner(actor))

    async def in_thread(self, work: Callable[[], Value], kind: Work = "read") -> Value:
        return await asyncio.get_running_loop().run_in_executor(self._threads[kind], work)

    def kind_of(self, name: str) -> Work:
        operation = self.operations.get(name)
        if operation and operation.slow:
            return "slow"
        return "write" if operation and operation.effect is not READ else "read"

    async def as_owner(self, operation: str, /, **args: Any) -> dict[str, Any]:
        """Call the gate for a page whose visitor has been checked."""
        work = partial(self.gate.call, OWNER_NAME, operation, args)
        return await self.in_thread(work, self.kind_of(operation))

    def close(self) -> None:
        self.store.closed.set()
        for threads in self._threads.values():
            threads.shutdown()
        self.store.close()


def instance(datasette: Any) -> Instance:
    if not hasattr(datasette, _ATTRIBUTE):
        setattr(datasette, _ATTRIBUTE, Instance(datasette))
    found: Instance = getattr(datasette, _ATTRIBUTE)
    return found
