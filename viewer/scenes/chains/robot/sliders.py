"""The card with a slider for each joint. Spots are x + yj points from the screen's bottom left."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import printable
from viewer.base.typeface import text_width
from viewer.chains.planar.poses import wrap
from viewer.draw import palette
from viewer.draw.picture import Align, Picture
from viewer.scenes.chains.robot.model import Model
from viewer.scenes.editing.cards import FOOTER, MARGIN
from viewer.scenes.editing.screen import Screen, xy
from viewer.scenes.editing.widgets import Theme, Widget, painted

HEADING = -1  # in place of a joint: a click there turns the page

_WIDTH, _INSET, _END = 236.0, 14.0, 40.0  # the card, its padding, and the room for a limit's number
_TOP, _HEAD, _ROW = 64.0, 34.0, 38.0
_SIDES: tuple[Align, ...] = "left", "right"
_THEME = Theme(palette.CHAINS)
_NAME = palette.from_text("#b4c0d8")


@dataclass(frozen=True)
class Sliders:
    model: Model
    screen: Screen
    page: int

    @cached_property
    def joints(self) -> range:
        """Those on this page. The pages are as even as they can be."""
        count = len(self.model.robot.joints)
        room = max(int((self.screen.size.imag - _TOP - _HEAD - FOOTER) / _ROW), 1)
        pages = max(-(-count // room), 1)
        rows = -(-count // pages)
        first = self.page % pages * rows
        return range(first, min(first + rows, count))

    @cached_property
    def _corners(self) -> tuple[complex, complex]:
        high = self.screen.size - complex(MARGIN, _TOP)
        return high - complex(_WIDTH, _HEAD + _ROW * len(self.joints) + 6), high

    @property
    def track(self) -> Array:
        """The x of each end of the sliders, in the world."""
        low, high = self._corners
        return self.screen.from_cards(np.array([low + _INSET + _END, high - _INSET - _END])).real

    def joint_at(self, pointer: Array) -> int | None:
        spot, (low, high) = self.screen.to_cards(complex(*pointer)), self._corners
        is_inside = low.real <= spot.real <= high.real and low.imag <= spot.imag <= high.imag
        if not (is_inside and self.joints):
            return None
        row = int((high.imag - _HEAD - spot.imag) // _ROW)
        return HEADING if row < 0 else self.joints[min(row, len(self.joints) - 1)]

    def draw(self, picture: Picture, values: Array, lit: int | None) -> None:
        """`lit` is the joint under the pointer, or the heading."""
        joints, (low, high), screen = self.joints, self._corners, self.screen
        if not joints:
            return
        left, right = low.real + _INSET, high.real - _INSET
        picture.include(painted((Widget("card", low, high),), screen, None, _THEME))
        self._write(picture, "left", high.imag - 19, "Joints", palette.TEXT, 14)
        if len(joints) < len(values):
            pages = f"{joints[0] + 1} to {joints[-1] + 1} of {len(values)}  ·  next"
            ink = palette.TEXT if lit == HEADING else palette.CHAINS
            self._write(picture, "right", high.imag - 19, pages, ink, 12)

        tops, model = high.imag - _HEAD - _ROW * np.arange(len(joints)), self.model
        ranges, limits, own = model.ranges[joints], model.robot.limits[joints], values[joints]
        spans, is_endless = np.ptp(ranges, axis=1), ranges != limits
        shown = np.where(is_endless.all(axis=1) & ~model.slides[joints], wrap(own), own)
        margins = np.abs(limits - own[:, np.newaxis]).min(axis=1)
        is_pressed = ~is_endless.any(axis=1) & (margins <= 0.002 * spans)
        for row, (joint, top) in enumerate(zip(joints, tops, strict=True)):
            slides = bool(model.slides[joint])
            reading = _reading(own[row], slides) + (" mm" if slides else "")
            room = right - left - text_width(reading, 12) - 10
            name = _shortened(model.robot.joints[joint], room)
            self._write(
                picture, "left", top - 10, name, palette.TEXT if joint == lit else _NAME, 12
            )
            ink = palette.WARNING if is_pressed[row] else palette.TEXT
            self._write(picture, "right", top - 10, reading, ink, 12)
            for end, side in enumerate(_SIDES):
                text = "free" if is_endless[row, end] else _reading(limits[row, end], slides)
                self._write(picture, side, top - 26, text, palette.MUTED, 10)

        def along(places: Array | float) -> Array:
            shares = (places - ranges[:, 0]) / np.maximum(spans, 1e-12)
            spots = left + _END + shares.clip(0, 1) * (right - left - 2 * _END) + 1j * (tops - 26)
            return xy(screen.from_cards(spots))

        unit = screen.point * screen.shrink
        colours = np.where(is_pressed[:, np.newaxis], palette.WARNING, palette.CHAINS)
        picture.segments(along(ranges[:, 0]), along(ranges[:, 1]), 1.75 * unit, palette.LINE)
        picture.segments(along(0.0), along(shown), 1.75 * unit, colours)
        knobs = np.array([6.5 if each == lit else 5 for each in joints])
        picture.discs(along(shown), unit * knobs, palette.TEXT)
        spots = np.linspace(left, right, 12) + 1j * np.c_[[*tops - 20, high.imag - 17]]
        picture.handles(xy(screen.from_cards(spots.ravel())), 22 * unit)

    def _write(
        self, picture: Picture, side: Align, y: float, text: str, ink: palette.Colour, size: float
    ) -> None:
        low, high = self._corners
        x = low.real + _INSET if side == "left" else high.real - _INSET
        place = xy(self.screen.from_cards(complex(x, y)))
        picture.text(place, text, colour=ink, size=size * self.screen.shrink, align=side)


def _reading(value: float, slides: bool) -> str:
    number = round(1000 * value if slides else np.degrees(value))
    return f"{number:,}".replace("-", "−") + ("" if slides else "°")


def _shortened(name: str, room: float) -> str:
    """From its start, since names often differ only in their ends."""
    name = printable(name)[-60:]
    while len(name) > 2 and text_width(name, 12) > room:
        name = f"…{name[2:]}"
    return name
