"""Phone numbers: stored as they were written, and in E.164 where that can be worked out."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from ..core.operations.context import Context
from ..core.text.folding import fold


# An import reads each number to match it, and again to store it when its batch ends.
@lru_cache(maxsize=1024)
def read_phone(text: str, region: str) -> tuple[str | None, str]:
    """Return a number in E.164, or None if unknown, and the digits that it is matched by."""
    import phonenumbers

    number = None
    try:
        parsed = phonenumbers.parse(text, region.upper() or None)
        if phonenumbers.is_possible_number_with_reason(parsed) == 0:
            number = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)
    except phonenumbers.NumberParseException:
        pass
    # The last nine are the same with or without a country code or a trunk prefix.
    digits = re.sub(r"\D", "", number or re.split(r"(?i)x|ext|#", text)[0])
    return number, digits[-9:] or text


@lru_cache(maxsize=16)
def is_phone(text: str) -> bool:
    """Whether a search is for a number, or for a part of one. This is called from SQL."""
    is_numeric = re.fullmatch(r"(tel:)?[\d\W]+((x|ext)\W*\d+)?", fold(text).strip())
    return bool(is_numeric) and len(re.findall(r"\d", text)) >= 3


def has_digits(asked: str, original: str, number: str | None) -> bool:
    """Whether a number has these digits, however each is written. This is called from SQL."""
    (asked_code, wanted), (code, national) = _split(asked), _split(number or original)
    significant = national.lstrip("0")
    if asked_code and code:
        return asked_code == code and significant.startswith(wanted.lstrip("0"))
    if asked_code:
        starts = (wanted.lstrip("0"), asked_code + wanted)
        return len(wanted) >= 3 and significant.startswith(starts)
    # Either side may have a trunk prefix or a country code that the other lacks.
    return bool(wanted) and (
        wanted in code + national
        or wanted in _split(original)[1]
        or (len(wanted.lstrip("0")) >= 3 and significant.startswith(wanted.lstrip("0")))
        or (not code and len(significant) >= 7 and wanted.endswith(significant))
    )


@lru_cache(maxsize=16)
def _split(text: str) -> tuple[str, str]:
    """The country code, if a number shows one, and the other digits."""
    from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

    bare = re.sub(r"\(0\)|(x|ext|#).*|[^\d+]", "", fold(text))
    digits = "".join(str(int(digit)) for digit in bare if digit != "+")
    if bare.startswith("+") or (digits.startswith("00") and len(digits) > 6):
        rest = digits.lstrip("0")
        for code in (rest[:1], rest[:2], rest[:3]):
            if code and int(code) in COUNTRY_CODE_TO_REGION_CODE:
                return code, rest.removeprefix(code)
    return "", digits


def add_phones(
    ctx: Context, contact_id: int, texts: Sequence[str], insert: Callable[..., object]
) -> int:
    """Give a contact the numbers that they lack, and return how many that is.

    A spelling with a country code replaces one without. `insert` is as for `add_tags`.
    """
    sql = "select id, number, digits from contact_phones where contact_id = :id order by id desc"
    known = {row["digits"]: row for row in ctx.db.rows(sql, id=contact_id)} if texts else {}
    spellings: dict[str, dict[str, str | None]] = {}
    for text in texts:
        number, digits = read_phone(text, ctx.store.settings.phone_region)
        if digits not in spellings or (number and not spellings[digits]["number"]):
            spellings[digits] = {"number": number, "original": text}
    for digits, spelling in spellings.items():
        if digits not in known:
            insert("contact_phones", contact_id=contact_id, digits=digits, **spelling)
        elif spelling["number"] and not known[digits]["number"]:
            ctx.db.update("contact_phones", known[digits]["id"], **spelling)
    return len(spellings.keys() - known.keys())


def remove_phone(ctx: Context, contact_id: int, text: str) -> int:
    """Remove a number that has the same digits or the same spelling.

    The spelling is checked because the stored digits may come from another `phone_region`.
    """
    return ctx.db.run(
        "delete from contact_phones "
        "where contact_id = :id and (digits = :digits or original = :text)",
        id=contact_id,
        digits=read_phone(text, ctx.store.settings.phone_region)[1],
        text=text,
    )
