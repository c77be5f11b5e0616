"""Describing the fields of an operation's `Input` model, so that they can become options.

Importing the models would make a command that calls a server about 50% slower. Such commands read
the field types from fields.json instead, which `make docs` generates from the same models.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

if TYPE_CHECKING:
    from ..core.operations.registry import AnyOperation

SNAPSHOT = Path(__file__).with_name("fields.json")

_KINDS = {int: "INTEGER", float: "FLOAT", bool: "BOOLEAN", dict: "JSON", Any: "JSON"}


class Field(NamedTuple):
    #: TEXT, TIME, FLAG (a boolean that is false unless given), one of `_KINDS`, or `[a|b]`.
    kind: str
    multiple: bool
    required: bool
    description: str = ""
    default: Any = None


def find_operation(name: str) -> "AnyOperation":
    from ..app import build_registry

    return build_registry().get(name)


def from_model(operation: str) -> dict[str, Field]:
    model = find_operation(operation).input
    return {name: _field(info) for name, info in model.model_fields.items()}


def from_snapshot(operation: str) -> dict[str, Field]:
    rows = json.loads(SNAPSHOT.read_bytes())[operation]
    return {name: Field(*row) for name, row in rows.items()}


def _field(info: Any) -> Field:
    from ..core.operations.inputs import TIME_TYPES

    notes = [info]
    types = list(_accepted(info.annotation, info.metadata, notes))
    multiple = list in types
    first, *others = [one for one in types if one is not list]
    if any(note in notes for time in TIME_TYPES for note in get_args(time)[1:]):
        kind = "TIME"
    elif others:
        kind = "TEXT"
    elif get_origin(first) is Literal:
        kind = f"[{'|'.join(map(str, get_args(first)))}]"
    else:
        kind = "FLAG" if info.default is False else _KINDS.get(get_origin(first) or first, "TEXT")
    description = next(filter(None, (getattr(note, "description", "") for note in notes)), "")
    default = None if info.is_required() or info.default_factory else info.default
    return Field(kind, multiple, info.is_required(), description, default)


def _accepted(annotation: Any, metadata: list[Any], notes: list[Any]) -> Iterator[Any]:
    """Yield the types that a caller may send, and append any metadata found to `notes`.

    For a list, this yields `list` and then the types of its items.
    """
    from pydantic_core import PydanticUndefined

    notes += metadata
    for note in metadata:
        # A validator may take more than it returns, as importance takes "high" and returns 8.
        if (wider := getattr(note, "json_schema_input_type", None)) not in (
            None,
            PydanticUndefined,
        ):
            annotation = wider
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        yield from _accepted(parts[0], list(parts[1:]), notes)
    elif origin in (list, Union, UnionType):
        yield from [list] if origin is list else []
        for part in parts:
            yield from _accepted(part, [], notes)
    elif annotation is not NoneType:
        yield annotation
