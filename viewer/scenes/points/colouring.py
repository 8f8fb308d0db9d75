"""What colours the points: their own colours, a key of categories, or a ramp over a range."""

import colorsys
import heapq
import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.values import fold
from viewer.draw.colours import as_colours, as_ramp
from viewer.pointsets import elements
from viewer.pointsets.pointset import AXES, PointSet, Up, frozen
from viewer.pointsets.sources import Film
from viewer.pointsets.summary import distinct_values

RGB, NONE = "rgb", "none"
RAMPS = {
    "ocean": ("#5f7bff", "#4fc3f0", "#4fd6c0", "#c8ec8c", "#ffd166"),
    "ember": ("#3b3fb0", "#8a46c8", "#e0569a", "#ff9a57", "#fff1b8"),
}
PLAIN = "#4fc3f0"
LARGEST = 1e150  # of the numbers on a scale, so that their differences and ratios are finite
UNKNOWN = "#6c7892"  # for a point that lacks the attribute

_DISTINCT = ("#4fa3f7", "#ffa23e", "#4fd68a", "#f0566a", "#b48cff", "#f5dd4a",
             "#3fd9dc", "#ff8fd0", "#a9744a", "#b8c2d4", "#9ac13c", "#5a5fd8")  # fmt: skip
_LAND = {
    "never classified": "#8d96a8",
    "unclassified": "#b8c2d4",
    "ground": "#b98a5a",
    "low vegetation": "#b5dd6e",
    "medium vegetation": "#62c370",
    "high vegetation": "#23945c",
    "building": "#f0566a",
    "low noise": "#e58cff",
    "water": "#4fa3f7",
    "road": "#59657f",
    "bridge deck": "#f5dd4a",
}
_SPECIES = ("element", "species", "typelabel", "type", "Z", "group")  # what tells atoms apart
_CODE_NAME = re.compile("type|class|species|label|category|cluster|segment|kind|group")
_FEW, _MANY = 12, 256  # whole numbers that are categories: under any name, and under a code's name
_MOST_REMEMBERED = 10_000  # categories of a live source
_GOLDEN = (math.sqrt(5) - 1) / 2
_FAR = 5  # times the spread of the middle four fifths, beyond which a value is an outlier
_WIDE = 100  # the ratio of a snapshot's ends, beyond which its scale is logarithmic
_LIVE_ROOM = 0.15  # of a live range, that is added at an end which the values have passed


@dataclass(frozen=True)
class Scale:
    """The range of a quantity that is a number."""

    low: float
    high: float
    is_logarithmic: bool

    def warp(self, values: Any) -> Any:
        """Onto a line. Zero and what is below it lie far under any logarithmic range."""
        if not self.is_logarithmic:
            return values
        return np.log10(np.maximum(values, 1e-300, dtype=float))

    def share_of(self, values: Any) -> Any:
        """How far along the range each value is."""
        low, high = self.warp(self.low), self.warp(self.high)
        return np.subtract(self.warp(values), low, dtype=float) / (high - low)

    def with_ends(self, low: float | None, high: float | None) -> "Scale":
        """An end that is left to us keeps clear of one that is given."""

        def beyond(end: float, direction: int) -> float:
            if self.is_logarithmic:
                return end * 10.0**direction
            return end + direction * max(self.high - self.low, abs(end) / 1e6)

        if low is None:
            low = self.low if high is None or high > self.low else beyond(high, -1)
        if high is None:
            high = self.high if low < self.high else beyond(low, 1)
        return replace(self, low=low, high=high)

    def steadied(self, old: "Scale | None") -> "Scale":
        """For live data: it holds still until the values pass its ends, or shrink far within it."""
        if not isinstance(old, Scale) or old.is_logarithmic != self.is_logarithmic:
            return self
        first, last = old.share_of([self.low, self.high])
        if min(last, 1) - max(first, 0) < 0.05:
            return self
        if first >= -0.02 and last <= 1.02:
            return old
        room = 0 if self.is_logarithmic else _LIVE_ROOM * (self.high - self.low)
        low = old.low if first >= -0.02 else self.low - room
        high = old.high if last <= 1.02 else self.high + room
        return replace(self, low=max(low, 0) if min(self.low, old.low) >= 0 else low, high=high)


