"""Which scenes are on screen, which are hidden, and where each tile goes."""

import math

from viewer.base.errors import InputError
from viewer.draw.camera import Viewport
from viewer.scene.source import Source
from viewer.scenes.catalogue import FAMILIES, OWN, Family
from viewer.window.workspace.tile import Tile

MOST_TILES = 4


class Tiling:
    """Up to four scenes are on screen, each in a tile. Scenes keep their state while hidden."""

    active: Tile  # the one last chosen or pointed at

    def __init__(self) -> None:
        self.shown: list[Tile] = []
        self._hidden: dict[Source, Tile] = {}
        self._latest: dict[str, Source] = {}  # of each family, by its name

    @property
    def tiles(self) -> list[Tile]:
        return [*self.shown, *self._hidden.values()]

    @property
    def own(self) -> tuple[Source, ...]:
        """The user's own scenes and data that are open."""
        return tuple(dict.fromkeys(tile.source for tile in self.tiles if tile.family is OWN))

    @property
    def menu(self) -> list[tuple[Family, tuple[Source, ...]]]:
        """Every scene that can be shown, by family."""
        built_in = [(family, family.sources) for family in FAMILIES]
        return [*built_in, (OWN, self.own)] if self.own else built_in

    @property
    def driven(self) -> list[Tile]:
        """Where the driving keys go: to every vehicle on screen, or else to the active tile."""
        return [tile for tile in self.shown if tile.family.name == "vehicles"] or [self.active]

    def close(self, tile: Tile | None = None) -> None:
        """Hide a tile, unless it is the only one."""
        tile = tile or self.active
        if len(self.shown) > 1:
            self.shown = [each for each in self.shown if each is not tile]
            self._hidden[tile.source] = tile
            self.active = self.active if self.active in self.shown else self.shown[0]

    def release_all(self) -> None:
        for tile in self.tiles:
            tile.held.clear()

    def release(self, name: str) -> None:
        for tile in self.tiles:
            tile.held.discard(name)

    def _show(self, tile: Tile, beside: bool = False) -> Tile | None:
        """Unless it goes `beside`, `tile` displaces one of its family, or else the active one."""
        shown, displaced = list(self.shown), None
        if beside and len(shown) >= MOST_TILES:
            raise InputError(f"{MOST_TILES} scenes fill the window. Ctrl+W takes one away.")
        self._hidden = {key: each for key, each in self._hidden.items() if each is not tile}
        if beside or not shown:
            shown.append(tile)
        else:
            kin = [each for each in (self.active, *shown) if each.family is tile.family]
            displaced = kin[0] if kin else self.active
            shown[shown.index(displaced)], self._hidden[displaced.source] = tile, displaced
        self.shown = sorted(shown, key=lambda each: [*FAMILIES, OWN].index(each.family))
        self.active, self._latest[tile.family.name] = tile, tile.source
        tile.forget_input()
        return displaced

    def _withdraw(self, tile: Tile, displaced: Tile | None) -> bool:
        """Undo `_show`, and say if that could be done: the window cannot be left empty."""
        if tile in self.shown and displaced and displaced not in self.shown:
            self.shown.remove(tile)
            self._show(displaced, beside=True)
        elif tile in self.shown:
            self.close(tile)
        self._hidden = {key: each for key, each in self._hidden.items() if each is not tile}
        return tile not in self.shown

    def _forget_namesakes(self, tile: Tile) -> None:
        """Drop the hidden runs that `tile` supersedes."""
        self._hidden = {
            key: each
            for key, each in self._hidden.items()
            if each is tile or (each.scene.name, each.family) != (tile.scene.name, tile.family)
        }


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
