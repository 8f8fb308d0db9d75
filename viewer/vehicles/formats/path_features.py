"""A path that is drawn: the lines on one layer of a DXF or GeoJSON file, joined end to end."""

from dataclasses import dataclass, replace

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError, quoted
from viewer.base.lazy_shapely import shapely
from viewer.vehicles.formats.features import Drawing, Feature, tally
from viewer.vehicles.formats.path_words import gear_of
from viewer.vehicles.model.sites import one_line
from viewer.vehicles.swept_path.denoising import STILL
from viewer.vehicles.swept_path.paths import DOUBLES_BACK, GivenPath
from viewer.vehicles.swept_path.routes import AXLES, axle_named

_MOST_PIECES = 20_000
_GEAR_ADVICE = "give each line a direction property, or give a CSV file with that column"


@dataclass(frozen=True, eq=False)
class _Piece:
    points: Array  # complex
    gear: int
    is_directed: bool
    is_dashed: bool

    def turned(self) -> "_Piece":
        return replace(self, points=self.points[::-1])


def path_features(drawing: Drawing, layer: str | None) -> list[Feature]:
    """Those that make the path: on `layer`, or on the one layer that has any lines."""
    on_layer = drawing.features
    if layer is not None:
        name = drawing.layer(layer)
        on_layer = [each for each in on_layer if each.layer == name]
    elif routes := [each for each in on_layer if each.axle in AXLES and each.layer == "route"]:
        on_layer = routes  # of an overlay of our own
    courses = [each for each in on_layer if each.course is not None and not each.kerb]
    kinds = shapely.get_dimensions([each.course for each in courses])
    chosen = [each for each, kind in zip(courses, kinds, strict=True) if kind == kinds.max()]
    if not chosen:
        where = "" if layer is None else f" on layer {quoted(layer)}"
        raise InputError(f"{drawing.source.name} has no lines{where}. Draw the path as a line.")
    layers = {each.layer for each in chosen}
    if len(layers) > 1:
        counts = {
            name or "unnamed": sum(each.layer == name for each in chosen)
            for name in sorted(layers)[:50]
        }
        raise InputError(
            f"{drawing.source.name} has lines on several layers: {tally(counts)}. Name the "
            "path's with --layer."
        )
    return chosen


def drawn_path(drawing: Drawing, features: list[Feature]) -> GivenPath:
    """It runs the way that its first line was drawn. Points are taken in the file's order."""
    pieces = [
        _Piece(
            shapely.get_coordinates(part) @ (1, 1j),
            _gear_of(drawing, each),
            each.is_directed,
            bool(each.is_dashed),
        )
        for each in features
        for part in shapely.get_parts(shapely.get_parts(each.course))
    ]
    notes = drawing.source.notes
    if any(len(each.points) > 1 for each in pieces):
        pieces = _joined(drawing, [each for each in pieces if len(each.points) > 1])
    points = np.concatenate([each.points for each in pieces])
    gears = np.repeat([each.gear for each in pieces], [len(each.points) for each in pieces])
    if features[0].is_dashed is not None:
        gears, note = _gears_as_drawn(pieces, points)
        notes += (note,) if note else ()
    if len(pieces) > 1 or not pieces[0].is_directed:
        start = drawing.coordinates.describe((points[0].real, points[0].imag))
        notes += (f"The path starts at {start}. To start at its other end, draw it from there.",)
    pairs = np.column_stack([points.real, points.imag])
    doubts = drawing.doubts_with(
        each for each in drawing.unread if each.layer == features[0].layer and not each.block
    )
    way = _GEAR_ADVICE, any(each.is_directed for each in pieces)
    axle = axle_named(features[0].axle) if features[0].axle in AXLES else None
    return GivenPath(pairs, gears, None, drawing.coordinates, notes, doubts, *way, axle)


