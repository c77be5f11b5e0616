"""An operation's arguments in words, for `agentmem operations` and the reference page."""

import json
from typing import Any

from .registry import AnyOperation


def arguments_of(operation: AnyOperation) -> list[dict[str, str]]:
    schema = operation.input.model_json_schema()
    return [
        {
            "name": name,
            "type": _type(field, schema.get("$defs", {})),
            "default": "required" if name in schema.get("required", ()) else _default(field),
            "description": _description(field),
        }
        for name, field in schema["properties"].items()
    ]


def _type(field: dict[str, Any], definitions: dict[str, Any]) -> str:
    if "$ref" in field:
        return "{" + ", ".join(definitions[field["$ref"].rpartition("/")[2]]["properties"]) + "}"
    if "anyOf" in field:
        choices = (choice for choice in field["anyOf"] if choice.get("type") != "null")
        return " or ".join(_type(choice, definitions) for choice in choices)
    if "enum" in field:
        return ", ".join(field["enum"])
    if field.get("type") == "array":
        return f"list of {_type(field['items'], definitions)}"
    kind = field.get("type", "any")
    return kind if isinstance(kind, str) else " or ".join(kind)


def _default(field: dict[str, Any]) -> str:
    return "" if field.get("default") in (None, [], "") else json.dumps(field["default"])


def _description(field: dict[str, Any]) -> str:
    described = (part.get("description") for part in (field, *field.get("anyOf", ())))
    return next(filter(None, described), "")
