"""Taking forgotten text out of the gate's own records: proposals and replies kept for retries."""

import json
from typing import Any

from . import audit
from .context import Context

GONE = "[forgotten]"

# Under these names are only our own words, and a reply makes no sense without them.
_STRUCTURE = {"kind", "operation", "outcome", "proposal_id"}
_NEEDLE_CHARS = 60
# A shorter text would be found inside unrelated ones, so it has to match a whole value.
_DISTINCTIVE_CHARS = 12


def scrub(ctx: Context) -> None:
    """Blank every record that names a row erased in this call, or that holds its text."""
    if not ctx.erased:
        return
    needles = json.dumps(sorted({_needle(text) for texts in ctx.erased.values() for text in texts}))
    rows = json.dumps(list(ctx.erased))

    def holding(content: str) -> str:
        return f"""
        exists (select 1 from json_each(:rows) where instr(mentions, json_quote(value)))
        or exists (select 1 from json_each(:needles) where instr(lower({content}), lower(value)))
        """

    for row in ctx.db.rows(
        f"select rowid, reply from _idempotency_keys where {holding('reply')}",
        rows=rows,
        needles=needles,
    ):
        ctx.db.run(
            "update _idempotency_keys set reply = :reply, request_hash = '' where rowid = :rowid",
            rowid=row["rowid"],
            reply=json.dumps(_blank(json.loads(row["reply"]))),
        )
    everything = "printf('%s %s %s %s', args, effect, result, json_quote(note))"
    for proposal in ctx.db.rows(
        f"""
        select id, state, operation, args, effect, result from proposals
        where state != 'approved' and ({holding(everything)})
        """,
        rows=rows,
        needles=needles,
    ):
        _scrub_proposal(ctx, proposal)


def _scrub_proposal(ctx: Context, proposal: dict[str, Any]) -> None:
    effect = json.loads(proposal["effect"])
    for step in effect["steps"]:
        step["sample"] = []
    was_waiting = proposal["state"] == "pending"
    ctx.db.run(
        """
        update proposals set args = :args, effect = :effect, result = :result, reason = null,
          fingerprint = null, request_hash = id, state = iif(:was_waiting, 'failed', state),
          note = iif(:was_waiting or state = 'failed', 'it held something since forgotten.', null)
        where id = :id
        """,
        id=proposal["id"],
        args=json.dumps(_blank(json.loads(proposal["args"]), structure={"operation"})),
        effect=json.dumps(effect),
        result=proposal["result"] and json.dumps(_blank(json.loads(proposal["result"]))),
        was_waiting=was_waiting,
    )
    if was_waiting:
        audit.record(ctx, proposal["operation"], "failed", proposal_id=proposal["id"])


def _needle(text: str) -> str:
    if len(text) < _DISTINCTIVE_CHARS:
        return json.dumps(text, ensure_ascii=False)
    return json.dumps(text[:_NEEDLE_CHARS].rstrip(".!?"), ensure_ascii=False)[1:-1]


def _blank(value: Any, structure: set[str] = _STRUCTURE) -> Any:
    if isinstance(value, list):
        return [_blank(item, structure) for item in value]
    if isinstance(value, dict):
        return {
            key: item if key in structure else _blank(item, structure)
            for key, item in value.items()
        }
    return GONE if isinstance(value, str) else value
