"""Where each tile goes in the window."""

import math

from viewer.draw.camera import Viewport


def split(size: tuple[int, int], count: int) -> list[Viewport]:
    """Viewports that cover `size`: four in a square, or a column and the others beside it."""
    width, height = size
    if count == 1:
        return [(0, 0, width, height)]
    if count == 4:
        rows, columns = _shares(height, 2), _shares(width, 2)
        return [(x, height - top - tall, wide, tall) for top, tall in rows for x, wide in columns]
    if height > width:
        return [(0, height - top - tall, width, tall) for top, tall in _shares(height, count)]
    first, second = _shares(width, 2)
    rest = [
        (second[0], height - top - tall, second[1], tall)
        for top, tall in _shares(height, count - 1)
    ]
    return [(0, 0, first[1], height), *rest]


def _shares(length: int, count: int) -> list[tuple[int, int]]:
    """The start and the length of each of `count` parts, none of them empty."""
    edges = [math.floor(length * part / count) for part in range(count + 1)]
    return [(edges[part], max(1, edges[part + 1] - edges[part])) for part in range(count)]
