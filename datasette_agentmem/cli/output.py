"""Printing replies in a terminal. Control characters in stored text are never sent to it."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from ..core.text.quoting import visible


def printable(text: str) -> str:
    """Return text with its control characters made visible, and that stdout can encode."""
    encoding = sys.stdout.encoding or "utf-8"
    return visible(text).encode(encoding, "replace").decode(encoding)


def one_line(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(one_line, value))
    return "" if value is None else " ".join(str(value).split())


def say(text: str = "", **style: Any) -> None:
    click.secho(printable(text), **style)


def table(reply: Mapping[str, Any], columns: Sequence[str], *, empty: str) -> None:
    """Print a reply's rows, or `empty` if there are none. A column is `key` or `key:Heading`."""
    if not reply["rows"]:
        say(empty)
        return
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    keys = []
    for column in columns:
        key, _, heading = column.partition(":")
        keys.append(key)
        numeric = any(isinstance(row[key], int | float) for row in reply["rows"])
        grid.add_column(
            heading or key.replace("_", " "),
            justify="right" if numeric else "left",
            overflow="fold",
        )
    for row in reply["rows"]:
        grid.add_row(*(Text(printable(one_line(row[key]))) for key in keys))
    if sys.stdout.isatty():
        Console().print(grid)
    else:
        # For a script or a model: wrapping would split values, and padding would waste tokens.
        grid.box = None
        with (console := Console(width=10_000)).capture() as drawn:
            console.print(grid)
        click.echo("\n".join(line.rstrip() for line in drawn.get().splitlines()))
    more(reply)


def as_table(columns: Sequence[str], *, empty: str) -> Callable[[Mapping[str, Any]], None]:
    return lambda reply: table(reply, columns, empty=empty)


def fields(record: Mapping[str, Any]) -> None:
    """Print each field of a record that has a value, one to a line."""
    for name, value in record.items():
        if name not in ("ok", "times") and value not in (None, "", [], {}):
            nested = isinstance(value, dict)
            text = json.dumps(value, ensure_ascii=False) if nested else one_line(value)
            say(f"{name.replace('_', ' ')}: {text}")


def more(reply: Mapping[str, Any]) -> None:
    """Print a notice if the reply does not include every row."""
    if reply.get("truncated") or reply.get("next"):
        say("There are more; raise --limit to see them.", dim=True)
