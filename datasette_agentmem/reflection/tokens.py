"""Estimating a text's tokens, with no tokenizer: the model's own is not known."""

import math
import re

Messages = list[dict[str, str]]

# Tokenizers keep common words whole, and break up digits, ids and other scripts.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[0-9]|[!-/:-@\[-`{-~]{1,2}|\s{2,8}|\n")
#: For a character of each length in UTF-8: Cyrillic takes two bytes, Chinese three, an emoji four.
_BY_BYTES = {2: 0.8, 3: 1.5, 4: 3.0}


def estimate_tokens(text: str) -> int:
    """It errs on the high side, as a request that overflows may be cut short in silence."""
    wide = (_BY_BYTES.get(len(c.encode(errors="replace")), 1) for c in text if not c.isascii())
    return len(_PIECE.findall(text)) + math.ceil(sum(wide))


def request_tokens(request: Messages) -> int:
    return sum(estimate_tokens(message["content"]) for message in request)
