"""What is known of countries, states and large towns, by their folded names.

A region is an ISO 3166 code, such as FR or US-TX. The countries, and a town or two in each, come
from the time zone database.
"""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ..core.text.folding import words

# A state's code is also a name for it.
_STATES = {
    "US": """AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California/Calif, CO Colorado,
        CT Connecticut, DE Delaware, DC District of Columbia, FL Florida, GA Georgia, HI Hawaii,
        ID Idaho, IL Illinois, IN Indiana, IA Iowa, KS Kansas, KY Kentucky, LA Louisiana, ME Maine,
        MD Maryland, MA Massachusetts/Mass, MI Michigan, MN Minnesota, MS Mississippi, MO Missouri,
        MT Montana, NE Nebraska, NV Nevada, NH New Hampshire, NJ New Jersey, NM New Mexico,
        NY New York/New York State, NC North Carolina, ND North Dakota, OH Ohio, OK Oklahoma,
        OR Oregon, PA Pennsylvania, RI Rhode Island, SC South Carolina, SD South Dakota,
        TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia, WA Washington/Washington State,
        WV West Virginia, WI Wisconsin, WY Wyoming""",
    "CA": """AB Alberta, BC British Columbia, MB Manitoba, NB New Brunswick,
        NL Newfoundland/Newfoundland and Labrador, NS Nova Scotia, NT Northwest Territories,
        NU Nunavut, ON Ontario, PE Prince Edward Island, QC Quebec, SK Saskatchewan, YT Yukon""",
    "AU": """ACT Australian Capital Territory, NSW New South Wales, NT Northern Territory,
        QLD Queensland, SA South Australia, TAS Tasmania, VIC Victoria, WA Western Australia""",
    "GB": "ENG England, SCT Scotland, WLS Wales, NIR Northern Ireland",
}
#: By themselves, these codes more often mean the country than the state. Other codes mean the
#: state.
_COUNTRY_FIRST = {"de", "nl", "pe", "sa", "sk"}
_COUNTRIES = """
    US USA/United States of America, GB UK/United Kingdom/Great Britain/Britain/GBR, CA CAN,
    AE UAE, AT Österreich/AUT, AU AUS, BE België/Belgique/BEL, BR Brasil/BRA,
    CH Schweiz/Suisse/CHE, CI Ivory Coast, CN CHN, CZ Czechia/Czech Republic, DE Deutschland/DEU,
    DK Danmark/DNK, ES España/ESP, FI Suomi, FR FRA, IE Éire/IRL/Republic of Ireland, IN IND,
    IT Italia/ITA, JP JPN/日本, KR Korea/Republic of Korea, MX MEX, NL Holland/Nederland/NLD,
    NO Norge, NZ NZL, PL Polska, PT PRT, SE Sverige/SWE, TR Türkiye/Turkey, VN Viet Nam
"""
# These are the towns that are meant when no region is given. Ambiguous names such as Cambridge are
# left out.
_TOWNS = """
    US-CA San Francisco/Los Angeles/San Diego/San Jose/Oakland/Berkeley/Palo Alto/Sacramento
    /Mountain View/Menlo Park/Santa Monica, US-WA Seattle, US-OR Portland, US-DC Washington,
    US-NY New York/Brooklyn/Manhattan/Queens/Bronx/Staten Island/Buffalo/Albany/Syracuse/Ithaca,
    US-MA Boston, US-IL Chicago, US-TX Austin/Dallas/Houston/San Antonio, US-CO Denver/Boulder,
    US-GA Atlanta, US-FL Miami/Orlando/Tampa, US-PA Philadelphia/Pittsburgh, US-AZ Phoenix,
    US-NV Las Vegas, US-MI Detroit, US-MN Minneapolis, US-TN Nashville, US-LA New Orleans,
    US-MD Baltimore, US-UT Salt Lake City, US-NC Raleigh/Charlotte, US-IN Indianapolis,
    US-MO St Louis, US-OH Cleveland/Cincinnati, US-HI Honolulu, US-ID Boise, US-AK Anchorage,
    CA-ON Toronto/Ottawa, CA-QC Montreal, CA-BC Vancouver, CA-AB Calgary/Edmonton,
    AU-NSW Sydney, AU-VIC Melbourne, AU-QLD Brisbane, AU-WA Perth, AU-SA Adelaide, AU-ACT Canberra,
    GB-ENG London/Manchester/Leeds/Liverpool/Bristol/Oxford, GB-SCT Edinburgh/Glasgow,
    GB-WLS Cardiff, GB-NIR Belfast, DE Munich/Hamburg/Cologne/Frankfurt/Stuttgart/Düsseldorf,
    FR Lyon/Marseille, ES Barcelona/Seville, IT Milan/Turin/Florence/Naples, PT Porto,
    NL Rotterdam/Utrecht/The Hague, CH Geneva/Basel/Bern, PL Kraków, IL Tel Aviv/Haifa,
    IN Mumbai/Delhi/Bengaluru/Chennai/Pune, CN Beijing/Shenzhen, JP Osaka/Kyoto,
    BR Rio de Janeiro, ZA Cape Town, NZ Wellington, AE Abu Dhabi, CO Medellín, AR Buenos Aires
"""
#: These are built-in aliases, in addition to those in the owner's `place_aliases`.
OTHER_NAMES = {
    "bay area": "san francisco",
    "bangalore": "bengaluru",
    "bombay": "mumbai",
    "new delhi": "delhi",
    "philly": "philadelphia",
    "saint louis": "st louis",
    "wien": "vienna",
    "roma": "rome",
    "milano": "milan",
    "praha": "prague",
    "kiev": "kyiv",
    "frankfurt am main": "frankfurt",
}
#: Districts that addresses give in place of their city.
DISTRICTS = dict.fromkeys(("brooklyn", "manhattan", "queens", "bronx", "staten island"), "new york")


class Gazetteer(NamedTuple):
    #: The regions that a name or a code can mean, the likeliest first.
    regions: dict[str, tuple[str, ...]]
    #: Where each town is.
    towns: dict[str, str]


@cache
def gazetteer() -> Gazetteer:
    named = [
        (name, f"{country}-{code}")
        for country, states in _STATES.items()
        for code, names in _listed(states)
        for name in (code, *names)
    ]
    for code, name, *_ in _table("iso3166.tab"):
        # Such as "Korea (South)" and "Myanmar (Burma)".
        main, _, aside = name.replace("&", "and").rstrip(")").partition(" (")
        forms = [f"{aside} {main}", main * (aside not in ("North", "South"))]
        named += [(form, code) for form in (code, *forms) if form]
    named += [(name, code) for code, names in _listed(_COUNTRIES) for name in names]
    regions: dict[str, tuple[str, ...]] = {}
    for name, code in named:
        known = regions.get(key := " ".join(words(name)), ())
        if code not in known:
            regions[key] = (code, *known) if key in _COUNTRY_FIRST else (*known, code)
    towns = {
        town: code
        for code, _, zone, *_ in _table("zone.tab")
        if zone.count("/") == 1 and not zone.startswith("Antarctica")
        if (town := " ".join(words(zone.partition("/")[2]))) not in regions
    }
    towns |= {" ".join(words(name)): code for code, names in _listed(_TOWNS) for name in names}
    return Gazetteer(regions, towns)


def _listed(text: str) -> Iterator[tuple[str, list[str]]]:
    for entry in text.split(","):
        code, names = entry.split(maxsplit=1)
        yield code, names.split("/")


def _table(name: str) -> list[list[str]]:
    lines = files("tzdata").joinpath("zoneinfo", name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]
