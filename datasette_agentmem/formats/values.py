"""Reading one field of a contact. A bad value is a warning, and is kept among the extras."""

import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date

from ..core.text.jsonable import to_jsonable
from ..core.text.quoting import visible
from ..core.text.time_expressions import parse_time
from ..core.text.times import local_day
from .records import Options, Person, Record, Skipped

MAX_VALUE_CHARS = 200_000

_ADDRESS = re.compile(r"""(?<![^\s<>,;:()\[\]"])[^\s@<>,;:()\[\]"]+@[^\s@<>,;:()\[\]"?]+""")
#: The end of an address that a slash or a bar joins to the next one.
_JOINED_ADDRESS = re.compile(r"(@[\w.-]+)[/|]")
_INVISIBLE = re.compile("[\0\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# A terminal's colours, movements, titles and links, as text copied from one has them.
_TERMINAL_CODE = re.compile(r"(\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)")
_NUMERIC_DATE = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)\b(?![/-])(.*)")
_PLACEHOLDER = re.compile(r"[-–—?.]+|#?n/a|null|none|unknown|\(no value\)", re.IGNORECASE)
# Notion follows a linked page's title with its URL.
_LINK = re.compile(r" \(https?://[^\s()]+\)")
_NO_DATE = re.compile(r"[0/.-]+|n/?a|none|never|null", re.IGNORECASE)
_NOT_TAGS = re.compile(
    r"my ?contacts|starred( in android)?|imported (on )?[\d/.-]+.*", re.IGNORECASE
)
_NEVER_PLACEHOLDERS = ("company", "title", "location", "emails", "phones")
#: The first release stored these fields as extras. They still count as extras in a record's ledger
#: key, which must never change.
PROMOTED = ("nickname", "deceased", "died_on")
_YES = re.compile(r"y(es)?|t(rue)?|1(\.0)?|x|✓|ja|wahr|oui|vrai|s[ií]|deceased|dead", re.IGNORECASE)
_NO = re.compile(r"no?|f(alse)?|nein|non|nee|alive|living", re.IGNORECASE)
_RANGES = {"relationship_strength": 10, "keep_in_touch_days": 36_500}


def without_codes(text: str) -> str:
    return visible(_TERMINAL_CODE.sub("", text.replace("\0", "")))


def clean(text: str) -> str:
    """Return a value without control characters, invisible marks or surrounding space."""
    if text.isprintable():
        return text[:MAX_VALUE_CHARS].strip()
    plain = without_codes(_INVISIBLE.sub("", text[:MAX_VALUE_CHARS]))
    return plain.replace("\xa0", " ").strip()


def profile_id(url: str) -> str | None:
    """Return the id in a LinkedIn profile's URL, the only stable one that its exports have."""
    if not re.fullmatch(r"https?://[^/]+/in/[^/\s]+/?", url):
        return None
    return url.rstrip("/").partition("://")[2].removeprefix("www.")


def addresses_in(text: str) -> list[str]:
    apart = _JOINED_ADDRESS.sub(lambda match: f"{match[1]} ", clean(text))
    found = (match.lower().strip(".'") for match in _ADDRESS.findall(apart))
    return [address for address in found if len(address) <= 254 and "@" in address[1:-1]]


def date_order_of(values: Iterable[str]) -> str | None:
    """Whether some dates put the day or the month first, if any of them shows it."""
    orders = set()
    for match in filter(None, map(_NUMERIC_DATE.match, values)):
        first, second = int(match[1]), int(match[2])
        if (first > 12) != (second > 12):
            orders.add("dmy" if first > 12 else "mdy")
    return orders.pop() if len(orders) == 1 else None