class Categories:
    """A colour for each distinct value. One that turns up late takes the next colour."""

    def __init__(self, labels: Mapping[int, str], *, of_atoms: bool, of_names: bool) -> None:
        self._labels, self._of_atoms, self.of_names = labels, of_atoms, of_names
        self._colours: dict[Any, Array] = {}
        self._unused = itertools.cycle(_category_colours())

    def add(self, values: Array) -> None:
        for value in distinct_values(values)[0].tolist():
            if value not in self._colours and value == value:
                label = str(self._labels.get(value, value))
                known = elements.COLOURS.get(label.capitalize()) if self._of_atoms else None
                known = known or (_LAND.get(label) if self._labels else None)
                self._colours[value] = _as_bytes(known) if known else next(self._unused)

    def can_take(self, newer: "Categories") -> bool:
        """Whether it may go on in place of a newer one. A loop can make up values for ever."""
        return self.of_names == newer.of_names and len(self._colours) <= _MOST_REMEMBERED

    def colours_of(self, points: PointSet, name: str) -> Array:
        values = points.values(name)
        if (values.dtype.kind == "U") != self.of_names:
            raise _changed_type(name)
        self.add(values)
        known = sorted(self._colours)
        table = np.array([*map(self._colours.get, known), _as_bytes(UNKNOWN)])
        keys, colours = np.array(known), np.empty((len(values), 3), "u1")
        for rows in points.blocks():
            np.take(table, np.searchsorted(keys, values[rows]), axis=0, out=colours[rows])
        return frozen(colours)

    def key(self, most: int) -> tuple[list[tuple[str, Array]], int]:
        """The first names with their colours, and how many more there are."""
        firsts = heapq.nsmallest(most, self._colours)
        rows = [(self._name(value), self._colours[value]) for value in firsts]
        return rows, len(self._colours) - len(rows)

    def _name(self, value: Any) -> str:
        text = f"{value:g}" if isinstance(value, float) else str(value)
        label = self._labels.get(value)
        return text if label is None else label if self._of_atoms else f"{text}  {label}"


@cache
def _category_colours() -> Array:
    """Those that mean nothing in themselves. Steps of the golden ratio keep hues furthest apart."""
    others = [
        colorsys.hsv_to_rgb(n * _GOLDEN % 1, 0.45 + 0.2 * (n % 3), 0.95 - 0.25 * (n % 2))
        for n in range(len(_DISTINCT), _MANY)
    ]
    return np.vstack([*map(_as_bytes, _DISTINCT), np.rint(np.multiply(others, 255))]).astype("u1")


def _changed_type(name: str) -> InputError:
    return InputError(f"{name} holds names in some frames, and numbers in others.")


def _as_bytes(colour: Any) -> Array:
    return np.rint(as_colours(colour)[:3] * 255).astype("u1")


def ramp_named(name: str) -> Array:
    """One of ours, a matplotlib colour map, or colours with commas between them."""
    try:
        return as_ramp(RAMPS.get(fold(name)) or (name.split(",") if "," in name else name.strip()))
    except ValueError:
        raise InputError(
            f"ramp cannot be {quoted(name)}. It takes {', '.join(RAMPS)}, a colour map of "
            "matplotlib such as viridis, or colours such as navy,white,red."
        ) from None


def species_of(points: PointSet) -> str | None:
    return next((name for name in _SPECIES if name in points.attributes), None)


def usual_colour(points: PointSet, up: Up) -> str:
    """What points are coloured by if nothing is said."""
    if points.colours is not None:
        return RGB
    if points.kind == "atoms" and (species := species_of(points)):
        return species
    if points.kind == "snapshot":
        return next(filter(points.has, ("NumberDensity", "Density", "Densities")), "z")
    if points.is_flat:
        return next(iter(points.attributes), NONE)
    return "y" if up == "y" and points.kind == "scan" else "z"


