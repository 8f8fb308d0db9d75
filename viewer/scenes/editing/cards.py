"""Laying out cards of widgets, and the cards that every editor has. Lengths are in points."""

from collections.abc import Callable, Sequence

from viewer import requests
from viewer.base.typeface import text_width, wrap
from viewer.scene.controls import Controls
from viewer.scenes.editing import saving
from viewer.scenes.editing.screen import Screen
from viewer.scenes.editing.session import SAVING_ENTRIES, EditSession
from viewer.scenes.editing.widgets import ADVICE_SIZE, Style, Widget

MARGIN, PADDING = 20.0, 8.0
FOOTER = 74.0  # that the window takes

_GAP, _ROW = 4.0, 24.0
_MESSAGE_WIDTH = 640.0
_MOST_LINES = 5  # of one piece of advice


class Card:
    """Rows, from the top down."""

    def __init__(self, left: float, top: float, width: float) -> None:
        self._corner, self._width = complex(left + width, top), width
        self._left, self.bottom = left, top - PADDING + _GAP
        self._rows: list[Widget] = []

    def row(
        self,
        *widgets: Widget,
        height: float = _ROW,
        gap: float = _GAP,
        inset: float = 0,
        shares: Sequence[float] = (),
    ) -> None:
        """Side by side, in equal widths or in proportion to `shares`."""
        shares, left, top = (
            shares or [1] * len(widgets),
            self._left + PADDING + inset,
            self.bottom - gap,
        )
        pitch = (self._width - 2 * (PADDING + inset) + _GAP) / sum(shares)
        self.bottom = top - height
        for widget, share in zip(widgets, shares, strict=True):
            low, high = complex(left, self.bottom), complex(left + share * pitch - _GAP, top)
            self._rows.append(widget._replace(low=low, high=high))
            left += share * pitch

    def grid(self, widgets: list[Widget], columns: int) -> None:
        blank = [widget_of("note", "")] * (-len(widgets) % columns)
        for first in range(0, len(widgets), columns):
            self.row(*(widgets + blank)[first : first + columns], height=22, gap=3)

    def say(self, text: str, tone: str = "") -> None:
        for line in wrap(text[:1000], ADVICE_SIZE, self._width - 3 * PADDING)[:_MOST_LINES]:
            self.row(widget_of("advice", line, tone=tone), height=17)

    def standing_on(self, foot: float) -> "Card":
        """Moved up or down, so that its lower edge is there."""
        by = 1j * (foot + PADDING - self.bottom)
        self._rows = [row._replace(low=row.low + by, high=row.high + by) for row in self._rows]
        self._corner, self.bottom = self._corner + by, self.bottom + by.imag
        return self

    @property
    def widgets(self) -> list[Widget]:
        return [
            Widget("card", complex(self._left, self.bottom - PADDING), self._corner),
            *self._rows,
        ]


def widget_of(
    style: Style, text: str, command: str = "", detail: str = "", tone: str = ""
) -> Widget:
    return Widget(style, 0j, 0j, text, command, detail, tone)


def button(text: str, command: str, *, chosen: bool = False) -> Widget:
    return widget_of("button", text, command, tone="chosen" if chosen else "")


def widget_at(widgets: tuple[Widget, ...], spot: complex) -> Widget | None:
    """The topmost."""
    for widget in reversed(widgets):
        low, high = widget.low, widget.high
        if low.real <= spot.real <= high.real and low.imag <= spot.imag <= high.imag:
            return widget
    return None


def screen_seen(controls: Controls) -> Screen | None:
    """What the user was looking at, if there is a window."""
    seen = controls.ask("screen", requests.Screen())
    return Screen(tuple(seen["visible"]), seen["point"]) if seen else None


def centred(left: float, right: float, top: float, *texts: str, least: float = 0) -> Card:
    """A card between two others, as wide as the longest of some texts."""
    longest = max(text_width(text[:1000], ADVICE_SIZE) for text in texts) + 4 * PADDING
    width = min(right - left - 4 * PADDING, _MESSAGE_WIDTH, max(longest, least))
    return Card((left + right - width) / 2, top, width)


def undo_buttons(session: EditSession) -> tuple[Widget, Widget]:
    undo, redo = "undo" if session.undo else "", "redo" if session.redo else ""
    return button("Undo", undo), button("Redo", redo)


def entry_card(
    session: EditSession, question: Callable[[], str], left: float, right: float, top: float
) -> Card:
    """`question` is for an entry that is the editor's own."""
    asked = saving.question(session) if session.entry in SAVING_ENTRIES else question()
    card = centred(left, right, top, asked, least=480)
    card.say(asked)
    if session.entry != "replace":
        typed = widget_of("input", session.typed, tone="chosen" if session.is_suggested else "")
        card.row(typed, height=30, gap=8, inset=30)
    if session.message:
        card.say(session.message, session.tone)
    yes = {"replace": "Replace", "file": "Save"}.get(session.entry, "OK")
    card.row(button(yes, "accept", chosen=True), button("Cancel", "cancel"), gap=8, inset=120)
    return card


def offer_card(session: EditSession, left: float, right: float, bottom: float) -> Card:
    news = f"You have unsaved work from {session.offer_time}."
    card = centred(left, right, bottom, news, least=390)
    card.say(news, "warning")
    card.row(button("Reopen it", "reopen", chosen=True), button("Delete it", "discard"), inset=50)
    return card.standing_on(bottom)
