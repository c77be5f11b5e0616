"""Recognising what a column holds from its header, and making a person of a row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..core.errors import InvalidInput, did_you_mean
from ..core.text import words
from . import values
from .records import Options, Person, Record, Talk

_KIND = r"(?:(?:work|business|home|personal|private|primary|secondary|other|main|office|alternate"
_KIND += r"|alternative|contact|mailing|company|car|direct|mobile|cell|addresses|address) )*"
# Matched against a header's words, with digits left out. The first that matches wins.
_HEADERS = {
    "ignore": r"(e mail|email|phone|address|website|organization|im|relation|event) (type|label)"
    r"|photo|file as",
    "email_display_name": r"e mail display name",
    "emails": rf"{_KIND}(e ?mails?|mail|courriel|correo( electronico)?|adresse e ?mail)"
    r"( ?address(es)?| ?adresse| value| work| home)?",
    "phones": rf"{_KIND}((tele)?phones?|tel|mobile|cell|telefono?|handy|mobil|portable|movil)"
    r"( ?numbers?| no| ?nummer| value| work| home| mobile)?",
    "given": r"(names? )?(first|given|fore) ?name|(name )?first|name given|vorname|prenom|nombre",
    "middle": r"(names? )?(middle|additional) ?name",
    "family": r"(names? )?(last|family|sur) ?name|(name )?last|name family|nachname"
    r"|nom( de famille)?|apellidos?",
    "name": r"(full|display|contact|customer|client|person|names display) ?name"
    r"|name|fn|contact|person",
    "company": r"(company|organi[sz]ations?|org|account|business)( name)?|employer|firm|firma"
    r"|unternehmen|societe|entreprise|empresa",
    "title": r"(job |organi[sz]ations? )?title|jobtitle|position"
    r"|role|occupation|funktion|poste|cargo",
    "city": rf"{_KIND}(city|town|locality|ort|stadt|wohnort|ville|ciudad)",
    "region": rf"{_KIND}(state|region|province|state province|bundesland)",
    "postcode": rf"{_KIND}(postal code|post ?code|p code|zip( code)?|plz|code postal)",
    "country": rf"{_KIND}(country( region)?|land|pays|pais)",
    "street": rf"{_KIND}(street( address)?|line|strasse|rue)",
    "address": rf"{_KIND}(address|formatted( value)?|adresse|anschrift|direccion)",
    "location": r"location|place|based in|standort",
    "tags": r"tags?|labels?|categor(y|ies|ia)|groups?|group membership|kategorien?|gruppen?",
    "notes": r"notes?|comments?|description|notiz(en)?|bemerkung(en)?|notas|remarques",
    "birthday": r"birth ?day|birth ?date|date of birth|dob|geburts(tag|datum)|anniversaire",
    "last_contact": r"(date )?last (contact(ed)?|interaction|talked|spoke|met)( date| at| on)?"
    r"|letzter kontakt|dernier contact",
    "relationship_strength": r"(relationship )?strength|closeness",
    "keep_in_touch_days": r"keep in touch( days)?|cadence( days)?",
    "snoozed_until": r"snoozed until",
    "uid": r"uid|uuid",
    "extra": r"extra",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _HEADERS.items()}
FIELDS = [name for name in _HEADERS if name != "email_display_name"]

_NAME_PARTS = ("given", "middle", "family")
_ADDRESS_PARTS = ("street", "city", "region", "postcode", "country")
_HONORIFIC = re.compile(r"(mr|mrs|ms|miss|mx|dr|prof|sir|herr|frau|m|mme)\.?", re.IGNORECASE)
# What Outlook writes in a column that nobody filled in.
_FILLER = {"Unspecified", "Normal", "False", "0/0/00"}


def header_key(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\d", " ", header[:200])
    return " ".join(words(spaced))


def field_of(header: str, options: Options) -> str | None:
    for named, chosen in options.mapping.items():
        if chosen not in FIELDS:
            hint = did_you_mean(chosen, FIELDS) + f"The fields are: {', '.join(FIELDS)}."
            raise InvalidInput(f"{chosen!r} is not a contact's field.", hint=hint)
        if named.strip().casefold() == header.strip().casefold():
            return chosen
    key = header_key(header)
    return next((name for name, pattern in _PATTERNS.items() if pattern.fullmatch(key)), None)


def is_about_people(fields: Iterable[str | None]) -> bool:
    """A column called Name is not enough: products and files have names too."""
    found = [field for field in fields if field != "ignore"]
    if {"emails", "phones", "given", "family"} & set(found):
        return True
    personal = {"company", "title", "city", "birthday", "last_contact", "relationship_strength"}
    return "name" in found and (len(found) == 1 or bool(personal & set(found)))


class Columns:
    """The headers of one file, and the field that each fills."""

    def __init__(self, cells: Iterable[tuple[str, str]], options: Options) -> None:
        """`cells` is every header in the file, with every value under it."""
        self.fields: dict[str, str | None] = {}
        dates = []
        for header, text in cells:
            if header not in self.fields:
                self.fields[header] = field_of(header, options)
            if text[:1].isdigit():
                dates.append(text)
        keys = {header: header_key(header) for header in self.fields}
        used = list(self.fields.values())
        for header, field in self.fields.items():
            # Beside a job title, Title is Mr or Dr. Beside a first name alone, Name is the surname.
            if keys[header] == "title" and used.count("title") > 1:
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
        for header, raw in cells:
            text, field = values.clean(raw), self.fields.get(header)
            if not text or field == "ignore" or text.startswith("/o="):
                continue
            if field in _NAME_PARTS:
                parts.setdefault(str(field), text)
            elif field in (*_ADDRESS_PARTS, "address"):
                which = re.findall(r"\d+(?= -)|home|business|other", header.lower())
                # Google puts several addresses in each cell.
                for number, one in enumerate(text.split(":::")):
                    place = places.setdefault(f"{which} {number}", {})
                    place[str(field)] = "\n".join(
                        filter(None, [place.get(str(field)), one.strip()])
                    )
            else:
                self._fill(person, header, field, text)
        if "name" not in person.fields:
            name = " ".join(parts[part] for part in _NAME_PARTS if part in parts)
            values.fill(person, "name", name, self._options)
        for place in places.values():
            fill_place(person, place, self._options)
        return values.finished(person)

    def _fill(self, person: Person, header: str, field: str | None, text: str) -> None:
        if field == "email_display_name":
            # Outlook hides an Exchange user's real address here.
            person.emails += values.addresses_in(text)
        elif field == "last_contact":
            try:
                if not values.is_no_date(text):
                    at = values.read_time(text, self._options)
                    person.talks.append(Talk(at, subject="Last contact, from an imported file"))
            except ValueError as problem:
                person.warnings.append(f"{header}: {problem}")
                values.keep(person, header, text)
        elif field and not (field == "title" and _HONORIFIC.fullmatch(text)):
            values.fill(person, field, text, self._options, label=header)
        elif text not in _FILLER:
            values.keep(person, header, text)
            if re.fullmatch(r"https?://[^/]+/in/[^/\s]+/?", text):
                # A LinkedIn profile, which is the row's only lasting identity.
                person.uid = person.uid or text.rstrip("/").partition("://")[2].removeprefix("www.")


def fill_place(person: Person, place: dict[str, str], options: Options) -> None:
    """Add a postal address. The first that has a town gives the contact's location."""
    town = ", ".join(filter(None, (place.get(part) for part in ("city", "region"))))
    if place.get("city"):
        person.fields.setdefault("location", " ".join(town.split())[:1000])
    last_line = " ".join(filter(None, [town, place.get("postcode")]))
    lines = [place.get("street"), last_line, place.get("country")]
    whole = place.get("address") or "\n".join(filter(None, lines))
    if whole != person.fields.get("location"):
        values.fill(person, "address", whole, options)
