"""The table of optics: how large and how bright a particle is, by every method of drawing it.

A particle adds *optical depth* τ to the pixels that it covers, and a pixel shows 1 − e^(−τ) of its
colour. Sums need no sorting, and a particle too faint for eight bits still counts. Blur spreads
the same *mass*, which is τ summed over pixels, with a greater *variance*, in square pixels.

Kernels import the constants and the `Lens` from here. Shaders get both from `as_glsl`.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.camera import Camera
from viewer.draw.clouds import Cloud, Look, Slab
from viewer.draw.orbit import distance_of
from viewer.draw.sampling import sample

f4 = np.float32

# Every float32 in capitals is a constant of the shaders too.
PI = f4(math.pi)
PIXEL_VARIANCE = f4(0.2)  # added to every particle, so that a tiny one does not fall between pixels
HEAVIEST = f4(1e30)  # a mass over this is a mistake, and is skipped
SQUARE_TERM, SEVENTH_TERM = f4(0.55), f4(2.45)  # of the polynomial in `optical_depth_of`
EARLIEST_FADE = f4(0.1)  # of the way from the eye to the centre: even the smallest has gone here
FADING = f4(1.5)  # the length of a fade, against the distance at which it ends
SMALLEST_CRYSTAL = f4(5)  # pixels across; under this no arm shows, and a dot is much cheaper

DEPTH_STEPS = f4(2**24 - 1)  # in the depth buffer
FURTHEST = f4(1 - 2**-22)  # a depth that is still in front of an empty pixel
# Pixels of radius. It reaches one pixel's centre, even after a rasteriser has rounded its place.
SMALLEST_SOLID = f4(0.72)
LARGEST_FLAT = f4(3)  # pixels of radius; a larger solid particle begins to be a ball
ROUNDING = f4(1.5)  # pixels of radius more, and it is wholly one
BALL_SHADING = f4(0.6)  # the share of the light that a ball's rim lacks
HOLES_ACROSS, HOLES_UP = f4(0.7548777), f4(0.5698403)  # a low-discrepancy pattern, to fade through

# Eye-dome lighting adds up the slopes toward a pixel's eight neighbours.
STEEPEST = f4(10)  # the most that one slope counts for
OBSCURING = f4(0.075)  # for each unit of slope
DARKEST = f4(0.16)  # the share of the light that is always left

# `compute` gives a faint particle's light to a few of its pixels, called taps, and not to all.
BRIGHTEST_TAP = f4(0.01)  # optical depth
MOST_TAPS = f4(160)  # for one thread; a particle that needs more is left to be a sprite

# Variance and mass for each square pixel of diameter. Soft is 1 − r², and glow is its square.
# Then the diameter in pixels from which a particle has a shape to show.
_PROFILES: dict[Look, tuple[float, float, float]] = {
    "soft": (1 / 24, math.pi / 8, 8),
    "glow": (1 / 32, math.pi / 12, 8),
    "solid": (1 / 32, 1.0, 2 * float(LARGEST_FLAT)),
    "flake": (1 / 24, 0.2, float(SMALLEST_CRYSTAL)),  # a crystal is mostly gaps
}
_BLUR = 0.01  # radii of standard deviation, for each radius out of focus
_WIDEST_BLUR = 0.04  # of the frame's shorter side
_WIDEST = 0.6  # of that side: a particle that the eye comes up to has faded out at this size
_RELIEF_STEP = 1.5  # points from a pixel to the neighbours that shade it
_NO_SLAB = Slab((0.0, 0.0, 0.0), -1.0, 1.0)


class Lens(NamedTuple):
    """All that turns one cloud's offsets from the middle of the view into pixels, as float32."""

    right_x: f4  # pixels for a world unit along each axis
    right_y: f4
    right_z: f4
    up_x: f4
    up_y: f4
    up_z: f4
    toward_x: f4  # radii toward the eye for a world unit along each axis
    toward_y: f4
    toward_z: f4
    half_width: f4  # of the viewport
    half_height: f4
    pixels: f4  # to a world unit
    radii_a_pixel: f4
    perspective: f4  # the radius over the eye's distance
    focus: f4  # radii toward the eye
    blur: f4  # pixels of standard deviation, for each radius out of focus
    widest_blur: f4
    levels: f4  # steps of depth, or 0 for none
    fade_a_pixel: f4  # the closeness at which a particle has gone, for each pixel of its size
    latest_fade: f4
    spread: f4  # variance, for each square pixel of diameter
    density: f4  # mass, likewise
    smallest_shape: f4  # pixels across
    narrowest: f4  # the variance up to which sprites leave a particle to haze
    dimmest: f4  # the share of its light that the furthest particle keeps
    dimming: f4  # and what the nearest has on top of that
    slab_x: f4  # the normal
    slab_y: f4
    slab_z: f4
    slab_low: f4
    slab_high: f4
    depth_at_plane: f4  # in the depth buffer
    depth_a_radius: f4  # of parallax; 0 where the depth is not shared, and only its order counts
    relief_step: f4  # pixels
    relief: f4  # slope for a unit of the depth buffer, before magnification; 0 for no shading
    nearest_magnified: f4  # the magnification at a depth of 0
    magnifying: f4  # and its change for a unit of depth

    def weighted(self, weight: float) -> "Lens":
        """For a sample in which each particle stands for `weight`."""
        return self._replace(density=f4(self.density * weight))


