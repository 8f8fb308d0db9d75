"""The card that follows the search for this machine's limit. Lengths are in points."""

import math
from statistics import median

import numpy as np
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.typeface import text_width, wrap
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.draw.readouts import MARGIN, draw_card
from viewer.window.ui.timings import CARD_WIDTH
from viewer.window.workspace.capacity import BUDGET, RATE, LiveSearch

_HEIGHT, _PADDING, _LINE = 238.0, 14.0, 16.0
_GUTTER = 38.0  # to the right of the graph
_TALLEST = 2.5 * BUDGET  # seconds at the top of the graph


def words_for(search: LiveSearch) -> tuple[str, str, str]:
    """A heading, the figure, and a line under it."""
    count = f"{search.count:,} {search.noun}"
    if not search.is_over:
        return "Finding this machine's limit", count if search.count else "", "Esc gives up."
    if not search.counts.capacity:
        best = 1 / min(search.counts.times.values(), default=math.inf)
        return f"No count holds {RATE} fps", f"{best:.0f} fps at best", "Try a smaller window."
    limit = "There is no room for more." if search.is_at_ceiling else "F5 tries again."
    method = search.methods.get(search.count, "")  # the figure outlasts a change of method
    how = "" if method in ("", "quads") else f", with draw={method},"
    return f"At {RATE} fps{how} this machine holds", count, f"{limit} Esc closes this."


def draw_search(screen: Picture, search: LiveSearch, bottom: float) -> float:
    """Returns the height of the room above it."""
    left, right = MARGIN + _PADDING, MARGIN + CARD_WIDTH - _PADDING
    warnings = wrap(" ".join(search.warnings), 11, right - left) if search.warnings else ()
    top = bottom + _HEIGHT + _LINE * len(warnings)
    draw_card(screen, MARGIN, bottom, MARGIN + CARD_WIDTH, top)
    for row, warning in enumerate(warnings):
        place = (left, top - 70 - _LINE * row)
        screen.text(place, warning, colour=palette.WARNING, size=11, align="left")
    heading, figure, line = words_for(search)
    verdict = palette.GOOD if search.count and not warnings else palette.WARNING
    colour = verdict if search.is_over else palette.TEXT
    size = 24 * min(1, (right - left) / max(text_width(figure, 24), 1))
    screen.text((left, top - 18), heading, colour=palette.MUTED, size=12, align="left")
    screen.text((left, top - 44), figure, colour=colour, size=size, align="left")
    screen.text((left, bottom + 15), line, colour=palette.MUTED, size=11, align="left")
    _draw_graph(screen, search, left, bottom + 48, right, bottom + _HEIGHT - 72)
    return top + 4


def _draw_graph(
    screen: Picture, search: LiveSearch, left: float, bottom: float, right: float, top: float
) -> None:
    """The time of a frame against the count, which is on a scale of powers of ten."""
    tried = {count: each for count, each in search.counts.times.items() if each < math.inf}
    if search.samples and not search.is_over:
        tried[search.count] = median(search.samples)
    counts = np.array(sorted(tried) or [max(search.count, 1)])
    low = math.floor(math.log10(counts[0]))
    high = max(math.ceil(math.log10(counts[-1])), low + 2)

    right, top = right - _GUTTER, top - _LINE  # the labels stand outside, where no curve can go

    def places(counts: ArrayLike, seconds: ArrayLike) -> Array:
        across = left + (right - left) * (np.log10(counts) - low) / (high - low)
        up = bottom + (top - bottom) * np.minimum(np.divide(seconds, _TALLEST), 1)
        return np.stack(np.broadcast_arrays(across, up), axis=-1)

    for power in range(low, high + 1):
        foot, head = places(10.0**power, [0, _TALLEST])
        screen.lines(foot, head, palette.faded(palette.LINE, 0.6), width=1)
        name = f"{10 ** (power % 3)}{['', 'k', 'M', 'G'][min(power // 3, 3)]}"
        screen.text((foot[0], foot[1] - 10), name, colour=palette.MUTED, size=10)
    screen.lines((left, bottom), (right, bottom), palette.LINE, width=1)
    start, end = places([10.0**low, 10.0**high], BUDGET)
    screen.lines(start, end, palette.faded(palette.WARNING, 0.7), width=1)
    screen.text((right + 8, end[1]), f"{RATE} fps", colour=palette.WARNING, size=10, align="left")
    screen.text((left, top + 13), "Time for a frame", colour=palette.MUTED, size=10, align="left")
    if not tried:
        return
    seconds, accent = np.array([tried[count] for count in counts]), search.tile.family.accent
    points = places(counts, seconds)
    screen.path(points, accent)
    screen.discs(points, 2.6, np.where(seconds[:, np.newaxis] <= BUDGET, accent, palette.DANGER))
    if search.count in tried:
        ring = palette.GOOD if search.is_over else palette.TEXT
        screen.discs(places(search.count, tried[search.count]), 6, ring, outline=1.5)
