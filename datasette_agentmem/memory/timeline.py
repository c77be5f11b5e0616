"""Supersession: which of several values holds when. Event time decides, not order of arrival."""

import re
from dataclasses import dataclass
from typing import Any

from ..core.errors import InvalidInput
from ..core.operations.context import Context
from ..core.text.folding import fold, text_key
from . import index, provenance, writing
from .filters import selection_of
from .kinds import Common
from .rows import load_one

_NEAREST = 20


def predicate_key(predicate: str) -> str:
    """`lives in`, `Lives-In` and `livesIn` are all `lives_in`."""
    parts = re.split(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", predicate)
    return "_".join(fold(part) for part in parts if part) or predicate


def sentence(triple: dict[str, Any]) -> str:
    return f"{triple['subject']} {triple['predicate'].replace('_', ' ')} {triple['object']}"


def entity_named(ctx: Context, name: str) -> int | None:
    """The entity with this name or alias, if the caller can see just one."""
    selection = selection_of(ctx)
    entities = ctx.db.column(
        f"""
        select memory_id from _memory_names join _memory_index as i using (memory_id)
        where name_key = :key and role = 'entity' and {selection.sql}
        """,
        key=index.name_key(name),
        **selection.params,
    )
    return entities[0] if len(entities) == 1 else None


def names_of(ctx: Context, name: str) -> list[str]:
    """The keys of a name and of its aliases."""
    if (entity := entity_named(ctx, name)) is None:
        return [index.name_key(name)]
    return ctx.db.column("select name_key from _memory_names where memory_id = :id", id=entity)


@dataclass(frozen=True)
class Timeline:
    """A subject's values for a predicate around some time, and where a new one falls among them."""

    rows: list[Any]
    #: Whether only one value holds at a time.
    exclusive: bool
    at: str

    @classmethod
    def read(cls, ctx: Context, triple: dict[str, str], args: Common, replace: bool) -> "Timeline":
        listed = "select 1 from single_valued_predicates where predicate = :predicate"
        exclusive = replace or bool(ctx.db.value(listed, **triple))
        at, same = args.occurred_at or ctx.asked_at, text_key(triple["object"])
        near = """
            select memory_id from _memory_index indexed by _memory_index_by_{}
            where series = :series and {} and private_to is :private_to and project is :project
            """.format
        # Only those near the time are read, so a long sequence costs no more than a short one.
        wanted = near("value", "value_key = :same and valid_until > :at")
        if exclusive:
            ending = near("series", "valid_until > :at and valid_until < '~'")
            wanted = near("series", "valid_until = '~'")
            wanted += f"union select * from ({ending} order by valid_until limit {_NEAREST})"
        rows = [
            row
            | {
                "same": text_key(row["object"]) == same
                and not index.differ_in_case(row["object"], triple["object"])
            }
            for name in names_of(ctx, triple["subject"])
            for row in ctx.db.rows(
                f"""
                select id, object, occurred_at, valid_until, (
                    select min(held_at) from memory_history
                    where memory_id = memories.id and held_at > :at and held_at < valid_until
                  ) as said_again_at
                from ({wanted}) as near cross join memory_triples using (memory_id)
                cross join _memory_index using (memory_id)
                cross join memories on id = near.memory_id
                where valid_until >= occurred_at
                """,
                series=index.series_key(name, triple["predicate"]),
                private_to=writing.private_to(ctx, args.private),
                project=args.project or None,
                at=at,
                same=same,
            )
        ]
        return cls(sorted(rows, key=lambda row: (row["occurred_at"], row["id"])), exclusive, at)

    @property
    def holding(self) -> list[Any]:
        return [row for row in self.rows if row["occurred_at"] <= self.at < row["valid_until"]]

    @property
    def later(self) -> list[Any]:
        return [row for row in self.rows if row["occurred_at"] > self.at]

    def repeat(self) -> int | None:
        """The fact that already says the same, with no other value in between."""
        near = self.holding + self.later
        if self.exclusive:
            interrupted = any(row["said_again_at"] for row in self.holding)
            near = self.holding + ([] if interrupted else self.later[:1])
        return next((int(row["id"]) for row in near if row["same"]), None)

    def give_way(self, ctx: Context, memory_id: int) -> bool:
        """Supersede an undated value if a dated one holds. Return whether there is such a value."""
        if not self.exclusive:
            return False
        others = [row for row in self.holding if row["id"] != memory_id]
        dated = [row for row in others if not provenance.is_undated_copy(ctx.db, row["id"])]
        if dated and len(others) == len(self.holding):
            # End it before its own start, so that it never holds and cannot supersede anything
            # later.
            supersede(ctx, memory_id, by=dated[0]["id"], at=dated[0]["occurred_at"], asking=False)
        return bool(dated)

    def place(self, ctx: Context, memory_id: int) -> list[int]:
        """Fit a fact in: it ends the values that held, and ends when the next one begins."""
        if not self.exclusive:
            return []
        ended = [row for row in self.holding if row["id"] != memory_id]
        successors = [(row["occurred_at"], row["id"]) for row in self.later if not row["same"]]
        superseded = []
        for row in ended:
            if said_again := row["said_again_at"]:
                successors.append((said_again, _resume(ctx, row["id"], said_again)))
            supersede(ctx, row["id"], by=memory_id, at=self.at)
            superseded.append(row["id"])
        if successors:
            at, successor = min(successors)
            supersede(ctx, memory_id, by=successor, at=at, asking=False)
        return superseded


def supersede_named(ctx: Context, old_id: int, new_id: int, at: str) -> bool:
    """Supersede a memory that the caller named. False if it is already over, or is newer."""
    old, new = load_one(ctx, old_id), load_one(ctx, new_id)
    if new["private"] and not old["private"]:
        raise InvalidInput(
            f"A private memory cannot supersede the shared memory {old_id}.",
            hint="Other agents would lose the old one without learning the new one.",
        )
    if (old["superseded_at"] or "~") <= at:
        return False
    # If the old memory was stored without a date, its time of storing does not make it the newer
    # one.
    if old["occurred_at"] == old["created_at"]:
        at = max(at, old["occurred_at"])
    if old["occurred_at"] > at:
        supersede(ctx, new_id, by=old_id, at=old["occurred_at"], asking=False)
        return False
    supersede(ctx, old_id, by=new_id, at=at)
    return True


def supersede(ctx: Context, old_id: int, *, by: int, at: str, asking: bool = True) -> None:
    old = load_one(ctx, old_id)
    if (old["superseded_at"] or "~") <= at:
        return
    if asking:
        writing.protect(ctx, old, "Supersedes")
    ctx.db.run(
        "update memories set superseded_at = :at, superseded_by = :by where id = :id",
        id=old_id,
        at=at,
        by=by,
    )
    writing.record(ctx, old_id, "superseded", {})


def _resume(ctx: Context, memory_id: int, at: str) -> int:
    """Copy a value that was repeated after an interruption, so that it holds again from then."""
    old: dict[str, Any] = dict(load_one(ctx, memory_id))
    stored = ctx.db.one(
        "select confidence, confirmed_at, superseded_at, superseded_by from memories "
        "where id = :id",
        id=memory_id,
    )
    fields = {name: old[name] for name in (*Common.model_fields, "agent")} | old["details"]
    kept = {name: stored[name] for name in ("confidence", "confirmed_at")}
    copy = writing.insert(ctx, "fact", old["text"], fields | kept | {"occurred_at": at})
    ctx.db.run(
        "update memory_history set memory_id = :copy where memory_id = :id and held_at >= :at",
        copy=copy,
        id=memory_id,
        at=at,
    )
    if stored["superseded_at"]:
        supersede(ctx, copy, by=stored["superseded_by"], at=stored["superseded_at"], asking=False)
    return copy
