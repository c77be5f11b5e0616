"""Folding text for comparison, and turning it into terms that FTS5 can be given safely.

SQLite's tokenizer indexes the text as it stands. What it cannot do (ł as l, C++ as a word,
Chinese and Japanese without spaces) goes into a second column, as `extra_terms`.
"""

import hashlib
import re
import unicodedata
from functools import lru_cache

_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "ħ": "h"}
    | {"’": "'", "‘": "'"}
)
_ACCENTS = re.compile(
    "[\u0300-\u036f\u05b0-\u05bd\u064b-\u0652\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufe0f\ufeff]"
)
# Scripts that put no spaces between words, and Korean, which joins particles to them.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
)
_RUN = re.compile(f"[{_UNSPACED}]+")
_SYMBOLIC = re.compile(r"(?<![^\W_])([a-z]+)(\+\+|#)(?![^\W\d_])")
_ENDING = re.compile(r"(?<=\w{3})(ing|i?ed|i?es|e|s|(?<![aeou])y)$")
_ASCII_WORD = re.compile("[a-z0-9]+")
# Indic vowel signs are marks, which \w leaves out.
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0dff])+")


def fold(text: str) -> str:
    """Text without case, accents or compatibility forms, for matching and never for display."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_LETTERS)


def words(text: str) -> list[str]:
    """The searchable words of a text, folded, in order. Unspaced scripts give character pairs."""
    folded = fold(text)
    if "+" in folded or "#" in folded:
        folded = _SYMBOLIC.sub(_spell_symbol, folded)
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    return _WORD.findall(_RUN.sub(lambda run: f" {' '.join(_pairs(run[0]))} ", folded))


@lru_cache(maxsize=1 << 12)
def stem(word: str) -> str:
    """A folded word without its English ending, so that most of its forms agree."""
    return _ENDING.sub("", word)


def extra_terms(text: str) -> str:
    """The words by which a text should be found, and that SQLite would not index on its own."""
    if text.isascii() and "++" not in text and "#" not in text:
        return ""
    # SQLite lower-cases, and strips accents from Latin letters only.
    plain = re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text.lower()))
    indexed = set(_WORD.findall(unicodedata.normalize("NFC", plain)))
    characters = [character for run in _RUN.findall(fold(text)) for character in run]
    return " ".join(term for term in (*words(text), *characters) if term not in indexed)


def fts_term(word: str) -> str:
    """A word, or a phrase, as an FTS5 string in which nothing is syntax."""
    return '"' + word.replace('"', '""') + '"'


def every_word(query: str) -> str:
    """An FTS5 query for rows that have all of the words. With none, it matches no row."""
    return " ".join(_terms(query)) or '""'


def every_prefix(query: str) -> str:
    """As `every_word`, where each may be just the start of a word."""
    return " ".join(f"{term}*" for term in _terms(query)) or '""'


def _terms(query: str) -> list[str]:
    return [fts_term(word) for word in dict.fromkeys(words(query))][:32]


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]


def _spell_symbol(match: re.Match[str]) -> str:
    return match[1] + ("plusplus " if match[2] == "++" else "sharp ")


def text_key(text: str) -> str:
    """The same for texts that differ only in case, spacing and end punctuation."""
    spaced = " ".join(unicodedata.normalize("NFC", text).casefold().replace("’", "'").split())
    bare = spaced.rstrip(" .!?;:,…。！？") or spaced
    return hashlib.blake2b(bare.encode(), digest_size=12).hexdigest()
