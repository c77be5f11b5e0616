"""Comparing people's names, which is evidence but never proof that two records are one person."""

from ..core.text import words

_TRIMMINGS = {"mr", "mrs", "ms", "mx", "dr", "prof", "jr", "sr", "phd", "md", "cfa", "mba", "esq"}
_LEGAL_FORMS = {"inc", "llc", "ltd", "gmbh", "co", "corp", "plc", "sa", "ag", "bv", "the"}


def name_key(name: str) -> str:
    """The same whatever the order, case, accents and honorifics."""
    return " ".join(sorted(word for word in words(name) if word not in _TRIMMINGS)) or name


def company_key(company: str | None) -> str:
    return " ".join(word for word in words(company or "") if word not in _LEGAL_FORMS)


def could_be_one_person(first: str, second: str) -> bool:
    """False only for clearly different names: Ruth and Gil Pellerin, but not Toby and Tobias."""
    if "@" in first + second:
        return True
    fewer, more = sorted((name_key(first).split(), name_key(second).split()), key=len)
    return all(any(o.startswith(w[:3]) or w.startswith(o) for o in more) for w in fewer)
