"""Leaving out what someone has put between <private> tags."""

import re

# A tag alone in backticks is being talked about, and "<private key>" is a placeholder. Neither
# hides anything.
_TAG = re.compile(
    r"`</?private>`|<(?P<slash>/?) ?private(?: +[\w-]+=[^<>\n]{0,200})? ?>", re.IGNORECASE
)


def without_private(text: str, *, keep_lines: bool = False) -> str:
    """Remove the private parts. Tags may nest, and an unclosed one hides the rest of the text."""
    kept, position, depth = [], 0, 0
    for tag in _TAG.finditer(text):
        if tag["slash"] is None:
            continue
        before = text[position : tag.start()]
        kept.append("\n" * before.count("\n") * keep_lines if depth else before)
        depth = max(0, depth - 1) if tag["slash"] else depth + 1
        position = tag.end()
    if not depth:
        kept.append(text[position:])
    pieces: list[str] = []
    for piece in filter(None, kept):
        # The spaces on the two sides of a cut become one.
        pieces.append(piece.lstrip(" ") if pieces and pieces[-1].endswith(" ") else piece)
    return "".join(pieces)