def read_time(text: str, options: Options) -> str:
    if match := _NUMERIC_DATE.match(text):
        first, second, year, rest = int(match[1]), int(match[2]), match[3], match[4]
        order = date_order_of([text]) or options.date_order or ("dmy" if first == second else None)
        if order is None:
            raise ValueError(f"{text!r} is ambiguous: import again with --dates dmy or --dates mdy")
        day, month = (first, second) if order == "dmy" else (second, first)
        text = f"{_full_year(year, options)}-{month:02}-{day:02}{rest}"
    elif match := re.match(r"(\d\d?\.\d\d?\.|\d\d?[ -][A-Za-z]{3,9}[ -])(\d\d)(?![\d:])", text):
        text = f"{match[1]}{_full_year(match[2], options)}{text[match.end() :]}"
    elif re.fullmatch(r"[2-5]\d{4}", text):
        # Spreadsheets store a date as the number of days since 1899-12-30.
        text = str(date.fromordinal(date(1899, 12, 30).toordinal() + int(text)))
    return parse_time(text, zone=options.zone, now=options.now)


def _full_year(year: str, options: Options) -> int:
    """Expand a two-digit year, assuming that the dates in a contact file are in the past."""
    if len(year) == 4:
        return int(year)
    return 2000 + int(year) - (100 if 2000 + int(year) > options.now.year else 0)


def read_birthday(text: str, options: Options) -> str:
    """As 1974-11-02, or as --11-02 where the year is not known."""
    # Apple writes 1604 when the year is not known.
    if match := re.fullmatch(r"(?:--|1604-?|0000-?)(\d\d)-?(\d\d)(?:T.*)?", text):
        return f"--{date(2000, int(match[1]), int(match[2])):%m-%d}"
    if re.fullmatch(r"[A-Za-z]+\.? \d\d?|\d\d?[ -][A-Za-z]+", text):
        return "--" + read_birthday(f"{text} 2000", options)[5:]
    day = re.sub(r"(?<=\d)[T ]\d\d?:?\d\d:.*|T\d{6}.*", "", text)
    in_utc = Options(UTC, options.now, date_order=options.date_order)
    return str(local_day(read_time(day, in_utc), UTC))


def fill(person: Person, name: str, text: str, options: Options, *, label: str = "") -> None:
    """Put a value in the field `name`. `label` is what the file calls it."""
    text, label = clean(text), label or name
    if not person.is_ours:
        text = _tidied(name, text)
    if not text:
        return
    try:
        if name in PROMOTED:
            _promote(person, name, text, options, label)
        else:
            _fill(person, name, text, options, label)
    except ValueError as problem:
        person.warnings.append(f"{label}: {problem}")
        keep(person, label, text)


def _promote(person: Person, name: str, text: str, options: Options, label: str) -> None:
    found: dict[str, str | int] = {}
    if name == "nickname":
        every = re.split(r"[,;]|:::", f"{person.fields.get(name, '')},{text}")
        names = [" ".join(one.split()) for one in every if not _PLACEHOLDER.fullmatch(one.strip())]
        if joined := ", ".join(dict.fromkeys(filter(None, names)))[:1000]:
            found[name] = joined
    elif not (_NO.fullmatch(text) or _NO_DATE.fullmatch(text) or _PLACEHOLDER.fullmatch(text)):
        found["deceased"] = 1
        try:
            if not _YES.fullmatch(text):
                found["died_on"] = _read_day_of_death(text, options)
        except ValueError:
            if name == "deceased" and not re.search(r"\d", text):
                raise ValueError(f"{text[:60]!r} is not yes, no or a date") from None
            # "circa 1990" is no date, but it does say that they have died.
            person.fields["deceased"] = 1
            person.promoted[""] = ("deceased",)
            raise
    person.fields |= found
    if label.strip().casefold() not in (one.strip().casefold() for one in options.mapping):
        keep(person, label, text)
        person.promoted[label] = (*person.promoted.get(label, ()), *found)


def _read_day_of_death(text: str, options: Options) -> str:
    is_partial = re.fullmatch(r"[12]\d{3}(-(0[1-9]|1[0-2]))?", text)
    return text if is_partial else read_birthday(text, options)


def _tidied(name: str, text: str) -> str:
    if name in _NEVER_PLACEHOLDERS and _PLACEHOLDER.fullmatch(text):
        return ""
    if name == "phones" or name in _RANGES:
        return unicodedata.normalize("NFKC", text)
    # macOS writes an accent apart from its letter.
    text = unicodedata.normalize("NFC", text)
    return _LINK.sub("", text) if name in ("company", "tags") else text


