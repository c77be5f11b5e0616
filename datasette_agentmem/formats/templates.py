"""Telling a host's template from what someone has filled into it."""

import re

#: The date in an entry that is only an example.
EXAMPLE_DATE = "YYYY-MM-DD"
#: A template's own headings, which say nothing about what is put under them.
HEADINGS = re.compile(r"USER\.md\W+User Model|Directives|Related")

# Such as "**Name:**" or "_(optional)_".
_BLANK = re.compile(r"(\*\*[^*\n]*:\*\*|[^:\n]{0,30}:)?\s*([_*]\(.*\)[_*]|[_*.?…—-]*)")
# An example that trails off, or a link into the host's manual.
_STUB = re.compile(r"\w+ (\.\.\.|…)|\[[^\]]*\]\(/[\w/#-]*\)")
_ABOUT_THE_FILE = re.compile(
    r"\b(directive|entry|imperative|placeholder|metadata|observation date|superseded|profile"
    r"|dossier|this file|update this|(?:user|memory)\.md|(?:a|the) person)s?\b"
)


def is_blank(text: str) -> bool:
    return bool(_BLANK.fullmatch(text))


def is_guidance(text: str, *, may_be_prose: bool) -> bool:
    """Return whether part of USER.md is advice on keeping that file, and not about the user.

    The wording changes between releases, so this looks for words about the file. It needs two,
    because one could be chance.
    """
    terms = set(_ABOUT_THE_FILE.findall(text.lower())) if may_be_prose else ()
    return bool(_STUB.fullmatch(text)) or len(terms) > 1
