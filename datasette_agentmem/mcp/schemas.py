"""Describing the tools in the plain JSON Schema that every model's API accepts."""

from collections.abc import Collection
from functools import cache
from typing import Any

from ..app import build_registry
from ..core.operations.operation import READ
from .tools import TOOLS, Tool

Schema = dict[str, Any]

_registry = cache(build_registry)


def describe_tools(allowed: Collection[str] | None = None) -> list[Schema]:
    """The tools, cut down to the operations that are allowed, as MCP lists them."""
    described = []
    for tool in TOOLS:
        choices = {
            c: name for c, name in tool.operations.items() if allowed is None or name in allowed
        }
        if choices:
            described.append(_describe(tool, choices))
    return described


def for_function_calling(tools: list[Schema], style: str) -> list[Schema]:
    key = "parameters" if style == "openai" else "input_schema"
    plain = [
        {"name": tool["name"], "description": tool["description"], key: tool["inputSchema"]}
        for tool in tools
    ]
    return (
        [{"type": "function", "function": tool} for tool in plain] if style == "openai" else plain
    )


def _describe(tool: Tool, choices: dict[str, str]) -> Schema:
    properties: Schema = {}
    required = [tool.choice] if tool.choice else _schema(choices[""]).get("required", [])
    if tool.choice:
        properties[tool.choice] = {"type": "string", "enum": list(choices)}
    if tool.signatures:
        properties["args"] = {"type": "object", "properties": {}, "additionalProperties": True}
    for name, description in tool.arguments.items():
        for schema in map(_schema, choices.values()):
            if name in schema["properties"] and name not in properties:
                properties[name] = _flat(schema["properties"][name], schema.get("$defs", {}))
                properties[name] |= {"description": description} if description else {}
    listed = "; ".join(f"{name}({tool.signatures[name]})" for name in choices if tool.signatures)
    reads = all(_registry().get(name).effect is READ for name in tool.operations.values())
    return {
        "name": tool.name,
        "description": f"{tool.description} {listed}".strip(),
        "inputSchema": {"type": "object", "properties": properties}
        | ({"required": required} if required else {}),
        "annotations": {
            "readOnlyHint": reads,
            "destructiveHint": tool.destructive,
            "openWorldHint": False,
        },
    }


@cache
def _schema(operation: str) -> Schema:
    schema: Schema = _registry().get(operation).input.model_json_schema()
    return schema


def _flat(field: Schema, definitions: Schema) -> Schema:
    """One type, where an operation takes several. It still understands the others."""
    if "$ref" in field:
        return _flat(definitions[field["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in field:
        return _flat(field["anyOf"][0], definitions)
    kind = field.get("type", "object")
    flat: Schema = {"type": kind if isinstance(kind, str) else "string"}
    if "enum" in field:
        flat["enum"] = field["enum"]
    elif kind == "array":
        flat["items"] = _flat(field["items"], definitions)
    elif kind == "object":
        inner = field.get("properties", {})
        flat["properties"] = {name: _flat(one, definitions) for name, one in inner.items()}
        flat |= {"required": field.get("required", [])} if inner else {"additionalProperties": True}
    return flat
