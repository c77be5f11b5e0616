"""Walking the graph that triples make: subjects and objects are nodes, and predicates join them."""

import json
from collections import Counter
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from ..core.operations.context import Context
from ..core.operations.inputs import EndTime, Input, Limit, Line, NotBoolean, Page
from ..core.operations.operation import READ, Audience, operation
from ..core.operations.results import Result, capped
from .filters import Filters, selection_of
from .index import name_key
from .rows import Memory, bounded, load
from .timeline import entity_named, names_of, predicate_key


class Walk(Input):
    entity: Line = Field(min_length=1, description="The name or alias to start from.")
    depth: Annotated[int, Field(ge=1, le=5), NotBoolean] = Field(1, description="How many steps.")
    predicate: Line | None = Field(None, description="Follow only this relation.")
    as_of: EndTime = None
    limit: Limit = 100


class TriplesAbout(Page):
    entity: Line = Field(min_length=1, description="A name or an alias.")


class TriplesPage(Result):
    rows: list[Memory]
    next: str | None


class Edge(TypedDict):
    #: The fact's id.
    id: int
    subject: str
    predicate: str
    object: str
    depth: int
    #: When it became true, or will.
    occurred_at: str


class Node(TypedDict):
    name: str
    #: The same for every spelling of the name, and so from one walk to the next.
    key: str
    #: Set when the name has been recorded as an entity.
    entity_id: int | None
    entity_type: str | None


class Graph(Result):
    rows: list[Edge]
    nodes: list[Node]
    truncated: bool


class Hub(TypedDict):
    name: str
    triples: int


class Hubs(Result):
    rows: list[Hub]
    truncated: bool


@operation("memory.graph", effect=READ)
def graph(ctx: Context, args: Walk) -> Graph:
    """List the triples that are connected to an entity, directly or not, nearest first."""
    selection = selection_of(ctx, Filters.model_construct(as_of=args.as_of))
    nodes: dict[str, Node] = {}
    frontier: list[str] = []

    def visit(name: str) -> str:
        """An entity's own name for any of its aliases. A new node joins the frontier."""
        if name_key(name) not in nodes:
            node: Node = {"name": name, "key": "", "entity_id": None, "entity_type": None}
            for entity in load(ctx, [found] if (found := entity_named(ctx, name)) else []):
                kind = entity["details"].get("entity_type")
                node |= {"name": entity["text"], "entity_id": entity["id"], "entity_type": kind}
            node["key"] = name_key(node["name"])
            keys = names_of(ctx, name)
            nodes.update(dict.fromkeys(keys, node))
            frontier.extend(keys)
        return nodes[name_key(name)]["name"]

    visit(args.entity)
    start = nodes[name_key(args.entity)]
    edges: dict[int, Edge] = {}
    truncated = False
    for depth in range(1, args.depth + 1):
        names, frontier[:] = json.dumps(frontier), []
        for row in ctx.db.rows(
            f"""
            select distinct memory_id as id, subject, predicate, object, valid_from as occurred_at
            from _memory_names
            cross join memory_triples using (memory_id)
            cross join _memory_index as i using (memory_id)
            where name_key in (select value from json_each(:names)) and {selection.sql}
              and coalesce(predicate = :predicate, true)
            order by memory_id desc limit 2 * :limit + 1
            """,
            names=names,
            predicate=predicate_key(args.predicate) if args.predicate else None,
            limit=args.limit,
            **selection.params,
        ):
            if row["id"] not in edges and len(edges) == args.limit:
                truncated = True
            elif row["id"] not in edges:
                if not edges and start["entity_id"] is None:
                    # As it is stored, and not as it was typed.
                    stored = (row["subject"], row["object"])
                    same = (name for name in stored if name_key(name) == start["key"])
                    start["name"] = next(same, start["name"])
                ends = {"subject": visit(row["subject"]), "object": visit(row["object"])}
                edges[row["id"]] = row | ends | {"depth": depth}
    ctx.shows("memories", *edges)
    distinct = list({node["name"]: node for node in nodes.values()}.values())
    return {"rows": list(edges.values()), "nodes": distinct, "truncated": truncated}


@operation("memory.list_triples", effect=READ, audience=Audience.OWNER)
def list_triples(ctx: Context, args: TriplesAbout) -> TriplesPage:
    """List every triple that has a name or one of its aliases, past ones too, newest first."""
    found = {
        memory_id
        for key in names_of(ctx, args.entity)
        for role in ("subject", "object")
        for memory_id in ctx.db.column(
            """
            select memory_id from _memory_names
            where name_key = :key and role = :role and memory_id < coalesce(:after, 1 << 62)
            order by memory_id desc limit :limit + 1
            """,
            key=key,
            role=role,
            after=args.after(),
            limit=args.limit,
        )
    }
    rows = bounded(load(ctx, sorted(found, reverse=True)[: args.limit]))
    return {"rows": rows, "next": str(rows[-1]["id"]) if len(found) > len(rows) else None}


@operation("memory.list_hubs", effect=READ)
def list_hubs(ctx: Context, args: Input) -> Hubs:
    """List the names that the latest 1,000 triples mention most, to pass to memory.graph."""
    selection = selection_of(ctx)
    latest = ctx.db.rows(
        f"""
        select subject, object from memory_triples cross join _memory_index as i using (memory_id)
        where {selection.sql} order by memory_id desc limit 1000
        """,
        **selection.params,
    )
    hubs: dict[str, Hub] = {}
    for name, count in Counter(name for row in latest for name in row.values()).most_common():
        hubs.setdefault(name_key(name), {"name": name, "triples": 0})["triples"] += count
    rows = sorted(hubs.values(), key=lambda hub: (-hub["triples"], hub["name"]))
    return capped(rows, 12)
