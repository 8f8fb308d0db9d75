"""Every colour of the product, as sRGB red, green, blue and opacity from 0 to 1."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted

Colour = tuple[float, float, float, float]


@lru_cache(maxsize=1024)
def from_text(text: str) -> Colour:
    """A colour from "#rrggbb", or from any other name that Pillow knows."""
    try:
        red, green, blue, opacity = (*ImageColor.getrgb(text.strip()), 255)[:4]
    except ValueError:
        raise InputError(
            f'{quoted(text)} is not a colour. Give a name such as "teal", or "#rrggbb".'
        ) from None
    return red / 255, green / 255, blue / 255, opacity / 255


def to_hex(colour: Colour) -> str:
    return "#" + bytes(round(channel * 255) for channel in colour[:3]).hex()


def is_light(colour: Colour) -> bool:
    """Whether dark ink shows better on it than light."""
    return 0.2126 * colour[0] + 0.7152 * colour[1] + 0.0722 * colour[2] > 0.45


def faded(colour: ArrayLike, opacity: ArrayLike) -> Array:
    """`colour` with its opacity multiplied; an array of opacities gives an array of colours."""
    factors = np.ones((*np.shape(opacity), 4))
    factors[..., 3] = opacity
    return np.asarray(colour) * factors


def mix(first: ArrayLike, second: ArrayLike, share: ArrayLike) -> Array:
    """The colour `share` of the way from first to second; an array of shares gives an array."""
    weight = np.asarray(share)[..., np.newaxis]
    return np.asarray(first) * (1 - weight) + np.asarray(second) * weight


NIGHT = from_text("#090d17")  # behind everything
SURFACE = from_text("#131a2a")  # cards, the panel, the chains' stage
LINE = from_text("#2a3550")  # grids and borders
MUTED = from_text("#8593b0")  # second-rank text
TEXT = from_text("#e6edf8")
SHADOW: Colour = (0.0, 0.0, 0.0, 0.5)

GOOD = from_text("#6fdc9a")
WARNING = from_text("#ffc857")
DANGER = from_text("#ff5d6c")

# One accent for each family.
CHAINS = from_text("#4fd6c0")
VEHICLES = from_text("#ffb347")
SNOW = from_text("#8fc2ff")

# For telling the lines of a plot apart.
SERIES = (CHAINS, VEHICLES, SNOW, from_text("#e58cff"), from_text("#ff7f8e"))

# Vehicles, and the ground that they drive on.
ASPHALT = from_text("#1a2030")
ROAD = from_text("#222a3d")
ROAD_PAINT = from_text("#c9d4ea")
GRASS = from_text("#1b3a35")
LEAVES = from_text("#2b6152")
WATER = from_text("#163a5c")
CONCRETE = from_text("#59657f")
ROOF = from_text("#303a54")
TYRE = from_text("#07090f")
STEEL = from_text("#6c7892")
CHASSIS = from_text("#353e54")
GLASS = from_text("#16263f")
PANEL = from_text("#dde4f0")  # trailers' white bodies
TIMBER = from_text("#b98a5a")
HEADLAMP = from_text("#fff4d6")
BRAKE_LAMP = from_text("#ff3b4a")
CARGO = (from_text("#4fb8c9"), from_text("#e9755c"), from_text("#8f9df0"), from_text("#7cc98f"))
CONE = (from_text("#ff7a3d"), PANEL, from_text("#ff7a3d"))  # from its foot to its tip
PARKED_PAINTS = (
    from_text("#4b6a94"),
    from_text("#7b879f"),
    from_text("#8c5560"),
    from_text("#47807a"),
)

# Drawings, which are made to be printed.
PAPER = from_text("#ffffff")
INK = from_text("#1a2338")
BLUE_INK = from_text("#2563c9")
RED_INK = from_text("#d6283c")
