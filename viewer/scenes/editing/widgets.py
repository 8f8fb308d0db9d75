"""The parts of an editor's cards, and how they are drawn. Spots are x + yj from the bottom left."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.palette import Colour, faded, mix
from viewer.draw.picture import Align, Picture
from viewer.scenes.editing.screen import Screen, xy

ADVICE_SIZE = 14.0

_TONES = {"good": palette.GOOD, "bad": palette.DANGER, "warning": palette.WARNING}
_INSET = 8.0
_ICON = 22.0  # across

Style = Literal[
    "card", "heading", "note", "advice", "tool", "button", "choice", "field", "cell", "input"
]
# Rounded boxes: the centre, the length and width, the corner, the degrees turned and the colour.
Icon = list[tuple[complex, float, float, float, float, ArrayLike]]


class Widget(NamedTuple):
    style: Style
    low: complex
    high: complex
    text: str = ""
    command: str = ""
    detail: str = ""  # at its right end
    tone: str = ""  # "chosen", "used", "good", "bad", "warning" or none


@dataclass(frozen=True, eq=False)
class Theme:
    accent: Colour
    icons: Mapping[str, Icon] = field(default_factory=dict)  # by the command of a tool


@lru_cache(maxsize=2)
def painted(
    widgets: tuple[Widget, ...], screen: Screen, hovered: Widget | None, theme: Theme
) -> Picture:
    painter = _Painter(screen, theme)
    for widget in widgets:
        painter.paint(widget, is_lit=widget == hovered and bool(widget.command))
    return painter.picture


class _Painter:
    def __init__(self, screen: Screen, theme: Theme) -> None:
        self.picture, self._screen = Picture(screen.visible, screen.point), screen
        self._accent, self._icons = theme.accent, theme.icons
        self._unit = screen.point * screen.shrink

    def paint(self, widget: Widget, *, is_lit: bool) -> None:
        ink: ArrayLike
        middle, size = (widget.low + widget.high) / 2, widget.high - widget.low
        left, right = middle - size.real / 2 + _INSET, middle + size.real / 2 - _INSET
        room, glow = (right - left).real, faded(palette.LINE, float(is_lit))
        match widget.style:
            case "card":
                shadow = faded(palette.SHADOW, 0.6)
                self._box(middle - 2j, size, shadow, 8, softness=7 * self._unit)
                self._box(middle, size, faded(palette.SURFACE, 0.97), 8)
                self._box(middle, size, palette.LINE, 8, outline=1)
            case "button" | "choice":
                fill, ink = self._colours_of(widget)
                self._box(middle, size, mix(fill, palette.TEXT, 0.15 * is_lit), 5)
                self._text(middle, widget.text, ink, 12, "centre", size.real - 2)
            case "tool":
                is_chosen = widget.tone == "chosen"
                self._box(middle, size, faded(self._accent, 0.18) if is_chosen else glow, 5)
                for centre, length, width, corner, degrees, colour in self._icons[widget.command]:
                    spot, angle = left + 7 + centre, math.radians(degrees)
                    self._box(spot, complex(length, width), colour, corner, angle=angle)
                ink = self._accent if is_chosen else palette.TEXT
                self._text(left + _ICON + 4, widget.text, ink, 13)
                self._text(right, widget.detail, palette.MUTED, 11, "right")
            case "field":
                self._box(middle, size, palette.LINE if is_lit else palette.NIGHT, 5)
                self._text(left, widget.text, palette.MUTED, 12)
                room -= text_width(widget.text, 12) + 8
                self._text(right, widget.detail, palette.TEXT, 13, "right", room)
            case "cell":
                self._box(middle, size, glow, 4)
                ink = _TONES.get(widget.tone, palette.TEXT if widget.command else palette.MUTED)
                self._text(left - 4, widget.text, ink, 12, "left", room + 8)
                self._text(right + 4, widget.detail, ink, 12, "right", room + 14)
            case "input":
                self._input(widget, middle, size, left, room)
            case "advice":
                ink = _TONES.get(widget.tone, palette.TEXT)
                self._text(middle, widget.text, ink, ADVICE_SIZE, "centre")
            case "heading":
                self._box(middle, size, glow, 5)
                self._text(left, widget.text, palette.TEXT, 15, "left", room)
            case "note":
                ink = _TONES.get(widget.tone, palette.MUTED)
                self._text(left, widget.text, ink, 12, "left", room)
                self._text(right, widget.detail, palette.MUTED, 11, "right")

    def _colours_of(self, button: Widget) -> tuple[ArrayLike, ArrayLike]:
        """Its fill and its text. Of a row of choices, only the one in use is filled."""
        if button.tone == "chosen":
            return self._accent, palette.NIGHT
        if button.style == "choice" and button.tone != "used":
            return palette.SURFACE, faded(palette.MUTED, 0.7)
        if button.command:
            return palette.LINE, palette.TEXT
        return faded(palette.LINE, 0.4), faded(palette.MUTED, 0.6)

    def _input(
        self, widget: Widget, middle: complex, size: complex, left: complex, room: float
    ) -> None:
        """Its end is what shows, as that is where the keys go."""
        text = widget.text[-120:]
        while text_width(text, 15) > room - 4:
            text = f"…{text[2:]}"
        width = text_width(text, 15) + 2
        self._box(middle, size, palette.NIGHT, 5)
        self._box(middle, size, faded(self._accent, 0.7), 5, outline=1)
        if widget.tone and text:
            self._box(left + width / 2, width + 4 + 21j, faded(self._accent, 0.3), 3)
        else:
            self._box(left + width + 1, 1.5 + 18j, self._accent, 0)
        self._text(left, text, palette.TEXT, 15)

    def _box(
        self, middle: complex, size: complex, colour: ArrayLike, corner: float, **style: float
    ) -> None:
        centre, unit = xy(self._screen.from_cards(middle)), self._unit
        self.picture.boxes(centre, xy(size * unit), colour, corner=corner * unit, **style)

    def _text(
        self,
        spot: complex,
        text: str,
        colour: ArrayLike,
        size: float,
        align: Align = "left",
        room: float = np.inf,
    ) -> None:
        while len(text) > 1 and text_width(text, size) > room:
            text = f"{text[:-2]}…"
        place = xy(self._screen.from_cards(spot))
        self.picture.text(place, text, colour=colour, size=size * self._screen.shrink, align=align)
