"""Building commands whose arguments and options come from an operation's `Input` model."""

import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

import click

from .fields import Field, find_operation, from_model, from_snapshot
from .output import one_line, say
from .session import Command, Reply, Session, as_agent, as_owner

#: Customises the option for one field. It is one of:
#: - a string of flags with an optional metavar, such as "-t --tag" or "--every DAYS"
#: - a dict of click's keyword arguments, with any such string under "flags"
#: - None, to leave the option out
Override = str | dict[str, Any] | None
Decorator = Callable[[Command], click.Command]

#: An override that makes click reject an invalid choice as a usage error. Without it the
#: operation validates the value, and also accepts synonyms.
STRICT = {"type": click.Choice}

_USUAL_FLAGS = {"limit": "-n --limit", "tags": "-t --tag", "occurred_at": "--at"}
_TYPES = {"INTEGER": int, "FLOAT": float}


def passthrough(
    group: click.Group,
    usage: str,
    operation: str,
    show: Callable[[Reply], None] | str,
    /,
    *,
    help: str | None = None,
    owner: bool = False,
    **overrides: Override,
) -> None:
    """Add a command that calls `operation` and prints its reply with `show`.

        passthrough(tasks, "fail ID [ERROR]", "tasks.fail", "Task {id} failed.", lease="-l --lease")

    `usage` is the command's name followed by the fields that are positional: `ID` if required,
    `[ID]` if optional, or `ID...` for several values. Every other field becomes an option with the
    field's name, unless `overrides` changes it.

    `show` is a function, or a format string that is filled in from the reply and the arguments.

    `help` defaults to the operation's summary. Always give it for a top-level command, so that
    `agentmem --help` does not have to import the models.
    """

    def run(session: Session, /, **args: Any) -> None:
        printer = show if callable(show) else lambda reply: say(show.format_map(args | reply))
        session.run(operation, printer, **args)

    run.__doc__ = help
    input_command(group, usage, operation, **overrides)((as_owner if owner else as_agent)(run))


def input_command(
    group: click.Group, usage: str, operation: str, /, **overrides: Override
) -> Decorator:
    """Like `passthrough`, but return a decorator, for a command that needs its own function."""
    name, *positional = usage.split()
    return group.command(
        name, cls=InputCommand, operation=operation, positional=positional, overrides=overrides
    )


def given() -> dict[str, Any]:
    """Return the running command's arguments, for printing values that the reply leaves out."""
    return click.get_current_context().params


class InputCommand(click.Command):
    """A command that builds its parameters lazily, so that only its own model is imported."""

    def __init__(
        self, operation: str, positional: list[str], overrides: dict[str, Override], **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.operation, self.positional, self.overrides = operation, positional, overrides
        # Click matches parameters by identity between one call of get_params and the next.
        self._params = functools.cache(lambda read: list(self._build(read(operation))))

    @property
    def help(self) -> str | None:
        return self._help or find_operation(self.operation).summary

    @help.setter
    def help(self, text: str | None) -> None:
        self._help = text

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags = {arg.partition("=")[0] for arg in args}
        earlier = ctx.meta.get("agentmem", {})
        url = "--url" in flags or earlier.get("url") or os.environ.get("AGENTMEM_URL")
        ctx.meta["agentmem.snapshot"] = url and flags.isdisjoint(ctx.help_option_names)
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        read = from_snapshot if ctx.meta.get("agentmem.snapshot") else from_model
        return [*self._params(read), *super().get_params(ctx)]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Describe the positional arguments before the options, from their fields."""
        fields = from_model(self.operation)
        rows = [
            (param.make_metavar(ctx), field.description)
            for param in self.get_params(ctx)
            if isinstance(param, click.Argument)
            and (field := fields.get(str(param.name)))
            and field.description
        ]
        if rows:
            with formatter.section("Arguments"):
                formatter.write_dl(rows)
        super().format_options(ctx, formatter)

    def _build(self, fields: dict[str, Field]) -> Iterator[click.Parameter]:
        if unknown := self.overrides.keys() - fields.keys():
            raise TypeError(f"{self.operation} has no {', '.join(sorted(unknown))}")
        for word in self.positional:
            name = word.strip("[].").lower()
            yield _argument(word, name, fields.pop(name), self._settings(name))
        # The command's own parameters take precedence: --agent hides a field named `agent`.
        taken = {word for param in self.params for word in (param.name, *param.opts)}
        for name, field in fields.items():
            if ".update" in self.operation:
                # An update leaves omitted fields unchanged, so showing a default would mislead.
                field = field._replace(default=None)
            if self.overrides.get(name, "") is not None and name not in taken:
                option = _option(name, field, self._settings(name))
                yield from [option] if taken.isdisjoint(option.opts) else []

    def _settings(self, name: str) -> dict[str, Any]:
        override = self.overrides.get(name) or {}
        return {"flags": override} if isinstance(override, str) else dict(override)


def _argument(word: str, name: str, field: Field, settings: dict[str, Any]) -> click.Argument:
    settings = _typed(field, settings) | {"required": not word.startswith("[")}
    if field.kind.startswith("[") and settings["type"] is str:
        settings.setdefault("metavar", field.kind)
    if word.endswith("..."):
        settings["nargs"] = -1
        if not field.multiple:
            settings["callback"] = lambda ctx, param, words: " ".join(words) if words else None
    return click.Argument([name], **settings)


def _option(name: str, field: Field, settings: dict[str, Any]) -> click.Option:
    dashed = name.replace("_", "-")
    usual = f"--{dashed}/--no-{dashed}" if field.kind == "BOOLEAN" else f"--{dashed}"
    flags = settings.pop("flags", _USUAL_FLAGS.get(name, usual)).split()
    if flags[-1].isupper():
        settings["metavar"] = flags.pop()
    # The model's default goes only into the help, so that an omitted option is not sent.
    default = settings.get("default", field.default)
    if field.kind in ("BOOLEAN", "FLAG"):
        settings = {"is_flag": True, "default": None} | settings
        default = default and flags[0].partition("/")[0]
    else:
        implied = {"required": field.required, "multiple": field.multiple, "metavar": field.kind}
        settings = _typed(field, implied | settings)
    notes = [
        settings.pop("help", field.description),
        f"Default: {one_line(default)}." if default else "",
        "Can be repeated." if field.multiple else "",
    ]
    return click.Option([*flags, name], help=" ".join(filter(None, notes)), **settings)


def _typed(field: Field, settings: dict[str, Any]) -> dict[str, Any]:
    if settings.get("type") is click.Choice:
        return settings | {"type": click.Choice(field.kind.strip("[]").split("|"))}
    return {"type": _TYPES.get(field.kind, str)} | settings
