"""The words by which a path's file names its axes, its axle, its unit and its gears."""

import re
from collections.abc import Iterable

from viewer.base.errors import InputError, quoted
from viewer.base.units import SYMBOLS
from viewer.vehicles.formats.fields import LENGTHS
from viewer.vehicles.swept_path.routes import Axle

AXES = (
    {"x", "e", "east", "easting", "eastings", "rechtswert", "rechts", "ostwert", "ost", "est"}
    | {"este", "oost", "rw"},
    {"y", "n", "north", "northing", "northings", "hochwert", "hoch", "nordwert", "nord", "norte"}
    | {"noord", "hw"},
)
LONGITUDES, LATITUDES = {"lon", "long", "lng", "longitude"}, {"lat", "latitude"}
REVERSE_FLAGS = {"reverse", "reversing", "reversed", "backward", "backwards"}
GEARS = {"direction", "dir", "gear", "gears", "richtung", "fahrtrichtung", "gang", *REVERSE_FLAGS}

_UNITS = {word: symbol for word, symbol in SYMBOLS.items() if symbol in LENGTHS}
_STRANGE_UNITS = re.compile(
    r"(mi|nmi|nm|um|μm|px|pt|ch|deg|degree|rad|mil|mile|chain|link|furlong|fathom|rod|perch|pole"
    r"|vara|cubit|pace|pixel|micron|micromet(re|er)|thou|league|unit)s?"
)
# What may stand in brackets, as a unit does, and is none.
_REMARKS = {"local", "grid", "map", "world", "global", "site", "front", "rear", "axle", "utm"}
_REMARKS |= {"epsg", "etrs", "nad", "wgs", "osgb", "mga", "gk", "lv", "bng", *AXES[0], *AXES[1]}
_ASIDE = re.compile(r"[(\[{]([^)\]}]*)|(?:/|\bin\s+(?=\w))(.*)", re.IGNORECASE)
_WORD_BREAK = re.compile(r"(?<=[a-z]{3})(?=[XY]\b)|(?<=[a-z]{2})(?=[A-Z][a-z]{2})")

_WORDS = {
    1: "f d fw fwd forward forwards drive ahead vorwärts vor + +1",
    -1: "r b rev reverse reversing back backward backwards bwd rückwärts zurück -",
    0: "n p neutral park parked stop stopped",
}
_GEARS = {word: gear for gear, words in _WORDS.items() for word in words.split()} | {"": 0}
_NUMBER = re.compile(r"([-+]?\d{1,2})(?:[.,]0*(?:e[-+]?0+)?)?", re.ASCII)
_FLAGS = dict.fromkeys(("true", "yes", "y", "x", "1", "1.0"), -1)
_FLAGS |= dict.fromkeys(("false", "no", "n", "", "0", "0.0"), 1)


def words_of(cell: str) -> list[str]:
    """Of "Easting (ftUS)", "pos_x", "PosX" or "isReverse"."""
    return re.findall(r"[^\W\d_]+", _WORD_BREAK.sub(" ", cell).casefold())


def axle_in(headings: Iterable[str]) -> Axle | None:
    """The axle that the headings of x and y both name, as rear_axle_x does."""
    words = set.intersection(*(set(words_of(each)) for each in headings))
    return "last" if "trailer" in words else "rear" if "rear" in words else None


def unit_in(heading: str) -> str | None:
    """The unit that a heading names. One that is not known is refused, never taken for metres."""
    asides = [(first or second).strip() for first, second in _ASIDE.findall(heading)]
    asides = [{"'": "ft", '"': "in"}.get(each, each) for each in asides if each]
    rest = words_of(_ASIDE.sub(" ", heading))
    words = rest + words_of(" ".join(asides))
    units = {_UNITS[word] for word in words if word in _UNITS}
    units -= {"in"} if len(units) > 1 else set()  # as in x_in_mm
    if "ft" in units and {"us", "u", "survey"}.intersection(words):
        units = {"usft"}
    is_strange = any(map(_STRANGE_UNITS.fullmatch, words[1:]))
    is_strange |= any(not _REMARKS.intersection(words_of(each)) for each in asides)
    is_multiple = any(re.match(r"[\d.×]|x ?\d", each) for each in asides)  # such as (1000 m)
    if len(units) > 1 or (is_multiple if units else is_strange):
        raise InputError(
            f"the unit of {quoted(heading)} is not known. Give one of {', '.join(LENGTHS)}."
        )
    return units.pop() if units else None


def gear_of(value: object, *, highest: int = 1) -> int | None:
    """1 for forward, −1 for reverse, 0 for neither, or None if it is no gear.

    A number may be as large as `highest`, as in a gearbox.
    """
    text = "" if value is None else str(value).strip().casefold().replace("−", "-")
    if (number := _NUMBER.fullmatch(text)) and abs(int(number[1])) <= highest:
        gear = int(number[1])
        return (gear > 0) - (gear < 0)
    return _GEARS.get(text)


def gear_of_flag(text: str) -> int | None:
    """The gear that an answer to "is it in reverse?" means."""
    return _FLAGS.get(text.strip().casefold()) or gear_of(text)
