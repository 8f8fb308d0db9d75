"""What a figure needs to be read: a colour bar or a key, axes, a scale bar, and readings of points.

Lengths are in points, at a size of picture near 1280 by 720, and grow or shrink with it.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import printable
from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.colours import along_ramp
from viewer.draw.palette import Colour
from viewer.draw.picture import Align, Picture
from viewer.scenes.points.colouring import Categories, Scale

_MARGIN = 24.0
_FOOTROOM = 84.0  # that the window's hints and timeline take, in points that do not grow
_TYPE = 12.5
_LINE = 18.0
_BAR = (12.0, 220.0)
_ARM = 30.0  # of each axis
_LONGEST_NAME = 28  # characters
_AXIS_COLOURS = ("#f0566a", "#3dbb72", "#4f93f7")
_LARGER_UNITS = {
    "m": (("km", 1e3), ("m", 1), ("cm", 1e-2), ("mm", 1e-3), ("µm", 1e-6), ("nm", 1e-9))
}


def figure(value: float, step: float = 0.0) -> str:
    """A number with the digits that tell it from one `step` away, or with four if that is 0."""
    if not math.isfinite(value):
        return str(value).replace("-", "−")
    magnitude = math.floor(math.log10(abs(value))) if value else 0
    last = math.floor(math.log10(step) + 1e-9) if step else magnitude - 3
    if not value and not -5 < last < 9:  # among figures that have exponents
        return "0"
    if -5 < magnitude < 9 and last > -13:
        text = f"{value:z,.{max(0, -last)}f}"
        text = text if step or "." not in text else text.rstrip("0").rstrip(".")
    else:
        digits, exponent = f"{value:.{max(0, min(magnitude - last, 15))}e}".split("e")
        text = f"{digits.rstrip('0').rstrip('.') if '.' in digits else digits}e{int(exponent)}"
    return text.replace("-", "−")


def round_step(most: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten that is no more than `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return power * max(each for each in (0.5, 1, 2, 5) if each * power <= most)


def ticks_of(scale: Scale, most: int) -> list[tuple[float, str]]:
    """Round values within a scale, each with its figure."""
    low, high = sorted((scale.low, scale.high))
    if scale.is_logarithmic and high > 20 * low:
        first, last = math.ceil(math.log10(low) - 1e-9), math.floor(math.log10(high) + 1e-9)
        powers = range(first - 1, last + 1, math.ceil((last - first + 1) / most))
        values = [
            each * 10.0**power
            for power in powers
            for each in ((1, 3) if last - first < 2 else (1,))
        ]
        return [(each, figure(each)) for each in values if low * 0.999 <= each <= high * 1.001]
    finest = 2e-14 * max(-low, high)  # that the digits of a figure can tell apart
    step = round_step(max(1.8 * (high - low) / most, finest))
    multiples = range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)
    return [(each * step, figure(each * step, step)) for each in multiples]


def shortened(text: str, most: int = _LONGEST_NAME) -> str:
    text = printable(text).replace("\n", " ")
    return text if len(text) <= most else f"{text[: most - 1]}…"


class Legend:
    """Draws over a picture, in points from its bottom left corner."""

    def __init__(self, picture: Picture, background: Colour) -> None:
        self._picture = picture
        left, bottom, right, top = picture.visible
        width, height = (right - left) / picture.point, (top - bottom) / picture.point
        self._zoom = max(0.68, min(width / 800, height / 500, max(1, height / 900)))
        self._corner, self._unit = np.array([left, bottom]), picture.point * self._zoom
        self.width, self.height = width / self._zoom, height / self._zoom
        is_roomy = height >= 400
        self._margin = _MARGIN if is_roomy else _MARGIN / 2
        self._floor = (_FOOTROOM / self._zoom if is_roomy else self._margin) + 6
        is_light = palette.is_light(background)
        self.ink = palette.INK if is_light else palette.TEXT
        self.faint_ink = palette.mix(self.ink, background, 0.32)
        self.mark = palette.RED_INK if is_light else palette.WARNING
        self._backing = palette.faded(background, 0.78)

    def _at(self, x: Any, y: Any) -> Array:
        return self._corner + np.stack(np.broadcast_arrays(x, y), axis=-1) * self._unit

    def _text(self, x: float, y: float, text: str, align: Align, colour: Any = None) -> None:
        colour = self.ink if colour is None else colour
        self._picture.text(
            self._at(x, y), text, colour=colour, size=_TYPE * self._zoom, align=align
        )

    def _lines(self, starts: Array, ends: Array, colour: Any, width: float = 1.2) -> None:
        self._picture.lines(starts, ends, colour, width=width * self._zoom)

    def _card(self, left: float, bottom: float, right: float, top: float) -> None:
        """In the background's colour, so that it shows only where points lie behind it."""
        middle = self._at((left + right) / 2, (bottom + top) / 2)
        size = np.array([right - left + 16, top - bottom + 16]) * self._unit
        self._picture.boxes(middle, size, self._backing, corner=8 * self._unit)

    def colour_bar(self, title: str, scale: Scale, ramp: Array) -> None:
        right, top = self.width - self._margin, self.height - self._margin
        thickness, length = _BAR[0], min(_BAR[1], top - self._floor - 4 * _LINE - _ARM)
        length = max(length, 2 * _LINE)
        bottom, left = top - 1.6 * _LINE - length, right - thickness
        ticks = ticks_of(scale, max(3, int(length / 32)))
        title = shortened(title)
        widths = [text_width(text, _TYPE) + thickness + 9 for _, text in ticks]
        self._card(right - max([text_width(title, _TYPE), *widths]), bottom - 4, right, top)
        self._text(right, top - _LINE / 2, title, "right")
        levels = along_ramp(ramp, np.linspace(1, 0, 128))[:, np.newaxis, :3]
        middle = self._at(right - thickness / 2, bottom + length / 2)
        pixels = np.rint(levels * 255).astype("u1")
        self._picture.image(pixels, middle, np.array([thickness, length]) * self._unit)
        for value, text in ticks:
            y = bottom + length * float(scale.share_of(value))
            self._lines(self._at(left - 5, y), self._at(left, y), self.faint_ink, 1)
            self._text(left - 9, y, text, "right", self.faint_ink)

    def key(self, title: str, categories: Categories) -> None:
        right, top = self.width - self._margin, self.height - self._margin
        rows, more = categories.key(
            max(2, min(int((top - self._floor - 2 * _ARM) / _LINE) - 3, 20))
        )
        names = [shortened(name) for name, _ in rows] + ([f"{more:,} more"] if more else [])
        title = shortened(title)
        left = right - max([text_width(title, _TYPE), *(text_width(x, _TYPE) + 18 for x in names)])
        heights = top - _LINE * (np.arange(len(names)) + 1.75)
        self._card(left, top - _LINE * (len(names) + 1.25), right, top)
        self._text(left, top - _LINE / 2, title, "left")
        for name, y in zip(names, heights, strict=True):
            self._text(left + 18, y, name, "left", self.faint_ink)
        if rows:
            centres, radius = self._at(left + 5.5, heights[: len(rows)]), 5.5 * self._unit
            self._picture.discs(centres, radius, np.array([colour for _, colour in rows]) / 255)
            self._picture.discs(centres, radius, palette.faded(self.ink, 0.35), outline=0.8)

    def axes(self, directions: Array) -> None:
        """Each row is where an axis points: right, up, and toward the eye."""
        x, y = self._margin + _ARM + 4, max(self._floor + _ARM / 2 + 4, _ARM + 20)
        for axis in np.argsort(directions[:, 2]).tolist():
            across, up, _ = directions[axis]
            colour, length = _AXIS_COLOURS[axis], math.hypot(across, up)
            tip = self._at(x + _ARM * across, y + _ARM * up)
            self._picture.segments(self._at(x, y), tip, 1.1 * self._unit, colour)
            # An axis that is seen end on has its letter beside it.
            aside = np.array([across, up]) / length if length > 0.2 else np.array([-0.8, -0.8])
            across, up = aside * (_ARM * length + 9)
            self._text(x + across, y + up, "xyz"[axis], "centre", colour)

    def scale_bar(self, units_a_point: float, unit: str) -> None:
        """`units_a_point` is the data's own length in a point, at the middle of the view."""
        each = units_a_point * self._zoom
        length = round_step(each * min(170, self.width / 4))
        name, size = next(
            (pair for pair in _LARGER_UNITS.get(unit, ()) if length >= 0.999 * pair[1]), (unit, 1)
        )
        right, y = self.width - self._margin, self._floor
        left, text = right - length / each, f"{figure(length / size)} {name}".strip()
        self._card(min(left, right - text_width(text, _TYPE)), y - 2, right, y + _LINE)
        ends = np.array([left, right])
        self._lines(self._at(left, y), self._at(right, y), self.ink, 1.5)
        self._lines(self._at(ends, y - 0.75), self._at(ends, y + 6), self.ink, 1.5)
        self._text((left + right) / 2, y + 12, text, "centre")

    def marks(self, places: Array, distance: str) -> None:
        """Rings round the points that were picked, at places on the plane, and a line between."""
        picture = self._picture
        if len(places) == 2:
            self._lines(places[0], places[1], self._backing, 4)
            self._lines(places[0], places[1], self.mark, 1.5)
        picture.discs(places, 7 * self._unit, self._backing, outline=4 * self._zoom)
        picture.discs(places, 7 * self._unit, self.mark, outline=1.8 * self._zoom)
        if len(places) == 2 and np.isfinite(places).all():
            x, y = (places.mean(axis=0) - self._corner) / self._unit + (0, 20)
            half = text_width(distance, _TYPE) / 2
            self._card(x - half, y - 2, x + half, y + 2)
            self._text(x, y, distance, "centre", self.mark)

    def reading(self, rows: Sequence[tuple[str, str]]) -> None:
        """Names and values in two columns, above the axes."""
        bottom = self._floor + 2 * _ARM + _LINE
        most = max(3, int((self.height - bottom - 150) / _LINE))
        if len(rows) > most:
            rows = [*rows[: most - 1], (f"{len(rows) - most + 1} more", "")]
        rows = [(shortened(name), shortened(value, 44)) for name, value in rows]
        left, top = self._margin, bottom + _LINE * len(rows)
        names, values = (
            max(text_width(x, _TYPE) for x in each) for each in zip(*rows, strict=True)
        )
        self._card(left, bottom, left + names + 14 + values, top)
        for line, (name, value) in enumerate(rows):
            y = top - _LINE * (line + 0.5)
            self._text(left, y, name, "left", self.faint_ink)
            self._text(left + names + 14, y, value, "left")
