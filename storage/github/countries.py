"""The country that a profile's free-text location names."""

import re
import unicodedata
from collections import defaultdict
from functools import cache
from importlib.resources import files

import pycountry

_COMMON_NAMES = {
    "BR": ["brasil"],
    "CH": ["schweiz", "suisse"],
    "CN": ["中国"],
    "CZ": ["czech republic"],
    "DE": ["deutschland"],
    "ES": ["españa"],
    "GB": ["uk", "great britain", "england", "scotland", "wales"],
    "IT": ["italia"],
    "JP": ["日本"],
    "KR": ["korea"],
    "NL": ["the netherlands", "holland"],
    "PL": ["polska"],
    "RU": ["russia", "россия"],
    "TR": ["turkey"],
    "US": ["us", "usa"],
}
# Centres of software work that name neither a state nor a time zone.
_CITIES = {
    "CN": ["shenzhen", "hangzhou", "guangzhou"],
    "DE": ["munich"],
    "IN": ["bangalore", "bengaluru", "mumbai"],
    "US": ["nyc", "new york city", "san francisco", "bay area", "seattle", "boston"],
}
_LONGEST_NAME = 5  # words
# Where addresses are commonly written with the state alone.
_FEDERATIONS = ("US", "CA", "AU", "BR", "IN", "CN", "DE")
_ABBREVIATED = ("US", "CA")


def country_of(location: str | None) -> str | None:
    """Return an ISO 3166 two-letter code, or None where the text names no country or several."""
    countries, places, codes = _gazetteer()
    parts = [part.strip() for part in re.split(r"[,/|;()]| - ", (location or "").replace(".", ""))]
    parts = [part for part in parts if part]
    if not parts:
        return None
    names = [_known_ending(_plain(part)) for part in parts]
    named = [countries[name] for name in names if name in countries and name not in places]
    if named:
        return _only(set().union(*named))
    hints = [countries.get(name, set()) | places.get(name, set()) for name in names]
    hints[-1] |= codes.get(parts[-1], set())
    # Addresses end with the widest area, so an unknown ending makes the town before it doubtful.
    return _only(hints[-1].intersection(*filter(None, hints)) or hints[-1])


def _only(candidates: set[str]) -> str | None:
    return next(iter(candidates)) if len(candidates) == 1 else None


def _known_ending(text: str) -> str:
    """Return the longest ending that names a place, so that New Mexico is not read as Mexico."""
    countries, places, _ = _gazetteer()
    words = text.split()[-_LONGEST_NAME:]
    endings = (" ".join(words[start:]) for start in range(len(words)))
    known = (ending for ending in endings if ending in countries or ending in places)
    # Two letters at the end of a phrase are more often a word than a country.
    return next((ending for ending in known if len(ending) > 2 or ending == text), "")


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"\w+", unaccented))


@cache
def _gazetteer() -> tuple[dict[str, set[str]], ...]:
    """Return countries by their own names, by places in them, and by two-letter codes."""
    countries, places, codes = (defaultdict[str, set[str]](set) for _ in range(3))
    for country in pycountry.countries:
        code = country.alpha_2
        codes[code].add(code)
        names = [getattr(country, kind, "") for kind in ("name", "common_name", "official_name")]
        for name in filter(None, names + _COMMON_NAMES.get(code, [])):
            countries[_plain(name)].add(code)
        for city in _CITIES.get(code, []):
            places[city].add(code)
    for area in pycountry.subdivisions:
        if area.country_code in _FEDERATIONS and area.type != "Outlying area":
            places[_plain(area.name.removesuffix(" Sheng").removesuffix(" Shi"))].add(
                area.country_code
            )
            if area.country_code in _ABBREVIATED:
                codes[area.code[3:]].add(area.country_code)
    # The time zone table names the largest city of each zone.
    for line in files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            code, _, zone = line.split("\t")[:3]
            city = _plain(zone.rpartition("/")[2].replace("_", " "))
            if city not in countries:
                places[city].add(code)
    return dict(countries), dict(places), dict(codes)
