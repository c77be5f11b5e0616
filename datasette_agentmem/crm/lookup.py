"""Finding the contact that an id, an address or a name stands for."""

import json
import re
from difflib import SequenceMatcher
from typing import Annotated, Any

from pydantic import Field

from ..core.errors import Conflict, NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import Name
from ..core.text.folding import fts_term, text_key
from .addresses import holders, read_address, surviving
from .known_names import name_fit, name_words, names_of
from .names import could_be_one_person

_LISTED = 10
_NEAR = 0.8
_COLUMNS = "id, name, nickname, iif(instr(extra, 'name of contact '), extra, '{}') as extra"

ContactRef = Annotated[
    Name,
    Field(
        description="The contact's id, an email address of theirs, or a name that only they have.",
        json_schema_extra={"type": ["string", "integer"]},
    ),
]


def find_contact(ctx: Context, reference: str) -> int:
    if re.fullmatch(r"[0-9]{1,18}", reference):
        return _by_id(ctx, int(reference), reference)
    try:
        address = read_address(reference)
    except ValueError:
        return _by_name(ctx, reference)
    if not (found := holders(ctx, address)):
        raise _unknown(reference)
    return only_contact(ctx, found, reference)


def only_contact(ctx: Context, ids: list[int], named_by: str) -> int:
    """The one contact among `ids`, or an error that lists them and asks which."""
    if len(ids) > 1:
        more = f", and {len(ids) - _LISTED:,} more" * (len(ids) > _LISTED)
        raise Conflict(
            f"More than one contact has {named_by}: {_described(ctx, ids[:_LISTED])}{more}.",
            hint="Say which one you mean by id.",
        )
    return ids[0]


def with_words(ctx: Context, words: list[str], joined_by: str, limit: int = -1) -> list[Any]:
    """The contacts whose names may have all (`AND`) or any (`OR`) of some words, newest first."""
    terms = f" {joined_by} ".join(map(fts_term, words[:32])) or '""'
    return ctx.db.rows(
        f"""
        select {_COLUMNS} from contacts where id in (
          select rowid from contacts_fts(:match) order by rowid desc limit :limit
        ) order by id desc
        """,
        match=f"{{name extra_terms}}: ({terms})",
        limit=limit,
    )


def _by_id(ctx: Context, contact_id: int, reference: str) -> int:
    contact_id = surviving(ctx, contact_id)
    if not ctx.db.value("select 1 from contacts where id = :id", id=contact_id):
        raise _unknown(reference)
    return contact_id


def _by_name(ctx: Context, name: str) -> int:
    key = text_key(name)
    if previewed := ctx.previewed_names.get(key):
        contact_id = _by_id(ctx, int(previewed.rpartition(":")[2]), name)
    else:
        contact_id = only_contact(ctx, _holders_of(ctx, name), f"the name {name!r}")
    ctx.resolved_names.setdefault(key, set()).add(f"contacts:{contact_id}")
    return contact_id


def _holders_of(ctx: Context, name: str) -> list[int]:
    if found := _best(name, with_words(ctx, name_words(name), "AND")):
        return found
    # The index cannot tell that DeLuca is De Luca.
    everyone = ctx.db.rows(f"select {_COLUMNS} from contacts order by id")
    if found := _best(name, everyone):
        return found
    near = _nearest(name, everyone)
    raise _unknown(name, f"Did you mean {_described(ctx, near)}? " if near else "")


def _best(name: str, rows: list[Any]) -> list[int]:
    fits = {row["id"]: name_fit(name, row["name"], row["nickname"], row["extra"]) for row in rows}
    best = max(fits.values(), default=0)
    return sorted(contact_id for contact_id, fit in fits.items() if best and fit == best)


def _nearest(name: str, rows: list[Any]) -> list[int]:
    """Find the contacts whose name this may be a misspelling or another form of."""
    typed = name_words(name)
    matcher = SequenceMatcher(b=" ".join(typed))
    scores: dict[int, float] = {}
    for row in rows if typed else ():
        whole, nicknames = names_of(row["name"], row["nickname"], row["extra"])
        for known in (*whole, *nicknames):
            parts = name_words(known)
            score = 0.0
            for form in (" ".join(parts), *(parts if len(typed) == 1 else ())):
                matcher.set_seq1(form)
                if matcher.real_quick_ratio() >= _NEAR and matcher.quick_ratio() >= _NEAR:
                    score = max(score, matcher.ratio())
            is_worth_comparing = len(typed) == 1 or not set(typed).isdisjoint(parts)
            if is_worth_comparing and parts and "@" not in name + known:
                score = max(score, _NEAR * could_be_one_person(name, known))
            if score >= _NEAR:
                scores[row["id"]] = max(score, scores.get(row["id"], 0))
    return sorted(scores, key=lambda contact_id: -scores[contact_id])[:3]


def _described(ctx: Context, ids: list[int]) -> str:
    """List contacts for an error message, with details that tell those of one name apart."""
    rows = ctx.db.rows(
        """
        select name, 'id ' || contacts.id, company, json_extract(emails, '$[0]'), location,
          iif(deceased, 'deceased', null)
        from json_each(:ids) as listed
        cross join contacts on contacts.id = listed.value
        cross join _contact_summaries on contact_id = contacts.id
        """,
        ids=json.dumps(ids),
    )
    return ", ".join(
        f"{name[:100]} ({'; '.join(one[:100] for one in details if one and one != name)})"
        for name, *details in map(dict.values, rows)
    )


def _unknown(reference: str, suggestion: str = "") -> NotFound:
    return NotFound(
        f"No contact has the id, address or name {reference!r}.",
        hint=f"{suggestion}Look for them with crm.query (query_type search), "
        "or use crm.add_contact.",
    )
