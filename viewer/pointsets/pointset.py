"""One frame of points: where they are, their colours, and their named attributes."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.values import choose, fold

AXES = ("x", "y", "z")
MOST_POINTS = 2**31 - 1  # in a frame

Kind = Literal["points", "scan", "atoms", "snapshot"]
Up = Literal["y", "-y", "z"]
Triple = tuple[float, float, float]
Rows = slice | Array
Loader = Callable[[slice], Mapping[str, Array]]  # reads some rows of one attribute, or of several

_ALL = slice(None)
_BLOCK = 2**16  # rows
_VECTOR_NAMES = {"v": "velocity", "f": "force", "n": "normal"}  # as in vx, vy and vz


def frozen(array: Array) -> Array:
    """An array of our own, made read-only with its bases, so that it is uploaded only once."""
    link: object = array
    while isinstance(link, np.ndarray):
        link.flags.writeable = False
        link = link.base
    return array


class Attributes(Mapping[str, Array]):
    """Arrays by name. One that is given as a Loader stays in its file until it is asked for."""

    def __init__(self, columns: Mapping[str, Array | Loader]) -> None:
        self._columns = dict(columns)

    def __getitem__(self, name: str) -> Array:
        column = self._columns[name]
        if not callable(column):
            return column
        loaded = {key: frozen(array) for key, array in column(_ALL).items()}
        self._columns.update(loaded)
        return loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"<attributes {', '.join(self)}>"

    def part(self, which: Array) -> "Attributes":
        """Some rows. It keeps nothing else in memory, unless an attribute is still in its file."""

        def load(name: str, rows: slice) -> dict[str, Array]:
            return {name: self[name][which[rows]]}

        return Attributes(
            {
                name: partial(load, name) if callable(column) else frozen(column[which])
                for name, column in self._columns.items()
            }
        )

    def row(self, index: int) -> dict[str, Any]:
        """Every attribute of one point, reading no more of the file than that."""
        row: dict[str, Any] = {}
        for name, column in self._columns.items():
            if not callable(column):
                row[name] = column[index]
            elif name not in row:
                row |= {key: each[0] for key, each in column(slice(index, index + 1)).items()}
        return {name: row[name] for name in self._columns}


class Box(NamedTuple):
    """The cell of a simulation."""

    origin: Array
    edges: Array  # three vectors, as rows

    @property
    def corners(self) -> Array:
        """Corner k lies along edge j if bit j of k is set."""
        return self.origin + (np.arange(8)[:, np.newaxis] >> np.arange(3) & 1) @ self.edges


class Grid(NamedTuple):
    """Positions that are whole multiples of `step` from `offset`, as a LAS file's are.

    They are stored as (position − origin) × stretch. That fits float32, which halves their memory,
    and rounding to the grid gives back every digit.
    """

    origin: Triple
    step: Triple
    offset: Triple


@dataclass(frozen=True, eq=False, repr=False)
class PointSet:
    """`positions` is (n, 3), each of `attributes` has n rows, and `colours` is uint8 or None."""

    stored: Array  # the positions themselves, unless there is a grid
    attributes: Attributes = field(default_factory=lambda: Attributes({}))
    colours: Array | None = None
    _: KW_ONLY
    kind: Kind = "points"
    is_flat: bool = False  # it was given no z
    up: Up | None = None  # if its source says
    unit: str = ""  # of length, after the stretch
    stretch: Triple = (1.0, 1.0, 1.0)  # what brings the three axes to one unit
    grid: Grid | None = None
    box: Box | None = None
    labels: Mapping[str, Mapping[int, str]] = field(default_factory=dict)  # of attributes' codes
    caption: str = ""  # such as a frame's time
    notes: tuple[str, ...] = ()  # what had to be guessed

    def __len__(self) -> int:
        return len(self.stored)

    def __repr__(self) -> str:
        return f"<{len(self):,} points, with {', '.join(self.attributes) or 'no attributes'}>"

    @cached_property
    def positions(self) -> Array:
        """In the file's own coordinates."""
        return frozen(self.positions_of(_ALL)) if self.grid else self.stored

    def part(self, rows: Array) -> "PointSet":
        """A copy of some of its points."""
        stored, attributes = frozen(self.stored[rows]), self.attributes.part(rows)
        colours = None if self.colours is None else frozen(self.colours[rows])
        return replace(self, stored=stored, attributes=attributes, colours=colours)

    def blocks(self) -> Iterator[slice]:
        """Its rows in stretches that fit the cache, for work that would need large temporaries."""
        return (slice(first, first + _BLOCK) for first in range(0, len(self), _BLOCK))

    def positions_of(self, rows: Rows) -> Array:
        if not self.grid:
            return self.stored[rows]
        return np.stack([self._coordinate(axis, rows) for axis in range(3)], axis=-1)

    def _coordinate(self, axis: int, rows: Rows) -> Array:
        if not self.grid:
            return self.stored[rows, axis]
        origin, step, offset = (each[axis] for each in self.grid)
        steps = np.divide(self.stored[rows, axis], step * self.stretch[axis], dtype=float)
        steps += (origin - offset) / step
        np.rint(steps, out=steps)
        steps *= step
        steps += offset
        return steps

    @cached_property
    def _split_vectors(self) -> dict[str, list[str]]:
        """Attributes such as vx, vy and vz, under one name."""
        by_folded, vectors = {fold(name): name for name in self.attributes}, {}
        for folded, name in by_folded.items():
            parts = [by_folded.get(folded[:-1] + axis, "") for axis in AXES]
            stem = _VECTOR_NAMES.get(folded[:-1], name[:-1].rstrip("_ .:"))
            if folded.endswith("x") and all(parts) and stem and fold(stem) not in by_folded:
                vectors[stem] = parts
        return vectors

    @property
    def quantities(self) -> list[str]:
        """The names that `values` takes, leaving out the components of vectors."""
        return list(dict.fromkeys([*AXES, *self.attributes, *self._split_vectors]))

    def named(self, name: str) -> str:
        """The quantity that `name` spells, in any letter case. `force.x` is a component."""
        if name in (known := self.quantities):
            return name
        component = re.fullmatch(r"(.+)\.([xyz]|\d{1,3})", fold(name))
        if component and fold(name) not in map(fold, known):
            return f"{choose(component[1], self.attributes, 'attribute')}.{component[2]}"
        spaced = {each.replace(" ", "_"): each for each in known}
        return spaced[choose(name.strip().replace(" ", "_"), spaced, "attribute")]

    def has(self, name: str) -> bool:
        """Whether `values` takes this name. Nothing is read to find out."""
        try:
            self.named(name)
        except InputError:
            return False
        return True

    def is_vector(self, name: str) -> bool:
        return name in self._split_vectors or (
            name in self.attributes and self.attributes[name].ndim > 1
        )

    def values(self, name: str, rows: Rows = _ALL) -> Array:
        """One value a point, of an axis or an attribute. A vector gives its length."""
        name = self.named(name)
        if name in AXES:
            return self._coordinate(AXES.index(name), rows)
        if name in self._split_vectors:
            return _lengths([self.attributes[part][rows] for part in self._split_vectors[name]])
        if name in self.attributes:
            column = self.attributes[name][rows]
            if column.ndim > 1 and column.dtype.kind == "U":
                return column[:, 0]
            return column if column.ndim == 1 else _lengths(list(column.T))
        vector, _, part = name.rpartition(".")
        column = self.attributes[vector][rows]
        width = column.shape[1] if column.ndim > 1 else 0
        parts = [*AXES[:width], *map(str, range(width))]
        part = choose(part, parts, f"component of {vector}")
        return column[:, AXES.index(part) if part in AXES else int(part)]


def _lengths(components: list[Array]) -> Array:
    lengths = np.zeros(len(components[0]), np.result_type(*components, "f4"))
    with np.errstate(over="ignore", invalid="ignore"):
        for component in components:
            np.hypot(lengths, component, out=lengths)
    return lengths
