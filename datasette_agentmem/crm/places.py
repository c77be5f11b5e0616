"""Deciding whether a contact is in a place. This is called from SQL.

The requested place and the stored one are parsed in the same way, from the end: first the regions,
and then the names before them. They match if they have the same name and their regions do not
conflict.
"""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache

from ..core.text.folding import words
from .gazetteer import DISTRICTS, OTHER_NAMES, gazetteer

_LONGEST_REGION_WORDS = 5
_PART_WORDS = 30
_POSTCODES = re.compile(r"^([a-z]{1,2} )?(\d+ )+|( \w*\d\w*)+$")
_SURROUNDINGS = re.compile(
    r"^(greater|the|city of|downtown) |( metro(politan)?)? (area|region)$| metro$"
)
_POSTCODE = re.compile(r"\w*\d\w*( \w*\d\w*)?")
_STREET = re.compile(r"\d.* (st|ct|pl|dr|rd|ln|av|ne|nw|se|sw)")
#: "New England" is not in England.
_NOT_A_TOWN = {"new", "baja"}


@dataclass
class _Place:
    #: Each way to read its parts as the name of a town, a district or a street.
    names: set[str] = field(default_factory=set)
    #: The parts that are not regions, in their order and at their shortest.
    towns: list[str] = field(default_factory=list)
    #: The narrowest region that it states. CA has two readings, of which the likelier is first.
    regions: list[str] = field(default_factory=list)
    #: The regions as they were written, narrowest first.
    written: list[str] = field(default_factory=list)

    @property
    def takes_regions(self) -> bool:
        """Whether earlier parts can be regions. Before a known town come streets or districts."""
        return not any(town in gazetteer().towns for town in self.towns)

    def narrow(self, name: str) -> bool:
        """Add a name as a region if it agrees with those so far, and return whether it did."""
        readings = list(gazetteer().regions.get(name, ()))
        if self.regions:
            readings = [max(a, b) for a in readings for b in self.regions if _overlap(a, b)]
        if readings:
            self.regions = readings
            self.written.insert(0, name)
        return bool(readings)

    def whereabouts(self, town: str) -> list[str]:
        """Return the place's regions, using the gazetteer to narrow or supply them for a known
        town.
        """
        if (home := gazetteer().towns.get(town)) is None:
            return self.regions
        agreeing = [max(home, region) for region in self.regions if _overlap(home, region)]
        return agreeing or self.regions or [home]


@lru_cache(maxsize=4096)
def in_place(
    place: str, aliases: str, location: str | None, address: str | None, tags: str | None
) -> bool:
    """Whether a contact is in `place`. `aliases` is a JSON object of other names for places."""
    texts = re.split(r"[;/|]|\n\n| & ", "\n\n".join(filter(None, [location, address])))
    # Two-letter tags such as PR or IT are not read as country codes.
    labels = map(str, json.loads(tags or "[]"))
    texts += [
        tag
        for tag in labels
        if len(tag) > 2 or tag.lower() in _meanings(aliases) or tag.lower() == place.lower()
    ]
    known = [_read(text, aliases) for text in texts if text]
    # A town with no region is ignored if another text gives its region, as an address may for
    # Portland.
    located = {town for one in known if one.regions for town in one.towns}
    asked = _read(place, aliases)
    return any(
        _matches(asked, one) for one in known if one.regions or located.isdisjoint(one.towns)
    )


def _matches(asked: _Place, known: _Place) -> bool:
    if not asked.towns:
        if asked.regions:
            return _is_in_region(asked, known)
        return not asked.names.isdisjoint(known.names)
    town, *wider = asked.towns
    districts = [
        name
        for name in known.names
        if DISTRICTS.get(name) == town and gazetteer().towns[town] in known.whereabouts(name)
    ]
    if town not in known.names and not districts:
        return False
    regions = known.whereabouts(town)
    if (
        asked.regions
        and regions
        and not any(_overlap(a, b) for a in asked.regions for b in regions)
    ):
        return False
    # For "Munich, Bavaria", an unknown region is ignored unless the contact is in some other
    # Munich.
    is_the_usual = gazetteer().towns.get(town) in regions or (known.towns, regions) == ([town], [])
    return is_the_usual or known.names.issuperset(wider)