def lens_for(camera: Camera, cloud: Cloud, look: Look) -> Lens:
    (centre, (right, up, toward), distance), orbit = camera.projection, camera.orbit
    width, height = camera.viewport[2:]
    pixel, radius, short = camera.pixel, camera.radius, min(width, height)
    focus, blur, levels, latest_fade, dimming = 0.0, 0.0, 0, float(EARLIEST_FADE), (1.0, 0.0)
    if orbit:
        focus, levels = orbit.focus or 0.0, orbit.levels
        blur = 0.0 if look == "solid" else _BLUR * orbit.blur * cloud.blur * radius / pixel
        dimming = (0.2, 0.8) if look == "flake" else dimming
        if orbit.field_of_view:
            focus /= max(1.0, camera.viewpoint.zoom)  # it stays ahead of an eye that flies in
            # However large, nothing inside the ball fades until the eye has moved in.
            latest_fade = max(latest_fade, 0.25 * (distance_of(orbit) - radius) / distance)
    spread, density, smallest_shape = _PROFILES[look]
    normal, low, high = cloud.slab or _NO_SLAB
    middle = float(centre @ normal)
    depth: tuple[float, ...] = (0, 0, 0, 0, 1, 0)
    if orbit and cloud.positions.shape[1] == 3:
        (at_plane, a_unit), step = camera.depth_line, max(1, round(_RELIEF_STEP * camera.scale))
        magnifying = 1 / (a_unit * distance)
        depth = at_plane, a_unit * radius, step, -1 / (a_unit * pixel * step)
        depth += 1 - at_plane * magnifying, magnifying
    numbers = (
        (*right / pixel, *up / pixel, *toward / radius, width / 2, height / 2),
        (1 / pixel, pixel / radius, radius / distance),
        (focus, blur, _WIDEST_BLUR * short, levels, 1 / (_WIDEST * short), latest_fade),
        (spread, density * cloud.weight, smallest_shape, cloud.narrowest, *dimming),
        (*normal, low - middle, high - middle),
        depth,
    )
    return Lens(*np.concatenate(numbers).clip(-3e38, 3e38).astype(f4))


@cache
def as_glsl() -> str:
    """The constants, and a `lens` whose fields are filled from the uniform `lens_numbers`."""
    constants = {name: each for name, each in globals().items() if type(each) is f4}
    count = len(Lens._fields)
    return "\n".join(
        [
            *(f"const float {name} = {float(each)!r};" for name, each in constants.items()),
            f"struct Lens {{ float {', '.join(Lens._fields)}; }};",
            f"uniform float lens_numbers[{count}];",
            f"#define lens Lens({', '.join(f'lens_numbers[{n}]' for n in range(count))})",
        ]
    )


def is_mostly_blur(camera: Camera, cloud: Cloud) -> bool:
    """Whether a usual particle, a radius out of focus, has twice as much blur as size."""
    if not (camera.orbit and camera.orbit.blur):
        return False
    sizes = cloud.size.flat[sample(cloud.size.size, 99)]
    # A disc's own standard deviation is a fifth of its diameter.
    return bool(np.mean(0.4 * sizes < _BLUR * camera.orbit.blur * cloud.blur * camera.radius) > 0.5)


def optical_depth_of(opacity: Array) -> Array:
    """The τ that gives an opacity: −ln(1 − opacity), as a polynomial that stops at 4."""
    return opacity * (1 + SQUARE_TERM * opacity + SEVENTH_TERM * opacity**6)


def emission_of(colours: Array, opacity: Array | float, look: Look) -> Array:
    """What a particle adds for each unit of mass: τ for red, green and blue, and then τ itself.

    A solid particle's emission is its premultiplied colour.
    """
    colours = colours.clip(0, 1)
    alpha = (colours[..., 3:] * opacity).clip(0, 1)
    unit = np.concatenate([colours[..., :3], np.ones_like(alpha)], axis=-1)
    if look == "glow":  # channel by channel, so that a lone particle shows its own colour
        return optical_depth_of(unit * alpha)
    return unit * (alpha if look == "solid" else optical_depth_of(alpha))


def shared_hue(clouds: Sequence[Cloud], look: Look) -> Array | None:
    """Red, green and blue over τ, if all have the same. One channel then does for four."""
    hues = set()
    for cloud in clouds:
        if look == "solid" or not cloud.has_one_colour or (look == "glow" and cloud.opacity.ndim):
            return None
        if look == "glow":
            emission = emission_of(cloud.colour, cloud.opacity, look)
            hues.add(tuple(np.nan_to_num(emission[:3] / max(emission[3], 1e-30))))
        else:
            hues.add(tuple(cloud.colour[:3].clip(0, 1)))
    return np.array(hues.pop(), "f4") if len(hues) == 1 else None
