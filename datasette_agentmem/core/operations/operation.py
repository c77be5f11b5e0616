"""Declaring an operation: a typed input, a typed result and a plain function."""

from __future__ import annotations

import enum
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_type_hints

from .context import Context
from .inputs import Input

if TYPE_CHECKING:
    from ..changes.steps import Outcome
    from .external_database import ExternalDatabase, ExternalUndo


class Effect(enum.StrEnum):
    READ = "read"
    WRITE = "write"
    DESTRUCTIVE = "destructive"


class Audience(enum.StrEnum):
    AGENT = "agent"
    OWNER = "owner"


READ, WRITE, DESTRUCTIVE = Effect.READ, Effect.WRITE, Effect.DESTRUCTIVE

Args = TypeVar("Args", bound=Input)
Reply = TypeVar("Reply", bound=Mapping[str, Any])


@dataclass(frozen=True)
class Operation(Generic[Args, Reply]):
    name: str
    function: Callable[[Context, Args], Reply]
    effect: Effect
    audience: Audience = Audience.AGENT
    #: False when any agent may call it, whatever its scopes and policy.
    scoped: bool = True
    #: Bookkeeping that strict mode lets through, such as a cost log.
    routine: bool = False
    #: Asks the owner unless the policy says otherwise. True of every other package's write.
    asks: bool = False
    #: The gate opens no transaction for this operation, which opens its own and writes its own
    #: audit rows.
    standalone: bool = False
    #: It may take seconds, so a server keeps it off the threads that other calls need.
    slow: bool = False
    #: Slow or outside work, such as running git. It is done before the write lock is taken.
    prepare: Callable[[Context, Args], None] | None = None
    #: Its arguments or result may hold a credential, so nothing is stored for a replay.
    secret: bool = False
    #: Set for a write to another file, which always goes through a proposal.
    external_database: ExternalDatabase | None = None
    #: For a write to another file, how to undo it.
    external_undo: ExternalUndo | None = None
    #: For an effect outside the store, which cannot be previewed, this builds the proposal's
    #: description from the arguments.
    describe: Callable[[Args], Outcome] | None = None

    #: Set on another package's operations as they are registered.
    is_extension: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*)?", self.name):
            raise ValueError(f"Operations are named like subject.verb, not {self.name!r}")

    def __call__(self, ctx: Context, args: Args) -> Reply:
        return self.function(ctx, args)

    @cached_property
    def subject(self) -> str:
        return self.name.partition(".")[0]

    @property
    def can_be_batched(self) -> bool:
        is_apart = self.standalone or self.secret or self.external_database
        return not is_apart and self.subject not in ("batch", "approvals")

    @property
    def is_governed(self) -> bool:
        """Whether scopes and the policy decide which agents may call it."""
        return self.scoped and self.audience is Audience.AGENT

    @cached_property
    def input(self) -> type[Args]:
        *_, model = (hint for name, hint in self._hints.items() if name != "return")
        if not (isinstance(model, type) and issubclass(model, Input)):
            raise TypeError(f"The second argument of {self.name} must be annotated with an Input")
        return model  # type: ignore[return-value]

    @property
    def result(self) -> Any:
        return self._hints.get("return", dict[str, Any])

    @property
    def description(self) -> str:
        paragraphs = (self.function.__doc__ or "").strip().split("\n\n")
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    @cached_property
    def _hints(self) -> dict[str, Any]:
        return get_type_hints(self.function)


def operation(
    name: str, *, effect: Effect, **options: Any
) -> Callable[[Callable[[Context, Args], Reply]], Operation[Args, Reply]]:
    """Declare a function of `(ctx, args)` as an operation. Its docstring describes it."""
    return lambda function: Operation(name, function, effect, **options)
