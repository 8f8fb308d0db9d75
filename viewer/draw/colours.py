"""Colours as scenes give them, turned into arrays of red, green, blue and opacity."""

from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.draw import palette
from viewer.draw.palette import Colour
from viewer.draw.sampling import sample

RAMP_STOPS = 32  # the most that a shader holds; a longer ramp is sampled evenly

_FORMS = 'A colour is a name such as "teal" or "#rrggbb", or three or four numbers from 0 to 1.'
_BRIGHTEST = 2  # a channel under this is an overshoot, and is clipped; one over has another scale
_SAMPLES = 4096
_FEWEST_INSIDE = 0.05  # the share of values between 0 and 1, under which they have another scale


def as_colours(colour: Any) -> Array:
    """One colour or many, as float32 with four channels along the last axis."""
    if isinstance(colour, str):
        return np.array(palette.from_text(colour), "f4")
    try:
        channels = _as_numbers(colour).astype("f4", copy=False)
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(_FORMS) from None
    if channels.shape[-1:] not in ((3,), (4,)):
        raise InputError(_FORMS)
    check_scale(channels)
    if channels.shape[-1] == 3:
        return np.concatenate([channels, np.ones_like(channels[..., :1])], axis=-1)
    return channels


def _as_numbers(colours: Any) -> Array:
    try:
        array = np.asarray(colours)
    except ValueError:  # names among numbers, or only some with an opacity
        return np.array([as_colours(each) for each in colours])
    if array.size and isinstance(array.flat[0], str):
        names, which = np.unique(array.astype(str), return_inverse=True)
        return np.array([palette.from_text(each) for each in names.tolist()])[which]
    return array / np.float32(255) if array.dtype == "u1" else array


def check_scale(colours: Array) -> None:
    """Refuse channels of 0 to 255, or of any other scale, which would all be drawn as white."""
    if colours.size > 4 * _SAMPLES:
        colours = colours[sample(len(colours), _SAMPLES)]
    if colours.max(initial=0) < _BRIGHTEST:
        return
    red_green_blue = colours[..., :3]
    if np.isfinite(red_green_blue[red_green_blue >= _BRIGHTEST]).any():
        raise InputError(
            "colour takes numbers from 0 to 1, or uint8. Divide by their range, such as 255."
        )


def one_colour(colour: ArrayLike) -> Colour:
    channels = as_colours(colour)
    if channels.size != 4:
        raise InputError(f"colour takes one colour here, not {channels.size // 4:,}.")
    red, green, blue, opacity = channels.ravel().tolist()
    return red, green, blue, opacity


def as_ramp(colours: Any) -> Array:
    """Evenly spaced stops, (2 to RAMP_STOPS, 4), from colours or a matplotlib colour map's name."""
    if isinstance(colours, str) and not colours.startswith("#"):
        return _named_ramp(colours)
    if isinstance(colours, list | tuple) and not any(isinstance(each, Real) for each in colours):
        colours = [as_colours(each) for each in colours]
    stops = as_colours(colours).reshape(-1, 4)
    if 2 <= len(stops) <= RAMP_STOPS:
        return stops
    return along_ramp(stops, np.linspace(0, 1, 2 if len(stops) == 1 else RAMP_STOPS))


@lru_cache(maxsize=16)
def _named_ramp(name: str) -> Array:
    from matplotlib import colormaps

    names = {each.lower(): each for each in colormaps} | {each: each for each in colormaps}
    if known := names.get(name, names.get(name.lower())):
        colour_map = colormaps[known]
        return as_ramp(colour_map(np.arange(colour_map.N)))
    try:
        return as_ramp([name])
    except InputError as error:
        raise InputError(f'{error} A ramp may also be a colour map, such as "viridis".') from None


def along_ramp(stops: Array, values: Array) -> Array:
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(values, places, channel) for channel in stops.T], -1, dtype="f4")


def span_of(values: Array) -> tuple[float, float]:
    """The ends of a ramp that was given none: 0 and 1, unless the values plainly lie elsewhere."""
    for most, fewest_inside in ((32, 0.5), (_SAMPLES, _FEWEST_INSIDE)):  # a glance often tells
        some = values.flat[sample(values.size, most)]
        some = some[np.isfinite(some)]
        if len(some) and np.count_nonzero((some >= 0) & (some <= 1)) >= fewest_inside * len(some):
            return 0.0, 1.0
    if not len(some):
        return 0.0, 1.0
    low, high = float(some.min()), float(some.max())
    return (low, high) if low < high else (0.0, 1.0)
