"""Describing the tools in the plain JSON Schema that every model's API accepts."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from ..app import build_registry
from ..core.errors import InvalidInput
from ..core.operations.operation import READ, Audience
from .calling import Call, effects_in
from .tools import TOOLS, Tool

Schema = dict[str, Any]

#: The size limit for the tool list, which is sent with every request to the model.
MAX_LIST_CHARS = 12_000
_FORMATS = ("openai", "anthropic", "mcp")

_registry = cache(build_registry)


def list_tools(call: Call, style: str = "mcp") -> list[Schema]:
    """Return the tools that the caller may use, in the MCP, OpenAI or Anthropic format."""
    if style not in _FORMATS:
        raise InvalidInput(
            f"There is no format {style!r}.", hint=f"It is one of: {', '.join(_FORMATS)}."
        )
    tools = describe_tools(effects_in(call("help", {})))
    return tools if style == "mcp" else _for_function_calling(tools, style)


def describe_tools(effects: Mapping[str, str] | None = None) -> list[Schema]:
    """Return MCP tool definitions for the operations in `effects`, which maps names to effects.

    The default is every operation that is meant for agents.
    """
    if effects is None:
        effects = {one.name: one.effect for one in _registry() if one.audience is Audience.AGENT}
    described, open_ended = [], []
    for tool in TOOLS:
        choices = {c: name for c, name in tool.operations.items() if name in effects}
        choices |= {name: name for name, effect in effects.items() if effect in tool.effects}
        if choices:
            described.append(_describe(tool, choices))
            open_ended += [described[-1]] if tool.effects else []
    # Extensions can add any number of operations. Drop an enum that is too big: `help` lists them.
    for one in open_ended:
        if len(json.dumps({"tools": described})) >= MAX_LIST_CHARS - 100:
            del one["inputSchema"]["properties"]["operation"]["enum"]
    return described


def _for_function_calling(tools: list[Schema], style: str) -> list[Schema]:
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
    listed = "; ".join(
        f"{name}({tool.signatures[name]})" for name in choices if name in tool.signatures
    )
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
    } | ({"_meta": {"anthropic/alwaysLoad": True}} if tool.always_load else {})


@cache
def _schema(operation: str) -> Schema:
    schema: Schema = _registry().get(operation).input.model_json_schema()
    return schema


def _flat(field: Schema, definitions: Schema) -> Schema:
    """Simplify a field's schema to one type. The operation still accepts the alternatives."""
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
