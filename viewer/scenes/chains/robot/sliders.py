"""The card with a slider for each joint. Spots are x + yj points from the screen's bottom left."""

from dataclasses import dataclass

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
_THEME = Theme(palette.CHAINS)
_NAME = palette.from_text("#b4c0d8")


@dataclass(frozen=True)
class Sliders:
    model: Model
    screen: Screen
    page: int

    @property
    def joints(self) -> range:
        """Those on this page. The pages are as even as they can be."""
        count = len(self.model.robot.joints)
        room = max(int((self.screen.size.imag - _TOP - _HEAD - FOOTER) / _ROW), 1)
        pages = max(-(-count // room), 1)
        rows = -(-count // pages)
        first = self.page % pages * rows
        return range(first, min(first + rows, count))

    @property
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
        if not (
            self.joints
            and low.real <= spot.real <= high.real
            and low.imag <= spot.imag <= high.imag
        ):
            return None
        row = int((high.imag - _HEAD - spot.imag) // _ROW)
        return HEADING if row < 0 else self.joints[min(row, len(self.joints) - 1)]

    def draw(self, picture: Picture, values: Array, lit: int | None) -> None:
        joints, (low, high), model = self.joints, self._corners, self.model
        if not joints:
            return
        screen, count = self.screen, len(values)
        unit, left, right = screen.point * screen.shrink, low.real + _INSET, high.real - _INSET

        def write(
            x: float, y: float, text: str, colour: palette.Colour, size: float, align: Align
        ) -> None:
            place = xy(screen.from_cards(complex(x, y)))
            picture.text(place, text, colour=colour, size=size * screen.shrink, align=align)

        picture.include(painted((Widget("card", low, high),), screen, None, _THEME))
        write(left, high.imag - 19, "Joints", palette.TEXT, 14, "left")
        if len(joints) < count:
            pages = f"{joints[0] + 1} to {joints[-1] + 1} of {count}  ·  next"
            write(
                right,
                high.imag - 19,
                pages,
                palette.TEXT if lit == HEADING else palette.CHAINS,
                12,
                "right",
            )

        tops = high.imag - _HEAD - _ROW * np.arange(len(joints))
        ranges, limits, own = model.ranges[joints], model.robot.limits[joints], values[joints]
        is_endless = (ranges != limits).any(axis=1)
        shown = np.where((ranges != limits).all(axis=1) & ~model.slides[joints], wrap(own), own)
        is_pressed = ~is_endless & (
            np.abs(limits - own[:, np.newaxis]).min(axis=1) <= 0.002 * np.ptp(ranges, axis=1)
        )
        for row, joint in enumerate(joints):
            slides, ink = bool(model.slides[joint]), palette.TEXT if joint == lit else _NAME
            reading = _reading(own[row], slides, unit=True)
            name = _shortened(
                model.robot.joints[joint], right - left - text_width(reading, 12) - 10
            )
            write(left, tops[row] - 10, name, ink, 12, "left")
            write(
                right,
                tops[row] - 10,
                reading,
                palette.WARNING if is_pressed[row] else palette.TEXT,
                12,
                "right",
            )
            for end, (x, align) in enumerate(_ends(left, right)):
                is_limit = ranges[row, end] == limits[row, end]
                text = _reading(limits[row, end], slides) if is_limit else "free"
                write(x, tops[row] - 26, text, palette.MUTED, 10, align)

        def along(places: Array | float) -> Array:
            shares = (places - ranges[:, 0]) / np.maximum(np.ptp(ranges, axis=1), 1e-12)
            spots = left + _END + shares.clip(0, 1) * (right - left - 2 * _END) + 1j * (tops - 26)
            return xy(screen.from_cards(spots))

        colours = np.where(is_pressed[:, np.newaxis], palette.WARNING, palette.CHAINS)
        picture.segments(along(ranges[:, 0]), along(ranges[:, 1]), 1.75 * unit, palette.LINE)
        picture.segments(along(0.0), along(shown), 1.75 * unit, colours)
        picture.discs(
            along(shown),
            unit * np.array([6.5 if each == lit else 5 for each in joints]),
            palette.TEXT,
        )
        spots = np.add.outer(
            np.linspace(left, right, 12), 1j * np.append(tops - 20, high.imag - 17)
        )
        picture.handles(xy(screen.from_cards(spots.ravel())), 22 * unit)


def value_at(model: Model, joint: int, track: Array, pointer: Array) -> float:
    low, high = model.ranges[joint]
    return float(np.interp(pointer[0], track, (low, high)))


def _ends(left: float, right: float) -> tuple[tuple[float, Align], ...]:
    return (left, "left"), (right, "right")


def _reading(value: float, slides: bool, *, unit: bool = False) -> str:
    number = round(1000 * value if slides else np.degrees(value))
    return f"{number:,}".replace("-", "−") + ("°" if not slides else " mm" if unit else "")


def _shortened(name: str, room: float) -> str:
    """From its start, since names often differ only in their ends."""
    name = printable(name)[-60:]
    while len(name) > 2 and text_width(name, 12) > room:
        name = f"…{name[2:]}"
    return name
