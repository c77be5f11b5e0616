"""Phone numbers: stored as they were written, and in E.164 where that can be worked out."""

import re

from ..core.operations.context import Context


def read_phone(text: str, region: str) -> tuple[str | None, str]:
    """A number in E.164 if possible, and the digits by which it is matched with others."""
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


def add_phone(ctx: Context, contact_id: int, text: str) -> bool:
    number, digits = read_phone(text, ctx.store.settings.phone_region)
    row = {"contact_id": contact_id, "digits": digits}
    known = (
        "select id, number from contact_phones where contact_id = :contact_id and digits = :digits"
    )
    if (found := ctx.db.one(known, **row)) is None:
        ctx.db.insert("contact_phones", number=number, original=text, **row)
    elif number and not found["number"]:
        ctx.db.update("contact_phones", found["id"], number=number, original=text)
    return found is None