def scheme_for(
    film: Film, name: str, *, log: bool | None, wants_ramp: bool
) -> Scale | Categories | None:
    """How a quantity is shown, judged by a film's samples. None if they lack it."""
    samples = [sample for sample, count in film.samples if count and sample.has(name)]
    if not samples:
        return None
    first, columns = samples[0], [sample.values(name) for sample in samples]
    name = first.named(name)
    of_names = columns[0].dtype.kind == "U"
    values = np.concatenate([each for each in columns if (each.dtype.kind == "U") == of_names])
    if _are_categories(name, values, wants_ramp or bool(log)):
        labels = first.labels.get(name, {})
        categories = Categories(labels, of_atoms=first.kind == "atoms", of_names=of_names)
        categories.add(values)
        return categories
    values = values.astype(float)
    values = values[np.abs(values) < LARGEST]
    if log is None:
        low, high = _robust_range(values[values > 1 / LARGEST])
        is_wide = bool((values >= 0).all()) and high > _WIDE * low > 0
        log = first.kind == "snapshot" and name not in AXES and is_wide
    if log:
        low, high = (10.0**each for each in _robust_range(np.log10(values[values > 1 / LARGEST])))
        return Scale(low, high, True) if high / low > 1 + 1e-9 else Scale(low / 10, low * 10, True)
    low, high = _robust_range(values)
    room = 0 if high - low > 1 / LARGEST else abs(low) / 2 if abs(low) > 1 / LARGEST else 1
    return Scale(low - room, high + room, False)


def _are_categories(name: str, values: Array, wants_ramp: bool) -> bool:
    if values.dtype.kind == "U":
        return True
    is_code = name in _SPECIES or bool(_CODE_NAME.search(fold(name)))
    if wants_ramp or name in AXES or (values.dtype.kind == "f" and not is_code):
        return False
    found = distinct_values(values[values == values])[0]
    is_repeated = len(found) <= min(_FEW, len(values) / 2) or values.dtype.kind == "b"
    return bool((len(found) <= _MANY if is_code else is_repeated) and (found % 1 == 0).all())


def _robust_range(values: Array) -> tuple[float, float]:
    """The first and the last percentile, of the values that are not far outliers."""
    if not len(values):
        return 0.0, 0.0
    low, high = np.percentile(values, (10, 90), method="nearest")
    if reach := _FAR * (high - low):
        values = values[(values >= low - reach) & (values <= high + reach)]
    low, high = np.percentile(values, (1, 99), method="nearest").tolist()
    return (low, high) if low < high else (float(values.min()), float(values.max()))


def shares_of(points: PointSet, name: str, scale: Scale) -> Array:
    """Each point's place along a scale, which float32 holds whatever the quantity's own size."""
    shares = np.empty(len(points), "f4")
    for rows in points.blocks():
        values = points.values(name, rows)
        if values.dtype.kind == "U":
            raise _changed_type(name)
        with np.errstate(over="ignore", invalid="ignore"):
            np.clip(scale.share_of(values), -1e30, 1e30, out=shares[rows])
    return frozen(shares)


def atom_diameters(points: PointSet) -> Array | None:
    """In the data's own unit, where they are stated or the elements are known."""
    for name, factor in (("radius", 2), ("diameter", 1)):
        if points.has(name) and (values := points.values(name)).dtype.kind in "fiu":
            return values * float(factor)
    if (species := species_of(points)) is None:
        return None
    found, places = np.unique(points.values(species), return_inverse=True)
    labels = points.labels.get(species, {})
    symbols = [elements.element_of(str(labels.get(each, each))) for each in found.tolist()]
    if not all(symbols) or points.unit not in ("Å", "nm", ""):
        return None
    radii = np.array([elements.RADII[each or ""] for each in symbols])
    return (2 * radii * (0.1 if points.unit == "nm" else 1))[places]
