"""The owner's commands for agents, policy, the audit trail and shared links."""

import json
from typing import Any

import click

from . import cli
from .output import one_line, say, table
from .session import Reply, Session, as_owner


@cli.group(invoke_without_command=True)
@as_owner
def agents(session: Session) -> None:
    """Create agents, and manage their tokens and scopes."""
    if click.get_current_context().invoked_subcommand is None:
        session.run("agents.list", _show_agents)


@agents.command("list")
@as_owner
def list_agents(session: Session) -> None:
    """List the agents."""
    session.run("agents.list", _show_agents)


@agents.command()
@click.argument("name")
@click.option(
    "--scope",
    "--scopes",
    "scopes",
    multiple=True,
    help="Such as memory:write or crm:read. Repeat it for several. Default: everything.",
)
@as_owner
def add(session: Session, **args: Any) -> None:
    """Create an agent, and print its token."""
    session.run("agents.add", _show_token, **args)


@agents.command()
@click.argument("name")
@as_owner
def rotate(session: Session, name: str) -> None:
    """Replace an agent's token with a new one."""
    session.run("agents.rotate", _show_token, name=name)


@agents.command()
@click.argument("name")
@as_owner
def revoke(session: Session, name: str) -> None:
    """Stop an agent's token working, and reject its waiting proposals."""
    session.run("agents.revoke", lambda _: say(f"{name} no longer has a token."), name=name)


@agents.command()
@click.argument("name")
@click.argument("scopes", nargs=-1, required=True)
@as_owner
def scopes(session: Session, **args: Any) -> None:
    """Replace an agent's scopes. Each is SUBJECT:read or SUBJECT:write; * is every subject."""
    session.run("agents.set_scopes", lambda r: say(f"Scopes: {one_line(r['scopes'])}"), **args)


@cli.group(invoke_without_command=True)
@as_owner
def policy(session: Session) -> None:
    """Choose what agents may do at once, must ask for, or may not do."""
    if click.get_current_context().invoked_subcommand is None:
        session.run("policy.list", _show_policy)


@policy.command("list")
@as_owner
def list_rules(session: Session) -> None:
    """Show the rules."""
    session.run("policy.list", _show_policy)


@policy.command("set")
@click.argument("operation")
@click.argument("decision", type=click.Choice(["allow", "ask", "deny", "default"]))
@click.option("--agent", "--for", "agent", metavar="NAME", help="Default: every agent.")
@as_owner
def set_rule(session: Session, **args: Any) -> None:
    """Set the rule for OPERATION, which may be SUBJECT.* or *. `default` removes the rule."""
    session.run("policy.set", _show_policy, **args)


@policy.command()
@click.argument("state", type=click.Choice(["on", "off"]))
@as_owner
def strict(session: Session, state: str) -> None:
    """Make every write ask, except routine ones such as cost logs."""
    session.run("policy.set_strict", _show_policy, strict=state == "on")


@cli.command()
@click.option("--actor", metavar="NAME", help="Only this agent's, or `owner`.")
@click.option("--proposal", "proposal_id", metavar="ID", help="Only this proposal's.")
@click.option("-n", "--limit", type=int, default=20)
@as_owner
def audit(session: Session, **args: Any) -> None:
    """Show who wrote, proposed and decided what, newest first."""

    def show(reply: Reply) -> None:
        for row in reply["rows"]:
            row["details"] = json.dumps(row["details"])[1:-1][:200]
        columns = ["occurred_at:when (UTC)", "actor", "operation", "event", "proposal_id:proposal"]
        table(reply, [*columns, "details"], empty="Nothing has been written yet.")

    session.run("audit.list", show, **args)


def _show_agents(reply: Reply) -> None:
    columns = ["name", "scopes", "token_created_at:token issued"]
    table(reply, columns, empty="No agents yet. `agentmem agents add NAME` creates one.")


def _show_token(reply: Reply) -> None:
    say(f"The token for {reply['name']} ({one_line(reply['scopes'])}). It is shown only now:\n")
    say(f"  {reply['token']}", bold=True)


def _show_policy(reply: Reply) -> None:
    say(f"Strict mode is {'on' if reply['strict'] else 'off'}.")
    defaults = "No rules: reads and additions run at once, and what destroys data asks."
    table(reply, ["agent", "operation", "decision"], empty=defaults)


@cli.group(invoke_without_command=True)
@as_owner
def shares(session: Session) -> None:
    """List the shared links that still work."""
    if click.get_current_context().invoked_subcommand is None:
        columns, empty = ["id", "query", "note", "expires_at:expires", "url"], "No links are live."
        session.run("shares.list", lambda reply: table(reply, columns, empty=empty))


@shares.command("add")
@click.argument("query")
@click.argument("params", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--days", type=int, help="Until it expires. Default: 7.")
@click.option("--note", help="Who it is for. Only you see this.")
@as_owner
def share(session: Session, params: tuple[str, ...], **args: Any) -> None:
    """Make a link to one canned query, with fixed parameters."""
    if not all("=" in pair for pair in params):
        raise click.UsageError("Write each parameter as NAME=VALUE.")
    fixed = dict(pair.split("=", 1) for pair in params)
    session.run("shares.add", lambda reply: say(reply["url"]), params=fixed, **args)


@shares.command("revoke")
@click.argument("id", type=int)
@as_owner
def unshare(session: Session, id: int) -> None:
    """Stop a link working."""
    session.run("shares.revoke", lambda _: say(f"Link {id} no longer works."), id=id)
