"""Lays out a picture's notes, banner, plots and gauges on the screen. Lengths are in points."""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.typeface import text_width, wrap
from viewer.draw import palette
from viewer.draw.layers import Align, Gauge, Plot
from viewer.draw.palette import Colour
from viewer.draw.picture import Contents, Picture

MARGIN = 20.0
_CARD_WIDTH = 230.0
_PADDING = 12.0
_GAP = 4.0
_CARD_HEIGHTS = {Plot: 140.0, Gauge: 24.0}
_FOOTER = 44.0  # kept clear for the window's key hints
_TITLE_WIDTH = 230.0  # and for its title, with the line under that

_SMALL_AREA = 900 * 600  # a frame with less has compact readouts, which come this near its edge:
_EDGE = 6.0
_SMALL_PLOT = 190.0, 104.0
_CHIP_HEIGHT, _MOST_CHIP_ROWS = 25.0, 3


def lay_out(contents: Contents, screen: Picture, headroom: float) -> None:
    """Put a picture's readouts on `screen`. The window's title takes `headroom` at the top left."""
    _, _, width, height = screen.visible
    if width * height < _SMALL_AREA:
        _lay_out_compactly(contents, screen, headroom)
        return
    notes_width = width - 2 * MARGIN - (_CARD_WIDTH + _GAP if contents.cards else 0)
    y, notes_right = _draw_notes(contents, screen, headroom, notes_width, size=14)
    notes_right = max(notes_right, 260.0 if headroom else 0.0)

    top = height - MARGIN
    for card in contents.cards:
        bottom = top - _CARD_HEIGHTS[type(card)]
        if bottom < _FOOTER:
            break
        draw_readout(screen, card, width - MARGIN - _CARD_WIDTH, bottom, width - MARGIN, top)
        top = bottom - _GAP

    if contents.banner:
        text, colour = contents.banner
        # It shares the top edge where there is room, and otherwise goes under the notes.
        sides = max(notes_right, MARGIN + _CARD_WIDTH if contents.cards else 0) + _GAP
        fits = text_width(text, 16) + 2 * _PADDING + 2 * sides < width
        middle = height / 2 + 20  # the edge from which it would hide the scene's centre
        if fits:
            draw_message(screen, text, colour, height - MARGIN, size=16)
        elif top < y and y - middle > middle - top and notes_width > _CARD_WIDTH:
            draw_message(screen, text, colour, y, size=16, within=notes_width + 2 * MARGIN)
        else:
            draw_message(screen, text, colour, min(y, top), size=16)


