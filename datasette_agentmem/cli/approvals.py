"""Commands for reviewing proposals and table sprawl findings in a terminal."""

import json
from collections.abc import Mapping
from typing import Any

import click

from ..client import AgentMem
from . import cli
from .output import one_line, say, table
from .passthrough import passthrough
from .session import EXIT_FAILED, Reply, Session, as_owner

_BRIEF_ROWS = 10
_REQUEST = "approvals.request"


@cli.group(invoke_without_command=True)
@as_owner
def approvals(session: Session) -> None:
    """Review the writes that are waiting for your approval.

    A write that needs approval is saved as a proposal, with a preview of the rows that it would
    change. Without a subcommand, this shows each waiting proposal and asks you to decide. Outside a
    terminal, it only lists them.
    """
    if click.get_current_context().invoked_subcommand is not None:
        return
    session.client.call("approvals.recover")
    waiting = session.client.call("approvals.list", limit=1000)
    if not (session.at_terminal and waiting["rows"]):
        session.show(waiting, _show_list)
        return
    for number, row in enumerate(waiting["rows"], 1):
        say(f"\n── {number} of {len(waiting['rows'])} ──", dim=True)
        review(session.client, row["id"])


@approvals.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option(
    "--revision",
    type=int,
    default=1,
    help="The revision that you reviewed. If there is a newer one, nothing is applied. Default: 1.",
)
@as_owner
def approve(session: Session, ids: tuple[str, ...], revision: int) -> None:
    """Approve one or more proposals, and apply their changes.

    A destructive proposal must be approved on its own. If a proposal has changed since it was
    previewed, nothing is applied, and its new preview is shown.
    """
    call = session.client.call
    if len(ids) > 1:
        for proposal in [call("approvals.get", id=id) for id in ids]:
            if proposal["effect"]["destructive"]:
                raise click.UsageError(f"{proposal['id']} is destructive: approve it on its own.")
    replies = [call("approvals.approve", id=id, revision=revision) for id in ids]
    session.show(replies[0] if len(ids) == 1 else {"ok": True, "rows": replies}, _show_decided)
    session.exit_for([reply["state"] for reply in replies])


@approvals.command()
@click.argument("id")
@click.option("--dry-run", is_flag=True, help="Show what would be undone, and change nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask for confirmation.")
@as_owner
def undo(session: Session, id: str, dry_run: bool, yes: bool) -> None:
    """Undo a proposal that has been applied.

    Rows that have changed since then are left as they are. The command lists them, and exits with
    code 1.
    """
    asks = session.at_terminal and not (yes or dry_run)
    reply = session.client.call("approvals.undo", id=id, dry_run=dry_run or asks)
    session.show(reply, _show_undo)
    if asks and reply["effect"]["steps"]:
        click.confirm("Undo it?", abort=True)
        reply = session.client.call("approvals.undo", id=id)
        _show_kept(reply)
    if reply["kept_count"] and not dry_run:
        raise click.exceptions.Exit(EXIT_FAILED)


@cli.group(invoke_without_command=True)
@as_owner
def findings(session: Session) -> None:
    """Check the agents' scratch databases for table sprawl.

    Sprawl is a build-up of redundant tables, such as leads, lead_list and sales_leads_v2. Without a
    subcommand, scan every scratch database and list the findings.
    """
    if click.get_current_context().invoked_subcommand is None:
        session.client.call("findings.scan")
        columns = ["id", "agent", "message"]
        session.run("findings.list", lambda reply: table(reply, columns, empty="No sprawl found."))


def _show_list(reply: Reply) -> None:
    from ..core.text.times import age, format_utc, system_clock

    for row in reply["rows"]:
        row["age"] = age(row["created_at"], format_utc(system_clock()))
        row["effect"] = row["summary"] + (" (destructive)" if row["destructive"] else "")
        if row["operation"] == _REQUEST:
            row["effect"] = f"In the agent's own words: {_literal(row['summary'])}"
        row["state"] = "undone" if row["undone_at"] else row["state"]
    table(reply, ["id", "state", "agent", "age", "effect"], empty="Nothing is waiting for you.")


def _show_decided(reply: Reply) -> None:
    for proposal in reply.get("rows", [reply]):
        if proposal["state"] == "pending":
            show_proposal(proposal)
            again = f"agentmem approvals approve {proposal['id']} --revision {proposal['revision']}"
            say(f"\nTo approve this effect, run `{again}`.")
        else:
            say(
                one_line(
                    f"{proposal['id']}: {proposal['effect']['summary']}. {proposal['message']}"
                )
            )


