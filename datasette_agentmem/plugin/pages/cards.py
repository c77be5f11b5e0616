"""Preparing a proposal for display: rows are shown by name, with bookkeeping columns collapsed.

An agent's own tables are shown unchanged, because we cannot know which of their columns matter.
"""

import re
from typing import Any

from datasette import NotFound

from ...core.errors import AgentMemError
from ...core.gate.proposal_view import REQUEST
from ...core.storage.schema import Role
from ...core.text.quoting import count
from ..instance import Instance
from .excerpts import effect_excerpt, excerpt

Data = dict[str, Any]

_KEYED_LABEL = re.compile(r"(.+) \(((?:\w+_)?id \d+)\)")
_VERBS = {"insert": ("Adds", "to"), "update": ("Changes", "in"), "delete": ("Deletes", "from")}
#: Columns that the store fills in itself.
_BOOKKEEPING = re.compile(
    r"(\w+_|u)?id|agent|(created|updated|confirmed)_at|confidence|reinforcements"
)
_FLAGS = ("private", "pinned")
_WILL_FAIL = "Approving will fail"


async def load_proposal(plugin: Instance, proposal_id: str) -> Data:
    try:
        return await plugin.as_owner("approvals.get", id=proposal_id)
    except AgentMemError as error:
        if error.status in (400, 404):
            raise NotFound("There is no such proposal.") from error
        raise


def can_be_selected(proposal: Data) -> bool:
    """Return whether a proposal may be approved together with others.

    An `approvals.request` may not, because nothing has checked it and approving it is final.
    """
    return not proposal["effect"]["destructive"] and proposal["operation"] != REQUEST


def card(plugin: Instance, proposal: Data, chars: int, *, first_step: int | None) -> Data:
    """Return what the template needs to draw a proposal in about `chars` characters."""
    effect = proposal["effect"]
    blockers = [one for one in effect["warnings"] if one.startswith(_WILL_FAIL)]
    warnings = [one for one in effect["warnings"] if one not in blockers]
    shown = excerpt(
        proposal | {"effect": effect | {"warnings": warnings}}, chars, first_step=first_step
    )
    return shown | {
        "effect": _readable(plugin, proposal, effect, shown["effect"]),
        "blockers": blockers,
        "undo_days": plugin.store.settings.undo_days,
    }


def undo_effect(plugin: Instance, proposal: Data, effect: Data, chars: int) -> Data:
    return _readable(plugin, proposal, effect, effect_excerpt(effect, chars, first_step=0))


def readable_step(plugin: Instance, proposal: Data, step: Data) -> Data:
    is_ours = _is_in_main_file(proposal)
    is_history = _is_history(plugin, proposal, step)
    return step | {
        "summary": _spaced(step["summary"]) if is_ours else step["summary"],
        "aside": "History" if is_history else "Also" if step["cascade"] else None,
        "sample": [_readable_row(row, is_ours) for row in step["sample"]],
    }


def _readable(plugin: Instance, proposal: Data, whole: Data, shown: Data) -> Data:
    steps = [step for step in whole["steps"] if not _is_history(plugin, proposal, step)]
    direct = [step for step in steps if not step["cascade"]]
    is_simple = len(direct) == 1 and _is_in_main_file(proposal)
    return shown | {
        "headline": (is_simple and _headline(direct[0], steps)) or whole["summary"],
        "has_several_steps": len(direct) > 1,
        "steps": [readable_step(plugin, proposal, step) for step in shown["steps"]],
    }


def _headline(step: Data, steps: list[Data]) -> str | None:
    """Return a title such as 'Deletes “Ana Silva” from contacts', if it can name every row."""
    names = [name for name, _ in map(_name_and_key, step["sample"]) if name]
    if step["action"] not in _VERBS or not 0 < len(names) == step["rows"] <= 2:
        return None
    verb, preposition = _VERBS[step["action"]]
    related = sum(one["rows"] for one in steps if one is not step)
    quoted = " and ".join(f"“{name}”" for name in names)
    ending = f", with {count(related, 'related row')}" if related else ""
    return f"{verb} {quoted} {preposition} {_spaced(step['table'])}{ending}"


def _readable_row(row: Data, is_ours: bool) -> Data:
    name, key = _name_and_key(row)
    before, after = row["before"], row["after"]
    is_changed = bool(before and after)
    fields: list[Data] = []
    folded: list[Data] = []
    for column, value in (after or before or {}).items():
        if is_changed:
            is_minor = column == "updated_at"
        elif value is None or value == name or key == f"{column} {value}":
            continue
        else:
            is_unset = value in ("[]", "{}") or (column in _FLAGS and not value)
            is_minor = is_unset or bool(_BOOKKEEPING.fullmatch(column))
        (folded if is_ours and is_minor else fields).append(
            {
                "name": _spaced(column) if is_ours else column,
                "old": before[column] if is_changed else None,
                "value": value,
            }
        )
    if not fields and (is_changed or not name):
        fields, folded = folded, []
    return {
        "kind": "changed" if is_changed else "removed" if before else "added",
        "name": name or row["label"],
        "key": key,
        "fields": fields,
        "folded": folded,
    }


def _name_and_key(row: Data) -> tuple[str | None, str | None]:
    """Split a label such as 'Ana Silva (id 3)' in two. A row of a link table has no name."""
    label = row["label"]
    if row["before"] is None:
        return (None if label == "row" else label), None
    if keyed := _KEYED_LABEL.fullmatch(label):
        return keyed[1], keyed[2]
    return (label if label in row["before"].values() else None), None


def _is_in_main_file(proposal: Data) -> bool:
    return bool(proposal["operation"] != "scratch.write")


def _is_history(plugin: Instance, proposal: Data, step: Data) -> bool:
    role = plugin.gate.registry.tables.get(step["table"])
    return _is_in_main_file(proposal) and role is Role.HISTORY


def _spaced(text: str) -> str:
    return text.replace("_", " ")
