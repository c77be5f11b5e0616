"""Shortening a proposal to a size that a phone can show. The rest goes on further pages."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from markupsafe import escape

from ...core.gate.proposal_view import REQUEST

#: The estimated characters of HTML that one page may use for proposals.
PAGE_CHARS = 200_000
#: A warning or a column's definition can quote a value of any length.
_LINE_CHARS = 500
_TAG_CHARS = 100
_STEP_CHARS = 400
#: A request with longer details is decided on its own page, which shows them whole.
_DETAILS_CHARS = 5000


def excerpt(proposal: dict[str, Any], chars: int, *, first_step: int | None) -> dict[str, Any]:
    """Return the proposal, shortened to about `chars` characters of HTML.

    `first_step` is None in a list of proposals. On the proposal's own page it is the step to start
    from, which is always shown.
    """
    args = proposal["args"]
    shown = proposal | {
        "args": None,
        "result": None,
        "message": _cut(proposal["message"], 2000),
        "effect": effect_excerpt(proposal["effect"], chars, first_step=first_step),
    }
    if proposal["operation"] == REQUEST:
        details = (args.get("details") or "").replace("\r\n", "\n")
        is_whole = first_step is not None or len(escape(details)) <= min(chars, _DETAILS_CHARS)
        return shown | {
            "details": details if is_whole else _cut(details),
            "is_request_whole": is_whole,
        }
    request, is_whole = _statements_that_fit(_statements(proposal), chars // 5)
    return shown | {
        "request": request,
        "is_request_whole": is_whole,
        "statement_count": len(args.get("statements", ())),
    }


def effect_excerpt(effect: dict[str, Any], chars: int, *, first_step: int | None) -> dict[str, Any]:
    """Return the warnings and steps that fit in `chars`, with counts of those left out."""
    is_alone = first_step is not None
    warnings = [_cut(warning) for warning in effect["warnings"]]
    while not is_alone and len(warnings) > 1 and _html_size(warnings) > chars // 3:
        warnings.pop()
    start = min(first_step or 0, max(0, len(effect["steps"]) - 1))
    steps = list(_steps_that_fit(effect["steps"][start:], chars * 2 // 3, is_alone))
    return effect | {
        "steps": steps,
        "warnings": warnings,
        "more_warnings": len(effect["warnings"]) - len(warnings),
        "first_step": start,
        "more_steps": len(effect["steps"]) - start - len(steps),
    }


def exact_request(proposal: dict[str, Any]) -> str:
    return "\n\n".join(map("".join, _statements(proposal)))


def _statements(proposal: dict[str, Any]) -> Iterator[Iterable[str]]:
    """Yield each statement as lazy pieces of text, so that showing only the start is cheap."""
    pretty = json.JSONEncoder(indent=1, ensure_ascii=False).iterencode
    args = {name: value for name, value in proposal["args"].items() if name != "reason"}
    if proposal["operation"] != "scratch.write":
        yield chain([f"{proposal['operation']} "], pretty(args))
        return
    for statement in args.get("statements", ()):
        params = statement.get("params")
        yield chain([statement["sql"]], chain(["\n\n"], pretty(params)) if params else ())


def _steps_that_fit(
    steps: list[dict[str, Any]], room: int, is_alone: bool
) -> Iterator[dict[str, Any]]:
    """Yield the steps that fit in `room`. Summaries get space first, and sample rows after."""
    kept: list[tuple[dict[str, Any], list[Any]]] = []
    for step in steps:
        bare = step | {"columns": [_cut(column) for column in step["columns"]], "sample": []}
        room -= _STEP_CHARS + _html_size([bare["summary"], *bare["columns"]])
        if is_alone:
            room -= _html_size(step["sample"])
        if room < 0 and (kept or not is_alone):
            break
        kept.append((bare, step["sample"]))
    for bare, sample in kept:
        for row in sample:
            if not is_alone and (room := room - _html_size(row)) < 0:
                break
            bare["sample"].append(row)
        yield bare | {"is_cut": len(bare["sample"]) < len(sample)}


def _statements_that_fit(statements: Iterator[Iterable[str]], room: int) -> tuple[list[str], bool]:
    """Return as much of the statements as fits in `room`, and whether that is all of them."""
    kept: list[str] = []
    for pieces in statements:
        kept.append("")
        room = max(0, room - len("<pre></pre>"))
        for piece in pieces:
            if (html_chars := len(escape(piece[: room + 1]))) > room:
                kept[-1] += piece[: min(room, len(piece)) * room // html_chars]
                return kept, False
            kept[-1] += piece
            room -= html_chars
    return kept, True


def _html_size(value: Any) -> int:
    """Estimate how many characters of HTML it takes to show a value."""
    if isinstance(value, dict):
        return sum(len(escape(name)) + _html_size(item) for name, item in value.items())
    if isinstance(value, list):
        return sum(map(_html_size, value))
    return _TAG_CHARS + len(escape(value))


def _cut(text: str, chars: int = _LINE_CHARS) -> str:
    return text if len(text) <= chars else text[:chars] + "…"
