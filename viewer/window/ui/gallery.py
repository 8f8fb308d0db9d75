"""The gallery: a card for every scene and preset, to choose by mouse or keys. In points."""

from typing import NamedTuple

from viewer.base.typeface import text_width, wrap
from viewer.draw import palette
from viewer.draw.camera import Camera
from viewer.draw.picture import Picture
from viewer.window.ui.gallery_items import GalleryItem, sections
from viewer.window.ui.hud import draw_hint

_NARROWEST, _GAP, _EDGE = 190.0, 14.0, 24.0  # a card, between cards, and round them all
_MOST_COLUMNS = 6
_HEADING, _FOOTER, _CAPTION = 52.0, 52.0, 84.0  # heights
_PICTURE = 9 / 16  # of a card's width
_NOTCH = 70.0  # that one of the wheel's scrolls
_HINTS = (
    ("Enter", "open"),
    ("Esc", "back"),
    ("Arrows", "choose"),
    ("Shift+Enter", "open beside"),
    ("Wheel", "scroll down for presets"),
)


class _Card(NamedTuple):
    item: GalleryItem
    left: float
    top: float  # down from the top of the page
    row: int
    column: int


class Gallery:
    def __init__(self) -> None:
        self._sections = sections()
        self._chosen = 0
        self._scrolled = 0.0
        self._size, self._scale = (0.0, 0.0), 1.0
        self._lay_out(1280, 720)

    @property
    def chosen(self) -> GalleryItem:
        return self._cards[self._chosen].item

    def open_at(self, name: str) -> None:
        """At the top of the page, with the scene called `name` chosen."""
        names = [card.item.name for card in self._cards]
        self._chosen, self._scrolled = names.index(name) if name in names else 0, 0.0

    # Input. Each returns the item that it picks out, if it does.

    def key(self, name: str) -> GalleryItem | None:
        """A letter goes on to the next name that begins with it."""
        page, last = max(1, int(self._size[1] // (self._height + _GAP))), len(self._cards) - 1
        steps = {"LEFT": -1, "RIGHT": 1, "TAB": 1, "HOME": -last, "END": last}
        if rows := {"UP": -1, "DOWN": 1, "PAGE_UP": -page, "PAGE_DOWN": page}.get(name):
            _, _, _, row, column = self._cards[self._chosen]
            distances = [(abs(c.row - row - rows), abs(c.column - column)) for c in self._cards]
            self._choose(distances.index(min(distances)))
        elif name in steps:
            self._choose(max(0, min(self._chosen + steps[name], last)))
        elif len(name) == 1:
            onward = [*range(self._chosen + 1, last + 1), *range(self._chosen + 1)]
            named = (i for i in onward if self._cards[i].item.name[0].upper() == name)
            self._choose(next(named, self._chosen))
        return self.chosen if name in ("ENTER", "SPACE") else None

    def point_at(self, pixel: tuple[float, float]) -> GalleryItem | None:
        x, y = pixel[0] / self._scale, pixel[1] / self._scale - _FOOTER
        down = self._size[1] - y + self._scrolled
        for index, card in enumerate(self._cards if y > 0 else ()):
            if 0 <= x - card.left <= self._width and 0 <= down - card.top <= self._height:
                self._chosen = index
                return card.item
        return None

    def scroll(self, notches: float) -> None:
        self._scroll_to(self._scrolled - _NOTCH * notches)

    def _choose(self, index: int) -> None:
        self._chosen, top = index, self._cards[index].top
        lowest = top + self._height + _EDGE - self._size[1]
        self._scroll_to(min(max(self._scrolled, lowest), top - _HEADING))

    def _scroll_to(self, offset: float) -> None:
        self._scrolled = max(0, min(offset, self._length - self._size[1]))

    # Drawing.

    def _lay_out(self, width: float, height: float) -> None:
        """For a page of this size, which lies above the footer."""
        room = width - 2 * _EDGE + _GAP
        columns = max(1, min(int(room // (_NARROWEST + _GAP)), _MOST_COLUMNS))
        self._size, self._width = (width, height), max(room / columns - _GAP, 40)
        self._height = self._width * _PICTURE + _CAPTION
        self._cards: list[_Card] = []
        self._headings: dict[str, float] = {}
        top, row = 0.0, 0
        for title, items in self._sections.items():
            self._headings[title], top = top, top + _HEADING
            for first in range(0, len(items), columns):
                for column, item in enumerate(items[first : first + columns]):
                    left = _EDGE + column * (self._width + _GAP)
                    self._cards.append(_Card(item, left, top, row, column))
                top, row = top + self._height + _GAP, row + 1
        self._length = top - _GAP + _EDGE
        self._scroll_to(self._scrolled)

    def pictures(self, size: tuple[int, int], scale: float) -> list[tuple[Picture, Camera]]:
        """The page and the footer, which together fill a window of `size` pixels."""
        footer_pixels, self._scale = round(_FOOTER * scale), scale
        above = Camera.on_screen(
            (0, footer_pixels, size[0], max(1, size[1] - footer_pixels)), scale
        )
        below = Camera.on_screen((0, 0, size[0], footer_pixels), scale)
        if above.visible[2:] != self._size:
            self._lay_out(*above.visible[2:])
        page = above.blank_picture()
        self._draw_page(page)
        footer = below.blank_picture()
        self._draw_footer(footer)
        return [(page, above), (footer, below)]

    def _draw_page(self, page: Picture) -> None:
        (width, height), origin = self._size, self._size[1] + self._scrolled
        for title, top in self._headings.items():
            count, y = str(len(self._sections[title])), origin - top - 28
            page.text((_EDGE, y), title, size=20, align="left")
            beside = (_EDGE + text_width(title, 20) + 10, y - 2)
            page.text(beside, count, colour=palette.MUTED, size=13, align="left")
        for index, card in enumerate(self._cards):
            if 0 < (top := origin - card.top) < height + self._height:
                self._draw_card(page, card.item, card.left, top, index == self._chosen)
        if self._length > height:
            ends = [self._scrolled, self._scrolled + height]
            start, end = ((width - 9, height - 8 - (height - 16) * e / self._length) for e in ends)
            page.segments(start, end, 2.5, palette.LINE)

    def _draw_card(
        self, page: Picture, item: GalleryItem, left: float, top: float, is_chosen: bool
    ) -> None:
        width, tall, accent = self._width, self._width * _PICTURE, item.family.accent
        middle, size = (left + width / 2, top - self._height / 2), (width, self._height)
        page.boxes(middle, size, palette.SURFACE, corner=3)
        if item.picture is not None:
            page.image(item.picture, (middle[0], top - tall / 2), (width - 2, tall - 2))
        page.boxes(
            middle, size, accent if is_chosen else palette.LINE, corner=3, outline=1 + is_chosen
        )
        x, y = left + 11, top - tall - 16
        page.discs((x + 3, y), 3.5, accent)
        page.text((x + 12, y), item.name, size=15, align="left")
        size_of_type = next((n for n in (12, 11) if len(wrap(item.summary, n, width - 22)) < 4), 10)
        for number, line in enumerate(wrap(item.summary, size_of_type, width - 22)[:3]):
            page.text(
                (x, y - 21 - 15.5 * number),
                line,
                colour=palette.MUTED,
                size=size_of_type,
                align="left",
            )

    def _draw_footer(self, footer: Picture) -> None:
        footer.lines((0, _FOOTER), (self._size[0], _FOOTER), palette.LINE, width=2)
        x = _EDGE
        for hint in _HINTS:
            if x + text_width(" ".join(hint), 12) + _EDGE < self._size[0]:
                x = draw_hint(footer, x, _FOOTER / 2, hint)
