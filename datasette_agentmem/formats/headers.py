"""Recognising what a column holds from its header."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..core.errors import InvalidInput, did_you_mean
from ..core.text.folding import words
from .records import Options

# Words that say which of someone's addresses or numbers a column has, wherever they stand.
_KIND = re.compile(
    r"work|business|home|personal|private|primary|secondary|other|main|office|alternat(iv)?e"
    r"|additional|mailing|billing|shipping|company|corporate|car|direct|preferred"
    r"|geschaftlich|dienstlich|privat|weitere[rs]?|firma|bureau|domicile|autre|professionnel(le)?"
    r"|personnel(le)?|principale?|secondaire|trabajo|casa|particular|otr[oa]|ufficio|abitazione"
    r"|comercial|residencial|werk|thuis|prive"
)
_FILLING = {"contact", "person", "de", "del", "la", "l", "di", "do", "op", "het"}
_ADDRESS = r"(address(es)?|adresse?|direccion|indirizzo|endereco)"
_EMAIL = rf"({_ADDRESS} )?(e ?mails?|mail|courriel|messagerie|correo( electronico)?"
_EMAIL += r"( electronique)?|posta elettronica)"
_PHONE = r"((mobil|cell|haupt|tele)?(phones?|telefoo?n[oe]?)|tel|mobile?|cell(ular)?|handy|portable"
_PHONE += r"|movil|cellulare|celular|mobiel|mobiele|whats ?app)"

# Each is matched against a header's words, with digits left out. The first that matches wins.
_SINGLE = {
    "ignore": r"(e mail|email|phone|address(es)?|website|organization|im|relation|event)"
    r" (formatted )?(type?|label)|photos?( url| default)?|file as|etag|.* metadata .*"
    r"|type de (messagerie|courrier)|tipo de correo electronico",
    "email_display_name": r"e mail (display name|angezeigter name)"
    r"|nom complet de l adresse de messagerie|nombre (para mostrar|de pantalla) del? correo .*",
    "given": r"(names? )?(first|given|fore) ?name|(name )?first|name given|vorname|prenom|nombre"
    r"|(primeiro )?nome|voornaam",
    "middle": r"(names? )?(middle|additional) ?name|weitere vornamen|deuxieme prenom"
    r"|se[gc][uo]ndo nom(br)?e",
    "family": r"(names? )?(last|family|sur) ?name|(name )?last|name family|(nach|familien)name"
    r"|nom( de famille)?|apellidos?|cognome|sobrenome|achternaam",
    "name": r"(full|display|contact|customer|client|person|names display) ?name|name|fn|contact"
    r"|person|name full( name)?|anzeigename|nom complet|nom a afficher|nom(br)?e completo|naam",
    "nickname": r"nick ?names?( value)?|known as|goes by|preferred name|spitzname|surnom|apodo"
    r"|soprannome|bijnaam",
    "deceased": r"(is )?(deceased|dead)|verstorben|decedee?|fallecid[oa]|overleden",
    "died_on": r"death ?date|date of death|deceased date|died( on)?|todestag|sterbedatum"
    r"|date d[eu] deces|fecha de (defuncion|fallecimiento)",
    "company": r"(associated |current |primary )?(company|organi[sz]ations?|org|account)( name)?"
    r"|business( name)?|employer|firm|fund|firma|unternehmen|societe|entreprise|empresa"
    r"|organizacion|compania|societa|azienda|bedrijf",
    "title": r"(job |current |organi[sz]ations? )?(title|position)|jobtitle|role|occupation"
    r"|funktion|poste|fonction|titre|cargo|puesto|posizione|functie",
    "location": r"location|place|based in|standort|ubicacion",
    "tags": r"tags?|labels?|categor(y|ies|ie|ieen|ias?)|groups?|group membership|kategorien?"
    r"|gruppen?|etiquet(te|a)s",
    "notes": r"(personal )?notes?|comments?|description|biographies value|notiz(en)?"
    r"|bemerkung(en)?|notas|remarques|notities",
    "birth_year": r"(birth(days? date)? year|geburtsjahr|annee de naissance)",
    "birth_month": r"(birth(days? date)? month|geburtsmonat|mois de naissance)",
    "birthday": r"birth ?days?( date day)?|birth ?date|date of birth|dob|geburts(tag|datum)"
    r"|anniversaire|(date|jour) de naissance|cumpleanos|fecha de nacimiento|compleanno"
    r"|aniversario|verjaardag",
    "last_contact": r"(date (of )?)?last (contact(ed)?|interaction|talked|spoken?|met|touch)"
    r"( to)?( date| at| on)?|letzter kontakt|dernier contact|ultimo contacto",
    "relationship_strength": r"(relationship )?strength|closeness",
    "keep_in_touch_days": r"keep in touch( days)?|cadence( days)?",
    "snoozed_until": r"snoozed until",
    "uid": r"uid|uuid",
    "extra": r"extra",
}
# These are matched after words such as "home" and "work" have been removed too.
_SEVERAL = {
    "emails": rf"{_EMAIL}( ?{_ADDRESS}| value| id)?",
    "phones": rf"(numero )?{_PHONE}( {_PHONE})?( ?numbers?| no| nr| ?nummer| value)?",
    "city": r"(city|town|locality|ort|stadt|wohnort|ville|ciudad|citta|cidade|(woon)?plaats)",
    "region": r"((state|region|province|provincia|estado|dep)( or| o)? ?){1,2}|bundesland",
    "postcode": r"(zip )?(postal code|post ?code)|p code|zip( ?code)?|plz|postleitzahl"
    r"|cod(e|igo) postal|cep",
    "country": r"(country|land|pays|pais|paese)( or| o)?( region)?",
    "street": r"street( address)?|line|strasse|rue|calle|straat",
    "address": rf"{_ADDRESS}|postal address|formatted( value)?|anschrift",
}
ADDRESS_FIELDS = ("street", "city", "region", "postcode", "country", "address")
FIELDS = [name for name in _SINGLE | _SEVERAL if name != "email_display_name"]
_PARTS = "ignore given middle family birth_year birth_month last_contact".split()
#: The fields that are stored on a contact. One that is added above is read from CSV, JSON and our
#: vCards.
CONTACT_FIELDS = {*FIELDS} - {*_PARTS, *ADDRESS_FIELDS} | {"address"}


def header_key(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\d", " ", header[:200])
    # Programs' own JSON puts a record's fields inside a wrapper.
    return re.sub(r"^(properties|fields|attributes) ", "", " ".join(words(spaced)))


def field_of(header: str, options: Options) -> str | None:
    for named, chosen in options.mapping.items():
        if chosen not in FIELDS:
            hint = did_you_mean(chosen, FIELDS) + f"The fields are: {', '.join(FIELDS)}."
            raise InvalidInput(f"{chosen!r} is not a contact's field.", hint=hint)
        if named.strip().casefold() == header.strip().casefold():
            return chosen
    return known_field(header)


def known_field(header: str) -> str | None:
    return _recognised(header_key(header))


@lru_cache(maxsize=4096)
def _recognised(key: str) -> str | None:
    for name, pattern in _SINGLE.items():
        if re.fullmatch(pattern, key):
            return name
    bare = " ".join(w for w in key.split() if w not in _FILLING and not _KIND.fullmatch(w))
    for name, pattern in _SEVERAL.items():
        within = f"({_ADDRESS} )?" if name in ADDRESS_FIELDS else ""
        if re.fullmatch(f"{within}({pattern})", bare):
            return name
    return None


@lru_cache(maxsize=4096)
def which_address(header: str) -> str:
    """What the columns of one postal address share, such as "home" or the 2 of "Address 2 - City".

    A number at the end, as in "Street 2", counts lines and not addresses.
    """
    kinds = [word[:5] for word in header_key(header).split() if _KIND.fullmatch(word)]
    return " ".join([*kinds, *re.findall(r"\d+(?=[\s:_-]+[^\W\d])", header)])


def is_about_people(fields: Iterable[str | None]) -> bool:
    """Return whether columns describe people. Name is not enough, as products have names too."""
    found = [field for field in fields if field != "ignore"]
    if {"emails", "phones", "given", "family"} & set(found):
        return True
    personal = {"company", "title", "city", "birthday", "last_contact", "relationship_strength"}
    return "name" in found and (len(found) == 1 or bool(personal & set(found)))
