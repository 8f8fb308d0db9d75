"""How the snow and its glass are drawn. Sizes are in pixels at 720p, as `flake_size` is."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.buffers import frozen
from viewer.draw.clouds import Method
from viewer.draw.palette import Colour
from viewer.draw.picture import Picture

GLOBE = 324  # pixels in its radius
GLASS = 1.025  # globe radii
_WIDEST_GLASS = 20_000  # points of radius, past which it is made no smoother

_LIGHT = 10.5 * GLOBE**2  # flakes × size² × optical depth, at which the globe is half lit
_FULL_DEPTH = 3.0  # of a flake that is drawn as brightly as any
_GLINTING = 0.09  # the share of the light that goes to bright specks; without them it is smoke
_LARGE_COUNT, _LARGE_SIZE = 130, 25.0
_BESIDE_LARGE = 0.65  # small crystals are dimmer, so that the large ones stand out
_MOST_VARIED = 8000  # flakes that can each have a size and a fade of their own
_BLUR_A_PIXEL = 0.017  # of size: a flake at the far side melts into a dot, whatever its size
_CLASSIC_BLUR_A_PIXEL = 0.0386  # the classic three box blurs, for its flakes of 12 pixels

Fade = Callable[[Array], Array] | None  # gives an opacity for (3, n) positions


@dataclass(frozen=True)
class Style:
    size: float | None  # None follows the count
    tint: Colour
    method: Method
    shrink: float = 1.0  # of the sizes that follow the count


def automatic_size(count: int) -> float:
    """Flakes shrink as they multiply, down to what a screen can show."""
    return max(2.0, min(7.5 * (4000 / count) ** 0.42, 44.0))


def clearness(picture: Picture) -> float:
    """From close up the powder is thinner, or it would be a fog round the crystals."""
    return min(1.0, (1.2 * GLOBE * picture.point) ** 0.8)


def draw_flakes(picture: Picture, positions: Array, style: Style, fade: Fade = None) -> None:
    """A few large crystals, more small ones, some bright specks, and the rest as fine powder.

    Flakes that are all of a size and brightness look like static. `fade` applies to the
    crystals, since powder is too fine to need it.
    """
    count = positions.shape[1]
    size = style.size or max(2.0, style.shrink * automatic_size(count))
    picture.in_use(flake_size=round(size, 1))
    large_size = style.shrink * _LARGE_SIZE
    large = min(count, _LARGE_COUNT) if style.size is None and size < large_size else 0
    crystals, crystal_size = count, size
    if count > _MOST_VARIED:
        crystals = 0 if style.size else large + int(0.45 * _MOST_VARIED**1.7 / count**0.7)
        crystal_size = style.shrink * automatic_size(_MOST_VARIED // 2)
    glint_size = size if style.size else 1.5 * size
    glints = min(count, crystals + int(_GLINTING * _LIGHT / (_FULL_DEPTH * glint_size**2)))
    # With few grains each one shows, so the powder is thinner and softer.
    fineness = 1.0 if style.size else min(1.0, (count / 500_000) ** 0.3)
    light = fineness * clearness(picture) * style.shrink**2 * (1 - _GLINTING) * _LIGHT
    powder = min(_FULL_DEPTH, light / (count * size**2))
    brightest = _BESIDE_LARGE * _FULL_DEPTH if large else _FULL_DEPTH
    crystal_depth = min(brightest, _LIGHT / (max(crystals, 1) * crystal_size**2))

    for first, stop, diameter, depth, blurred_as in (
        (0, large, large_size, math.inf, large_size),
        (large, crystals, crystal_size, crystal_depth, crystal_size),
        (crystals, glints, glint_size, _FULL_DEPTH, size),
        (glints, count, size, powder, size / fineness**4),
    ):
        if stop <= first:
            continue
        part, are_crystals = positions[:, first:stop], stop <= crystals
        sizes = diameter / GLOBE * (statures()[first:stop] if are_crystals else 1)
        opacity = -math.expm1(-depth) * (fade(part) if fade and are_crystals else 1)
        _draw(picture, part, sizes, opacity, _BLUR_A_PIXEL * blurred_as, style)


def draw_flakes_alike(picture: Picture, positions: Array, style: Style) -> None:
    """As the classic rules have them, so all must be large enough to show their arms."""
    count = positions.shape[1]
    size = style.size or 1.6 * automatic_size(count)
    picture.in_use(flake_size=round(size, 1))
    depth = min(_FULL_DEPTH, 1.4 * _LIGHT / (count * size**2))
    blur = _CLASSIC_BLUR_A_PIXEL * size
    _draw(picture, positions, size / GLOBE, -math.expm1(-depth), blur, style)


def _draw(
    picture: Picture,
    part: Array,
    size: Array | float,
    opacity: Array | float,
    blur: float,
    style: Style,
) -> None:
    colour = palette.mix(style.tint, (1, 1, 1, 1), 0.12)
    picture.particles(part.T, size, colour, None, opacity, "flake", style.method, blur=blur)


@lru_cache(maxsize=1)
def statures() -> Array:
    """Each crystal's size against the average: most are small, and a few are twice as large."""
    return (0.72 + 1.4 * (np.arange(_MOST_VARIED) * 0.6180339887 % 1) ** 4).astype("f4")


