"""When somebody is in a place. This is called from SQL."""

import json
import re
from functools import lru_cache

from ..core.text.folding import words

# What may stand beside a town's name without making it another place: a postcode or a state.
_AFTER = r"( (bay |metro(politan)? )?area| metro| [a-z]{2}| usa| \w*\d\w*)*"
_BEFORE = r"(greater |([a-z]{1,2} )?(\d+ )+)?"


@lru_cache(maxsize=4096)
def in_place(place: str, aliases: str, *known: str | None) -> bool:
    """Whether each comma-separated part of `place` is a part of some text that is `known`.

    So San Francisco matches "San Francisco, CA 94107", and with the alias "SF", but not
    "South San Francisco". `aliases` is a JSON object of other names and what they stand for.
    """
    parts = _parts("\n".join(filter(None, known)))
    return all(any(map(pattern.fullmatch, parts)) for pattern in _patterns(place, aliases))


@lru_cache(maxsize=64)
def _patterns(place: str, aliases: str) -> list[re.Pattern[str]]:
    meant = {" ".join(words(k)): " ".join(words(v)) for k, v in json.loads(aliases).items()}
    patterns = []
    for part in _parts(place):
        name = meant.get(part, part)
        names = [name, *(alias for alias, full in meant.items() if full == name)]
        patterns.append(re.compile(f"{_BEFORE}({'|'.join(map(re.escape, names))}){_AFTER}"))
    # "CA" in "San Francisco CA", with no comma to set it apart.
    return (
        [patterns[0], *(re.compile(f".*\\b{p.pattern}") for p in patterns[1:])] if patterns else []
    )


def _parts(text: str) -> list[str]:
    return [" ".join(found) for part in re.split(r"[,;/|()\[\]\n]", text) if (found := words(part))]
