"""Telling the things to do in a HEARTBEAT.md from the rules about how to do them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from .markdown_blocks import Block

_NOT = r"(never|do not|don['’]?t|must not|avoid)\b(?! (forget|miss)\b)"
#: Items under these headings are not tasks, even if they have a checkbox.
_FORBIDDING = re.compile(
    rf"\b{_NOT}|\b(not to do|don['’]ts|forbidden|prohibited|off.limits|not allowed)\b"
    r"|\b(stay|keep|be|remain) (quiet|silent)\b|^(skip|ignore)\b"
)
#: Headings of sections that give conditions, style or explanations.
_DESCRIBING = re.compile(
    r"\b(rules?|principles?|guidelines?|guardrails?|polic(y|ies)|constraints?|boundaries|limits"
    r"|conditions|criteria|thresholds|behaviou?r|etiquette|tone|style|format|tips|examples?"
    r"|(quiet|active) hours|when|if|unless)$"
    r"|^(rules?|when to|how (to|it|this)|only (if|when))\b|^(notes?|context|background|about)$"
)
_RULE = re.compile(
    rf"({_NOT}|(if|unless|when|whenever|otherwise|always|only|(stay|be|remain) (quiet|silent)"
    r"|keep (it|this|quiet|silent)|quiet hours)\b)"
)
_SAYS_NOTHING = re.compile(
    r"(^(reply|respond|output|return|say)\b.*|[:→>] *)`?(heartbeat_ok|no_reply)"
)
_BOX = re.compile(r"( *)(?:[-*+]|\d+[.)])[ \t]+\[([ xX-])\] +(.*)")


def is_rule(block: Block) -> bool:
    """Return whether an item is a rule and not a task, judging by English keywords.

    An item with a checkbox is a task, unless its heading forbids it.
    """
    headings = list(map(_plain, block.headings))
    if any(map(_FORBIDDING.search, headings)):
        return True
    if block.ticked:
        return False
    first = _plain(block.text.partition("\n")[0])
    is_label = "\n" in block.text and (_DESCRIBING.search(first) and len(first.split()) <= 3)
    return bool(
        any(map(_DESCRIBING.search, headings))
        or _RULE.match(first)
        or _SAYS_NOTHING.search(first)
        or is_label
    )


def with_inner_boxes(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield each nested checkbox as its own block, with its parent item as a heading."""
    for block in blocks:
        first, *rest = block.text.split("\n")
        if not (block.is_item and any(map(_BOX.match, rest))):
            yield block
            continue
        headings = (*block.headings, first.strip("*_: "))
        parts = [(block, [first])]
        for line, text in enumerate(rest, block.line + 1):
            if box := _BOX.match(text):
                parts.append((Block(line, "", headings, is_item=True, ticked=box[2]), [box[3]]))
            else:
                parts[-1][1].append(text.strip())
        for part, lines in parts:
            if part.ticked:
                yield replace(part, text="\n".join(lines).strip())


def _plain(text: str) -> str:
    """Return the text in lower case, without parentheses, emphasis or surrounding emoji."""
    text = re.sub(r"\([^()]*\)|\*", "", text[:300].lower())
    return " ".join(re.sub(r"^\W+|\W+$", "", text).split())
