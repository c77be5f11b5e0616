"""What depends on a memory, for the owner to see before forgetting it or making it private."""

import json

from typing_extensions import TypedDict

from ..core.gate import scrub
from ..core.operations.context import Context
from ..core.operations.operation import READ, Audience, operation
from ..core.operations.results import Result
from ..core.text.english import STOP_WORDS
from ..core.text.folding import fts_term, words
from . import provenance
from .editing import OneMemory
from .forgetting import with_merged
from .rows import Memory, load, load_one, snippet

LISTED = 20
_AMONG = "in (select value from json_each(:ids))"


class Trace(TypedDict):
    id: int
    kind: str
    text: str
    agent: str
    private: bool


class Traces(Result):
    #: The memories that were merged into it. They go, or become private, with it.
    merged: list[Trace]
    #: How many entries of history they have between them.
    history: int
    #: The summaries that are written again without it.
    summaries: list[Trace]
    #: What it superseded, and is current again once it is forgotten.
    restored: list[Trace]
    #: The first 20 that have its words or were drawn from it. They stay.
    mentions: list[Trace]
    #: True when there are more of those.
    truncated: bool
    #: In sentences, what forgetting it does to proposals that are waiting.
    proposals: list[str]
    #: Whether it was imported from a file, which keeps its own copy.
    is_from_a_file: bool
    #: The ids in `merged` and `restored`, so that a form can check that they have not changed.
    outcome: list[list[int]]


@operation("memory.traces", effect=READ, audience=Audience.OWNER)
def traces(ctx: Context, args: OneMemory) -> Traces:
    """Show what forgetting a memory would also delete, and what would still mention it."""
    memory = load_one(ctx, args.id)
    going = with_merged(ctx, [args.id])
    merged, ids = [one for one in going if one != args.id], json.dumps(going)
    summaries = ctx.db.column(
        f"""
        select summary_id from _summary_links where source_id {_AMONG}
        union select summary_id from _conversation_links where source_id {_AMONG}
        """,
        ids=ids,
    )
    earlier = ctx.db.column(
        f"""
        select id from memories where superseded_by {_AMONG} and id not {_AMONG}
          and coalesce(expires_at, '~') > :now and :is_current order by id
        """,
        ids=ids,
        now=ctx.now,
        is_current=(memory["superseded_at"] or "~") > ctx.now,
    )
    restored = [one for one in earlier if not provenance.was_ended_by_its_line(ctx.db, one)]
    mentions = _mentions(ctx, memory, but=[*going, *summaries])
    erased = {f"memories:{one['id']}": [one["text"]] for one in load(ctx, going)}
    history = f"select count(*) from memory_history where memory_id {_AMONG}"
    return {
        "merged": _listed(ctx, merged),
        "history": ctx.db.value(history, ids=ids),
        "summaries": _listed(ctx, summaries),
        "restored": _listed(ctx, restored),
        "mentions": _listed(ctx, mentions[:LISTED]),
        "truncated": len(mentions) > LISTED,
        "proposals": scrub.warnings(ctx, erased, but=""),
        "is_from_a_file": provenance.is_from_a_file(memory["source"]),
        "outcome": [merged, restored],
    }


def _mentions(ctx: Context, memory: Memory, but: list[int]) -> list[int]:
    """Find memories that cite or link to this one, then those that have all its content words."""
    details = memory["details"]
    wordings = [memory["text"][:2000]]
    wordings += [f"{details['subject']} {details['object']}"] if "object" in details else []
    queries = [
        " AND ".join(map(fts_term, (telling or [text])[:20]))
        for text in wordings
        for telling in [[word for word in words(text) if word not in STOP_WORDS]]
    ]
    drawn = ctx.db.column(
        """
        select memory_id from _memory_links where linked_id = :id
        union select id from memories where source glob 'message *: “*'
          and source between 'message ' || :id || ':' and 'message ' || :id || ';'
        """,
        id=memory["id"],
    )
    saying = ctx.db.column(
        "select rowid from memories_fts where memories_fts match :query "
        "order by rowid desc limit :most",
        query=" OR ".join(f"({query})" for query in queries),
        most=LISTED + len(but) + 1,
    )
    return [one for one in dict.fromkeys([*drawn, *saying]) if one not in but]


def _listed(ctx: Context, ids: list[int]) -> list[Trace]:
    return [
        {
            "id": one["id"],
            "kind": one["kind"],
            "text": snippet(one["text"], length=300),
            "agent": one["agent"],
            "private": one["private"],
        }
        for one in load(ctx, ids)
    ]
