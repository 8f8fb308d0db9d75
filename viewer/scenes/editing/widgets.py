"""What the cards look like."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.palette import faded, mix
from viewer.draw.picture import Align, Picture
from viewer.scenes.editing.screen import Screen, xy
from viewer.scenes.vehicles.editor.cards import Widget

_TONES = {"good": palette.GOOD, "bad": palette.DANGER, "warning": palette.WARNING}
_INSET = 8.0
_ICON = 22.0  # across

_WALL = mix(palette.CONCRETE, palette.PANEL, 0.3)
_LEAF = mix(palette.LEAVES, palette.GOOD, 0.25)
# Rounded boxes: the centre, the length and width, the corner, the degrees turned and the colour.
_ICONS: dict[str, list[tuple[complex, float, float, float, float, ArrayLike]]] = {
    "move": [
        (0, 16, 2, 1, 0, palette.TEXT),
        (0, 16, 2, 1, 90, palette.TEXT),
        (0, 7, 7, 1, 45, palette.TEXT),
    ],
    "wall": [(0, 19, 4, 1, 35, _WALL)],
    "building": [(0, 16, 14, 1, 0, palette.CONCRETE), (0, 12, 10, 0, 0, palette.ROOF)],
    "lawn": [
        (0, 16, 14, 3, 0, palette.LEAVES),
        (-3 + 1j, 5, 1.5, 1, 80, _LEAF),
        (3 - 1j, 5, 1.5, 1, 100, _LEAF),
    ],
    "kerb": [(-3 - 4j, 11, 2.5, 1, 0, _LEAF), (4.5 + 1j, 12, 2.5, 1, 62, _LEAF)],
    "post": [(0, 10, 10, 5, 0, palette.STEEL), (0, 5, 5, 2.5, 0, palette.PANEL)],
    "tree": [(0, 17, 17, 8.5, 0, palette.LEAVES), (-1 + 1j, 9, 9, 4.5, 0, _LEAF)],
    "car": [(0, 19, 9, 3, 0, palette.PARKED_PAINTS[0]), (-1, 9, 6, 2, 0, palette.GLASS)],
    "start": [(0, 19, 9, 3, 0, palette.VEHICLES), (-1, 9, 6, 2, 0, palette.GLASS)],
    "bay": [(0, 18, 12, 3, 0, palette.VEHICLES), (0, 15, 9, 2, 0, palette.SURFACE)],
    "exit": [(0, 18, 12, 3, 0, palette.SNOW), (0, 15, 9, 2, 0, palette.SURFACE)],
    "tape": [
        (0, 16, 1.5, 0, 0, palette.CHAINS),
        *((x, 9, 1.5, 0, 90, palette.CHAINS) for x in (-8, 8)),
    ],
    "picture": [
        (0, 17, 13, 1, 0, palette.PANEL),
        (-2 - 1j, 7, 5, 0, 0, palette.CONCRETE),
        (5, 11, 1.5, 0, 90, palette.CONCRETE),
    ],
}


@lru_cache(maxsize=2)
def painted(widgets: tuple[Widget, ...], screen: Screen, hovered: Widget | None) -> Picture:
    painter = _Painter(screen)
    for widget in widgets:
        painter.paint(widget, is_lit=widget == hovered and bool(widget.command))
    return painter.picture


class _Painter:
    def __init__(self, screen: Screen) -> None:
        self.picture, self._screen = Picture(screen.visible, screen.point), screen
        self._metres = screen.point * screen.shrink

    def paint(self, widget: Widget, *, is_lit: bool) -> None:
        middle, size = (widget.low + widget.high) / 2, widget.high - widget.low
        left, right = middle - size.real / 2 + _INSET, middle + size.real / 2 - _INSET
        room, is_chosen = (right - left).real, widget.tone == "chosen"
        if widget.style == "card":
            self._box(middle - 2j, size, faded(palette.SHADOW, 0.6), 8, softness=7 * self._metres)
            self._box(middle, size, faded(palette.SURFACE, 0.97), 8)
            self._box(middle, size, palette.LINE, 8, outline=1)
        elif widget.style == "button":
            fill = (
                palette.VEHICLES if is_chosen else faded(palette.LINE, 1 if widget.command else 0.4)
            )
            self._box(middle, size, mix(fill, palette.TEXT, 0.15 * is_lit), 5)
            ink = (
                palette.NIGHT
                if is_chosen
                else palette.TEXT
                if widget.command
                else faded(palette.MUTED, 0.6)
            )
            self._text(middle, widget.text, ink, 12, "centre", size.real - 4)
        elif widget.style == "tool":
            if is_chosen or is_lit:
                self._box(
                    middle, size, faded(palette.VEHICLES, 0.18) if is_chosen else palette.LINE, 5
                )
            for centre, length, width, corner, degrees, colour in _ICONS[widget.command]:
                spot, angle = left + 7 + centre, math.radians(degrees)
                self._box(spot, complex(length, width), colour, corner, angle=angle)
            self._text(
                left + _ICON + 4, widget.text, palette.VEHICLES if is_chosen else palette.TEXT, 13
            )
            self._text(right, widget.detail, palette.MUTED, 11, "right")
        elif widget.style == "field":
            self._box(middle, size, palette.LINE if is_lit else palette.NIGHT, 5)
            self._text(left, widget.text, palette.MUTED, 12)
            self._text(
                right,
                widget.detail,
                palette.TEXT,
                13,
                "right",
                room - text_width(widget.text, 12) - 8,
            )
        elif widget.style == "input":
            self._input(widget, middle, size, left, room)
        elif widget.style == "advice":
            self._text(middle, widget.text, _TONES.get(widget.tone, palette.TEXT), 14, "centre")
        elif widget.style == "heading":
            self._box(middle, size, faded(palette.LINE, float(is_lit)), 5)
            self._text(left, widget.text, palette.TEXT, 15, "left", room)
        else:
            self._text(left, widget.text, _TONES.get(widget.tone, palette.MUTED), 12, "left", room)
            self._text(right, widget.detail, palette.MUTED, 11, "right")

    def _input(
        self, widget: Widget, middle: complex, size: complex, left: complex, room: float
    ) -> None:
        """Its end is what shows, as that is where the keys go."""
        text = widget.text[-120:]
        while text_width(text, 15) > room - 4:
            text = f"…{text[2:]}"
        width = text_width(text, 15) + 2
        self._box(middle, size, palette.NIGHT, 5)
        self._box(middle, size, faded(palette.VEHICLES, 0.7), 5, outline=1)
        if widget.tone and text:
            self._box(left + width / 2, width + 4 + 21j, faded(palette.VEHICLES, 0.3), 3)
        else:
            self._box(left + width + 1, 1.5 + 18j, palette.VEHICLES, 0)
        self._text(left, text, palette.TEXT, 15)

    def _box(
        self, middle: complex, size: complex, colour: ArrayLike, corner: float, **style: float
    ) -> None:
        centre, metres = xy(self._screen.from_cards(middle)), self._metres
        self.picture.boxes(centre, xy(size * metres), colour, corner=corner * metres, **style)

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
