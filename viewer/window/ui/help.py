"""The help card: the present scene and its own keys, then the window's. Lengths are in points."""

from viewer.base.typeface import text_width, wrap
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.draw.readouts import draw_card
from viewer.scene.declared import count_declaration
from viewer.window.keys import BINDINGS, scene_help
from viewer.window.workspace.tile import Tile

# In rows, each of which is as high as the window allows.
_KEYS, _MEANINGS, _PADDING = 6.2, 13.0, 1.2
_TALLEST_ROW = 23.0
_TYPE = 0.6  # of a row

Rows = list[tuple[str, str]]


def draw_help(screen: Picture, tile: Tile) -> None:
    """In two columns or in one, whichever can be set larger."""
    _, _, width, height = screen.visible
    own, general = scene_help(tile.scene), [(each.shown, each.does) for each in BINDINGS]
    if (declared := count_declaration(tile.scene)) and not any("+" in k.split() for k, _ in own):
        own.append(("+ −", f"more or fewer {declared.name.replace('_', ' ')}"))

    def layout(columns: int) -> tuple[float, int, float, float, tuple[str, ...]]:
        across = columns * (_KEYS + _MEANINGS) + 2 * _PADDING
        summary = wrap(tile.source.summary, 1.1 * _TYPE, across - 2 * _PADDING)[:3]
        down = len(summary) + -(-len(own) // columns) + -(-len(general) // columns) + 5.6
        row = min(_TALLEST_ROW, (height - 16) / down, (width - 16) / across)
        return max(row, 1), columns, across, down, summary

    row, columns, across, down, summary = max(layout(1), layout(2))
    left, top = (width - across * row) / 2, (height + down * row) / 2
    screen.boxes((width / 2, height / 2), (across * row, down * row), palette.NIGHT, corner=8)
    draw_card(screen, left, height - top, width - left, top)
    x, y, size = left + _PADDING * row, top - 1.5 * row, _TYPE * row
    screen.text((x, y), tile.scene.name, colour=tile.family.accent, size=1.6 * size, align="left")
    y -= 0.2 * row
    for line in summary:
        y -= row
        screen.text((x, y), line, size=1.1 * size, align="left")
    y = _draw_rows(screen, own, columns, x, y - 0.4 * row, row) - row
    screen.lines((x, y), (width - x, y), palette.LINE, width=1)
    screen.text(
        (x, y - row), "Everywhere", colour=tile.family.accent, size=1.1 * size, align="left"
    )
    _draw_rows(screen, general, columns, x, y - 1.2 * row, row)


def _draw_rows(screen: Picture, rows: Rows, columns: int, x: float, y: float, row: float) -> float:
    """Returns the height of the last line."""
    lines, size = -(-len(rows) // columns), _TYPE * row
    for number, (keys, meaning) in enumerate(rows):
        column, line = divmod(number, lines)
        left, height = x + column * (_KEYS + _MEANINGS) * row, y - (line + 1) * row
        for text, start, room, colour in (
            (keys, left, _KEYS, palette.TEXT),
            (meaning, left + _KEYS * row, _MEANINGS, palette.MUTED),
        ):
            fitted = size * min(1, (room - 0.8) * row / max(text_width(text, size), 1))
            screen.text((start, height), text, colour=colour, size=fitted, align="left")
    return y - lines * row
