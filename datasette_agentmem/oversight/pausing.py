"""Pausing and resuming an agent. A pause overrides its scopes and the policy."""

from ..core.gate.agents import require_agent
from ..core.operations.context import Context
from ..core.operations.operation import WRITE, Audience, operation
from ..core.operations.results import Result
from .agents import OneAgent


class PauseState(Result):
    name: str
    #: Null when the agent is not paused.
    paused_at: str | None


@operation("agents.pause", effect=WRITE, audience=Audience.OWNER)
def pause(ctx: Context, args: OneAgent) -> PauseState:
    """Refuse every call by an agent until you resume it. Its token and proposals are kept."""
    return _set(ctx, args.name, paused=True)


@operation("agents.resume", effect=WRITE, audience=Audience.OWNER)
def resume(ctx: Context, args: OneAgent) -> PauseState:
    """Let a paused agent work again."""
    return _set(ctx, args.name, paused=False)


def _set(ctx: Context, name: str, *, paused: bool) -> PauseState:
    require_agent(ctx.db, name)
    paused_at = ctx.db.value(
        """
        update agents set paused_at = iif(:paused, coalesce(paused_at, :now), null)
        where name = :name returning paused_at
        """,
        name=name,
        paused=paused,
        now=ctx.now,
    )
    ctx.wrote("agents", name)
    return {"name": name, "paused_at": paused_at}
