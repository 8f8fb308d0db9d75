"""How large and how bright a particle is, for both methods of drawing it.

A particle adds *optical depth* τ to the pixels that it covers, and a pixel shows 1 − e^(−τ) of its
colour. Sums need no sorting, and a particle too faint for eight bits still counts. Blur spreads
the same *mass*, which is τ summed over pixels, with a greater *variance*, in square pixels.

shaders/particle.vert and `blocks.project` both read the lens that is made here.
"""

import math
from collections.abc import Sequence

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.camera import Camera
from viewer.draw.clouds import Cloud, Look
from viewer.draw.orbit import distance_of

PIXEL_VARIANCE = 0.2  # added to every particle, so that a tiny one does not fall between pixels
SMALLEST_SOLID = 0.7072  # pixels of radius, which always reach one pixel's centre
SMALLEST_CRYSTAL = 5.0  # pixels across; under this no arm shows, and a plain dot is much cheaper
LENS_ROWS = ("right", "up", "toward", "focusing", "fading", "shading")  # as the shader names them

# Variance and mass for each square pixel of diameter. Soft is 1 − r², and glow is its square.
_SPREAD_AND_MASS: dict[Look, tuple[float, float]] = {
    "soft": (1 / 24, math.pi / 8),
    "glow": (1 / 32, math.pi / 12),
    "solid": (1 / 32, 1.0),
    "flake": (1 / 24, 0.2),  # a crystal is mostly gaps
}
_BLUR = 0.01  # radii of standard deviation, for each radius out of focus
_WIDEST_BLUR = 0.04  # of the frame's shorter side
_WIDEST = 0.6  # of that side: a particle that the eye comes up to has faded out at this size
_NEAREST = 0.1  # of the way from the eye to the centre: even the smallest has faded out here


def lens_for(camera: Camera, cloud: Cloud, look: Look) -> Array:
    """Four float32 numbers for each of LENS_ROWS."""
    (_, (right, up, toward), distance), orbit = camera.projection, camera.orbit
    width, height = camera.viewport[2:]
    pixel, radius, short = camera.pixel, camera.radius, min(width, height)
    focus, blur, levels, latest_fade, dimming = 0.0, 0.0, 0, _NEAREST, (1.0, 0.0)
    if orbit:
        focus, levels = orbit.focus or 0.0, orbit.levels
        blur = _BLUR * orbit.blur * cloud.blur * radius / pixel * (look != "solid")
        dimming = (0.2, 0.8) if look == "flake" else dimming
        if orbit.field_of_view:
            focus /= max(1.0, camera.viewpoint.zoom)  # it stays ahead of an eye that flies in
            # However large, nothing inside the ball fades until the eye has moved in.
            latest_fade = max(_NEAREST, 0.25 * (distance_of(orbit) - radius) / distance)
    rows = (
        (*right / pixel, width / 2),
        (*up / pixel, height / 2),
        (*toward / radius, radius / distance),
        (1 / pixel, focus, blur, _WIDEST_BLUR * short),
        (1 / (_WIDEST * short), _NEAREST, latest_fade, levels),
        (*_SPREAD_AND_MASS[look], *dimming),
    )
    return np.array(rows, "f4")


def is_mostly_blur(camera: Camera, cloud: Cloud) -> bool:
    """Whether a usual particle, a radius out of focus, has twice as much blur as size."""
    if not (camera.orbit and camera.orbit.blur):
        return False
    sizes = cloud.size.reshape(-1)[:: len(cloud) // 99 + 1]
    # A disc's own standard deviation is a fifth of its diameter.
    return bool(np.mean(0.4 * sizes < _BLUR * camera.orbit.blur * cloud.blur * camera.radius) > 0.5)


def depth_of(opacity: Array) -> Array:
    """The τ that gives an opacity: −ln(1 − opacity), as a polynomial that stops at 4."""
    return opacity * (1 + 0.55 * opacity + 2.45 * opacity**6)


def ink_of(colours: Array, opacity: Array | float, look: Look) -> Array:
    """What a particle adds for each unit of mass: τ for red, green and blue, and then τ itself.

    A solid particle's ink is its premultiplied colour.
    """
    colours = colours.clip(0, 1)
    alpha = (colours[..., 3:] * opacity).clip(0, 1)
    unit = np.concatenate([colours[..., :3], np.ones_like(alpha)], axis=-1)
    if look == "glow":  # channel by channel, so that a lone particle shows its own colour
        return depth_of(unit * alpha)
    return unit * (alpha if look == "solid" else depth_of(alpha))


def shared_hue(clouds: Sequence[Cloud], look: Look) -> Array | None:
    """Red, green and blue over τ, if all have the same. One channel then does for four."""
    hues = set()
    for cloud in clouds:
        if look == "solid" or not cloud.has_one_colour or (look == "glow" and cloud.opacity.ndim):
            return None
        if look == "glow":
            ink = ink_of(cloud.colour, cloud.opacity, look)
            hues.add(tuple(np.nan_to_num(ink[:3] / max(ink[3], 1e-30))))
        else:
            hues.add(tuple(cloud.colour[:3].clip(0, 1)))
    return np.array(hues.pop(), "f4") if len(hues) == 1 else None