def _lay_out_compactly(contents: Contents, screen: Picture, headroom: float) -> None:
    """In a small frame everything keeps to the top edge, and the middle is left to the scene."""
    _, _, width, height = screen.visible
    plots = [card for card in contents.cards if isinstance(card, Plot)]
    gauges = [card for card in contents.cards if isinstance(card, Gauge)]
    plot_width, plot_height = _SMALL_PLOT
    notes_width = width - 2 * MARGIN - (plot_width if plots else 0)
    is_narrow = notes_width <= _CARD_WIDTH  # then a plot reaches nearly to the middle
    y, notes_right = _draw_notes(contents, screen, headroom, notes_width, size=11)
    left, right, top = _TITLE_WIDTH if headroom else notes_right, width - _EDGE, height - _EDGE

    if gauges:
        each = max(text_width(gauge.title, 10) for gauge in gauges) + 48
        across = int(np.clip((right - left) // (each + _GAP), 1, len(gauges)))
        for number, gauge in enumerate(gauges[: _MOST_CHIP_ROWS * across]):
            row, column = divmod(number, across)
            start = right + _GAP - (across - column) * (each + _GAP)
            _draw_chip(screen, gauge, start, start + each, top - row * (_CHIP_HEIGHT + _GAP))
        top -= (row + 1) * (_CHIP_HEIGHT + _GAP)
    if contents.banner:
        text, colour = contents.banner
        half = text_width(text, 12) / 2 + _PADDING + 2
        if right - 2 * half > left:  # beside the title
            top = draw_message(screen, text, colour, top, size=12, within=2 * (right - half)) - _GAP
        elif plots and not is_narrow:  # beside the plots
            draw_message(screen, text, colour, min(y, top), size=12, within=width - plot_width)
        else:
            top = draw_message(screen, text, colour, min(y, top), size=12) - _GAP
    for plot in plots:
        if top - plot_height > (height / 2 if is_narrow else _FOOTER):
            draw_readout(screen, plot, right - plot_width, top - plot_height, right, top)
        top -= plot_height + _GAP


def _draw_notes(
    contents: Contents, screen: Picture, headroom: float, room: float, *, size: float
) -> tuple[float, float]:
    """Returns the height of the line after the last, and how far to the right they reach."""
    height = screen.visible[3]
    y, right = height - MARGIN - headroom - 8 + (14 - size), 0.0
    for text, colour in contents.notes:
        for line in wrap(text, size, max(room, 160)):
            screen.text((MARGIN, y), line, colour=colour, size=size, align="left")
            right = max(right, MARGIN + text_width(line, size))
            y -= round(1.4 * size)
    if contents.notes:
        across = max(right, _TITLE_WIDTH if headroom else 0) - MARGIN
        draw_corner_shade(screen, contents.background, across, height - MARGIN - y - 12)
    return y, right


def draw_readout(
    screen: Picture, card: Plot | Gauge, left: float, bottom: float, right: float, top: float
) -> None:
    draw_card(screen, left, bottom, right, top)
    left, right, top = left + _PADDING, right - _PADDING, top - 12
    screen.text((left, top), card.title, colour=palette.MUTED, size=12, align="left")
    if isinstance(card, Plot):
        _draw_plot(screen, card, left, bottom + _PADDING, right, top)
    else:
        _draw_gauge(screen, card, left + max(text_width(card.title, 12), 46) + 8, right, top)


def draw_corner_shade(screen: Picture, background: Colour, width: float, height: float) -> None:
    """One soft patch under the text at the top left. On a dark scene it never lightens."""
    size = np.array([width, height]) + MARGIN + 24  # from the corner, about which it is centred
    needs_darkening = 0.16 < max(background[:3]) < 0.5  # or else a patch would show on bare ground
    shade = palette.faded(
        np.minimum(background, palette.NIGHT) if needs_darkening else background, 0.75
    )
    screen.boxes((0, screen.visible[3]), 2 * size, shade, corner=60, softness=44)


def draw_card(screen: Picture, left: float, bottom: float, right: float, top: float) -> None:
    centre, size = ((left + right) / 2, (bottom + top) / 2), (right - left, top - bottom)
    screen.boxes(centre, size, palette.faded(palette.SURFACE, 0.92), corner=8)
    screen.boxes(centre, size, palette.LINE, corner=8, outline=1)


def draw_message(
    screen: Picture,
    text: str,
    colour: Colour,
    edge: float,
    *,
    size: float,
    rises: bool = False,
    within: float | None = None,
) -> float:
    """Text on a card that hangs from `edge`, or rises from it. Returns the card's bottom.

    It is centred and wrapped in the screen's width, or `within` so much of it from the left.
    """
    middle, spacing = (within or screen.visible[2]) / 2, 1.4 * size
    lines = wrap(text[:1000], size, min(2 * (middle - MARGIN - _PADDING), 760))[:6]
    half_width = max(text_width(line, size) for line in lines) / 2 + _PADDING + 2
    height = len(lines) * spacing + 16
    top = edge + height if rises else edge
    draw_card(screen, middle - half_width, top - height, middle + half_width, top)
    for row, line in enumerate(lines):
        screen.text((middle, top - 8 - (row + 0.5) * spacing), line, colour=colour, size=size)
    return top - height


def _draw_plot(
    screen: Picture, plot: Plot, left: float, bottom: float, right: float, top: float
) -> None:
    x, y = left, bottom + 2
    colours = dict(zip(plot.series, palette.SERIES * len(plot.series), strict=False))
    for name in plot.series if len(plot.series) > 1 else ():
        screen.text((x, y), name, colour=colours[name], size=11, align="left")
        x += text_width(name, 11) + 9
    bottom += (18 if x > left else 4) + (0 if plot.x is None else 12)
    top, left = top - 20, left + 36

    runs = {name: np.where(np.isfinite(run), run, np.nan) for name, run in plot.series.items()}
    if plot.logarithmic:
        runs = {name: np.log10(np.maximum(run, 1e-12)) for name, run in runs.items()}
    low, high = _span(np.concatenate([[], *runs.values()]), whole=plot.logarithmic)
    zero = (top - bottom) * -low / (high - low)
    shows_zero = not plot.logarithmic and 11 < zero < top - bottom - 11  # clear of the other two
    for level in (low, high, 0.0) if shows_zero else (low, high):
        height = bottom + (top - bottom) * (level - low) / (high - low)
        screen.lines((left, height), (right, height), palette.LINE, width=1)
        _draw_figure(screen, left - 5, height, 10.0**level if plot.logarithmic else level, "right")

    places = np.arange(max([2, *map(len, runs.values())])) if plot.x is None else plot.x
    first, last = _span(places, whole=False)
    if plot.x is not None:
        _draw_figure(screen, left, bottom - 10, first, "left")
        _draw_figure(screen, right, bottom - 10, last, "right")
    if plot.mark is not None and first <= plot.mark <= last:
        x = left + (right - left) * (plot.mark - first) / (last - first)
        screen.lines((x, bottom), (x, top), palette.TEXT, width=1)
    for name, run in runs.items():
        xs = left + (right - left) * (places[: len(run)] - first) / (last - first)
        points = np.column_stack([xs, bottom + (top - bottom) * (run - low) / (high - low)])
        screen.path(points, colours[name])
        missing = np.pad(np.isnan(run), 1, constant_values=True)
        screen.discs(points[missing[:-2] & missing[2:]], 1.2, colours[name])  # values on their own


def _span(values: Array, *, whole: bool) -> tuple[float, float]:
    """The least and the greatest finite value, kept apart, and rounded outward if `whole`."""
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    if whole:
        low, high = np.floor(low), np.ceil(high)
    return low, high if high > low else low + max(1, abs(low))


def _draw_figure(screen: Picture, x: float, y: float, value: float, align: Align) -> None:
    figure = f"{value:z.3g}".replace("e-0", "e-").replace("e+0", "e").replace("-", "−")
    screen.text((x, y), figure, colour=palette.MUTED, size=10, align=align)


def _draw_gauge(screen: Picture, gauge: Gauge, left: float, right: float, y: float) -> None:
    _draw_reading(screen, gauge, right, y, size=12)
    _draw_needle(screen, gauge, left, right - 40, y, thickness=2)


def _draw_chip(screen: Picture, gauge: Gauge, left: float, right: float, top: float) -> None:
    """A small gauge, whose scale underlines its title and its reading."""
    draw_card(screen, left, top - _CHIP_HEIGHT, right, top)
    screen.text((left + 8, top - 9), gauge.title, colour=palette.MUTED, size=10, align="left")
    _draw_reading(screen, gauge, right - 8, top - 9, size=10)
    _draw_needle(screen, gauge, left + 9, right - 9, top - 19.5, thickness=1)


def _draw_reading(screen: Picture, gauge: Gauge, right: float, y: float, *, size: float) -> None:
    reading = f"{gauge.value:z.0f}{gauge.unit}".replace("-", "−")
    screen.text((right, y), reading, colour=_colour_of(gauge), size=size, align="right")


def _draw_needle(
    screen: Picture, gauge: Gauge, left: float, right: float, y: float, *, thickness: float
) -> None:
    def place(value: float) -> tuple[float, float]:
        share = max(-1.0, min(value / gauge.limit, 1.0)) if gauge.limit > 0 else 0.0
        return left + (right - left) * (1 + share) / 2, y

    middle, half = (left + right) / 2, 2 * thickness
    rows = (  # the scale, its safe part, its zero and the needle, in one call as there are many
        (place(-gauge.limit), place(gauge.limit), thickness, palette.faded(palette.DANGER, 0.6)),
        (place(-gauge.warning), place(gauge.warning), 1.1 * thickness, palette.LINE),
        ((middle, y - half), (middle, y + half), 0.5, palette.MUTED),
        (place(gauge.value), place(gauge.value), 2.5 * thickness, _colour_of(gauge)),
    )
    screen.segments(*map(np.array, zip(*rows, strict=True)))


def _colour_of(gauge: Gauge) -> Colour:
    return palette.DANGER if abs(gauge.value) > gauge.warning else palette.TEXT
