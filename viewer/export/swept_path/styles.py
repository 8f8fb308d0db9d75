"""How each thing is drawn on a sheet, so that the plan, the plot and the key agree."""

from typing import NamedTuple

from viewer.draw import palette
from viewer.draw.palette import BLUE_INK, INK, RED_INK, Colour, from_text
from viewer.export.swept_path.paper import GREY, tint


class Style(NamedTuple):
    meaning: str
    colour: Colour
    width: float  # millimetres
    dashes: tuple[float, ...] = ()
    fill: Colour | None = None


_AMBER, _VIOLET = from_text("#d98a12"), from_text("#7a4fd0")
_TEAL = from_text("#0f8fa8")

FORWARD = Style("Swept going forward", _AMBER, 0.3, fill=(*palette.VEHICLES[:3], 0.26))
REVERSE = Style("Swept in reverse", _VIOLET, 0.25, (1.4, 0.8), (*_VIOLET[:3], 0.15))
WAY_OUT = Style("Swept on the way out", _TEAL, 0.25, fill=(*_TEAL[:3], 0.1))
ROUTE_OUT = Style("Route out", _TEAL, 0.3, (3.0, 0.7, 0.5, 0.7))
DRAWN = Style("Path as given", RED_INK, 0.13)
UNDERLAY = Style("Not an obstacle", tint(INK, 0.3), 0.15)
ROUTE = Style("Route", INK, 0.22, (3.0, 0.7, 0.5, 0.7))
ROUTE_BACK = Style("Route in reverse", _VIOLET, 0.35, (1.4, 0.8))
FRONT_WHEELS = Style("Front wheels", GREY, 0.13)
WHEELS = Style("Other wheels", tint(BLUE_INK, 0.8), 0.13)
WALL = Style("Obstacle", tint(INK, 0.7), 0.22, fill=tint(INK, 0.13))
KERB = Style("Kerb", from_text("#2f8f6b"), 0.25, fill=tint(from_text("#2f8f6b"), 0.1))
HIT = Style("Hit", RED_INK, 0.5, fill=(*RED_INK[:3], 0.55))
MARGIN = Style("Margin", _AMBER, 0.15, (0.4, 0.6))
UNKNOWN = Style("Off the known ground", from_text("#b86e00"), 0.2, fill=(*_AMBER[:3], 0.25))
KNOWN = Style("Edge of known ground", GREY, 0.2, (2.0, 1.0))
NEAR = from_text("#b86e00")  # a conflict that is no hit
HITCHES = (BLUE_INK, KERB.colour, _AMBER, from_text("#c2459a"), GREY)
MOST_BADGES = 400  # conflicts that are listed and numbered
