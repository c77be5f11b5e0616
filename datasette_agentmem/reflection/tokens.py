"""Estimating token counts without a tokenizer, because the model's tokenizer is unknown."""

import math
import re

Messages = list[dict[str, str]]

# Tokenizers keep common words whole, and break up digits, ids and other scripts.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[0-9]|[!-/:-@\[-`{-~]{1,2}|\s{2,8}|\n")
#: Tokens for a character, by its length in UTF-8: two bytes for Cyrillic, three for Chinese and
#: four for an emoji.
_BY_BYTES = {2: 0.8, 3: 1.5, 4: 3.0}


def estimate_tokens(text: str) -> int:
    """Return a high estimate, because a server may silently truncate a request that overflows."""
    wide = (_BY_BYTES.get(len(c.encode(errors="replace")), 1) for c in text if not c.isascii())
    return len(_PIECE.findall(text)) + math.ceil(sum(wide))


def request_tokens(request: Messages) -> int:
    return sum(estimate_tokens(message["content"]) for message in request)
