"""Rebuilds core/text/key_shapes.json from Kingfisher's rules. Run it with `make key-shapes`.

Kingfisher takes seconds to load, and some of its patterns would take Python more than linear
time. So only the outline of each key is kept: its prefix, its alphabet and its length. Rules that
find a key by the words around it are left out.
"""

import json
import re
import string
import warnings
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path
from re import _parser
from typing import Any

from kingfisher_sdk import Rules

TARGET = Path(__file__).parents[1] / "datasette_agentmem/core/text/key_shapes.json"
PUNCTUATION = "-_.+/=~"
KEY_CHARACTERS = set(string.ascii_letters + string.digits + PUNCTUATION)
NOT_SECRET = re.compile(r"public|-id\b|project-api-key")
# What a rule demands before and after a key. `redact` decides that for itself.
BORDERS = (
    r"""(?:\\?['"\x60]|[\s;]|\\[nr]|$)""",
    r"""(?:[\x60'"\s;]|\\[nr]|$|\b)""",
    r"""(?:(?:\\?(?:["'`]))|(?:[\x09-\x0D\x20;])|(?:\\(?:[nr]))|\z)""",
    r"(?:\A|(?:[\x00-,\./:-@\[-\^`\{-\xFF]))",
    r"(?:[^\w-]|\z)",
    r"(?:[^\w\/+=-]|\z)",
    r"\b",
    "(?i)",
)
SHORTEST_REST = 16
LONGEST_REST = 1000

Nodes = list[tuple[Any, Any]]


def alphabet(nodes: Iterable[tuple[Any, Any]]) -> set[str]:
    """Every character that the nodes can match, with " " standing for those that no key has."""
    found: set[str] = set()
    for kind, value in nodes:
        match kind.name:
            case "LITERAL":
                found.add(chr(value))
            case "RANGE":
                found.update(map(chr, range(value[0], value[1] + 1)))
            case "CATEGORY" if value.name == "CATEGORY_DIGIT":
                found.update(string.digits)
            case "CATEGORY" if value.name == "CATEGORY_WORD":
                found.update(string.ascii_letters, string.digits, "_")
            case "IN":
                found |= alphabet(value) - {"\\"}
            case "BRANCH":
                found.update(*map(alphabet, value[1]))
            case "SUBPATTERN" | "MAX_REPEAT":
                found |= alphabet(value[-1])
            case _:
                found.add(" ")
    return found


def split(nodes: Nodes, prefix: str = "") -> Iterator[tuple[str, Nodes]]:
    """Each literal text that a pattern can start with, and the nodes that follow it."""
    if not nodes:
        return
    (kind, value), rest = nodes[0], nodes[1:]
    if kind.name == "LITERAL":
        yield from split(rest, prefix + chr(value))
    elif kind.name == "SUBPATTERN":
        yield from split([*value[-1], *rest], prefix)
    elif kind.name == "BRANCH":
        for branch in value[1]:
            yield from split([*branch, *rest], prefix)
    elif kind.name == "IN" and len(letters := alphabet(value)) <= 3:
        for letter in sorted(letters):
            yield from split(rest, prefix + letter)
    else:
        yield prefix, nodes


def outlines(pattern: str) -> Iterator[tuple[str, set[str], int, int]]:
    for border in BORDERS:
        pattern = pattern.replace(border, "")
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = _parser.parse(pattern.replace("[:alnum:]", "A-Za-z0-9"))
    except re.error:
        return
    for prefix, rest in split(list(parsed)):
        least, most = _parser.SubPattern(parsed.state, rest).getwidth()
        is_key = re.fullmatch(r"[A-Za-z0-9][\w.:~-]+", prefix) and alphabet(rest) <= KEY_CHARACTERS
        # Two letters and then anything at all would be half the web's addresses.
        is_vague = len(prefix) < 3 and not alphabet(rest).isdisjoint(PUNCTUATION)
        if is_key and not is_vague and least >= SHORTEST_REST:
            yield prefix, alphabet(rest), least, min(most, LONGEST_REST)


def main() -> None:
    rules, shapes = Rules(cache=False), {}
    for rule in (rules.detail(listed["id"]) for listed in rules.metadata()):
        if rule["visible"] and not NOT_SECRET.search(rule["id"]):
            for prefix, letters, least, most in outlines(rule["detection_regex"]):
                known = shapes.get(prefix, ("", least, most))
                marks = "".join(mark for mark in PUNCTUATION if mark in {*letters, *known[0]})
                shapes[prefix] = (marks, min(least, known[1]), max(most, known[2]))
    for prefix, (marks, least, most) in shapes.items():
        # A prefix like `ntn_` is telling enough for a key that has since grown longer.
        if most == LONGEST_REST or (len(prefix) > 3 and not prefix[-1].isalnum()):
            shapes[prefix] = (marks, least, None)
    source = (
        f"Derived from Kingfisher {version('kingfisher-secret-scanner')}. See key_shapes.LICENSE."
    )
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(shapes[key])}" for key in sorted(shapes))
    TARGET.write_text(f'{{"source": "{source}", "shapes": {{\n{lines}\n}}}}\n')
    print(f"{len(shapes)} prefixes")


if __name__ == "__main__":
    main()
