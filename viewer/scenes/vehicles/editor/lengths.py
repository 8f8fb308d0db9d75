"""Lengths and angles as people read them off a tape, and as they type them."""

import math
import re

from viewer.base.errors import InputError, quoted
from viewer.base.units import SYMBOLS
from viewer.scenes.editing.figures import FIGURE, parse_degrees, parse_figure
from viewer.vehicles.formats.fields import LENGTHS

LONGEST = 10_000.0  # metres

_FEET_AND_INCHES = re.compile(rf"{FIGURE}(?:ft|'|feet|foot){FIGURE}(?:in|\"|''|inch|inches)?")
_ONE_UNIT = re.compile(rf"{FIGURE}(\D*)")


def show_length(metres: float, unit: str) -> str:
    figure = f"{metres / LENGTHS[unit]:.2f}".rstrip("0").rstrip(".")
    return f"{figure} {unit}"


def show_angle(radians: float) -> str:
    return f"{round(math.degrees(radians), 1) % 360:g}°"


def parse_length(text: str, unit: str) -> float:
    """Metres. A bare number is in `unit`."""
    packed, metres = re.sub(r"(?<!\d)\s+|\s+(?!\d)", "", text.lower()), math.nan
    if both := _FEET_AND_INCHES.fullmatch(packed):
        metres = parse_figure(both[1]) * LENGTHS["ft"] + parse_figure(both[2]) * LENGTHS["in"]
    elif one := _ONE_UNIT.fullmatch(packed):
        metres = parse_figure(one[1]) * LENGTHS.get(SYMBOLS.get(one[2], one[2] or unit), math.nan)
    if math.isnan(metres):
        raise InputError(
            f"{quoted(text)} is not a length. Type one such as 4.5, 450 cm or 14 ft 9."
        )
    if not 0.001 <= metres <= LONGEST:
        raise InputError("A length is from 1 mm to 10 km.")
    return metres


def parse_angle(text: str) -> float:
    """Radians, from degrees."""
    degrees = parse_degrees(text)
    return math.copysign(math.radians(abs(degrees) % 360), degrees)
