"""The names that a contact goes by, and how well a name that somebody gave fits them."""

import json
import re
from functools import lru_cache

from ..core.text.folding import fold, words
from .names import TITLES

#: How well a name fits, from worst to best. A name refers only to the contacts that it fits best.
NO_FIT, RESPACED_PART, RESPACED, PART, REORDERED, WHOLE = range(6)

_POSSESSIVE = re.compile(r"\w+['’]s\b")


def names_of(name: str, nickname: str | None, extra: str) -> tuple[list[str], list[str]]:
    """A contact's own name and those of the contacts merged into it, and its nicknames."""
    merged = [
        str(value)
        for key, value in json.loads(extra).items()
        if re.match(r"name of contact \d", key)
    ]
    return [name, *merged], split_nicknames(nickname)


def split_nicknames(nickname: str | None) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, re.split("[,;]", nickname or "")))))


@lru_cache(maxsize=256)
def name_words(name: str) -> list[str]:
    """Return a name's folded words without titles. Jr and Sr stay, as they tell people apart."""
    every = words(name)
    return [word for word in every if word not in TITLES] or every


def own_words(name: str) -> list[str]:
    """Return the words that name this person.

    An email address has none, and the possessive in "Ana's mum" is left out.
    """
    return [] if "@" in name else name_words(_POSSESSIVE.sub("", name))


def name_fit(asked: str, name: str, nickname: str | None, extra: str) -> int:
    """Return how well `asked` fits a contact, from NO_FIT to WHOLE. SQL calls this too."""
    whole, nicknames = names_of(name, nickname, extra)
    wanted = name_words(asked)
    if "@" in asked or not wanted:
        return WHOLE if fold(asked) in map(fold, (*whole, *nicknames)) else NO_FIT
    familiar = {word for one in nicknames for word in own_words(one)}
    return max(_fit(asked, wanted, known, familiar) for known in (*whole, *nicknames))


def _fit(asked: str, wanted: list[str], known: str, familiar: set[str]) -> int:
    has = name_words(known)
    if "@" in known:
        return NO_FIT
    if sorted(wanted) == sorted(has):
        # A contact called just Priya is no likelier to be meant than Priya Nair is.
        return PART if len(wanted) == 1 else WHOLE if wanted == has else REORDERED
    if max(map(len, wanted)) == 1 and asked.isascii():
        return NO_FIT
    if familiar.union(own_words(known)).issuperset(wanted):
        return PART
    joined, pieces = "".join(_pieces(asked)), _pieces(_POSSESSIVE.sub("", known))
    if joined not in "".join(pieces):
        return NO_FIT
    if joined == "".join(pieces):
        return RESPACED
    ends = range(min(len(pieces), 12) + 1)
    runs = ("".join(pieces[start:end]) for end in ends for start in range(end))
    return RESPACED_PART if joined in runs else NO_FIT


def _pieces(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(name))
