"""The shapes that every operation's result builds on.

Results are typed dicts: they cost nothing at run time, and describe themselves in OpenAPI.
"""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict


class Result(TypedDict):
    #: Added by the gate.
    ok: NotRequired[Literal[True]]
    #: Added by the gate: what each time that was given in words was taken to mean.
    times: NotRequired[dict[str, str]]


class Saved(Result):
    id: int


class Pending(Result):
    """The write has not happened: it is waiting for the owner."""

    pending: Literal[True]
    proposal_id: str
    message: str
    summary: str
    warnings: list[str]
    url: str
    #: Only for a proposal that has changed since it was made, as a draft does.
    revision: NotRequired[int]


class Capped(Result):
    rows: list[Any]
    truncated: bool


def capped(rows: list[Any], limit: int) -> Capped:
    """Build a reply from rows that were fetched with a limit of at least `limit` + 1."""
    return {"rows": rows[:limit], "truncated": len(rows) > limit}


class Kept(TypedDict):
    table: str
    #: This is a string if the table's key is not a number.
    id: int | str


class Undone(Saved):
    undone: int
    #: The first 1,000 rows that were left because they have been changed or added to since.
    kept: list[Kept]
