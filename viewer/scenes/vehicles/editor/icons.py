"""The tools' icons."""

from viewer.draw import palette
from viewer.draw.palette import mix
from viewer.scenes.editing.widgets import Icon

_WALL = mix(palette.CONCRETE, palette.PANEL, 0.3)
_LEAF = mix(palette.LEAVES, palette.GOOD, 0.25)
ICONS: dict[str, Icon] = {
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
    "route": [
        (-3.5 - 2j, 10, 1.6, 0, 55, palette.SNOW),
        (3.5 + 3j, 10, 1.6, 0, 15, palette.SNOW),
        *((at, 5, 5, 2.5, 0, palette.VEHICLES) for at in (-6.5 - 6j, -1 + 2j, 8 + 4j)),
    ],
    "area": [(0, 18, 14, 2, 0, palette.CHAINS), (0, 15, 11, 1, 0, palette.SURFACE)],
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
