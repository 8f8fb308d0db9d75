"""Lines, areas and words on a matplotlib figure, in millimetres from the top left of the page."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely
from numpy.typing import ArrayLike

from viewer.base.arrays import Array
from viewer.base.typeface import text_width, wrap
from viewer.draw import palette
from viewer.draw.palette import INK, Colour
from viewer.export.swept_path.sizes import PAPERS
from viewer.vehicles.model.sites import one_line, pieces_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

POINTS = 72 / 25.4  # in a millimetre
Box = tuple[float, float, float, float]  # left, top, right, bottom


def tint(colour: Colour, share: float) -> Colour:
    red, green, blue, opacity = palette.mix(palette.PAPER, colour, share)
    return red, green, blue, opacity


GREY, FAINT = tint(INK, 0.62), tint(INK, 0.16)
SMALL, TEXT = 2.0, 2.4  # sizes of type


@dataclass(frozen=True, eq=False)
class Runs:
    """Many lines in two arrays, as a large site has a hundred thousand."""

    points: Array  # (n, 2)
    owners: Array  # the line that each is on

    @classmethod
    def joining(cls, lines: Iterable[ArrayLike]) -> "Runs":
        arrays = [np.empty((0, 2)), *(np.asarray(each, dtype=float) for each in lines)]
        owners = np.repeat(np.arange(len(arrays)), list(map(len, arrays)))
        return cls(np.concatenate(arrays), owners)


class Paper:
    """What is drawn later covers what was drawn earlier. A `name` becomes an SVG group's id.

    On paper larger than A4 all is drawn `zoom` times larger, so its `size` is less than the truth.
    """

    def __init__(self, figure: "Figure", name: str) -> None:
        width, height, self.zoom = PAPERS[name]
        self.name, self.size = name, (width / self.zoom, height / self.zoom)
        self._figure, self.points = figure, POINTS * self.zoom
        self._axes = figure.add_axes((0, 0, 1, 1), xlim=(0, self.size[0]), ylim=(self.size[1], 0))
        self._axes.set_axis_off()

    def lines(
        self,
        runs: Runs | Iterable[ArrayLike],
        colour: Colour = INK,
        width: float = 0.18,
        dashes: Sequence[float] = (),
        name: str | None = None,
    ) -> None:
        style = (0, [each / width for each in dashes]) if dashes else "solid"
        lines = runs if isinstance(runs, Runs) else Runs.joining(runs)
        self._add(lines, False, name, fill=False, ec=colour, lw=width * self.points, ls=style)

    def areas(
        self,
        shapes: Any,
        fill: Colour | None,
        edge: Colour | None = None,
        width: float = 0.18,
        name: str | None = None,
    ) -> None:
        """The polygons among shapely geometries."""
        rings = shapely.get_rings(shapely.orient_polygons(parts_of(shapes, 2)))
        colours = {"fc": fill or "none", "ec": edge or "none"}
        self._add(runs_of(rings), True, name, lw=width * self.points, **colours)

    def box(self, box: Box, width: float = 0.18) -> None:
        self.areas(shapely.box(*box), None, INK, width)

    def text(
        self,
        text: str,
        at: ArrayLike,
        size: float = TEXT,
        colour: Colour = INK,
        align: str = "left",
        rotation: float = 0,
        within: Box | None = None,
    ) -> None:
        """One line, with `at` on its baseline."""
        x, y = np.asarray(at).tolist()
        style = {"ha": align, "rotation": rotation, "rotation_mode": "anchor", "zorder": 1}
        words = self._axes.text(x, y, one_line(text), size=size * self.points, color=colour)
        words.set(**style)
        if within:
            from matplotlib.transforms import Bbox, TransformedBbox

            frame = Bbox.from_extents(*within)
            words.set(clip_on=True, clip_box=TransformedBbox(frame, self._axes.transData))

    def paragraph(self, text: str, box: Box, size: float = TEXT, colour: Colour = INK) -> float:
        """As many lines as the box holds. Returns the bottom of the last."""
        left, y, right, bottom = box
        lines, room = wrap(one_line(text), size, right - left), int((bottom - y) / (1.35 * size))
        for number, line in enumerate(lines[: max(room, 0)], 1):
            y += 1.35 * size
            is_cut = number == room < len(lines)
            self.text(f"{line[:-2]}…" if is_cut else line, (left, y - 0.3 * size), size, colour)
        return y

    def badge(self, number: int, at: ArrayLike, colour: Colour) -> None:
        x, y = np.asarray(at)
        self.areas(shapely.Point(x, y).buffer(1.7), colour, palette.PAPER, 0.2)
        size = 1.95 if number < 100 else 1.45
        self.text(str(number), (x, y + 0.36 * size), size, palette.PAPER, "center")

    def plot(self, box: Box) -> "Axes":
        left, top, right, bottom = np.reshape(np.reshape(box, (2, 2)) / self.size, 4)
        return self._figure.add_axes((left, 1 - bottom, right - left, bottom - top))

    def _add(self, runs: Runs, closed: bool, name: str | None, **style: Any) -> None:
        from matplotlib.patches import PathPatch
        from matplotlib.path import Path

        if len(runs.points):
            codes = np.full(len(runs.points), Path.LINETO)
            codes[np.diff(runs.owners, append=-1) != 0] = Path.CLOSEPOLY if closed else Path.LINETO
            codes[np.diff(runs.owners, prepend=-1) != 0] = Path.MOVETO
            patch = PathPatch(Path(runs.points, codes), joinstyle="round", gid=name, **style)
            self._axes.add_artist(patch)


def parts_of(shapes: Any, dimensions: int) -> Array:
    """The points (0), lines (1) or polygons (2) that geometries are made of."""
    parts, _ = pieces_of(np.array(shapes, dtype=object).ravel())
    return parts[shapely.get_dimensions(parts) == dimensions]


def runs_of(lines: Array) -> Runs:
    return Runs(*shapely.get_coordinates(lines, return_index=True))


def shortened(text: str, size: float, width: float) -> str:
    """On one line, and without the name of the file that CAD puts before a bound layer's."""
    text = re.sub(r"^\S+\$\d+\$(?=.)", "", one_line(text)[:200])
    while len(text) > 1 and text_width(text, size) > width:
        text = f"{text[:-2]}…"
    return text


def round_up(value: float, steps: Sequence[float] = (1, 2, 5)) -> float:
    """The least of `steps` times a power of ten that is no less than `value`."""
    decade = 10.0 ** math.floor(math.log10(value))
    return decade * next(step for step in (*steps, 10) if step * decade >= value)


def figure(value: float) -> str:
    return f"{value:z.10g}".replace("-", "−")