def fade_at_birth_and_death(positions: Array) -> Array:
    """A flake comes in from the core, and is gone before its arms reach the glass."""
    square = np.einsum("ij,ij->j", positions, positions)
    return np.minimum(16 * square - 0.16, 6 * (1 - square)).clip(0, 1)


def sides_for(radius: float) -> int:
    """Enough to keep within half a point of a circle whose radius is so many points."""
    return 8 * math.ceil(math.sqrt(min(radius, _WIDEST_GLASS)) / 2.5)


def draw_glass(picture: Picture, tint: Colour) -> None:
    """A ring where the line of sight grazes the sphere, which is where glass reflects most."""
    distance = 0 if picture.eye is None else math.hypot(*picture.eye)
    if distance < 1.05 * GLASS:
        return
    x, y, z = toward = np.asarray(picture.eye) / distance
    yaw = math.atan2(x, z)
    sine, cosine = math.sin(yaw), math.cos(yaw)
    right, up = (cosine, 0, -sine), (-y * sine, math.hypot(x, z), -y * cosine)
    lean = GLASS / distance
    radius = GLASS * math.sqrt(1 - lean**2)
    points = min(radius / picture.point, _WIDEST_GLASS)
    edge = 2 ** (round(-4 * math.log2(points)) / 4)  # about one point wide
    ring = _ring(sides_for(points), edge, tint)
    pose = np.eye(4)
    pose[:3] = np.transpose([right, up, toward, toward]) * (radius, radius, 1, GLASS * lean)
    picture.mesh(*ring, poses=pose, lit=False)


@lru_cache(maxsize=8)
def _ring(sides: int, edge: float, tint: Colour) -> tuple[Array, Array, Array]:
    """The vertices, faces and colours of a mesh that shades the rim of a unit circle."""
    radii = np.array([0.89, 0.965, 1 - min(edge, 0.01), 1 + edge])[:, np.newaxis]
    around = np.exp(2j * np.pi * np.arange(sides + 1) / sides)
    lamp = (around * (-0.6 - 0.8j)).real  # 1 on the side of the light
    shine = 0.17 + lamp * (0.13 + 0.26 * lamp)
    opacities = np.array([0, 0.28, 1, 0])[:, np.newaxis] * shine
    places = (radii * around).ravel()
    vertices = np.column_stack([places.real, places.imag, 0 * places.real])
    inner = np.arange(len(places) - len(around)).reshape(-1, len(around))[:, :-1].ravel()
    outer = inner + len(around)
    faces = np.column_stack([inner, outer, outer + 1, inner, outer + 1, inner + 1]).reshape(-1, 3)
    return frozen(vertices), frozen(faces), frozen(palette.faded(tint, opacities.ravel()))
