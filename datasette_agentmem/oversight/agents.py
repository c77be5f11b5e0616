"""Creating agents, and managing their tokens and scopes."""

import json
from contextlib import ExitStack
from typing import Annotated

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from ..core.errors import AgentMemError, Conflict
from ..core.gate import audit, proposal_view, proposals
from ..core.gate.agents import ALL_SCOPES, agent_name, create_agent, require_agent
from ..core.gate.dispatch import call
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Input, Name, Words
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result, capped
from ..core.storage.database import translate_errors
from . import rights
from .rights_changes import changes, denied_despite_scope
from .scopes import exact_scopes, overridden_warnings, validate_scopes

AgentName = Annotated[Name, AfterValidator(agent_name), Field(description="The agent's name.")]

_SCOPES_HELP = (
    "Each scope is SUBJECT:read or SUBJECT:write, such as crm:read. Write includes read, "
    "and * stands for every subject."
)

#: The note on proposals that are rejected because their agent's token was revoked. Reflection uses
#: it to tell them apart from proposals that the owner rejected.
REVOKED_NOTE = "The agent's token was revoked."


class OneAgent(Input):
    name: AgentName


class AddAgent(OneAgent):
    scopes: Words[Name] = Field(default=ALL_SCOPES, description=_SCOPES_HELP)
    only_new: bool = Field(False, description="Fail if an agent with this name already exists.")


class SetScopes(OneAgent):
    scopes: Words[Name] = Field(description=_SCOPES_HELP)
    exact: bool = Field(
        False,
        description="Give each named subject exactly the scope that you list for it, even if * "
        "grants more. SUBJECT:none then removes all access to that subject.",
    )


class _Scoped(Result):
    name: str
    scopes: list[str]


class Scopes(_Scoped):
    #: Sentences that describe the rights that the agent gained or lost.
    changes: list[str]
    #: Sentences that describe where a rule or another scope overrides what was set.
    warnings: list[str]


class Token(_Scoped):
    #: The token is shown only once, because only its hash is stored.
    token: str


class Agent(TypedDict):
    name: str
    scopes: list[str]
    created_at: str
    #: Null if the agent has no token. It can then use the local files, but not HTTP.
    token_created_at: str | None
    #: Null unless the owner has paused it.
    paused_at: str | None
    #: How many of its proposals are pending. Revoking the token rejects them.
    waiting_proposals: int


class Agents(Result):
    rows: list[Agent]
    truncated: bool


class Revoked(Result):
    name: str
    rejected_proposals: int


@operation("agents.add", effect=WRITE, audience=Audience.OWNER, secret=True, standalone=True)
def add(ctx: Context, args: AddAgent) -> Token:
    """Create an agent and its token. If the agent exists without a token, this gives it one."""
    scopes = validate_scopes(ctx, args.scopes)
    with ExitStack() as last, ctx.db.writing():
        if not create_agent(ctx.db, args.name, scopes, ctx.now):
            if args.only_new:
                raise Conflict(
                    f"There is already an agent called {args.name}.",
                    hint="Choose another name, or change that agent's scopes or token instead.",
                )
            if ctx.store.credentials.token_created_at(args.name):
                raise Conflict(
                    f"The agent {args.name} already has a token.",
                    hint=f"`agentmem agents rotate {args.name}` replaces it with a new one.",
                )
            if "scopes" in args.model_fields_set:
                call(ctx, "agents.set_scopes", name=args.name, scopes=scopes)
        return _issue_token(ctx, "agents.add", args.name, last)


@operation("agents.rotate", effect=WRITE, audience=Audience.OWNER, secret=True, standalone=True)
def rotate(ctx: Context, args: OneAgent) -> Token:
    """Give an agent a new token. Its old one stops working at once."""
    with ExitStack() as last, ctx.db.writing():
        return _issue_token(ctx, "agents.rotate", args.name, last)


def _issue_token(ctx: Context, audited_as: str, name: str, last: ExitStack) -> Token:
    """Issue a new token for an agent.

    The token is committed when `last` closes, which is after the main database commits. If anything
    fails before then, the old token still works.
    """
    scopes = sorted(require_agent(ctx.db, name).scopes)
    token = last.enter_context(ctx.store.credentials.issuing_token(name))
    audit.record(ctx, audited_as, details={"agents": [name]})
    return {"name": name, "scopes": scopes, "token": token}


@operation("agents.revoke", effect=WRITE, audience=Audience.OWNER, secret=True, standalone=True)
def revoke(ctx: Context, args: OneAgent) -> Revoked:
    """Revoke an agent's token, and reject its pending proposals. The data that it wrote is kept."""
    require_agent(ctx.db, args.name)
    # Revoke the token first, because that needs no lock that the agent could be holding.
    ctx.store.credentials.revoke_token(args.name)
    try:
        with translate_errors(ctx.store.path), ctx.db.writing():
            return {"name": args.name, "rejected_proposals": _reject_waiting(ctx, args.name)}
    except AgentMemError as error:
        error.message = (
            f"The token of {args.name} no longer works, but its proposals have not been "
            f"rejected, so revoke it again. {error.message}"
        )
        raise


def _reject_waiting(ctx: Context, name: str) -> int:
    ctx.set_time(ctx.store.now())
    proposals.expire(ctx)
    waiting = ctx.db.column(
        "select id from proposals where agent = :name and state = 'pending'", name=name
    )
    for proposal_id in waiting:
        proposal = proposal_view.load(ctx, proposal_id)
        proposals.decide(ctx, proposal, "rejected", REVOKED_NOTE)
    audit.record(ctx, "agents.revoke", details={"agents": [name]})
    return len(waiting)


@operation("agents.set_scopes", effect=WRITE, audience=Audience.OWNER)
def set_scopes(ctx: Context, args: SetScopes) -> Scopes:
    """Replace an agent's scopes. The new scopes also apply to its pending proposals."""
    require_agent(ctx.db, args.name)
    scopes = exact_scopes(ctx, args.scopes) if args.exact else validate_scopes(ctx, args.scopes)
    before = rights.verdicts(ctx, [args.name])
    ctx.db.run(
        "update agents set scopes = :scopes where name = :name",
        name=args.name,
        scopes=json.dumps(scopes),
    )
    ctx.wrote("agents", args.name)
    after = rights.verdicts(ctx, [args.name])
    return {
        "name": args.name,
        "scopes": scopes,
        "changes": changes(ctx, before, after),
        "warnings": [
            *([] if args.exact else overridden_warnings(scopes)),
            *denied_despite_scope(ctx, before, after),
        ],
    }


@operation("agents.list", effect=READ, audience=Audience.OWNER)
def list_agents(ctx: Context, args: Input) -> Agents:
    """List the agents, with their scopes."""
    rows = ctx.db.rows(
        """
        select name, scopes, created_at, paused_at, (
          select count(*) from proposals
          where agent = agents.name and state = 'pending' and expires_at > :now
        ) as waiting_proposals
        from agents order by name limit :most
        """,
        now=ctx.now,
        most=MAX_ROWS + 1,
    )
    for row in rows:
        row["scopes"] = json.loads(row["scopes"])
        row["token_created_at"] = ctx.store.credentials.token_created_at(row["name"])
    return capped(rows, MAX_ROWS)
