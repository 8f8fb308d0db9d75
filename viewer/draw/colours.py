"""Colours as scenes give them, turned into arrays of red, green, blue and opacity."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.palette import Colour

RAMP_STOPS = 32  # the most that a shader holds; a longer ramp is sampled evenly

_FORMS = 'A colour is "#rrggbb", or three or four numbers from 0 to 1.'


def as_colours(colour: Any) -> Array:
    """One colour or many, as float32 with four channels along the last axis."""
    try:
        if isinstance(colour, str):
            colour = palette.from_hex(colour)
        elif isinstance(colour, list | tuple) and len(colour) and isinstance(colour[0], str):
            colour = [as_colours(each) for each in colour]
        channels = np.asarray(colour, "f4")
    except (TypeError, ValueError):
        raise ValueError(_FORMS) from None
    if channels.shape[-1:] == (3,):
        return np.concatenate([channels, np.ones_like(channels[..., :1])], axis=-1)
    if channels.shape[-1:] != (4,):
        raise ValueError(_FORMS)
    return channels


def one_colour(colour: ArrayLike) -> Colour:
    red, green, blue, opacity = as_colours(colour).tolist()
    return red, green, blue, opacity


def as_ramp(colours: Any) -> Array:
    """Evenly spaced stops, (2 to RAMP_STOPS, 4)."""
    if isinstance(colours, list | tuple) and not any(isinstance(each, Real) for each in colours):
        colours = [as_colours(each) for each in colours]
    stops = as_colours(colours).reshape(-1, 4)
    if 2 <= len(stops) <= RAMP_STOPS:
        return stops
    return along_ramp(stops, np.linspace(0, 1, 2 if len(stops) == 1 else RAMP_STOPS))


def along_ramp(stops: Array, values: Array) -> Array:
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(values, places, channel) for channel in stops.T], -1, dtype="f4")
