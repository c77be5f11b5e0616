"""The pages that read memory: search, the graph, and the preview of an agent's briefing."""

import re
from collections.abc import Callable
from typing import Any

from datasette import Request, Response
from markupsafe import Markup

from ...core.text.english import STOP_WORDS
from ...core.text.folding import fold, stem, words
from ...core.text.meaning import WEAK
from ...core.text.quoting import visible
from ...memory.kinds import KIND_NAMES
from ...memory.rows import snippet
from ..instance import instance
from .shell import Call, show

PAGE_SIZE = 20
GRAPH_EDGES = 25

_FILTERS = {
    "kind": "kinds",
    "agent": "agent",
    "project": "project",
    "since": "since",
    "until": "until",
}


async def search(datasette: Any, request: Request) -> Response:
    query = (request.args.get("q") or "").strip()
    chosen = {name: value for name in _FILTERS if (value := request.args.get(name))}
    filters = {_FILTERS[name]: value for name, value in chosen.items()}
    tables = {one.type: one.table for one in instance(datasette).gate.registry.searchable}
    history = bool(request.args.get("history"))

    def read(call: Call) -> dict[str, Any]:
        asked = {"query": query} if query else {"next": request.args.get("next")}
        operation = "memory.recall" if query else "memory.list"
        found = call(operation, limit=PAGE_SIZE, include_history=history, **asked, **filters)
        # Unlike recall, this finds a person by the start of a name or an address.
        people = {"query_type": "search", "search_term": query[:1000], "limit": 5}
        return {
            "query": query,
            "chosen": chosen | ({"history": "1"} if history else {}),
            "kinds": KIND_NAMES,
            "agents": ["owner", *(row["name"] for row in call("agents.list")["rows"])],
            "memories": in_full(call, found["rows"]),
            "more": found.get("omitted"),
            "next": found.get("next"),
            "people": call("crm.query", **people) if query and not chosen else None,
            "related": [row | {"table": tables[row["type"]]} for row in found.get("related", ())],
            "unmatched": found.get("unmatched", []),
            "weak": WEAK,
            "highlight": highlighter(query),
        }

    return await show(datasette, request, "search", read)


async def briefing(datasette: Any, request: Request) -> Response:
    def read(call: Call) -> dict[str, Any]:
        agents = [row["name"] for row in call("agents.list")["rows"]]
        wanted = (name for name in (request.args.get("agent"), "main", *agents) if name in agents)
        args = {"project": request.args.get("project"), "query": request.args.get("q")}
        gate, agent, text = instance(datasette).gate, next(wanted, None), None
        # Call as the agent, because its briefing depends on its scopes and private memories.
        if agent and "memory.brief" in gate.call(agent, "whoami", {})["operations"]:
            text = gate.call(agent, "memory.brief", args)["text"]
        return {"agents": agents, "agent": agent, "text": text, "asked": args}

    return await show(datasette, request, "briefing", read)


async def graph(datasette: Any, request: Request) -> Response:
    def read(call: Call) -> dict[str, Any]:
        hubs = call("memory.list_hubs")["rows"]
        centre = (request.args.get("entity") or "").strip() or (hubs and hubs[0]["name"])
        near = centre and call("memory.graph", entity=centre, limit=GRAPH_EDGES)
        return {"hubs": hubs, "centre": centre, "graph": near}

    return await show(datasette, request, "graph", read)


async def triples(datasette: Any, request: Request) -> Response:
    """List every fact about a name, under any of its aliases."""
    name = (request.args.get("entity") or "").strip()

    def read(call: Call) -> dict[str, Any]:
        asked = {"entity": name, "next": request.args.get("next"), "limit": PAGE_SIZE}
        found = call("memory.list_triples", **asked) if name else {"rows": [], "next": None}
        memories = in_full(call, found["rows"])
        return {"name": name, "memories": memories, "next": found["next"], "highlight": visible}

    return await show(datasette, request, "triples", read)


def in_full(call: Call, rows: list[Any]) -> list[Any]:
    """Add each memory's full text and history to its row. `shown` is the snippet that was found."""
    calls = [{"operation": "memory.get", "args": {"id": row["id"]}} for row in rows]
    whole = call("batch", calls=calls)["results"] if calls else []
    pairs = zip(whole, rows, strict=True)
    return [row | one | {"shown": snippet(row["text"])} for one, row in pairs]


def highlighter(query: str) -> Callable[[str], Markup]:
    """Return a function that escapes a text and marks the words that match the query."""
    asked = {word for word in words(query) if word not in STOP_WORDS}
    stems = tuple(map(stem, asked))

    def matches(piece: str) -> bool:
        folded = fold(piece)
        return any(folded.startswith(one) and len(folded) <= len(one) + 4 for one in stems) or (
            not piece.isascii() and not asked.isdisjoint(words(piece))
        )

    def highlight(text: str) -> Markup:
        pieces = re.split(r"(\w+)", visible(text))
        marked = (Markup("<mark>{}</mark>").format(p) if matches(p) else p for p in pieces)
        return Markup("").join(marked)

    return highlight
