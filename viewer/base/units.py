"""The one table of units."""

from typing import NamedTuple


class Unit(NamedTuple):
    metres: float
    plural: str
    spellings: str = ""  # others that people write, in lower case


def _metric(metres: float, prefix: str, others: str = "") -> Unit:
    words = (f"{prefix}{stem}{end}" for stem in ("metre", "meter") for end in ("", "s"))
    return Unit(metres, f"{prefix}metres", " ".join([*words, others]))


UNITS = {
    "m": _metric(1.0, ""),
    "ft": Unit(0.3048, "feet", "' ift foot feet"),
    "mm": _metric(0.001, "milli"),
    "cm": _metric(0.01, "centi"),
    "dm": _metric(0.1, "deci"),
    "km": _metric(1000.0, "kilo"),
    # It is two millionths longer than the other foot.
    "usft": Unit(1200 / 3937, "US survey feet", "ftus sft usfeet usfoot"),
    "in": Unit(0.0254, "inches", '" inch inches'),
    "yd": Unit(0.9144, "yards", "yds yard yards"),
    "µm": _metric(1e-6, "micro", "μm um micron microns"),  # the micro sign, and then Greek mu
    "nm": _metric(1e-9, "nano"),
    "Å": Unit(1e-10, "ångströms", "angstrom angstroms"),
    "R⊕": Unit(6.371e6, "Earth radii"),
    "pc": Unit(3.0857e16, "parsecs", "parsec parsecs"),
    "kpc": Unit(3.0857e19, "kiloparsecs"),
    "Mpc": Unit(3.0857e22, "megaparsecs"),
}
METRES = {symbol: unit.metres for symbol, unit in UNITS.items()}
# The symbol for each way of writing a unit, in lower case.
SYMBOLS = {
    word: symbol
    for symbol, unit in UNITS.items()
    for word in (symbol.lower(), *unit.spellings.split())
}

KM_H, MPH = 3.6, 3600 / 1609.344  # in a metre a second