def _is_in_region(asked: _Place, known: _Place) -> bool:
    name = asked.written[0]
    if len(asked.written) == 1 and (name in known.written or name in known.names):
        return True
    meant = asked.regions[: 1 if len(name) == 2 else None]
    towns = [town for town in known.towns if town in gazetteer().towns] or [""]
    return any(
        f"{region}-".startswith(f"{wanted}-")
        for town in towns
        for region in known.whereabouts(town)[:1]
        for wanted in meant
    )


def _overlap(first: str, second: str) -> bool:
    return first == second or first[:2] == second or second[:2] == first


@lru_cache(maxsize=8)
def _meanings(aliases: str) -> dict[str, str]:
    own = {" ".join(words(k)): " ".join(words(v)) for k, v in json.loads(aliases).items()}
    return OTHER_NAMES | own


@lru_cache(maxsize=4096)
def _read(text: str, aliases: str) -> _Place:
    undotted = re.sub(r"\b([A-Za-z])\.(?=[A-Za-z]\b)", r"\1", text)
    pieces = map(words, re.split(r"[,()\[\]\n]| [-–—] ", undotted))
    parts = [" ".join(piece[-_PART_WORDS:]) for piece in pieces if piece]
    # After a town, LA is Louisiana.
    parts[:1] = [
        re.sub(r"^(greater )?la(?=$| area$| ca\b)", "los angeles", one) for one in parts[:1]
    ]
    place = _Place()
    for part in reversed(parts):
        if town := _read_part(place, part, _meanings(aliases)):
            place.towns.insert(0, town)
    # In "Seattle, Washington" and "Buffalo, New York", the second is not a town.
    if not place.takes_regions:
        place.names -= set(place.written) - set(place.towns)
    return place


def _read_part(place: _Place, part: str, meanings: dict[str, str]) -> str | None:
    """Take the regions off the end of a part. Returns the town that is left, if one is."""
    if _STREET.fullmatch(part):
        place.names.add(part)
        return part
    towns, used = gazetteer().towns, set()
    while True:
        place.names.add(part)
        is_in_a_state = any("-" in region for region in place.regions)
        if part in meanings and part not in used:
            used.add(part)
            part = meanings[part]
        elif part in towns and (used or is_in_a_state):
            return part
        elif place.takes_regions and place.narrow(part):
            return None
        elif part in towns:
            return part
        elif shorter := _without_surroundings(part, meanings) or _without_region(place, part):
            part = shorter
        elif _POSTCODE.fullmatch(part):
            return None
        else:
            # Two letters may be a province that we do not know, as in "Campinas SP".
            bare = re.sub(" [a-z]{2}$", "", part)
            place.names.add(meanings.get(bare, bare))
            return part if len(part) > 2 or not place.regions else None


def _without_surroundings(part: str, meanings: dict[str, str]) -> str | None:
    """Strip postcodes and words for a town's surroundings, or return None if there are none.

    "Bay" is stripped only after a known town: Tampa Bay means Tampa, but Green Bay is itself a
    town.
    """
    if (shorter := _SURROUNDINGS.sub("", _POSTCODES.sub("", part))) != part:
        return shorter
    town = part.removesuffix(" bay")
    return town if town != part and (town in gazetteer().towns or town in meanings) else None


def _without_region(place: _Place, part: str) -> str | None:
    if not place.takes_regions or (place.towns and place.regions) or part in gazetteer().regions:
        return None
    every = part.split()
    for cut in range(max(1, len(every) - _LONGEST_REGION_WORDS), len(every)):
        start, end = " ".join(every[:cut]), " ".join(every[cut:])
        if start not in _NOT_A_TOWN and end != "st" and place.narrow(end):
            return start
    return None
