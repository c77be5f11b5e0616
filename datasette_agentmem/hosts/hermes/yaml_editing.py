"""Changing values in a YAML document while preserving its comments and layout."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import yaml

#: The start and end offsets of a span of text, and its replacement.
_Edit = tuple[int, int, str]


def rewritten(text: str, new: dict[str, Any]) -> str:
    """Return `text` edited so that it parses as `new`.

    If that cannot be done in place, such as when an alias is involved, the whole document is
    written again without its comments.
    """
    old = yaml.safe_load(text) or {}
    if old == new:
        return text
    edited = text if not text or text.endswith("\n") else f"{text}\n"
    if (root := yaml.compose(edited, yaml.SafeLoader)) is None:
        edited += _block(new, 0)
    elif _is_block(root, yaml.MappingNode):
        edits = sorted(_mapping_edits(edited, root, old, new), key=lambda edit: edit[:2])
        # Edit backwards to keep offsets valid. Of two insertions at one offset, the inner is first.
        for start, end, piece in reversed(edits):
            edited = edited[:start] + piece + edited[end:]
    with suppress(yaml.YAMLError):
        if (yaml.safe_load(edited) or {}) == new:
            return edited
    return _block(new, 0)


def _mapping_edits(text: str, node: Any, old: Any, new: Any) -> Iterator[_Edit]:
    for key, value in node.value:
        if (name := key.value) not in old or (name in new and old[name] == new[name]):
            continue
        if name not in new:
            yield _line_start(text, key), _line_end(text, value), ""
        elif _is_block(value, yaml.MappingNode) and new[name] and isinstance(new[name], dict):
            yield from _mapping_edits(text, value, old[name], new[name])
        elif _is_block(value, yaml.SequenceNode) and new[name] and isinstance(new[name], list):
            yield from _sequence_edits(text, value, old[name], new[name])
        else:
            yield key.end_mark.index, _end(value), f": {_inline(new[name])}"
    if added := {name: value for name, value in new.items() if name not in old}:
        end = _line_end(text, node)
        yield end, end, _block(added, node.value[0][0].start_mark.column)


def _sequence_edits(text: str, node: Any, old: list[Any], new: list[Any]) -> Iterator[_Edit]:
    for item, value in zip(node.value, old, strict=True):
        if value not in new:
            yield _line_start(text, item), _line_end(text, item), ""
    if added := [value for value in new if value not in old]:
        first = text[_line_start(text, node.value[0]) :]
        end = _line_end(text, node)
        yield end, end, _block(added, len(first) - len(first.lstrip(" ")))


def _is_block(node: Any, kind: type[yaml.CollectionNode]) -> bool:
    return isinstance(node, kind) and not node.flow_style


def _end(node: Any) -> int:
    """Return where a node's last value ends. A block's `end_mark` includes trailing comments."""
    # An alias has the marks of its anchor, which are further back.
    if _is_block(node, yaml.MappingNode):
        return max(_end(part) for pair in node.value for part in pair)
    if _is_block(node, yaml.SequenceNode):
        return max(map(_end, node.value))
    return int(node.end_mark.index)


def _line_start(text: str, node: Any) -> int:
    return text.rfind("\n", 0, node.start_mark.index) + 1


def _line_end(text: str, node: Any) -> int:
    return text.index("\n", _end(node) - 1) + 1


def _block(value: Any, indent: int) -> str:
    lines = yaml.safe_dump(value, sort_keys=False, allow_unicode=True).splitlines(keepends=True)
    return "".join(" " * indent + line for line in lines)


def _inline(value: Any) -> str:
    in_list = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=10_000)
    return in_list.strip()[1:-1]