def show_proposal(proposal: Mapping[str, Any], *, full: bool = False) -> None:
    """Print a proposal's summary, affected rows and reason. `full` adds the exact request."""
    effect = proposal["effect"]
    is_request = proposal["operation"] == _REQUEST
    say(
        "Asks before an action of its own" if is_request else one_line(effect["summary"]), bold=True
    )
    say(f"{proposal['id']} · {proposal['operation']} · asked by {proposal['agent']}", dim=True)
    if proposal["state"] != "pending" or proposal["revision"] > 1:
        say(one_line(proposal["message"]), fg="yellow")
    for warning in effect["warnings"]:
        say(f"! {one_line(warning)}", fg="red")
    if proposal["state"] == "pending" and effect["irreversible"]:
        say(f"! It cannot be undone: {one_line(effect['irreversible'])}.", fg="red")
    if proposal["undo_until"]:
        say(f"`agentmem approvals undo {proposal['id']}` works until {proposal['undo_until']}.")
    if is_request:
        say("\nThese are the agent's own words, and not an effect that was computed:")
        for line in [effect["summary"], *(proposal["args"].get("details") or "").splitlines()]:
            say(f"  | {line}")
        return
    _show_steps(effect, full=full)
    if proposal["reason"]:
        say(f"\nIn the agent's own words: {_literal(proposal['reason'])}")
    if full:
        asked = {name: value for name, value in proposal["args"].items() if name != "reason"}
        say(f"\nThe exact request:\n{json.dumps(asked, indent=2, ensure_ascii=False)}")
        for number, step in enumerate(effect["steps"]):
            if proposal["state"] == "pending" and step["rows"] > len(step["sample"]):
                more = f"agentmem approvals rows {proposal['id']} --step {number}"
                say(f"`{more}` pages through the rows of {one_line(step['table'])}.", dim=True)


def _show_steps(effect: Mapping[str, Any], *, full: bool = False) -> None:
    for step in effect["steps"]:
        say(f"\n{one_line(step['summary'])}{' (cascade)' if step['cascade'] else ''}")
        if step["columns"]:
            say(f"  columns: {one_line(step['columns'])}")
        shown = step["sample"] if full else step["sample"][:_BRIEF_ROWS]
        for row in shown:
            say(f"  {one_line(_row(row))}")
        if step["rows"] > len(shown):
            say(f"  … and {step['rows'] - len(shown):,} more", dim=True)


def _show_rows(reply: Reply) -> None:
    for row in reply["rows"]:
        say(one_line(_row(row)))
    if reply["next_offset"]:
        say(
            f"There are {reply['total']:,}. For more, add --offset {reply['next_offset']}.",
            dim=True,
        )


def _show_undo(reply: Reply) -> None:
    if reply["effect"]["steps"]:
        say(one_line(reply["effect"]["summary"]), bold=True)
        _show_steps(reply["effect"])
        say("")
    _show_kept(reply)


def _show_kept(reply: Reply) -> None:
    for row in reply["kept"]:
        say(one_line(f"! {row['label']} in {row['table']} {row['why']}."), fg="red")
    say(reply["message"])


def review(owner: AgentMem, proposal_id: str) -> str:
    """Prompt the owner until the proposal is decided or postponed, and return its state."""
    proposal = owner.call("approvals.get", id=proposal_id)
    full = False
    while proposal["state"] == "pending":
        show_proposal(proposal, full=full)
        answer = click.prompt(
            "\nApprove? [y]es, [n]o, [l]ater, show [a]ll",
            type=click.Choice(["y", "yes", "n", "no", "l", "later", "a", "all"], False),
            default="later",
            show_choices=False,
        )[0]
        if answer == "l":
            break
        if answer == "y":
            proposal = owner.call(
                "approvals.approve", id=proposal_id, revision=proposal["revision"]
            )
        elif answer == "n":
            reason = click.prompt("Why not? (for the agent)", default="", show_default=False)
            proposal = owner.call("approvals.reject", id=proposal_id, reason=reason)
        full = answer == "a"
    say(one_line(proposal["message"]))
    return str(proposal["state"])


def _row(row: Mapping[str, Any]) -> str:
    before, after = row["before"], row["after"]
    if before and after:
        changes = (f"{key}: {_literal(before[key])} → {_literal(after[key])}" for key in after)
        return f"~ {row['label']}: {', '.join(changes)}"
    values = (f"{k}: {_literal(v)}" for k, v in (before or after).items() if v is not None)
    return f"{'-' if before else '+'} {', '.join(values)}"


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _show_in_full(reply: Reply) -> None:
    show_proposal(reply, full=True)


passthrough(approvals, "list", "approvals.list", _show_list, owner=True)
passthrough(approvals, "show ID", "approvals.get", _show_in_full, owner=True)
passthrough(approvals, "rows ID", "approvals.rows", _show_rows, owner=True)
passthrough(
    approvals,
    "erase-copies [ID]",
    "approvals.erase_copies",
    "Erased. Proposals that can no longer be undone: {erased}.",
    owner=True,
)
passthrough(approvals, "reject ID", "approvals.reject", _show_decided, owner=True)

passthrough(findings, "dismiss ID", "findings.dismiss", "Dismissed finding {id}.", owner=True)
