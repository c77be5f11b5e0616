"""Adding any memory except a message. A repeat reinforces a memory, and a change supersedes it."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from ..core.errors import InvalidInput
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Line, Name, Text, Time
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result
from ..core.text.folding import text_key
from ..core.text.time_expressions import parse_time
from ..core.text.times import local_day
from . import index, provenance, writing
from .kinds import (
    DETAILS,
    Common,
    EntityDetails,
    EpisodeDetails,
    Ids,
    InsightDetails,
    Kind,
    KindName,
    ProcedureDetails,
    ProjectDetails,
    Redacting,
    Said,
    Triple,
)
from .rows import load_one
from .similar import note_neighbours
from .timeline import Timeline, entity_named, predicate_key, sentence, supersede_named
from .tombstones import Tombstones
from .writing import Stored


class _Sentence(Input):
    text: Text | None = Field(
        None, description="One self-contained sentence. Name who it is about: not 'he' or 'I'."
    )


class Remember(Common, Triple, _Sentence):
    kind: Kind = Field("fact", description="Other kinds have operations that take their details.")
    supersedes: Ids = Field(default=[], description="The ids of memories that this one replaces.")
    replace: bool = Field(
        False, description="For a triple: replace the subject's other values of this predicate."
    )
    imported: bool = Field(
        False, description="Set it when copying from a file: what was forgotten is then skipped."
    )


class _Described(Input):
    text: Said


class _Named(Input):
    name: Name = Field(description="A known name updates that one, with the fields you give.")


class AddEpisode(Common, EpisodeDetails, _Described):
    pass


class AddInsight(Common, InsightDetails, _Described):
    pass


class AddProcedure(Common, ProcedureDetails, _Named):
    pass


class AddProject(Common, ProjectDetails, _Named):
    pass


class AddEntity(Common, EntityDetails, _Named):
    pass


class RecordRun(Redacting):
    id: Id = Field(description="The procedure's id.")
    succeeded: bool
    note: Line | None = None
    occurred_at: Time = None


class SkippedMemory(Result):
    """An imported memory that was forgotten before, and so was not stored."""

    id: None
    outcome: Literal["skipped"]


class Runs(Result):
    id: int
    runs: int
    success_rate: float


@operation("memory.remember", effect=WRITE)
def remember(ctx: Context, args: Remember) -> Stored | SkippedMemory:
    """Store a fact, as a sentence or as subject, predicate and object.

    An exact repeat reinforces the memory that exists. `related` has the nearest current memories:
    if the new fact makes one untrue, call again with the same text and its id in `supersedes`. A
    triple whose predicate has one value at a time, such as lives_in, does that by itself.
    """
    triple = _triple(args)
    text = args.text or (sentence(triple) if triple else "")
    if not text:
        raise InvalidInput(
            "There is nothing to remember.", hint="Give `text`, or subject, predicate and object."
        )
    if args.kind in ("message", "error"):
        name = "memory.add_messages" if args.kind == "message" else "memory.log_error"
        raise InvalidInput(f"memory.remember does not store {args.kind}s.", hint=f"Use {name}.")
    if args.imported and Tombstones(ctx, writing.private_to(ctx, args.private)).has_text(text):
        return {"id": None, "outcome": "skipped"}
    if (
        args.kind == "fact"
        and args.occurred_at
        and args.occurred_at == parse_time("today", zone=ctx.zone, now=ctx.moment)
    ):
        # Read "today" as now and not as midnight, so that the fact does not sort before those
        # stored earlier today.
        args = args.model_copy(update={"occurred_at": None})
    return _store(ctx, args.kind, text, args, triple, args.replace, args.supersedes)


@operation("memory.add_episode", effect=WRITE)
def add_episode(ctx: Context, args: AddEpisode) -> Stored:
    """Record something that happened, with its mood, the decisions made and the lessons learnt."""
    return _store(ctx, "episode", args.text, args, _details("episode", args))


@operation("memory.add_insight", effect=WRITE)
def add_insight(ctx: Context, args: AddInsight) -> Stored:
    """Record a conclusion, linked to the memories that support it."""
    return _store(ctx, "insight", args.text, args, _details("insight", args))


@operation("memory.add_procedure", effect=WRITE)
def add_procedure(ctx: Context, args: AddProcedure) -> Stored:
    """Record how to do something: its steps, gotchas and prerequisites."""
    return _store(ctx, "procedure", args.name, args, _details("procedure", args))


@operation("memory.add_project", effect=WRITE)
def add_project(ctx: Context, args: AddProject) -> Stored:
    """Record a project, or update the status, priority or blockers of one by its name."""
    args = args.model_copy(update={"project": args.project or args.name})
    return _store(ctx, "project", args.name, args, _details("project", args))


@operation("memory.add_entity", effect=WRITE)
def add_entity(ctx: Context, args: AddEntity) -> Stored:
    """Record a person, agent or service. Triples that use any of its names are about it."""
    return _store(ctx, "entity", args.name, args, _details("entity", args))


@operation("memory.record_run", effect=WRITE)
def record_run(ctx: Context, args: RecordRun) -> Runs:
    """Record that you followed a procedure, and whether it worked."""
    load_one(ctx, args.id, "procedure")
    ctx.db.run(
        """
        insert into procedure_runs (memory_id, succeeded, note, agent, occurred_at)
        values (:id, :succeeded, :note, :agent, :at)
        """,
        id=args.id,
        succeeded=args.succeeded,
        note=args.note or None,
        agent=ctx.caller.name,
        at=args.occurred_at or ctx.asked_at,
    )
    ctx.wrote("memories", args.id)
    details = load_one(ctx, args.id)["details"]
    return {"id": args.id, "runs": details["runs"], "success_rate": details["success_rate"]}


def _triple(args: Remember) -> dict[str, str]:
    parts = {name: getattr(args, name) for name in Triple.model_fields}
    if not any(parts.values()):
        if args.replace and not args.supersedes:
            raise InvalidInput(
                "`replace` works only for a fact with a subject, a predicate and an object.",
                hint="Give subject, predicate and object, or name the old memory in `supersedes`.",
            )
        return {}
    if not all(parts.values()) or args.kind != "fact":
        raise InvalidInput(
            "A triple is a fact with a subject, a predicate and an object.",
            hint="Give all three, or just `text`.",
        )
    return parts | {"predicate": predicate_key(parts["predicate"])}


def _details(kind: KindName, args: Input) -> dict[str, Any]:
    given = args.given()
    return {name: given[name] for name in DETAILS[kind].model.model_fields if name in given}


def _store(
    ctx: Context,
    kind: KindName,
    text: str,
    args: Common,
    details: dict[str, Any],
    replace: bool = False,
    supersedes: Sequence[int] = (),
) -> Stored:
    index.refresh(ctx.db)
    triple = details if kind == "fact" else {}
    if not args.private and writing.was_hidden(ctx, kind, text, triple, args):
        args = args.model_copy(update={"private": True})
    timeline = Timeline.read(ctx, triple, args, replace) if triple else None
    at = args.occurred_at or ctx.asked_at
    repeated = (timeline and timeline.repeat()) or _repeat(ctx, kind, text, args, timeline)
    if repeated:
        memory_id = repeated
        writing.reinforce(ctx, memory_id, args)
        if timeline and getattr(args, "text", None):
            details = details | {"text": text}
        _add_to(ctx, memory_id, details, args)
    else:
        common = {name: getattr(args, name) for name in Common.model_fields}
        supported_by = details.pop("supported_by", None)
        memory_id = writing.insert(ctx, kind, text, common | details)
        if supported_by:
            writing.link(ctx, memory_id, supported_by)
    if timeline and _is_undated_import(args) and timeline.give_way(ctx, memory_id):
        timeline = None
    superseded = timeline.place(ctx, memory_id) if timeline else []
    for old_id in supersedes:
        if old_id not in (memory_id, *superseded) and supersede_named(ctx, old_id, memory_id, at):
            superseded.append(old_id)
    index.refresh(ctx.db)
    successor = ctx.db.value("select superseded_by from memories where id = :id", id=memory_id)
    is_news = not (repeated or successor or kind == "episode")
    similar, related = note_neighbours(ctx, memory_id, text) if is_news else ([], [])
    return {
        "id": memory_id,
        "outcome": "reinforced" if repeated else "created",
        "superseded": superseded,
        "superseded_by": successor,
        "similar": similar,
        "related": related,
        "redacted": args.redactions(),
    }


def _is_undated_import(args: Common) -> bool:
    return getattr(args, "imported", False) and not args.occurred_at


def _repeat(
    ctx: Context, kind: KindName, text: str, args: Common, timeline: Timeline | None
) -> int | None:
    at = args.occurred_at or ctx.asked_at
    # Rows in the timeline have already been checked for a repeat.
    judged = {row["id"] for row in timeline.rows} if timeline else set()
    # An undated line in an old file does not bring back what has been superseded.
    is_old_news = _is_undated_import(args)
    for row in writing.find_repeats(ctx, kind, text, args, "" if is_old_news else at):
        # The same text on a different day is a separate episode.
        if kind == "episode" and local_day(row["valid_from"], ctx.zone) != local_day(at, ctx.zone):
            continue
        if provenance.was_ended_by_its_line(ctx.db, row["id"]):
            continue
        if is_old_news or row["id"] not in judged:
            return int(row["id"])
    aliased = entity_named(ctx, text) if kind == "entity" else None
    return aliased if aliased and load_one(ctx, aliased)["private"] == bool(args.private) else None


def _add_to(ctx: Context, memory_id: int, details: dict[str, Any], args: Common) -> None:
    """Give a reinforced memory the details that came with the repeat."""
    memory = load_one(ctx, memory_id)
    known = memory["details"]
    if memory["kind"] == "fact" and (known or writing.is_protected(ctx, memory)):
        # A known triple may come with new wording, which is not to be lost.
        reworded = text_key(details.get("text", memory["text"])) != text_key(memory["text"])
        details = {"text": details["text"]} if reworded else {}
    elif memory["kind"] == "fact":
        details.pop("text", None)
    for name in ("decisions", "lessons", "gotchas", "aliases", "supported_by"):
        if name in details:
            details[name] = list(dict.fromkeys([*known.get(name, ()), *details[name]]))
    if isinstance(args, _Named) and args.importance:
        details["importance"] = args.importance
    writing.change(ctx, memory, details)
