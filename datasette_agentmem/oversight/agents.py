"""Creating agents, and managing their tokens and scopes."""

import json
from typing import Annotated

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from ..core.errors import Conflict, InvalidInput, did_you_mean
from ..core.gate import proposals
from ..core.gate.agents import ALL_SCOPES, agent_name, create_agent, require_agent
from ..core.gate.dispatch import call
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Input, Name, Words
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result, capped

AgentName = Annotated[Name, AfterValidator(agent_name), Field(description="The agent's name.")]

_SCOPES_HELP = (
    "Each is SUBJECT:read or SUBJECT:write, such as crm:read. Write includes read, "
    "and * stands for every subject."
)

#: On the proposals that revoking rejects. Reflection tells them from the owner's verdicts by it.
REVOKED_NOTE = "The agent's token was revoked."


class OneAgent(Input):
    name: AgentName


class AddAgent(OneAgent):
    scopes: Words[Name] = Field(default=ALL_SCOPES, description=_SCOPES_HELP)


class SetScopes(OneAgent):
    scopes: Words[Name] = Field(description=_SCOPES_HELP)


class Scopes(Result):
    name: str
    scopes: list[str]


class Token(Scopes):
    #: Shown this once: only its hash is kept.
    token: str


class Agent(TypedDict):
    name: str
    scopes: list[str]
    created_at: str
    #: Null when the agent has no token, and so can work only on the local files.
    token_created_at: str | None
    #: Null unless the owner has paused it.
    paused_at: str | None


class Agents(Result):
    rows: list[Agent]
    truncated: bool


class Revoked(Result):
    name: str
    rejected_proposals: int


@operation("agents.add", effect=WRITE, audience=Audience.OWNER, secret=True)
def add(ctx: Context, args: AddAgent) -> Token:
    """Create an agent and its token. An agent that has only worked locally gets its first token."""
    scopes = _checked(ctx, args.scopes)
    if not create_agent(ctx.db, args.name, scopes, ctx.now):
        if ctx.store.credentials.token_created_at(args.name):
            raise Conflict(
                f"The agent {args.name} already has a token.",
                hint=f"`agentmem agents rotate {args.name}` replaces it with a new one.",
            )
        if "scopes" in args.model_fields_set:
            call(ctx, "agents.set_scopes", name=args.name, scopes=scopes)
    return _issue_token(ctx, args.name)


@operation("agents.rotate", effect=WRITE, audience=Audience.OWNER, secret=True)
def rotate(ctx: Context, args: OneAgent) -> Token:
    """Give an agent a new token. Its old one stops working at once."""
    return _issue_token(ctx, args.name)


def _issue_token(ctx: Context, name: str) -> Token:
    scopes = sorted(require_agent(ctx.db, name).scopes)
    ctx.wrote("agents", name)
    return {"name": name, "scopes": scopes, "token": ctx.store.credentials.issue_token(name)}


@operation("agents.revoke", effect=WRITE, audience=Audience.OWNER, secret=True)
def revoke(ctx: Context, args: OneAgent) -> Revoked:
    """Stop an agent's token working, and reject its waiting proposals. What it wrote stays."""
    require_agent(ctx.db, args.name)
    proposals.expire(ctx)
    waiting = ctx.db.column(
        "select id from proposals where agent = :name and state = 'pending'", name=args.name
    )
    for proposal_id in waiting:
        proposal = proposals.load(ctx, proposal_id)
        proposals.decide(ctx, proposal, "rejected", REVOKED_NOTE)
    ctx.wrote("agents", args.name)
    ctx.store.credentials.revoke_token(args.name)
    return {"name": args.name, "rejected_proposals": len(waiting)}


@operation("agents.set_scopes", effect=WRITE, audience=Audience.OWNER)
def set_scopes(ctx: Context, args: SetScopes) -> Scopes:
    """Replace an agent's scopes. They apply to its next call and to its waiting proposals."""
    require_agent(ctx.db, args.name)
    scopes = _checked(ctx, args.scopes)
    ctx.db.run(
        "update agents set scopes = :scopes where name = :name",
        name=args.name,
        scopes=json.dumps(scopes),
    )
    ctx.wrote("agents", args.name)
    return {"name": args.name, "scopes": scopes}


@operation("agents.list", effect=READ, audience=Audience.OWNER)
def list_agents(ctx: Context, args: Input) -> Agents:
    """List the agents, with their scopes."""
    rows = ctx.db.rows(
        "select name, scopes, created_at, paused_at from agents order by name limit :most",
        most=MAX_ROWS + 1,
    )
    for row in rows:
        row["scopes"] = json.loads(row["scopes"])
        row["token_created_at"] = ctx.store.credentials.token_created_at(row["name"])
    return capped(rows, MAX_ROWS)


def _checked(ctx: Context, scopes: list[str]) -> list[str]:
    subjects = {op.subject for op in ctx.registry if op.is_governed}
    known = [
        f"{subject}:{use}" for subject in ("*", *sorted(subjects)) for use in ("read", "write")
    ]
    for scope in scopes:
        if scope not in known:
            raise InvalidInput(
                f"{scope!r} is not a scope.",
                hint=did_you_mean(scope, known) + f"The scopes are: {', '.join(known)}.",
            )
    return sorted(set(scopes))
