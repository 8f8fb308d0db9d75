"""The water, its lily pads, and the ripples that the frog makes. Points are complex numbers."""

from functools import cache

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.grids import draw_mesh, pairs_of, points_of
from viewer.draw.palette import faded, from_text, mix
from viewer.draw.picture import Picture
from viewer.scene.scene import State
from viewer.scenes.chains import look, soft_bodies, stage

_WATER = mix(palette.NIGHT, palette.WATER, 0.24)
_LEAF, _VEIN = mix(_WATER, palette.LEAVES, 0.62), mix(_WATER, palette.GOOD, 0.34)
_PETAL, _PETAL_TIP = from_text("#f6e9f4"), from_text("#d876b0")
_RIPPLES, _RIPPLE_TICKS = 20, 80  # how many at once, and for how many ticks
# Each pad's x, y, radius, and the direction of its notch in radians.
_PADS = np.array(
    [(-42, 96, 78, 0.5), (52, 22, 40, 2.0), (-58, 218, 30, 5.2), (574, 352, 84, 3.9),
     (468, 402, 36, 4.6), (612, 226, 32, 2.4), (566, 52, 46, 2.2), (494, 18, 20, 0.6),
     (138, 398, 27, 5.4), (-190, 330, 70, 0.1), (740, 110, 66, 3.3), (300, -90, 72, 1.2),
     (250, 500, 62, 4.4)]
)  # fmt: skip
_LILY = 560 + 338j


def start_ripples(place: Array) -> State:
    """Each has an x, a y, the tick at which it began, and its strength."""
    ripples = np.zeros((_RIPPLES, 4))
    ripples[-2:] = (*place, -45, 3), (*place, -30, 3)
    return {"ripples": ripples}


def splash(state: State, tick: int, place: Array, strength: float) -> None:
    state["ripples"] = np.vstack([state["ripples"][1:], (*place, tick, strength)])


def stir(state: State, tick: int, before: Array, after: Array) -> None:
    """The parts of the frog take turns to leave a ripple, if they are moving."""
    beat, late = divmod(tick, _RIPPLE_TICKS // _RIPPLES)
    part = beat % len(after)
    if not late and (speed := np.hypot(*(after[part] - before[part]))) > 0.7:
        splash(state, tick, after[part], min(0.3 + speed / 8, 1))


def draw_pond(picture: Picture, state: State, tick: int) -> None:
    picture.background(_WATER)
    stage.draw_glow(picture, stage.CENTRE, 300, mix(_WATER, palette.WATER, 0.42), _WATER)
    ripples = state["ripples"]
    ripples = ripples[(tick - ripples[:, 2] < _RIPPLE_TICKS) & (ripples[:, 3] > 0)]
    ages, strengths = (tick - ripples[:, 2:3]) / _RIPPLE_TICKS, ripples[:, 3:]
    colours = faded(palette.SNOW, 0.42 * np.minimum(strengths, 1) * (1 - ages) ** 2)
    radii = 8 + 70 * (strengths * ages**0.7)[:, 0]
    look.draw_arcs(picture, ripples[:, :2], radii, 0, 2 * np.pi, colours, pieces=48)
    picture.include(_plants())


@cache
def _plants() -> Picture:
    picture, random = Picture(stage.OPEN_VIEW, 1.0), np.random.default_rng(4)
    centres, radii = points_of(_PADS[:, np.newaxis, :2]), _PADS[:, 2:3]

    offshore = radii + 6 + random.exponential(13, (len(radii), 26))
    weed = centres + offshore * np.exp(2j * np.pi * random.random(offshore.shape))
    sizes = random.uniform(0.9, 2.4, weed.shape)
    picture.discs(pairs_of(weed), sizes, faded(_VEIN, random.uniform(0.3, 0.9, weed.shape)))

    turns = 0.16 + (2 * np.pi - 0.32) * soft_bodies.stations(49)
    lobes = 0.1 * np.exp(-22 * (turns - turns[0]))
    waves = 1 + 0.018 * np.sin(5 * turns + radii) - lobes - lobes[::-1]
    rims = centres + radii * waves * np.exp(1j * (turns + _PADS[:, 3:]))
    fans = np.stack(np.broadcast_arrays(centres, rims[:, :-1], rims[:, 1:]), axis=-1)
    outlines = np.hstack([centres, rims, centres])
    # A shadow is drawn only where it shows, since every pixel counts in software.
    shadows = outlines[..., np.newaxis] + np.array([0, 3 - 5j])
    draw_mesh(picture, pairs_of(shadows), faded(palette.SHADOW, np.full(shadows.shape, 0.45)))
    shades = np.array([mix(_LEAF, _WATER, 0.42), _LEAF, _LEAF])
    picture.triangles(pairs_of(fans), np.tile(shades, (fans.size // 3, 1, 1)))
    veins = centres + 0.85 * radii * np.exp(1j * (np.linspace(0.6, 5.7, 11) + _PADS[:, 3:]))
    picture.segments(pairs_of(centres), pairs_of(veins), 0.8, faded(_VEIN, 0.5), end_radius=0.1)
    picture.path(pairs_of(outlines), _VEIN, width=1.6)

    picture.discs(pairs_of(_LILY + 4 - 6j), 36, palette.SHADOW, softness=12)
    shares = soft_bodies.stations(9)
    for count, length, turn in ((9, 46, 0.0), (8, 36, 0.4), (6, 24, 0.2)):
        spans = length * np.exp(1j * (turn + np.arange(count) * 2 * np.pi / count))
        widths = np.tile(0.2 * length * np.sin(np.pi * shares**1.2), (count, 1))
        colours = mix(_PETAL, _PETAL_TIP, (shares**2 * length / 50)[:, np.newaxis])
        edge = mix(_PETAL_TIP, _WATER, 0.45)
        soft_bodies.draw_skins(picture, _LILY + np.outer(spans, shares), widths, colours, edge)
    seeds = np.arange(24)[::-1]
    picture.discs(
        pairs_of(_LILY + 1.6 * seeds**0.5 * np.exp(2.4j * seeds)), 1.9, palette.WARNING, gloss=1
    )
    return picture
