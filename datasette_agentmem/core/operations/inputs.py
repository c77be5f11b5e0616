"""Operations' arguments: the base model, the shared field types, and readable errors.

Models send sloppy JSON, so arrays as JSON strings, numbers as text and nulls for
optional arguments are all understood. A name we do not know is always an error.
"""

import re
from collections.abc import Mapping
from functools import partial
from itertools import accumulate
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from ..errors import InvalidInput, did_you_mean
from ..text import bounded_json
from ..text.day_phrases import AHEAD, BACK, Direction
from ..text.jsonable import to_jsonable
from ..text.redaction import redact
from ..text.time_expressions import Point, is_in_words, month_named, parse_time
from ..text.times import local_day
from .context import Context

MAX_LINE_CHARS = 1000
MAX_TEXT_CHARS = 200_000
MAX_PAGE_CHARS = 8_000_000
MAX_ROWS = 1000
PAGE_MARKER = re.compile("[0-9]{1,18}")
#: Marks a field that holds a program's data or an identifier, and so is never redacted.
VERBATIM = "verbatim"
MONTH_EXAMPLES = "like 2026-03, March or last month"


class _UnknownArgument(ValueError):
    def __init__(self, name: str, known: list[str]) -> None:
        super().__init__(f"unknown argument {name[:100]!r}")
        listed = f"The arguments are: {', '.join(known)}." if known else "It takes no arguments."
        self.hint = did_you_mean(name, known) + listed


class Input(BaseModel):
    """The base of every operation's arguments."""

    model_config = ConfigDict(
        extra="forbid", defer_build=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _given_arguments(cls, data: Any) -> Any:
        data = from_json_text(data)
        if not isinstance(data, dict):
            return data
        fields = cls.__pydantic_fields__
        for name in data:
            if name not in fields:
                raise _UnknownArgument(name, list(fields))
        return {
            name: value
            for name, value in data.items()
            if value is not None and (value != "" or _holds_text(fields[name].annotation))
        }

    def writes(self) -> bool:
        """False when these particular arguments make a write operation change nothing."""
        return True

    def redact(self) -> None:
        """Replace the secrets in every field that is not `VERBATIM`, as the gate does to writes."""
        for name in self.model_fields_set:
            value = getattr(self, name)
            if VERBATIM in self.__pydantic_fields__[name].metadata:
                continue
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Input):
                    item.redact()
            if (clean := redact(value)) != value:
                setattr(self, name, clean)

    def given(self) -> dict[str, Any]:
        """The arguments that the caller gave, as JSON that validates to the same again."""
        return self.model_dump(mode="json", exclude_unset=True)


def _holds_text(annotation: Any) -> bool:
    """Whether '' is a valid value of this type. For other types it means a blank form field."""
    return annotation in (str, Any) or any(map(_holds_text, _alternatives(annotation)))


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    if getattr(annotation, "__origin__", None) in (list, dict):
        return ()
    arguments: tuple[Any, ...] = getattr(annotation, "__args__", ())
    return arguments


def from_json_text(value: Any) -> Any:
    """Parse a string that holds a JSON array or object. Return any other value unchanged."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        try:
            return to_jsonable(bounded_json.loads(value))
        except (ValueError, RecursionError):
            pass
    return value


def _as_list(value: Any) -> Any:
    value = from_json_text(value)
    if isinstance(value, str) and re.match(r'\s*\[\s*["\'{]', value):
        raise ValueError("this looks like an array, but is not valid JSON")
    return value if isinstance(value, list) else [value]


def _comma_separated(value: Any) -> Any:
    items = _as_list(value)
    if not all(isinstance(item, str) for item in items):
        return items
    bounded_json.check_count(sum(item.count(",") for item in items))
    return [part.strip() for item in items for part in item.split(",") if part.strip()]


def _not_a_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number, not true or false")
    return value


def _time_reader(direction: Direction, point: Point) -> BeforeValidator:
    def read(value: Any, info: ValidationInfo) -> str | None:
        ctx: Context = info.context  # type: ignore[assignment]
        if value == "":
            return None
        parse = partial(parse_time, value, zone=ctx.zone, now=ctx.moment, point=point)
        at = parse(direction=direction)
        # From Monday until Friday, asked on a Wednesday, ends on the Friday to come.
        if info.field_name == "until" and at < (info.data.get("since") or ""):
            at = parse(direction=AHEAD)
        if is_in_words(value):
            ctx.times_in_words.add((info.field_name or "", at))
        return at

    return BeforeValidator(read, json_schema_input_type=str)


def _read_month(value: Any, info: ValidationInfo) -> str | None:
    ctx: Context = info.context  # type: ignore[assignment]
    if value == "" or re.fullmatch("[0-9]{4}-(0[1-9]|1[0-2])", str(value)):
        return value or None
    month = month_named(str(value), str(local_day(ctx.now, ctx.zone)))
    if month is None:
        raise ValueError(f"{str(value)[:100]!r} is not one month; write it {MONTH_EXAMPLES}")
    ctx.times_in_words.add((info.field_name or "", month))
    return month


def synonyms(meanings: Mapping[str, str]) -> BeforeValidator:
    """Make a validator that ignores a choice's case, and accepts these synonyms for its values."""

    def read(value: Any) -> str:
        word = str(value).strip().lower()
        return meanings.get(word, word)

    return BeforeValidator(read)


