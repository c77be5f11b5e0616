"""Taking forgotten text out of the gate's own records: proposals and replies kept for retries."""

import json
import re
from typing import Any

from ..operations.context import Context
from ..text.folding import fold
from . import audit

GONE = "[forgotten]"

# Under these names are only our own words, and a reply makes no sense without them.
_STRUCTURE = {"kind", "operation", "outcome", "proposal_id"}
_NEEDLE_CHARS = 60
# A shorter text would be found inside unrelated ones, so it has to be a whole value.
_DISTINCTIVE_CHARS = 12


def scrub(ctx: Context) -> None:
    """Blank every record that names a row erased in this call, or that holds its text."""
    if not ctx.erased:
        return
    needles = sorted({_needle(text) for texts in ctx.erased.values() for text in texts})
    params = {"rows": json.dumps(list(ctx.erased)), "pattern": "|".join(needles) or "(?!)"}
    ctx.db.define(_holds)
    names_one = "exists (select 1 from json_each(:rows) where instr(mentions, json_quote(value)))"
    for row in ctx.db.rows(
        f"select rowid, reply from _idempotency_keys where {names_one} or _holds(reply, :pattern)",
        **params,
    ):
        ctx.db.run(
            "update _idempotency_keys set reply = :reply, request_hash = '' where rowid = :rowid",
            rowid=row["rowid"],
            reply=json.dumps(_blank(json.loads(row["reply"]))),
        )
    for proposal in ctx.db.rows(
        f"""
        select id, state, operation, args, effect, result, mentions from proposals
        where state != 'approved' and ({names_one}
          or _holds(printf('%s %s %s %s', args, effect, result, json_quote(note)), :pattern))
        """,
        **params,
    ):
        _scrub_proposal(ctx, proposal, params["pattern"])


def _scrub_proposal(ctx: Context, proposal: dict[str, Any], pattern: str) -> None:
    effect, args = json.loads(proposal["effect"]), json.loads(proposal["args"])
    args.pop("reason", None)
    shown = ctx.erased.keys() & json.loads(proposal["mentions"])
    is_about_it = _holds(json.dumps(args, ensure_ascii=False), pattern) or any(
        row.endswith(f":{args.get('id')}") for row in shown
    )
    # One that only showed the text can still be approved, once it has been previewed again.
    fails = proposal["state"] == "pending" and is_about_it
    waits = proposal["state"] == "pending" and not is_about_it
    # Another subject's row with the same words is still there, and the owner has yet to see it.
    erased = {row.rpartition(":")[0] for row in ctx.erased}
    owners = [one for one in ctx.registry.subjects.values() if erased & one.tables.keys()]
    blanked = [
        step
        for step in effect["steps"]
        if not waits or any(step["table"] in owner.tables for owner in owners)
    ]
    for step in blanked:
        step["sample"] = []
    ctx.db.run(
        """
        update proposals set args = :args, effect = :effect, result = :result, reason = null,
          fingerprint = iif(:stands, fingerprint, null),
          request_hash = iif(:waits, request_hash, id),
          state = iif(:fails, 'failed', state),
          note = iif(:fails or state = 'failed', 'it held something since forgotten.', null)
        where id = :id
        """,
        id=proposal["id"],
        args=json.dumps(args if waits else _blank(args, {"operation"}), ensure_ascii=False),
        effect=json.dumps(effect, ensure_ascii=False),
        result=proposal["result"] and json.dumps(_blank(json.loads(proposal["result"]))),
        stands=waits and not blanked,
        waits=waits,
        fails=fails,
    )
    if fails:
        audit.record(ctx, proposal["operation"], "failed", proposal_id=proposal["id"])


def _needle(text: str) -> str:
    """A pattern for a text inside JSON, whatever its case, spacing and end punctuation."""
    start = json.dumps(" ".join(text.split())[:_NEEDLE_CHARS].rstrip(".!? "), ensure_ascii=False)
    pattern = r"(?:\s|\\[ntr])+".join(map(re.escape, fold(start[1:-1]).split()))
    if len(text) < _DISTINCTIVE_CHARS:
        return f'"{pattern}[.!?]*"'
    return pattern + (r"(?![a-z0-9])" if len(text) <= _NEEDLE_CHARS else "")


def _holds(content: str, pattern: str) -> bool:
    return bool(re.search(pattern, fold(content)))


def _blank(value: Any, structure: set[str] = _STRUCTURE) -> Any:
    if isinstance(value, list):
        return [_blank(item, structure) for item in value]
    if isinstance(value, dict):
        return {
            key: item if key in structure else _blank(item, structure)
            for key, item in value.items()
        }
    return GONE if isinstance(value, str) else value
