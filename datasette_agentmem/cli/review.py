"""Showing a proposal in a terminal, and asking the person there about it."""

import json
from collections.abc import Mapping
from typing import Any

import click

from ..client import AgentMem
from .output import one_line, say

_BRIEF_ROWS = 10


def show_proposal(proposal: Mapping[str, Any], *, full: bool = False) -> None:
    """Effect first, then the rows, then the agent's words, then exactly what it asked for."""
    effect = proposal["effect"]
    say(one_line(effect["summary"]), bold=True)
    say(f"{proposal['id']} · {proposal['operation']} · asked by {proposal['agent']}", dim=True)
    if proposal["state"] != "pending" or proposal["revision"] > 1:
        say(one_line(proposal["message"]), fg="yellow")
    for warning in effect["warnings"]:
        say(f"! {one_line(warning)}", fg="red")
    for step in effect["steps"]:
        say(f"\n{one_line(step['summary'])}{' (cascade)' if step['cascade'] else ''}")
        if step["columns"]:
            say(f"  columns: {one_line(step['columns'])}")
        shown = step["sample"] if full else step["sample"][:_BRIEF_ROWS]
        for row in shown:
            say(f"  {one_line(_row(row))}")
        if step["rows"] > len(shown):
            say(f"  … and {step['rows'] - len(shown):,} more", dim=True)
    if proposal["reason"]:
        say(f"\nIn the agent's own words: {_literal(proposal['reason'])}")
    if full:
        asked = {name: value for name, value in proposal["args"].items() if name != "reason"}
        say(f"\nThe exact request:\n{json.dumps(asked, indent=2, ensure_ascii=False)}")


def review(owner: AgentMem, proposal_id: str) -> str:
    """Ask about a proposal until it is decided or left for later, and return its state."""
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
