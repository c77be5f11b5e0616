"""The kinds of memory, and the fields that each has beyond the common ones."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
)

from ..core.operations.inputs import (
    FutureTime,
    Id,
    Input,
    Line,
    Many,
    Name,
    NotBoolean,
    OneToTen,
    Text,
    Time,
    Words,
)
from ..core.text.redaction import MARK, redact

KindName = Literal[
    "fact", "episode", "procedure", "insight", "error", "project", "entity", "message"
]
KIND_NAMES = get_args(KindName)
#: The `source` of the episode that notes a cycle of reflection.
REFLECTION_SOURCE = "reflection"

_LEVELS = {"low": 2, "medium": 5, "high": 8, "critical": 10}
_PLURALS = {f"{name}s": name for name in KIND_NAMES} | {"entities": "entity"}


def _level(value: Any) -> Any:
    if isinstance(value, str) and not value.strip().isdecimal():
        if value.strip().lower() not in _LEVELS:
            raise ValueError("use a number from 1 to 10, or low, medium or high")
        return _LEVELS[value.strip().lower()]
    return value


def _singular(value: Any) -> Any:
    return _PLURALS.get(value.lower(), value.lower()) if isinstance(value, str) else value


def _without_blanks(items: list[str]) -> list[str]:
    return [" ".join(item.split()) for item in items if item.strip()]


Kind = Annotated[KindName, BeforeValidator(_singular)]
Importance = Annotated[
    OneToTen,
    BeforeValidator(_level, json_schema_input_type=int | Literal["low", "medium", "high"]),
    Field(description="From 1 to 10, or low, medium or high. The default is 5."),
]
Confidence = Annotated[
    float, Field(ge=0, le=1, description="How sure you are, from 0 to 1."), NotBoolean
]
Said = Annotated[Text, Field(min_length=1)]
Points = Annotated[
    Many[Annotated[str, StringConstraints(max_length=5000)]],
    Field(max_length=500),
    AfterValidator(_without_blanks),
]
Ids = Annotated[Words[Id], AfterValidator(lambda ids: list(dict.fromkeys(ids)))]


class Redacting(Input):
    """Arguments whose reply says how many secrets were taken out of them."""

    def redact(self) -> None:
        super().redact()
        # A triple's object may be recognisable as a secret only together with its predicate, such
        # as "password".
        said = f"{getattr(self, 'predicate', '')} {getattr(self, 'object', '')}"
        if redact(said) != said:
            setattr(self, "object", MARK)  # noqa: B010

    def redactions(self) -> int:
        return str(self.given()).count(MARK)


class Labels(Redacting):
    """What every kind of memory carries."""

    tags: Words[Name] = []
    importance: Importance | None = None
    project: Line | None = Field(None, description="The name of the project it belongs to.")
    private: bool | None = Field(None, description="Hide it from every other agent.")


class Common(Labels):
    category: Line | None = Field(
        None, description="Such as preference, people or plan. It sets how fast confidence decays."
    )
    source: Line | None = Field(None, description="Where it came from: a file, a link, a message.")
    confidence: Confidence | None = None
    pinned: bool | None = Field(
        None, description="A pinned memory does not decay, and changing it asks the owner."
    )
    occurred_at: Time = Field(None, description="When it happened or became true. Default: now.")
    expires_at: FutureTime = Field(None, description="When it stops being true, such as 'Friday'.")


class Triple(Input):
    subject: Line | None = Field(None, description="Who or what a fact is about, such as Sam.")
    predicate: Line | None = Field(None, description="The relation, such as lives_in.")
    object: Line | None = Field(None, description="Its value, such as Oslo.")


class EpisodeDetails(Input):
    mood: Line | None = None
    decisions: Points = []
    lessons: Points = []


class ProcedureDetails(Input):
    steps: Points = Field(default=[], description="In order.")
    gotchas: Points = []
    prerequisites: Points = []


class InsightDetails(Input):
    supported_by: Ids = Field(default=[], description="The ids of the memories that it rests on.")


class ErrorDetails(Input):
    resolution: Text | None = Field(None, description="What fixed an error.")


class ProjectDetails(Input):
    description: Text | None = None
    status: Literal["active", "blocked", "paused", "done", "dropped"] | None = None
    priority: OneToTen | None = Field(None, description="1 goes first. The default is 5.")
    blockers: Points = []


class EntityDetails(Input):
    description: Text | None = None
    entity_type: Line | None = Field(None, description="Such as person, agent or service.")
    aliases: Words[Name] = Field(default=[], description="Other names for the same entity.")


class MessageDetails(Input):
    speaker: Line | None = Field(None, description="A name, or a role such as user or assistant.")


@dataclass(frozen=True)
class DetailTable:
    #: The fields that a caller may set.
    model: type[Input]
    table: str | None
    #: Further columns of the table, which we keep.
    kept: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.model.model_fields, *self.kept) if self.table else ()


DETAILS = {
    "fact": DetailTable(Triple, "memory_triples"),
    "episode": DetailTable(EpisodeDetails, "memory_episodes", ("period", "session")),
    "procedure": DetailTable(ProcedureDetails, "memory_procedures"),
    "insight": DetailTable(InsightDetails, None),
    "error": DetailTable(
        ErrorDetails, "memory_errors", ("error_type", "count", "last_seen", "resolved_at")
    ),
    "project": DetailTable(ProjectDetails, "memory_projects"),
    "entity": DetailTable(EntityDetails, "memory_entities"),
    "message": DetailTable(MessageDetails, "memory_messages", ("session",)),
}
LIST_COLUMNS = {
    *("tags", "decisions", "lessons", "steps", "gotchas", "prerequisites", "blockers", "aliases")
}
