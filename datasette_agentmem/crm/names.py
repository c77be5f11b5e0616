"""Comparing people's names, which is evidence but never proof that two records are one person."""

import re

from ..core.text.folding import words

HONORIFICS = {"mr", "mrs", "ms", "mx", "dr", "prof"}
TITLES = HONORIFICS | {"phd", "md", "cfa", "mba", "esq"}
GENERATIONS = {"jr", "sr", "ii", "iii"}
_TRIMMINGS = TITLES | {"jr", "sr"}
_LEGAL_FORMS = {"inc", "llc", "ltd", "gmbh", "co", "corp", "plc", "sa", "ag", "bv", "the"}
_NO_COMPANY = re.compile(
    r"self( employed)?|freelancer?|independent( consultant)?|stealth( mode)?( startup)?|retired"
    r"|student|confidential|none|unknown|n a"
)
_NICKNAMES = (
    "robert bob bobby, william bill billy liam, richard dick rick, james jim jimmy jamie, "
    "john jack, michael mike, thomas tom tommy, anthony tony, joseph joe, david dave, "
    "edward ted, theodore ted, charles chuck charlie, andrew andy drew, nicholas nick, "
    "stephen steve steven, jacob jake, elizabeth liz beth betty, margaret peggy maggie meg, "
    "katherine kate katie kathy, catherine kate cathy, susan sue, rebecca becky, "
    "patricia trish, victoria vicky, alexander sasha, alexandra sasha"
)
_NOT_PET_NAMES = {"mary", "marie", "julie", "emily", "lucy", "henry"}
_SAME_NAME = {
    (names[0], other) for names in map(str.split, _NICKNAMES.split(",")) for other in names[1:]
}


def name_key(name: str) -> str:
    """Return a key for a name that ignores word order, case, accents and honorifics."""
    return " ".join(sorted(word for word in words(name) if word not in _TRIMMINGS)) or name


def company_key(company: str | None) -> str:
    """Return a key for comparing companies. It is empty for the likes of "Self-employed"."""
    key = " ".join(word for word in words(company or "") if word not in _LEGAL_FORMS)
    return "" if _NO_COMPANY.fullmatch(key) else key


def given_name_first(name: str) -> str:
    """Reverse "Silva, Ana", but leave "Ana Silva, PhD" and "Acme, Inc." as they are."""
    family, _, given = name.partition(", ")
    is_name = set(words(given.replace(".", ""))) - _TRIMMINGS - _LEGAL_FORMS
    return f"{given} {family}" if is_name and "," not in given else name


def could_be_one_person(first: str, second: str) -> bool:
    """Return False only for clearly different names, such as Ruth Pellerin and Gil Pellerin.

    Short forms, such as Toby for Tobias, count as possibly the same.
    """
    if "@" in first + second:
        return True
    if are_two_generations(first, second):
        return False
    fewer, more = sorted((name_key(first).split(), name_key(second).split()), key=len)
    for word in sorted(fewer, key=len, reverse=True):
        # In a name of three words or more, an initial is a middle one, so it cannot match a first
        # name.
        others = [o for o in more if len(o) > 1 or len(more) < 3 or len(word) == 1]
        if not any(_is_form_of(*sorted((word, other), key=len)) for other in others):
            return False
    return True


def are_two_generations(first: str, second: str) -> bool:
    return {"jr", "sr"} <= set(words(first)[1:]) ^ set(words(second)[1:])


def _is_form_of(short: str, long: str) -> bool:
    if len(short) > 3 and long in (f"{short}a", f"{short}ine", f"{short}le"):
        return False  # Paul and Paula
    stem = re.sub(r"(?<=\w{3})(y|ie)$", "", short)
    stem = stem if stem == short else re.sub(r"(\w)\1$", r"\1", stem)
    is_pet_name = long.startswith(stem) and short not in _NOT_PET_NAMES
    return (
        long.startswith(short) or is_pet_name or bool({(long, short), (short, long)} & _SAME_NAME)
    )
