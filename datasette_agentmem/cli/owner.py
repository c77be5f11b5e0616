"""The owner's commands for agents, policy, the audit log and shared links."""

import json
from typing import Any

import click

from ..core.text.quoting import count
from . import cli
from .output import one_line, say, table
from .passthrough import STRICT, given, input_command, passthrough
from .session import Reply, Session, as_owner


@cli.group(invoke_without_command=True)
@as_owner
def agents(session: Session) -> None:
    """Create agents, and manage their tokens and scopes.

    An agent needs a token to use the server. Its scopes say which subjects, such as memory or crm,
    it can read and write. Without a subcommand, list the agents.
    """
    if click.get_current_context().invoked_subcommand is None:
        session.run("agents.list", _show_agents)


@cli.group(invoke_without_command=True)
@as_owner
def policy(session: Session) -> None:
    """Choose which operations are allowed, need approval or are denied.

    By default, agents can read and add data freely, and destructive writes need your approval.
    Without a subcommand, list your rules.
    """
    if click.get_current_context().invoked_subcommand is None:
        session.run("policy.list", _show_policy)


@input_command(agents, "revoke NAME", "agents.revoke")
@click.option(
    "-y", "--yes", is_flag=True, help="Do not ask for confirmation before rejecting its proposals."
)
@as_owner
def revoke(session: Session, /, name: str, yes: bool) -> None:
    """Revoke an agent's token, and reject its waiting proposals.

    The data that the agent wrote is kept.
    """
    if session.at_terminal and not yes:
        for row in session.client.call("agents.list")["rows"]:
            if row["name"] == name.strip().lower() and row["waiting_proposals"]:
                waiting = count(row["waiting_proposals"], "waiting proposal")
                click.confirm(f"This also rejects its {waiting}. Revoke it?", abort=True)
    session.run("agents.revoke", _show_revoked, name=name)


@policy.command()
@click.argument("state", type=click.Choice(["on", "off"]))
@as_owner
def strict(session: Session, state: str) -> None:
    """Turn strict mode on or off.

    In strict mode every write by an agent needs approval, even if a rule allows it. Routine writes,
    such as cost logs, are exempt.
    """
    session.run("policy.set_strict", _show_policy, strict=state == "on")


@cli.group(invoke_without_command=True)
@as_owner
def shares(session: Session) -> None:
    """Share a query's results by link, and list or revoke the links.

    Without a subcommand, list the links that still work.
    """
    if click.get_current_context().invoked_subcommand is None:
        columns, empty = ["id", "query", "note", "expires_at:expires", "url"], "No links are live."
        session.run("shares.list", lambda reply: table(reply, columns, empty=empty))


@input_command(shares, "add QUERY", "shares.add")
@click.argument("params", metavar="[NAME=VALUE]...", nargs=-1)
@as_owner
def share(session: Session, /, params: tuple[str, ...], **args: Any) -> None:
    """Create a link that shows the live results of one canned query.

    Anyone with the link can see the results until it expires, but cannot change the parameters that
    you give as NAME=VALUE.

    \b
    Example:
      agentmem shares add cold_contacts tags=investor --days 14
    """
    if not all("=" in pair for pair in params):
        raise click.UsageError("Write each parameter as NAME=VALUE.")
    fixed = dict(pair.split("=", 1) for pair in params)
    session.run("shares.add", _show_link, params=fixed, **args)


def _show_link(reply: Reply) -> None:
    say(reply["url"])
    if reply.get("is_loopback"):
        say("This address works only on the server's own machine. Set public_url.", err=True)


def _show_agents(reply: Reply) -> None:
    columns = ["name", "scopes", "token_created_at:token issued", "paused_at:paused"]
    columns.append("waiting_proposals:waiting")
    table(reply, columns, empty="No agents yet. `agentmem agents add NAME` creates one.")