def _gears_as_drawn(pieces: list[_Piece], points: Array) -> tuple[Array, str]:
    """The gear changes at each cusp. It starts forward, unless the dashes say otherwise."""
    is_dashed = np.repeat(
        [each.is_dashed for each in pieces], [len(each.points) for each in pieces]
    )
    chords = np.diff(points)
    is_joint = np.isin(np.arange(len(chords)), np.cumsum([len(each.points) for each in pieces]) - 1)
    moving = np.flatnonzero((np.abs(chords) > 1e-6) & ~is_joint)
    if not moving.size:
        return np.zeros(len(points)), ""
    is_cusp = np.abs(np.angle(chords[moving[1:]] / chords[moving[:-1]])) > DOUBLES_BACK
    legs = np.r_[0, np.cumsum(is_cusp)]
    dashed = np.flatnonzero(np.bincount(legs, ~is_dashed[moving]) == 0)  # from end to end
    starts_back = dashed.size > 0 and not (dashed % 2).any()
    gears = np.zeros(len(points))
    gears[moving] = gears[moving + 1] = np.where((legs + starts_back) % 2, -1, 1)
    if not (starts_back or legs[-1]):
        return gears, ""
    start = "in reverse, as it is dashed" if starts_back else "forward"
    cusps = {0: "", 1: ", and changes gear at its cusp"}
    changes = cusps.get(legs[-1], f", and changes gear at each of its {legs[-1]} cusps")
    return gears, f"The path begins {start}{changes}."


def _gear_of(drawing: Drawing, feature: Feature) -> int:
    if (gear := gear_of(feature.gear)) is None and isinstance(feature.gear, str):
        raise InputError(
            f"{drawing.source.name}: the direction of {one_line(feature.name)} is "
            f"{quoted(feature.gear)}, which is no gear. Write forward or reverse."
        )
    return gear or 0  # any other number is a bearing


def _joined(drawing: Drawing, pieces: list[_Piece]) -> list[_Piece]:
    """Pieces may come in any order, and run either way. Where ends meet, the file's order wins."""
    if len(pieces) > _MOST_PIECES:
        raise InputError(
            f"{drawing.source.name}: the path is in over {_MOST_PIECES:,} pieces. Join them, or "
            "name its layer with --layer."
        )
    ends = np.array([each.points[[0, -1]] for each in pieces])
    tips = np.asarray(shapely.points(ends.real.ravel(), ends.imag.ravel()))
    tree, is_free = shapely.STRtree(tips), np.ones(len(pieces), dtype=bool)

    def refuse(complaint: str, point: complex) -> InputError:
        place = drawing.coordinates.describe((point.real, point.imag))
        return InputError(
            f"{drawing.source.name}: the path {complaint} at {place}. Make it one line from start "
            "to end, alone on a layer, and name that with --layer."
        )

    def onward(tip: int, step: int) -> list[_Piece]:
        """From one tip, of which each piece has two, for as long as another meets it."""
        chain: list[_Piece] = []
        while True:
            near = tree.query(tips[tip], "dwithin", STILL)
            if not (near := near[is_free[near // 2]]).size:
                return chain
            if len(set(near // 2)) > 1 and not (near := near[near // 2 == tip // 2 + step]).size:
                raise refuse("forks", ends.flat[tip])
            met = int(near[np.abs(ends.flat[near] - ends.flat[tip]).argmin()])
            is_free[met // 2], tip = False, met ^ 1
            chain.append(pieces[met // 2].turned() if met % 2 else pieces[met // 2])

    first = next((index for index, each in enumerate(pieces) if each.is_directed), 0)
    is_free[first] = False
    after, before = onward(2 * first + 1, 1), onward(2 * first, -1)
    chain = [*(each.turned() for each in reversed(before)), pieces[first], *after]
    if is_free.any():
        loose = np.array([chain[0].points[0], chain[-1].points[-1]])
        gaps = np.abs(ends[is_free].ravel() - loose[:, np.newaxis]).min(axis=1)
        raise refuse(
            f"is in separate pieces, with a gap of {gaps.min():.2f} m", loose[gaps.argmin()]
        )
    return chain
