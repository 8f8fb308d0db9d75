"""The bar along the bottom of a tile that scrubs through its run. Lengths are in points."""

from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.draw.readouts import MARGIN
from viewer.window.workspace.tile import Tile

_HEIGHT = 58.0  # above the bottom of the tile
_READING = 136.0  # beside the bar, for the number of the tick
_BUTTON = 30.0  # between the two, for play and pause
_HIT_MARGIN = 11.0  # to each side of the bar


def draw(screen: Picture, tile: Tile, *, paused: bool = True) -> None:
    playback, right = tile.playback, screen.visible[2] - MARGIN - _READING - _BUTTON
    film, ink = tile.place_in_film, tile.ink
    _draw_button(screen, right + _BUTTON - 6, paused or bool(film and film.is_held), ink)
    if not (film or playback.can_rewind):
        note = "Too large to rewind: one checkpoint would not fit in 256 MB."
        screen.text((MARGIN, _HEIGHT), note, colour=palette.WARNING, size=12, align="left")
        return
    noun, now = ("frame", film.number) if film else ("tick", tile.scene.tick)
    first, last = _ends(tile)
    share = (now - first) / max(last - first, 1)
    knob = (MARGIN + share * (right - MARGIN), _HEIGHT)
    screen.segments((MARGIN, _HEIGHT), (right, _HEIGHT), 2, palette.LINE)
    screen.segments((MARGIN, _HEIGHT), knob, 2, tile.family.accent)
    screen.discs(knob, 6, ink)
    reading = f"{noun} {now:,} of {last:,}"
    end = (right + _BUTTON + _READING, _HEIGHT)
    size = 12 * min(1, (_READING - 14) / text_width(reading, 12))
    screen.text(end, reading, colour=palette.mix(ink, palette.MUTED, 0.6), size=size, align="right")


def _ends(tile: Tile) -> tuple[int, int]:
    film = tile.place_in_film
    return (1, film.last) if film else (tile.playback.start, tile.playback.end)


def _draw_button(screen: Picture, x: float, paused: bool, ink: palette.Colour) -> None:
    if paused:
        screen.triangles([[(x - 4, _HEIGHT - 6), (x + 7, _HEIGHT), (x - 4, _HEIGHT + 6)]], ink)
    else:
        screen.boxes([(x - 3, _HEIGHT), (x + 4, _HEIGHT)], (3.5, 12), ink)


def is_on_button(tile: Tile, pixel: tuple[float, float]) -> bool:
    left, _, width, _ = tile.camera.viewport
    x = (left + width - pixel[0]) / tile.camera.scale
    return is_under(tile, pixel) and abs(x - MARGIN - _READING - 6) <= _HIT_MARGIN


def is_under(tile: Tile, pixel: tuple[float, float]) -> bool:
    return abs((pixel[1] - tile.camera.viewport[1]) / tile.camera.scale - _HEIGHT) <= _HIT_MARGIN


def tick_at(tile: Tile, pixel: tuple[float, float]) -> int:
    """Or for a film of points, the frame."""
    left, _, width, _ = tile.camera.viewport
    margin, (first, last) = MARGIN * tile.camera.scale, _ends(tile)
    length = width - 2 * margin - (_READING + _BUTTON) * tile.camera.scale
    share = (pixel[0] - left - margin) / max(length, 1)
    return round(first + share * (last - first))
