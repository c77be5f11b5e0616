"""Everything that an outside program can rely on, one promise a line.

`python tests/surface.py` adds today's to released/surface.txt. It never takes one away.
"""

import hashlib
import inspect
import re
from dataclasses import fields
from pathlib import Path

import click

import datasette_agentmem
from datasette_agentmem import hookspecs
from datasette_agentmem.app import build_registry
from datasette_agentmem.cli import cli
from datasette_agentmem.core.operations.operation import READ
from datasette_agentmem.core.storage.files import bundled
from datasette_agentmem.core.storage.settings import Settings
from datasette_agentmem.mcp.schemas import describe_tools
from datasette_agentmem.plugin import instance, mcp
from datasette_agentmem.plugin.catalogue import reports
from datasette_agentmem.plugin.openapi import describe
from datasette_agentmem.plugin.routes import ROUTES

SNAPSHOT = Path(__file__).parent / "released" / "surface.txt"


def schema_lines(schema, definitions, path, *, is_input):
    """The fields of a JSON schema, each with its types and its fixed choices."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for choice in schema.get("anyOf", ()):
        yield from schema_lines(choice, definitions, path, is_input=is_input)
    if "items" in schema:
        yield from schema_lines(schema["items"], definitions, f"{path}[]", is_input=is_input)
    if is_input:
        kinds = schema.get("type", ())
        for kind in schema.get("enum") or ([kinds] if isinstance(kinds, str) else kinds):
            yield from () if kind in ("null", "object", "array") else [f"{path} takes {kind}"]
    for name, field in schema.get("properties", {}).items():
        if is_input or name != "ok":
            is_required = is_input and name in schema.get("required", ())
            yield f"{path} {'requires' if is_required else 'has'} {name}"
            yield from schema_lines(field, definitions, f"{path}.{name}", is_input=is_input)


def operations():
    ours = [operation for operation in build_registry() if not operation.is_extension]
    described = describe(ours, "")
    definitions = described["components"]["schemas"]
    yield from (f"schema {name} exists" for name in definitions)
    for operation in ours:
        post, path = described["paths"][f"/{operation.name}"]["post"], f"operation {operation.name}"
        yield f"{path} exists"
        yield from [f"{path} answers GET"] if operation.effect is READ else ()
        yield from [f"{path} is open to agents"] if operation.audience == "agent" else ()
        for part, suffix in [(post["requestBody"], ""), (post["responses"]["200"], ":result")]:
            schema = part["content"]["application/json"]["schema"]
            yield from schema_lines(schema, definitions, path + suffix, is_input=not suffix)


def tools():
    for tool in describe_tools():
        yield f"tool {tool['name']} exists"
        yield from schema_lines(tool["inputSchema"], {}, f"tool {tool['name']}", is_input=True)


def commands(command=cli, path="command agentmem"):
    yield f"{path} exists"
    context = click.Context(command)
    params = [p for p in command.get_params(context) if "--help" not in p.opts]
    for number, parameter in enumerate(params):
        verb = "requires" if parameter.required else "has"
        if isinstance(parameter, click.Argument):
            place = sum(isinstance(p, click.Argument) for p in params[: number + 1])
            names = [f"argument-{place}"]
        else:
            names = parameter.opts + parameter.secondary_opts
        yield from (f"{path} {verb} {name}" for name in names)
        for choice in getattr(parameter.type, "choices", ()):
            yield f"{path}.{names[-1]} takes {choice}"
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, name), f"{path}/{name}")


def signature(function, path):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        name = parameter.name
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            yield f"{path} takes any {parameter.kind.description}"
        elif name != "self":
            yield f"{path} {'requires' if parameter.default is parameter.empty else 'has'} {name}"
            if parameter.kind is not parameter.KEYWORD_ONLY:
                yield f"{path} takes {name} at {place}"


def python_names():
    for module in (datasette_agentmem, hookspecs):
        yield from (f"python {module.__name__}.{name} exists" for name in module.__all__)
    yield from signature(hookspecs.operation, "python datasette_agentmem.hookspecs.operation")
    for kind in (datasette_agentmem.AgentMem, datasette_agentmem.AgentMemError):
        for name, member in vars(kind).items():
            if not name.startswith("_") or name in ("__init__", "__enter__"):
                path = f"python {kind.__name__}.{name}"
                yield f"{path} exists"
                yield from signature(member, path) if inspect.isfunction(member) else ()


def the_rest():
    for pattern in (mcp.PATH, *(pattern for pattern, _ in ROUTES)):
        path = re.sub(r"\(\?P<\w+>[^)]*\)", "*", pattern)
        yield "route " + re.sub(r"[$^?\\]", "", path) + " exists"
    for name, report in reports().items():
        yield f"query {name} exists"
        yield from (f"query {name} has {parameter}" for parameter in report.parameters)
    yield from (f"setting {field.name} exists" for field in fields(Settings))
    yield from (f"option {name} exists" for name in instance.OPTIONS)
    for error in datasette_agentmem.AgentMemError.__subclasses__():
        yield f"error {error.code} has status-{error.status}"
    for kind in build_registry().record_types.values():
        yield from (f"record {kind.name} has {name}" for name in kind.fields)
    for file in bundled("migrations").rglob("*.sql"):
        # A migration is fixed from the release that records a home with it.
        if (
            file.parent.name != "auth"
            and file.name[:4] > max(SNAPSHOT.parent.glob("home-*")).name[5:]
        ):
            continue
        digest = hashlib.sha256(file.read_bytes()).hexdigest()[:16]
        yield f"migration {file.relative_to(bundled('migrations'))} is {digest}"


def today():
    return {*operations(), *tools(), *commands(), *python_names(), *the_rest()}


def released():
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines())


def breaks(before, now):
    """Promises that are gone, and new demands on something that was already released."""
    kept = now | {line.replace(" has ", " requires ") for line in now}
    known = {tuple(line.split()[:2]) for line in before}
    demands = {line for line in now - before if " requires " in line}
    return sorted(before - kept | {line for line in demands if tuple(line.split()[:2]) in known})


if __name__ == "__main__":
    before = released() if SNAPSHOT.exists() else set()
    if broken := breaks(before, today()):
        raise SystemExit("These would break a released program:\n" + "\n".join(broken))
    SNAPSHOT.write_text("\n".join(sorted(before | today())) + "\n", encoding="utf-8")
