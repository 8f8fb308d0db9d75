"""The globe that is lit from its core. Sizes are in pixels at 720p, as `flake_size` is."""

import math
from functools import cache, lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.grids import draw_mesh, pairs_of
from viewer.draw.palette import Colour, faded, from_text, mix
from viewer.draw.picture import Picture
from viewer.scenes.snow import look
from viewer.snow import flow

# The first flakes, by kind: how many, and their usual size. The rest are powder.
_LARGE, _SMALL, _GLINTS = 30, 130, 1100
_LARGE_SIZE, _SMALL_SIZE, _GLINT_SIZE, _POWDER_SIZE = 33.0, 12.0, 3.6, 2.0
_CRYSTAL_BLUR, _SPECK_BLUR = 0.12, 0.035
_DEEPEST_POWDER = 4.0  # the optical depth of a grain, at which it is as bright as a glint
_POWDER_LIGHT = 8.0  # the optical depth of a million flakes of powder, over a square globe radius

_WAKES, _WAKE_STEPS = 54, 15
_WAKE_STEP = 0.024  # lifetimes
_WAKE_FROM = 0.2  # globe radii; from nearer, a step back could pass through the centre
_MOST_WAKED = 8000  # flakes; with more, the frame has no time to spare

_DEEP, _VIOLET, _MINT = from_text("#0d33e6"), from_text("#9a7dff"), from_text("#5cf0dc")
_NEAREST, _FADING = 1.1, 0.7  # globe radii: the light fades away as the eye flies in
# The dark between the core and the rim is not drawn, since every pixel counts in software.
_CORE_RINGS = (0, 0.06, 0.14, 0.27, 0.45, 0.68)
# Each ring of the rim: its radius, and its share of the light.
_RIM_RINGS = ((0.85, 0), (0.93, 0.16), (0.975, 0.42), (0.997, 1), (1.002, 0.18), (1.04, 0))


def draw_flakes(picture: Picture, positions: Array, style: look.Style, fade: look.Fade) -> None:
    """A few large crystals, more small ones, some bright specks, and the rest as powder.

    At the opening count, a call costs more than its flakes do, so kinds share one where they can.
    """
    picture.in_use(flake_size=_POWDER_SIZE)
    count, white = positions.shape[1], mix(style.tint, palette.TEXT, 0.1)

    def draw(part: Array, size: Array | float, opacity: Array | float, blur: float) -> None:
        if part.size:
            picture.particles(part.T, size, white, None, opacity, "flake", style.method, blur=blur)

    crystals, specks = positions[:, : _LARGE + _SMALL], positions[:, _LARGE + _SMALL :]
    draw(crystals, _crystal_sizes()[:count], fade(crystals) if fade else 1, _CRYSTAL_BLUR)
    light = _POWDER_LIGHT * look.GLOBE**2 * look.clearness(picture) * min(1.0, (count / 1e6) ** 0.3)
    glint, grain = _GLINT_SIZE / look.GLOBE, _POWDER_SIZE / look.GLOBE
    if (depth := light / (count * _POWDER_SIZE**2)) >= _DEEPEST_POWDER:
        sizes = np.full(specks.shape[1], grain, "f4")
        sizes[:_GLINTS] = glint
        draw(specks, sizes, 1, _SPECK_BLUR)
    else:
        draw(specks[:, :_GLINTS], glint, 1, _SPECK_BLUR)
        draw(specks[:, _GLINTS:], grain, -math.expm1(-depth), _SPECK_BLUR)


@cache
def _crystal_sizes() -> Array:
    usual = np.repeat(np.array([_LARGE_SIZE, _SMALL_SIZE], "f4"), [_LARGE, _SMALL])
    return usual * look.statures()[: len(usual)] / look.GLOBE


def draw_wakes(picture: Picture, positions: Array, motion: flow.Flow, tint: Colour) -> None:
    """The way that each of the first flakes would have come, had the flow been as it is now."""
    if positions.shape[1] > _MOST_WAKED:
        return
    path = flow.trace_back(positions[:, :_WAKES], motion, _WAKE_STEP / motion.swell, _WAKE_STEPS)
    points = path.transpose(2, 0, 1)
    room = np.minimum.accumulate(np.linalg.norm(points, axis=-1), axis=1) / _WAKE_FROM - 1
    places = picture.projection.place(points)[0]
    places[:, 1:][room[:, :-1] < 0] = np.nan
    nearness = 0.65 + 0.35 * points @ picture.projection.axes[2]
    youth = np.outer(look.fade_at_birth_and_death(path[0]), np.linspace(1, 0.15, len(path)))
    values, width = (youth * nearness).clip(0, 1), min(picture.point, 1 / look.GLOBE)
    picture.chains(places, 0.95 * width, _wake_ramp(tint), end_radius=0.5 * width, values=values)


@lru_cache(maxsize=2)
def _wake_ramp(tint: Colour) -> Array:
    violet, mint = mix(tint, _VIOLET, 0.9), mix(tint, _MINT, 0.6)
    return faded(np.array([violet, violet, tint, mint, palette.TEXT]), [0, 0.5, 0.7, 0.85, 1])


def draw_globe(picture: Picture, tint: Colour) -> None:
    """The glow of the core, and the light that the glass gathers at its rim."""
    picture.background(mix(palette.NIGHT, mix(tint, _DEEP, 0.62), 0.06))
    distance = 0 if picture.eye is None else math.hypot(*picture.eye)
    if distance <= _NEAREST:
        return
    centre, magnified = picture.projection.place(np.zeros(3))
    radius = float(magnified) * look.GLASS / math.sqrt(1 - (look.GLASS / distance) ** 2)
    strength = min(1.0, (distance - _NEAREST) / _FADING)
    for places, colours in (_core(tint), _rim(tint, look.sides_for(radius / picture.point))):
        draw_mesh(picture, centre + radius * places, faded(colours, strength))


@lru_cache(maxsize=2)
def _core(tint: Colour) -> tuple[Array, Array]:
    """The places and colours of a mesh, in radii of the glass."""
    places = np.outer(_CORE_RINGS, np.exp(2j * np.pi * np.arange(21) / 20))
    radii = np.abs(places)
    colours = faded(mix(tint, _DEEP, 0.62), 0.72 * (1 - radii / radii.max()) ** 1.5)
    whiteness = np.exp(-11 * radii) * (radii < _CORE_RINGS[-2])
    return pairs_of(places), mix(colours, palette.TEXT, whiteness)


@lru_cache(maxsize=4)
def _rim(tint: Colour, sides: int) -> tuple[Array, Array]:
    around = np.exp(2j * np.pi * np.arange(sides + 1) / sides)
    lamp = (around * (-0.6 - 0.8j)).real  # 1 on the side of the light
    sheen = mix(mix(tint, _VIOLET, 0.9), mix(tint, _DEEP, 0.62), 0.5 + 0.5 * lamp)
    sheen = mix(sheen, tint, lamp.clip(0, 1) ** 3)
    radii, shares = np.transpose(_RIM_RINGS)
    colours = faded(sheen, np.outer(shares, 0.4 + 0.4 * lamp**2))
    return pairs_of(np.outer(radii, around)), colours
