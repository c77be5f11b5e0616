"""The OpenAPI description, worked out from the operations' own types."""

from collections.abc import Iterable
from importlib.metadata import version
from itertools import chain, count
from typing import Any, Literal

from pydantic import TypeAdapter
from pydantic.json_schema import CoreRef, DefsRef, GenerateJsonSchema, JsonSchemaMode
from typing_extensions import TypedDict

from ..core.operations.operation import READ, Audience
from ..core.operations.registry import AnyOperation
from ..core.operations.results import Pending
from ..core.text.idempotency_keys import MAX_KEY_CHARS
from . import NAME

#: Generated clients depend on schema names, so a renamed class keeps its published name.
_PUBLISHED_AS = {
    "DeleteTask": "Delete",
    "Evidence": "Source",
    "ImportNote": "Note",
    "ImportReport": "Report",
    "RecordCheck": "Record",
    "ScratchTable": "Table",
    "SkippedMemory": "Skipped",
}


class Failure(TypedDict):
    """The call failed and changed nothing. `code` is stable, and `hint` says what to try."""

    ok: Literal[False]
    error: str
    errors: list[str]
    status: int
    code: str
    hint: str


class _ByClassName(GenerateJsonSchema):
    """Names a schema after its class alone. Pydantic would add module paths where names clash."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._holders: dict[str, str] = {}

    def get_defs_ref(self, core_mode_ref: Any) -> DefsRef:
        reference, mode = core_mode_ref
        name = self.normalize_name(reference.partition(":")[0].rpartition(".")[2])
        name = _PUBLISHED_AS.get(name, name)
        package = reference.partition(".")[0].title().replace("_", "")
        choices = chain([name, package + name], (f"{package}{name}{n}" for n in count(2)))
        free = (one for one in choices if self._holders.setdefault(one, reference) == reference)
        return super().get_defs_ref((CoreRef(next(free)), mode))


def describe(operations: Iterable[AnyOperation], base: str) -> dict[str, Any]:
    # Our operations go first, so that an extension's class never takes one of our schema names.
    operations = sorted(operations, key=lambda one: one.is_extension)
    types: list[tuple[str, JsonSchemaMode, Any]] = [
        ("pending", "serialization", Pending),
        ("failure", "serialization", Failure),
    ]
    for operation in operations:
        types.append((f"{operation.name} in", "validation", operation.input))
        types.append((f"{operation.name} out", "serialization", operation.result))
    found, definitions = TypeAdapter.json_schemas(
        [(key, mode, TypeAdapter(kind)) for key, mode, kind in types],
        ref_template="#/components/schemas/{model}",
        schema_generator=_ByClassName,
    )
    schemas = {key: schema for (key, _), schema in found.items()}
    components = definitions["$defs"]
    return {
        "openapi": "3.1.0",
        "info": {"title": NAME, "version": version(NAME)},
        "security": [{"token": []}],
        "paths": {f"{base}/{op.name}": _methods(op, schemas, components) for op in operations},
        "components": {
            "schemas": components,
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer"},
                "owner": {"type": "apiKey", "in": "cookie", "name": "ds_actor"},
            },
        },
    }


def _methods(
    operation: AnyOperation, schemas: dict[str, Any], components: dict[str, Any]
) -> dict[str, Any]:
    def content(key: str) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": schemas[key]}}}

    responses = {
        "200": {"description": "Done.", **content(f"{operation.name} out")},
        "default": {"description": "Failed.", **content("failure")},
    }
    shared: dict[str, Any] = {
        "tags": [operation.subject],
        "summary": operation.summary,
        "description": operation.description,
        "x-effect": operation.effect,
        "x-audience": operation.audience,
        "responses": responses,
    }
    if operation.audience is Audience.OWNER:
        shared["security"] = [{"owner": []}]
    name = operation.name.replace(".", "_")
    post = {"operationId": name, **shared, "requestBody": content(f"{operation.name} in")}
    if operation.effect is not READ:
        responses["202"] = {"description": "Waiting for the owner.", **content("pending")}
        key = {"type": "string", "minLength": 1, "maxLength": MAX_KEY_CHARS}
        post["parameters"] = [{"name": "Idempotency-Key", "in": "header", "schema": key}]
        return {"post": post}
    arguments = components[schemas[f"{operation.name} in"]["$ref"].rpartition("/")[2]]
    required = arguments.get("required", ())
    parameters = [
        {"name": field, "in": "query", "required": field in required, "schema": schema}
        for field, schema in arguments["properties"].items()
    ]
    return {"post": post, "get": {"operationId": f"{name}_get", **shared, "parameters": parameters}}
