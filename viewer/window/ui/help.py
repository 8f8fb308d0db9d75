"""The help card: the present scene and its own keys, then the window's. Lengths are in points."""

import math
import re

from viewer.base.typeface import text_width, wrap
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.draw.readouts import draw_card
from viewer.window.keys import BINDINGS, scene_help, setting_keys
from viewer.window.workspace.tile import Tile

# In rows, each of which is as high as the window allows.
_KEYS, _MEANINGS, _PADDING = 6.2, 13.0, 1.2
_TALLEST_ROW = 23.0
_TYPE = 0.6  # of a row

Rows = list[tuple[str, str]]


def draw_help(screen: Picture, tile: Tile, *, tiles: int = 1, is_remote: bool = False) -> None:
    """In two columns or in one, whichever can be set larger."""
    _, _, width, height = screen.visible
    settings = _setting_rows(tile)
    own = _own_rows(tile, {key for key, _ in settings})
    general = _general_rows(tile, [*own, *settings], tiles, is_remote)

    def layout(columns: int) -> tuple[float, int, float, float, tuple[str, ...], Rows]:
        inside = columns * (_KEYS + _MEANINGS)
        summary = wrap(tile.source.summary, 1.1 * _TYPE, inside)[:3]
        explained = [
            ("" if number else key, line)
            for key, meaning in settings
            for number, line in enumerate(wrap(meaning, _TYPE, inside - _KEYS - 0.8)[:3])
        ]
        lines = sum(math.ceil(len(rows) / columns) for rows in (own, general))
        across, down = inside + 2 * _PADDING, len(summary) + len(explained) + lines + 5.6
        row = min(_TALLEST_ROW, (height - 16) / down, (width - 16) / across)
        return max(row, 1), columns, across, down, summary, explained

    row, columns, across, down, summary, explained = max(layout(1), layout(2))
    left, top = (width - across * row) / 2, (height + down * row) / 2
    screen.boxes((width / 2, height / 2), (across * row, down * row), palette.NIGHT, corner=8)
    draw_card(screen, left, height - top, width - left, top)
    x, y, size = left + _PADDING * row, top - 1.5 * row, _TYPE * row
    screen.text((x, y), tile.scene.name, colour=tile.family.accent, size=1.6 * size, align="left")
    y -= 0.2 * row
    for line in summary:
        y -= row
        screen.text((x, y), line, size=1.1 * size, align="left")
    y = _draw_rows(screen, own, columns, x, y - 0.4 * row, row)
    y = _draw_rows(screen, explained, 1, x, y, row, across - 2 * _PADDING - _KEYS) - row
    screen.lines((x, y), (width - x, y), palette.LINE, width=1)
    screen.text(
        (x, y - row), "The window", colour=tile.family.accent, size=1.1 * size, align="left"
    )
    _draw_rows(screen, general, columns, x, y - 1.2 * row, row)


def _setting_rows(tile: Tile) -> Rows:
    """The letters that step a setting which this scene has, each with that setting's help."""
    shared = {
        key: command
        for binding in BINDINGS
        for key, command in binding.commands.items()
        if command[0] == "cycle"
    }
    rows = []
    for key, name in (setting_keys(tile.scene) | {k: c[1] for k, c in shared.items()}).items():
        wanted = shared[key][2] if len(shared.get(key, ())) > 2 else ()
        if (declared := tile.offered.get(name)) and set(wanted) <= set(declared.choices or ()):
            title = " ".join([*wanted[:1], name.replace("_", " ")])
            sentence = declared.help.rstrip(".")
            meaning = re.sub(r"^[A-Z](?=[a-z ])", lambda first: first[0].lower(), sentence)
            rows.append((key, f"{title}: {meaning}" if meaning else title))
    return rows


def _own_rows(tile: Tile, explained: set[str]) -> Rows:
    """The scene's other inputs. W, A, S and D do whatever the arrows do."""
    rows = [
        ("Arrows, WASD" if keys == "Arrows" else keys, meaning)
        for keys, meaning in scene_help(tile.scene)
        if keys not in explained
    ]
    if declared := tile.source.offered_count:
        change = "double or halve the" if tile.scene.count_doubles else "more or fewer"
        rows = [each for each in rows if "+" not in each[0].split()]
        rows.append(("+ −", f"{change} {declared.name.replace('_', ' ')}"))
    return rows


def _general_rows(tile: Tile, own: Rows, tiles: int, is_remote: bool) -> Rows:
    """The window's keys that work in this scene, and that it has not taken for itself."""
    has = {
        "nothing": True,
        "scene": False,
        "count": tile.source.offered_count is not None and not is_remote,  # F5 reloads a page
        "time": not tile.is_figure or tile.place_in_film is not None,
        "orbit": tile.camera.turns and not tile.is_figure,
        "tiles": tiles > 1,
    }
    taken = {keys for keys, meaning in own if keys != "Drag" or meaning == "orbit"}
    return [(it.shown, it.does) for it in BINDINGS if has[it.needs] and it.shown not in taken]


def _draw_rows(
    screen: Picture,
    rows: Rows,
    columns: int,
    x: float,
    y: float,
    row: float,
    wide: float = _MEANINGS,
) -> float:
    """Returns the height of the last line."""
    lines, size = -(-len(rows) // columns), _TYPE * row
    for number, (keys, meaning) in enumerate(rows):
        column, line = divmod(number, lines)
        left, height = x + column * (_KEYS + _MEANINGS) * row, y - (line + 1) * row
        for text, start, room, colour in (
            (keys, left, _KEYS, palette.TEXT),
            (meaning, left + _KEYS * row, wide, palette.MUTED),
        ):
            fitted = size * min(1, (room - 0.8) * row / max(text_width(text, size), 1))
            screen.text((start, height), text, colour=colour, size=fitted, align="left")
    return y - lines * row
