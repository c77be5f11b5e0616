"""Turning a row of a table into a person, given the field that each column holds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..core.text.folding import fold
from . import values
from .headers import ADDRESS_FIELDS, field_of, header_key, which_address
from .records import Options, Person, Record, Talk

_NAME_PARTS = ("given", "middle", "family")
_BIRTH_PARTS = ("birth_year", "birth_month", "birth_day")
#: The fields that are only part of a value, and are put together once the row has been read.
_PARTS = {*_NAME_PARTS, *_BIRTH_PARTS}
_NEVER_DATES = {"phones", *ADDRESS_FIELDS}
_HONORIFIC = re.compile(
    r"(mr|mrs|ms|miss|mx|dr|prof|sir|herr|frau|m|mme|mlle|sr|sra)\.?", re.IGNORECASE
)
# What Outlook writes in a column that nobody filled in.
_FILLER = re.compile(
    r"Unspecified|Keine Angabe|Non spécifié|Sin especificar|Normale?|Fal(se|sch|so)|Faux"
    r"|00?[/.-]00?[/.-]0+"
)


class Columns:
    """The headers of one file, and the field that each fills."""

    def __init__(self, cells: Iterable[tuple[str, str]], options: Options) -> None:
        """`cells` is every header in the file, with every value under it."""
        self.fields: dict[str, str | None] = {}
        dates = []
        for header, text in cells:
            if header not in self.fields:
                self.fields[header] = field_of(header, options)
            if self.fields[header] not in _NEVER_DATES and text[:20].lstrip()[:1].isdigit():
                dates.append(text[:40].strip())
        keys = {header: header_key(header) for header in self.fields}
        used = list(self.fields.values())
        titles = {keys[header] for header, field in self.fields.items() if field == "title"}
        for header, field in self.fields.items():
            # If there is also a job title column, Title means Mr or Dr. If there is a first name
            # but no surname column, Name means the surname.
            if keys[header] == "title" and titles - {"title", "role"}:
                self.fields[header] = None
            elif field == "name" and "vorname" in keys.values() and "family" not in used:
                self.fields[header] = "family"
        order = options.date_order or values.date_order_of(dates)
        self._options = replace(options, date_order=order)  # type: ignore[arg-type]

    def described(self) -> dict[str, str]:
        return {header: field or "extra" for header, field in self.fields.items() if header}

    def person(
        self, line: int, cells: Sequence[tuple[str, str]], talks: Sequence[Talk] = ()
    ) -> Record:
        person = Person(line=line, talks=list(talks))
        parts: dict[str, str] = {}
        places: dict[str, dict[str, str]] = {}
        # The id comes first, as it tells whether the other values are from our own export.
        for header, raw in sorted(cells, key=lambda cell: self.fields.get(cell[0]) != "uid"):
            text, field = values.clean(raw), self.fields.get(header)
            if not text or field == "ignore" or text.startswith("/o="):
                continue
            if field in _PARTS:
                parts.setdefault(str(field), text)
            elif field == "birthday" and re.fullmatch(r"\d\d?", text):
                parts.setdefault("birth_day", text)
            elif field and field in ADDRESS_FIELDS:
                which = which_address(header)
                # Google puts several addresses in each cell.
                for number, one in enumerate(text.split(":::")):
                    place = places.setdefault(f"{which} {number}", {})
                    lines = place.get(field, ""), one.strip()
                    place[field] = "\n".join(lines) if all(lines) else "".join(lines)
            else:
                self._fill(person, header, field, text)
        if "name" not in person.fields:
            name = " ".join(parts[part] for part in _NAME_PARTS if part in parts)
            values.fill(person, "name", name, self._options)
        if not parts.keys().isdisjoint(_BIRTH_PARTS):
            self._fill_birthday(person, parts)
        for place in places.values():
            fill_place(person, place, self._options)
        return values.finished(person)

    def _fill_birthday(self, person: Person, parts: dict[str, str]) -> None:
        """Thunderbird and Google's JSON give the year, the month and the day apart."""
        year, month, day = (parts.get(part, "").lstrip("0") for part in _BIRTH_PARTS)
        if month and day:
            text = f"{year or '-'}-{month:0>2}-{day:0>2}"
            values.fill(person, "birthday", text, self._options)
            return
        for label, text in {"Birth year": year, "Birth month": month, "Birth day": day}.items():
            if text:
                values.keep(person, label, text)

    def _fill(self, person: Person, header: str, field: str | None, text: str) -> None:
        if field == "email_display_name":
            # Outlook hides an Exchange user's real address here.
            person.emails += values.addresses_in(text)
        elif field == "name" and not person.is_ours and values.addresses_in(text) == [text.lower()]:
            person.emails.append(text.lower())
        elif field == "last_contact":
            try:
                if not values.is_no_date(text):
                    at = values.read_time(text, self._options)
                    person.talks.append(Talk(at, subject="Last contact, from an imported file"))
            except ValueError as problem:
                person.warnings.append(f"{header}: {problem}")
                values.keep(person, header, text)
        elif field in values.PROMOTED and _FILLER.fullmatch(text):
            return
        elif field and (person.is_ours or field != "title" or not _HONORIFIC.fullmatch(text)):
            values.fill(person, field, text, self._options, label=header)
        elif not _FILLER.fullmatch(text):
            values.keep(person, header, text)
            is_own = re.fullmatch(r"((person|linked ?in|profile|url|link) ?)+", header_key(header))
            if is_own:
                person.uid = person.uid or values.profile_id(text)


def fill_place(person: Person, place: dict[str, str], options: Options) -> None:
    """Add a postal address. The first that has a town gives the contact's location."""
    town = ", ".join(filter(None, (place.get(part) for part in ("city", "region"))))
    if place.get("city"):
        person.fields.setdefault("location", " ".join(town.split())[:1000])
    last_line = " ".join(filter(None, [town, place.get("postcode")]))
    whole = place.get("address", "")
    # If "Address" does not mention the town that has its own column, it is only the street.
    if not whole or fold(place.get("city", "")) not in fold(whole):
        lines = [whole, place.get("street"), last_line, place.get("country")]
        whole = "\n".join(filter(None, lines))
    if whole != person.fields.get("location"):
        values.fill(person, "address", whole, options)