def _one_line(text: str) -> str:
    return " ".join(text.split())


Item = TypeVar("Item")

#: A list; also taken as a JSON string, or as its only item.
Many = Annotated[list[Item], Field(fail_fast=True), BeforeValidator(_as_list)]
#: A list of short words; also taken as one comma-separated string.
Words = Annotated[list[Item], Field(max_length=100), BeforeValidator(_comma_separated)]
Object = Annotated[dict[str, Any], BeforeValidator(from_json_text)]
Line = Annotated[str, StringConstraints(max_length=MAX_LINE_CHARS), AfterValidator(_one_line)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    AfterValidator(_one_line),
]
Title = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_LINE_CHARS),
    AfterValidator(_one_line),
]
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TEXT_CHARS)]
#: An optional time in any common spelling, converted to the stored format. Use it for an event or
#: the start of a range: "Friday" means the most recent Friday, and a date means the start of that
#: day.
Time = Annotated[str | None, _time_reader(BACK, Point.START)]
#: Like `Time`, but a date means the end of that day.
EndTime = Annotated[str | None, _time_reader(BACK, Point.END)]
#: "Friday" is the next one, and a day means its start.
FutureTime = Annotated[str | None, _time_reader(AHEAD, Point.START)]
#: "Friday" is the next one, and a day means its end.
DueTime = Annotated[str | None, _time_reader(AHEAD, Point.END)]
#: "Friday" is the next one, and a day means 09:00, or now if that has passed today.
ReminderTime = Annotated[str | None, _time_reader(AHEAD, Point.USUAL)]
TIME_TYPES = (Time, EndTime, FutureTime, DueTime, ReminderTime)
#: An optional month, held as 2026-03. "March" is the last one.
PastMonth = Annotated[str | None, BeforeValidator(_read_month, json_schema_input_type=str | None)]
NotBoolean = BeforeValidator(_not_a_boolean)
Id = Annotated[int, Field(ge=1, le=2**63 - 1), NotBoolean]
OneToTen = Annotated[int, Field(ge=1, le=10), NotBoolean]
Days = Annotated[int, Field(ge=0, le=36_500), NotBoolean]
Limit = Annotated[int, Field(ge=1, le=MAX_ROWS, description="The most rows to return."), NotBoolean]


class Page(Input):
    """Arguments of a list that continues from where the last page ended."""

    limit: Limit = 50
    next: Line | None = Field(None, description="The `next` of the previous page.")

    def after(self) -> int | None:
        """The id at which the previous page ended."""
        if self.next and not PAGE_MARKER.fullmatch(self.next):
            raise InvalidInput(
                f"{self.next!r} is not a page marker.",
                hint="Pass the previous reply's `next` unchanged, or leave it out.",
            )
        return int(self.next) if self.next else None

    def cut(self, rows: list[Any], key: str = "id") -> Any:
        """Build a page from rows that were fetched with a limit of one more than `self.limit`."""
        sizes = accumulate(len(str(row)) for row in rows[: self.limit])
        kept = rows[: max(1, sum(size <= MAX_PAGE_CHARS for size in sizes))]
        return {"rows": kept, "next": str(kept[-1][key]) if len(kept) < len(rows) else None}


class Reasoned(Input):
    """Arguments of a write that may wait for the owner."""

    reason: Annotated[str, StringConstraints(max_length=2000)] | None = Field(
        None, description="Why you want this, for the owner to read if they are asked."
    )


Args = TypeVar("Args", bound=Input)


def validate(ctx: Context, name: str, model: type[Args], arguments: Any) -> Args:
    """Read the arguments of the operation `name`, or say what is wrong with them."""
    try:
        return model.model_validate(arguments, context=ctx)
    except ValidationError as invalid:
        problems = invalid.errors(include_url=False, include_input=False)
    hint = f"The arguments of {name} are: {', '.join(model.model_fields)}."
    sentences = []
    for problem in problems[:5]:
        cause = problem.get("ctx", {}).get("error")
        hint = getattr(cause, "hint", hint)
        where = ".".join(str(part) for part in problem["loc"])
        if problem["type"] == "missing":
            sentences.append(f"{where} is required")
        else:
            what = str(cause) if isinstance(cause, ValueError) else problem["msg"]
            sentences.append(f"{where}: {what}" if where else what)
    raise InvalidInput(f"{name}: {'; '.join(sentences)}.", hint=hint)