def _show_token(reply: Reply) -> None:
    say(f"The token for {reply['name']} ({one_line(reply['scopes'])}). It is shown only now:\n")
    say(f"  {reply['token']}", bold=True)


def _show_policy(reply: Reply) -> None:
    say(f"Strict mode is {'on' if reply['strict'] else 'off'}.")
    defaults = "No rules: reads and additions run at once, and destructive writes need approval."
    for row in reply["rows"]:
        added = "added_for" in row and f"goes with {row['added_for']}"
        row["note"] = "enforced" if row.get("enforced") else added or ""
    notes = ["note"] if any(row["note"] for row in reply["rows"]) else []
    table(reply, ["agent", "operation", "decision", *notes], empty=defaults)


def _show_rule(reply: Reply) -> None:
    _show_policy(reply)
    _show_changes(reply)
    args = given()
    if reply["warnings"] and args["decision"] in ("ask", "deny") and not args["enforce"]:
        say("Add --enforce to stop looser rules from overriding this one.")


def _show_changes(reply: Reply) -> None:
    for line in reply["changes"]:
        say(line)
    for line in reply["warnings"]:
        say(f"! {line}", fg="yellow")


def _show_rights(reply: Reply) -> None:
    lines = [
        {
            **right,
            "agent": agent["name"] + (" (paused)" if agent["paused"] else ""),
            "only": right["operations"] if right["is_exception"] else "",
        }
        for agent in reply["rows"]
        for right in agent["rights"]
    ]
    columns = ["agent", "subject", "use", "decision", "because:decided by", "only:only for"]
    table(reply | {"rows": lines}, columns, empty="No agents yet.")


def _show_revoked(reply: Reply) -> None:
    say(f"{reply['name']} no longer has a token.")
    if reply["rejected_proposals"]:
        say(f"Rejected its {count(reply['rejected_proposals'], 'waiting proposal')}.")


def _show_scopes(reply: Reply) -> None:
    say(f"Scopes: {one_line(reply['scopes'])}")
    _show_changes(reply)


def _show_audit(reply: Reply) -> None:
    for row in reply["rows"]:
        row["details"] = json.dumps(row["details"])[1:-1][:200]
    columns = ["occurred_at:when (UTC)", "actor", "operation", "event", "proposal_id:proposal"]
    table(reply, [*columns, "details"], empty="Nothing has been written yet.")


passthrough(agents, "list", "agents.list", _show_agents, owner=True)
passthrough(agents, "add NAME", "agents.add", _show_token, owner=True, scopes="--scope --scopes")
passthrough(agents, "rotate NAME", "agents.rotate", _show_token, owner=True)
passthrough(agents, "rights [NAME]", "agents.rights", _show_rights, owner=True)
passthrough(agents, "pause NAME", "agents.pause", "{name} is paused.", owner=True)
passthrough(agents, "resume NAME", "agents.resume", "{name} can work again.", owner=True)
passthrough(
    agents,
    "scopes NAME SCOPES...",
    "agents.set_scopes",
    _show_scopes,
    help="Replace an agent's scopes.",
    owner=True,
)

passthrough(policy, "list", "policy.list", _show_policy, owner=True)
passthrough(
    policy,
    "set OPERATION DECISION",
    "policy.set",
    _show_rule,
    help="Allow an operation, deny it, or make it need approval.\n\n"
    "\b\nExamples:\n"
    "  agentmem policy set 'content.*' ask\n"
    "  agentmem policy set '*' deny --agent mailer\n"
    "  agentmem policy set 'content.*' default   (removes the rule)",
    owner=True,
    decision=STRICT,
    agent="--agent --for NAME",
)

passthrough(
    cli,
    "audit",
    "audit.list",
    _show_audit,
    help="Show the audit log of writes, proposals and decisions, newest first.",
    owner=True,
    proposal_id="--proposal ID",
    limit={"default": 20},
)

passthrough(shares, "revoke ID", "shares.revoke", "Link {id} no longer works.", owner=True)
