"""Removing erased rows from the gate's own records: proposals and replies kept for retries."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ..operations.context import Context
from ..text.folding import fold
from . import audit, copies
from .visibility import blanked

GONE = "[forgotten]"

#: The arguments in which operations take the id of the row they act on.
_NAMING = ("id", "other_id", "contact", "other")
_MAX_WARNINGS = 10
_NEEDLE_CHARS = 60
# A text shorter than this would also match inside unrelated texts, so it must match a whole value.
_DISTINCTIVE_CHARS = 12
#: White space, as it is written inside JSON.
_GAP = re.compile(r"(?:\s|\\[ntr])+")


def scrub(ctx: Context) -> None:
    """Blank every record that names a row erased in this call, or that holds its text."""
    if not ctx.erased:
        return
    erasure = _Erasure(ctx, ctx.erased)
    copies.forget(ctx, ctx.erased, erasure.holds)
    for row in erasure.find("rowid, reply", "_idempotency_keys", "reply"):
        ctx.db.run(
            "update _idempotency_keys set reply = :reply, request_hash = '' where rowid = :rowid",
            rowid=row["rowid"],
            reply=json.dumps(blanked(json.loads(row["reply"]), GONE)),
        )
    for proposal in erasure.proposals("state != 'approved'"):
        erasure.scrub(proposal)


def warnings(ctx: Context, erased: Mapping[str, list[str]], *, but: str) -> list[str]:
    """Describe what erasing these rows would do to the other waiting proposals."""
    erasure = _Erasure(ctx, erased)
    found = []
    for other in erasure.proposals("state = 'pending' and expires_at > :now"):
        named = f"the waiting proposal {other['id']} ({other['operation']}, by {other['agent']})"
        if other["id"] == but:
            continue
        if erasure.is_about(other):
            found.append(f"Cancels {named}, which is about the same thing or has the same words.")
        elif erasure.own_steps(other):
            found.append(f"You will have to review {named} again, as it shows the same thing.")
    return found[:_MAX_WARNINGS] + [f"And {len(found) - _MAX_WARNINGS} more like that."] * (
        len(found) > _MAX_WARNINGS
    )


class _Erasure:
    def __init__(self, ctx: Context, erased: Mapping[str, list[str]]) -> None:
        self._ctx, self._rows = ctx, erased.keys()
        self._needles = _Needles(text for texts in erased.values() for text in texts)
        tables = {row.rpartition(":")[0] for row in erased}
        owners = (one for one in ctx.registry.subjects.values() if tables & one.tables.keys())
        self._tables = {table for owner in owners for table in owner.tables}

    def find(self, columns: str, table: str, content: str, where: str = "true") -> list[Any]:
        db = self._ctx.db
        every = f"select rowid, mentions, {content} from {table} where {where}"
        found = [
            rowid
            for rowid, mentions, text in db.connection.execute(every, {"now": self._ctx.now})
            if not self._rows.isdisjoint(json.loads(mentions)) or self._needles.occur_in(text)
        ]
        return db.rows(
            f"select {columns} from {table} where rowid in (select value from json_each(:found))",
            found=json.dumps(found),
        )

    def proposals(self, where: str) -> list[Any]:
        columns = "id, state, agent, operation, reason, note, args, effect, result, mentions"
        content = "printf('%s %s %s %s', args, effect, result, json_quote(note))"
        rows = self.find(columns, "proposals", content, where)
        for row in rows:
            for name in ("args", "effect", "result", "mentions"):
                row[name] = row[name] and json.loads(row[name])
            row["args"].pop("reason", None)
        return rows

    def holds(self, value: Any) -> bool:
        return self._needles.occur_in(json.dumps(value, ensure_ascii=False))

    def is_about(self, proposal: Any) -> bool:
        """Whether the proposal's arguments contain an erased text or refer to an erased row."""
        args, shown = proposal["args"], self._rows & set(proposal["mentions"])
        named = {str(args[name]) for name in _NAMING if name in args}
        return self.holds(args) or any(row.rpartition(":")[2] in named for row in shown)

    def own_steps(self, proposal: Any) -> list[Any]:
        """Return the proposal's steps on the tables that rows were erased from.

        Rows in other tables still exist even if they have the same words, so the owner may see
        them.
        """
        return [step for step in proposal["effect"]["steps"] if step["table"] in self._tables]

    def scrub(self, proposal: Any) -> None:
        effect, args, note = proposal["effect"], proposal["args"], proposal["note"]
        # A proposal whose preview merely showed the text can still be approved after a new preview.
        fails = proposal["state"] == "pending" and self.is_about(proposal)
        waits = proposal["state"] == "pending" and not fails
        emptied = self.own_steps(proposal) if waits else effect["steps"]
        for step in emptied:
            step["sample"] = []
        if emptied or not waits:
            effect.pop("erases", None)
        # The summary of an `approvals.request` is the agent's title, which may contain the text.
        effect["summary"] = GONE if self.holds(effect["summary"]) else effect["summary"]
        effect["warnings"] = [GONE if self.holds(one) else one for one in effect["warnings"]]
        # An agent's reason for forgetting something often paraphrases it, so a reason is kept only
        # while its proposal is waiting.
        reason = proposal["reason"] if waits and not self.holds(proposal["reason"]) else None
        if fails or proposal["state"] == "failed":
            note = "it held something that has since been removed."
        elif self.holds(note):
            note = GONE
        if waits:
            args |= {"reason": reason} if reason else {}
        else:
            args = blanked(args, GONE, frozenset({"operation", "agent"}))
        self._ctx.db.run(
            """
            update proposals set args = :args, effect = :effect, result = :result, reason = :reason,
              note = :note, fingerprint = iif(:stands, fingerprint, null),
              request_hash = iif(:waits, request_hash, id), state = iif(:fails, 'failed', state)
            where id = :id
            """,
            id=proposal["id"],
            args=json.dumps(args, ensure_ascii=False),
            effect=json.dumps(effect, ensure_ascii=False),
            result=proposal["result"] and json.dumps(blanked(proposal["result"], GONE)),
            reason=reason,
            note=note,
            stands=waits and not emptied,
            waits=waits,
            fails=fails,
        )
        if fails:
            audit.record(self._ctx, proposal["operation"], "failed", proposal_id=proposal["id"])


class _Needles:
    """Searches JSON for thousands of texts at once, ignoring case, spacing and end punctuation.

    A single regular expression would take seconds to compile. Instead each text is indexed by one
    of its words, and is only searched for in content that has that word.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        self._by_word: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for text in set(texts):
            opening = " ".join(text.split())[:_NEEDLE_CHARS].rstrip(".!? ")
            start = _flat(json.dumps(opening, ensure_ascii=False)[1:-1]).strip()
            # The first and last words may be joined to other characters where the text occurs, so
            # index it by an inner word.
            word = max(start.split()[1:-1], key=len, default="")
            self._by_word[word].append((start, len(text)))

    def occur_in(self, content: str) -> bool:
        if not self._by_word:
            return False
        flat = _flat(content)
        return any(
            start in flat and re.search(_pattern(start, length), flat)
            for word in {"", *flat.split()}
            for start, length in self._by_word.get(word, ())
        )


def _flat(content: str) -> str:
    return _GAP.sub(" ", fold(content))


def _pattern(start: str, length: int) -> str:
    if length < _DISTINCTIVE_CHARS:
        return f'"{re.escape(start)}[.!?]*"'
    return re.escape(start) + (r"(?![a-z0-9])" if length <= _NEEDLE_CHARS else "")