def _fill(person: Person, name: str, text: str, options: Options, label: str) -> None:
    if person.is_ours and name == "tags":
        person.tags += filter(None, (tag.strip()[:200] for tag in text.split(",")))
    elif person.is_ours and name == "phones":
        person.phones += filter(None, (number.strip()[:100] for number in text.split(":::")))
    elif name == "emails":
        if not (found := addresses_in(text)):
            raise ValueError(f"{text[:60]!r} is not an email address")
        person.emails += found
    elif name == "phones":
        person.phones += _phones_in(text)
    elif name == "tags":
        tags = (" ".join(tag.split()).removeprefix("* ") for tag in re.split(r":::|[,;|\n]", text))
        person.tags += [tag[:200] for tag in tags if tag and not _NOT_TAGS.fullmatch(tag)]
    elif name == "uid":
        person.uid = text.removeprefix("urn:uuid:")
    elif name == "extra":
        with suppress(ValueError, AttributeError, RecursionError):
            person.extra.update(to_jsonable({k: str(v) for k, v in json.loads(text).items()}))
            return
        keep(person, label, text)
    elif name in ("birthday", "snoozed_until"):
        if not _NO_DATE.fullmatch(text):
            person.fields[name] = (read_birthday if name == "birthday" else read_time)(
                text, options
            )
    elif name in _RANGES:
        whole = re.fullmatch(r"([0-9]{1,6})([.,]0+)?", text)
        if not whole or not 1 <= int(whole[1]) <= _RANGES[name]:
            raise ValueError(f"{text[:60]!r} is not a number from 1 to {_RANGES[name]}")
        person.fields[name] = int(whole[1])
    elif name in ("notes", "address"):
        person.fields[name] = "\n\n".join(filter(None, [str(person.fields.get(name, "")), text]))
    elif person.fields.setdefault(name, line := " ".join(text.split())[:1000]) != line:
        keep(person, label, text)


def _phones_in(text: str) -> list[str]:
    numbers: list[str] = []
    for part in re.split(r":::|\n|;(?!ext|phone-context|isub)", text):
        # A slash or a comma may also set off an area code or an extension.
        pieces = re.split(r"[/,|]| or ", part)
        is_list = len(pieces) > 1 and all(len(re.findall(r"\d", one)) >= 7 for one in pieces)
        numbers += filter(None, map(str.strip, pieces if is_list else [part]))
    if not all(re.search(r"\d", number) for number in numbers) or "E+" in text.upper()[-5:]:
        raise ValueError(f"{text[:60]!r} is not a phone number")
    # A column of numbers may have been saved as decimals.
    return [re.sub(r"^tel:|(?<=\d{7})\.0$", "", number)[:100] for number in numbers]


def is_no_date(text: str) -> bool:
    return bool(_NO_DATE.fullmatch(text))


def keep(person: Person, label: str, text: str) -> None:
    """Keep a value that has no field of its own."""
    person.extra[label] = f"{person.extra[label]}; {text}" if label in person.extra else text


def place_in(address: str) -> str:
    """The town and what follows it, from a postal address that is all one text."""
    lines = [line for line in address.split("\n\n")[0].splitlines() if line.strip()]
    return ", ".join(lines[1:] if len(lines) > 1 and re.search(r"\d", lines[0]) else lines)


def finished(person: Person) -> Record:
    """Return the person without duplicate values, or `Skipped` if nothing identifies them."""
    for values in (person.emails, person.phones, person.tags):
        values[:] = dict.fromkeys(values)
    if "address" in person.fields and not person.is_ours:
        person.fields.setdefault("location", place_in(str(person.fields["address"]))[:1000])
    if person.emails or person.phones or person.fields.keys() & {"name", "company"}:
        return person
    return Skipped(line=person.line, reason="no name, address or phone", warnings=person.warnings)
