"""Words and numbers on a plan, each put where it hides least."""

import numpy as np
import shapely

from viewer.base.arrays import Array
from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.palette import Colour
from viewer.export.swept_path.paper import GREY, SMALL, Box, Paper, shortened

_PLATE: Colour = (*palette.PAPER[:3], 0.85)
_ON_A_LABEL = 100  # the cost of a place that is, where one on the swept ground costs 1
_BADGE_GAPS = (2, 4, 7, 11, 15, 19, 23, 27, 31, 35, 39, 43)
_BEARINGS = np.exp(1j * np.radians([0, 35, -35, 70, -70, 110, -110, 145, -145, 180]))


class Labels:
    """Lengths are millimetres of paper."""

    def __init__(self, paper: Paper, box: Box) -> None:
        self._paper, self._frame = paper, shapely.box(*box).buffer(-0.8)
        self._avoided: list[shapely.Geometry] = []
        self.plates: list[shapely.Geometry] = []

    def avoid(self, shape: shapely.Geometry) -> None:
        shapely.prepare(shape)
        self._avoided.append(shape)

    def reserve(self, plate: shapely.Geometry) -> None:
        self.plates.append(plate)

    def add(
        self, text: str, point: Array, away: Array, size: float, colour: Colour, dot: bool = False
    ) -> None:
        """Text that stands off `point`, in the direction `away` if there is room."""
        half = np.array([text_width(text, size) / 2 + 0.5, 0.65 * size])
        centre = self._spot(point, away, half, (3, 6, 10, 16) if dot else (0.5, 4, 8, 14))
        self._lead(point, colour, dot)
        self._write(text, centre, size, colour)

    def add_badge(self, number: int, point: Array, colour: Colour) -> None:
        centre = self._spot(point, np.array([1.0, -1.0]), np.full(2, 1.8), _BADGE_GAPS)
        self._lead(point, colour, True)
        self._paper.badge(number, centre, colour)

    def add_name(self, name: str, shape: shapely.Geometry) -> None:
        """On an obstacle that is large enough, and otherwise beside it, if there is room."""
        shape = shapely.make_valid(shape)
        if shapely.is_empty(shape):
            return
        text = shortened(name, SMALL, 36)
        half = np.array([text_width(text, SMALL) / 2 + 0.5, 0.65 * SMALL])
        point = shapely.get_coordinates(shape.point_on_surface())[0]
        if isinstance(shape, shapely.LineString):
            point = shapely.get_coordinates(shape.interpolate(0.5, normalized=True))[0]
        plate = shapely.box(*point - half, *point + half)
        if shape.contains(plate) and not self._costs(np.array([plate]))[0]:
            self.reserve(plate)
            self._paper.text(text, point + np.array([0, 0.36 * SMALL]), SMALL, GREY, "center")
            return
        centre = self._spot(point, np.array([0.0, -1.0]), half, (1.5, 3.5, 7))
        if self._costs(np.array([plate := self.plates.pop()]))[0] < _ON_A_LABEL:
            self.reserve(plate)
            self._lead(point, GREY, False)
            self._write(text, centre, SMALL, GREY)

    def _spot(self, point: Array, away: Array, half: Array, gaps: tuple[float, ...]) -> Array:
        """The best place for the middle of a plate, which is then reserved."""
        ways = np.exp(1j * np.angle(away @ (1, 1j))) * _BEARINGS
        across = np.column_stack([ways.real, ways.imag])
        reach = np.clip(2 * across, -1, 1) * half
        centres = np.concatenate([point + reach + gap * across for gap in gaps])
        plates = shapely.box(*(centres - half).T, *(centres + half).T)
        best = self._costs(plates).argmin()
        self.reserve(plates[best])
        return centres[best]

    def _costs(self, plates: Array) -> Array:
        costs = 10 * _ON_A_LABEL * ~shapely.contains(self._frame, plates)
        overlaps, _ = shapely.STRtree(self.plates).query(plates)
        costs += _ON_A_LABEL * np.bincount(overlaps, minlength=len(plates))
        for shape in self._avoided:
            costs += shapely.intersects(shape, plates)
        return costs

    def _lead(self, point: Array, colour: Colour, dot: bool) -> None:
        """A line from `point` to the latest plate."""
        low, high = np.reshape(shapely.bounds(self.plates[-1]), (2, 2))
        end = np.clip(point, low + 0.7, high - 0.7)
        if dot:
            self._paper.areas(shapely.Point(point).buffer(0.5), colour)
        self._paper.lines([(point, end)], colour, 0.13)

    def _write(self, text: str, centre: Array, size: float, colour: Colour) -> None:
        self._paper.areas(self.plates[-1], _PLATE)
        self._paper.text(text, centre + np.array([0, 0.36 * size]), size, colour, "center")
