"""Deciding whether a text mentions a person, and not a namesake or an ordinary word."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..core.text.english import RELATIONS, STOP_WORDS
from ..core.text.folding import fold, words
from ..core.text.word_table import may_be_a_name

_TITLES = frozenset("mr mrs ms miss mx dr prof professor sir".split())
_TIMES = frozenset(
    """
    january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday
    """.split()
)
#: Words that start a sentence, and so have a capital, without being part of the name after them.
_OPENERS = (STOP_WORDS - {"will", "don", "an"}) | frozenset(
    """
    ask call email text tell remind invite meet met see saw send sent thank thanks pay paid owe
    ping ring visit give gave told hi hey hello dear today yesterday tomorrow maybe apparently
    """.split()
)
#: After a word that starts a sentence, these show that it is a name: "Will prefers tea".
_VERBS = frozenset(
    """
    is was has had does can cannot will likes loves hates prefers wants needs lives works owes
    says said thinks knows asks told runs leads plays drinks eats speaks gave sent met got
    kept went came took made bought sold paid lent left found brought wrote won lost became began
    """.split()
)
_BEFORE_A_THING = frozenset("the a an in at on into near".split())
_TOKEN = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0963])*")
_WITHIN_A_NAME = re.compile(r"[ \t\xa0]+|[-'’]")


class _Token(NamedTuple):
    word: str
    is_capital: bool
    #: What stands between it and the token before.
    gap: str
    starts_sentence: bool


def is_ordinary(word: str) -> bool:
    """Whether a name is also an everyday word, as Brown, Will and May are."""
    return " " not in word and (word in STOP_WORDS or word in _TIMES or not may_be_a_name(word))


class Mentions:
    """`names` and `others` are folded words with spaces between, as in a `Person`."""

    def __init__(self, names: Collection[str], others: Collection[str]) -> None:
        self._names = [name.split() for name in names]
        self._own = {word for name in self._names for word in name}
        self._others = {tuple(name.split()) for name in others if " " in name and name not in names}
        self._lengths = {len(name) for name in self._others}

    def are_in(self, text: str) -> bool:
        for passage in self._passages(text):
            tokens = list(_tokens(passage))
            every = [token.word for token in tokens]
            for name in self._names:
                for start in (n for n, word in enumerate(every) if word == name[0]):
                    end = start + len(name)
                    if (
                        every[start:end] == name
                        and not self._is_anothers(every, start, end)
                        and self._is_a_name(tokens, start, end)
                    ):
                        return True
        return False

    def _passages(self, text: str) -> Iterator[str]:
        """Only the lines that could have a name are worth reading closely."""
        for line in text.splitlines():
            folded = fold(line)
            if any(name[0] in folded for name in self._names):
                yield line

    def _is_anothers(self, every: list[str], start: int, end: int) -> bool:
        return any(
            tuple(every[first : first + length]) in self._others
            for length in self._lengths
            for first in range(max(0, end - length), start + 1)
        )

    def _is_a_name(self, tokens: list[_Token], start: int, end: int) -> bool:
        found = tokens[start:end]
        if len(found) > 1:
            is_unbroken = not any(token.starts_sentence or "," in token.gap for token in found[1:])
            is_plain = all(is_ordinary(token.word) for token in found)
            return is_unbroken and (not is_plain or (found[0].is_capital and found[-1].is_capital))
        token = found[0]
        before = tokens[start - 1] if start and not token.starts_sentence else None
        after = tokens[end] if end < len(tokens) else None
        is_joined = before and before.word not in RELATIONS and _WITHIN_A_NAME.fullmatch(token.gap)
        if before and is_joined and self._extends(before):
            return False
        if after and _WITHIN_A_NAME.fullmatch(after.gap) and self._extends(after):
            return False
        return not is_ordinary(token.word) or _is_used_as_a_name(token, before, after)

    def _extends(self, neighbour: _Token) -> bool:
        """Whether an adjacent word makes this another name, as in Brown University."""
        word = neighbour.word
        if not neighbour.is_capital or word in self._own or word in _TITLES:
            return False
        if neighbour.starts_sentence:
            return not (word in _OPENERS or (word.endswith("ed") and is_ordinary(word)))
        return word not in ("i", "s") and not (word in _TIMES and word.endswith("day"))


def _is_used_as_a_name(token: _Token, before: _Token | None, after: _Token | None) -> bool:
    if not token.is_capital:
        return False
    if before and before.word in _TITLES:
        return True
    following = after.word if after and not after.starts_sentence else ""
    if (before and before.word in _BEFORE_A_THING) or following.isdigit():
        return False
    if token.word in _TIMES:
        is_addressed = bool(before and before.word in {"with", *RELATIONS, *_OPENERS - STOP_WORDS})
        return is_addressed or following in _VERBS - {"is", "was", "has", "had", "will", "works"}
    is_past = following.endswith("ed") and not following.endswith("eed")
    return before is not None or following == "s" or following in _VERBS or is_past


def _tokens(line: str) -> Iterator[_Token]:
    end, last = 0, ""
    for match in _TOKEN.finditer(line):
        gap, end = line[end : match.start()], match.end()
        is_abbreviated = len(last) == 1 or last in _TITLES
        starts = not last or bool(re.search(r'[!?:"“]' if is_abbreviated else r'[.!?:"“]', gap))
        # A script without spaces gives several words for one run of letters.
        for last in words(match[0]):
            yield _Token(last, match[0][0].isupper(), gap, starts)
            gap, starts = " ", False
