"""One DXF entity as points, to within a tolerance. Lengths are in the drawing's unit."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.lazy_shapely import shapely

_MOST_CHORDS = 20_000  # to one spline
_FINEST = 1e-8  # the least tolerance, in radii, which holds a circle to 22,000 chords
_BEZIERS = 12  # a quarter turn in a polyline; ezdxf's default of one strays 3 cm in 100 m
_OVERLAP = 12  # fit points by which a closed spline is carried on past its ends
_SHAPE = [0, 1, 4]  # the columns of a polyline's rows that are not widths
_TEXT_BOX, _SPLINE_FRAME = 8, 16  # flags of a hatch's loop, and of a polyline's vertex
_OUTERMOST, _IGNORES_ISLANDS = 1, 2  # a hatch's styles


class Trace(NamedTuple):
    """Arrays of (n, 3) points."""

    line: Array | None = None
    rings: Sequence[Array] = ()  # of a solid; one inside another is a hole
    faces: Sequence[Array] = ()  # each is solid, and they may overlap

    @property
    def size(self) -> int:
        solid = sum(map(len, (*self.rings, *self.faces)))
        return solid if self.line is None else solid + len(self.line)

    def moved(self, linear: Array, shift: Array) -> "Trace":
        return Trace(
            None if self.line is None else self.line @ linear + shift,
            [ring @ linear + shift for ring in self.rings],
            [face @ linear + shift for face in self.faces],
        )


def traces_of(entity: Any, tolerance: float) -> list[Trace] | None:
    """An empty list if there is nothing to it, and None if what there is cannot be read."""
    kind = entity.dxftype()
    if kind == "MLINE":
        parts = (_TRACERS[each.dxftype()](each, tolerance) for each in entity.virtual_entities())
        return [each for each in parts if each.size] or None
    if kind not in _TRACERS or _is_extruded_sideways(entity):
        return None
    if (trace := _TRACERS[kind](entity, tolerance)).size:
        return [trace]
    return None if kind in ("MESH", "POLYLINE") and len(entity.vertices) > 1 else []


def _is_extruded_sideways(entity: Any) -> bool:
    """Such as a pipe that is drawn as a circle with a thickness."""
    return bool(vars(entity.dxf).get("thickness")) and entity.dxf.extrusion.magnitude_xy > 1e-3


def _line(entity: Any, tolerance: float) -> Trace:
    return Trace(np.array((entity.dxf.start.xyz, entity.dxf.end.xyz)))


def _circle(entity: Any, tolerance: float) -> Trace:
    return _round(entity, 0.0, 360.0, tolerance)


def _arc(entity: Any, tolerance: float) -> Trace:
    start, end = entity.dxf.start_angle, entity.dxf.end_angle
    if math.isclose(start, end):
        return Trace()
    return _round(entity, start, (end - start) % 360 or 360.0, tolerance)


def _round(entity: Any, start: float, turn: float, tolerance: float) -> Trace:
    """Anticlockwise, in degrees. ezdxf's own flattening makes an object of each point."""
    centre, radius = entity.dxf.center, abs(entity.dxf.radius)
    if not radius:
        return Trace()
    step = 2 * math.acos(1 - min(max(tolerance / radius, _FINEST), 0.25))
    count = math.ceil(math.radians(turn) / step)
    angles = math.radians(start) + math.radians(turn) / count * np.arange(count + 1)
    points = complex(centre.x, centre.y) + radius * np.exp(1j * angles)
    if turn == 360:
        points[-1] = points[0]
    return Trace(_in_world(entity, points.view(float).reshape(-1, 2), centre.z))


def _ellipse(entity: Any, tolerance: float) -> Trace:
    points = _points(_oval(entity.construction_tool(), tolerance))
    return Trace(points if len(points) > 1 else None)


def _spline(entity: Any, tolerance: float) -> Trace:
    from ezdxf.math import fit_points_to_cad_cv

    if entity.control_point_count() or not entity.closed:
        points = _smooth(entity.construction_tool(), tolerance)
    else:
        # ezdxf leaves such a spline open. Far enough from its ends, an open one is periodic.
        fits = np.array(entity.fit_points)
        fits = fits[:-1] if math.dist(fits[0], fits[-1]) < tolerance else fits
        laps = fits[np.arange(-_OVERLAP, len(fits) + _OVERLAP + 1) % len(fits)]
        points = _smooth(fit_points_to_cad_cv(laps), tolerance, _OVERLAP)
    return Trace(np.vstack([points, points[:1]]) if entity.closed else points)


def _light_polyline(entity: Any, tolerance: float) -> Trace:
    rows = np.array(entity.lwpoints.values, dtype=float).reshape(-1, 5)  # x, y, widths and bulge
    if width := entity.dxf.const_width:
        rows[:, 2:4] = width
    return _flat(entity, rows, entity.closed, entity.dxf.elevation, tolerance)


def _polyline(entity: Any, tolerance: float) -> Trace:
    from ezdxf.render.mesh import MeshBuilder

    if entity.is_poly_face_mesh:
        faces = MeshBuilder.from_polyface(entity).faces_as_vertices()
        return Trace(faces=list(map(_points, faces)))
    vertices = [each.dxf for each in entity.vertices if not each.dxf.flags & _SPLINE_FRAME]
    corners = _points(each.location for each in vertices)
    if entity.is_polygon_mesh:
        return _grid(entity, corners)
    if entity.is_3d_polyline:
        line = np.vstack([corners, corners[:1]]) if entity.is_closed else corners
        return Trace(line if len(line) > 1 else None)
    start, end = entity.dxf.default_start_width, entity.dxf.default_end_width
    rest = [(v.get("start_width", start), v.get("end_width", end), v.bulge) for v in vertices]
    rows = np.column_stack([corners[:, :2], np.reshape(rest, (-1, 3))])
    return _flat(entity, rows, entity.is_closed, entity.dxf.elevation.z, tolerance)


def _grid(entity: Any, corners: Array) -> Trace:
    """A polygon mesh. ezdxf's faces would leave out those that close it into a tube."""
    dxf = entity.dxf
    is_smoothed = len(corners) != dxf.m_count * dxf.n_count
    grid = corners.reshape(dxf.m_smooth_density if is_smoothed else dxf.m_count, -1, 3)
    grid = np.pad(
        grid, ((0, int(entity.is_m_closed)), (0, int(entity.is_n_closed)), (0, 0)), "wrap"
    )
    faces = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    return Trace(faces=list(faces.reshape(-1, 4, 3)))


def _mesh(entity: Any, tolerance: float) -> Trace:
    corners = np.array(list(entity.vertices), dtype=float)
    return Trace(faces=[corners[list(face)] for face in entity.faces if len(face)])


def _face(entity: Any, tolerance: float) -> Trace:
    return Trace(faces=[_points(entity.wcs_vertices())])


def _hatch(entity: Any, tolerance: float) -> Trace:
    loops = [
        _loop(each, tolerance) for each in entity.paths if not each.path_type_flags & _TEXT_BOX
    ]
    loops = [each for each in loops if len(each) > 1]
    if entity.dxftype() == "MPOLYGON":
        loops = [each + tuple(entity.dxf.offset_vector.vec2) for each in loops]
    elif loops and entity.dxf.hatch_style in (_OUTERMOST, _IGNORES_ISLANDS):
        # Found from how the loops nest, as many programs leave out the flags that say so.
        solids = shapely.get_parts(solid_within(loops))
        filled = shapely.union_all([solid_within([each]) for each in loops])
        outer = solids[shapely.dwithin(solids, shapely.boundary(filled), tolerance)]
        rings = shapely.get_rings(
            outer if entity.dxf.hatch_style == _OUTERMOST else shapely.get_parts(filled)
        )
        loops = list(map(shapely.get_coordinates, rings)) or loops
    return Trace(rings=[_in_world(entity, each, entity.dxf.elevation.z) for each in loops])


_TRACERS: dict[str, Callable[[Any, float], Trace]] = {
    "LINE": _line,
    "ARC": _arc,
    "CIRCLE": _circle,
    "ELLIPSE": _ellipse,
    "SPLINE": _spline,
    "HELIX": _spline,
    "LWPOLYLINE": _light_polyline,
    "POLYLINE": _polyline,
    "SOLID": _face,
    "TRACE": _face,
    "3DFACE": _face,
    "MESH": _mesh,
    "HATCH": _hatch,
    "MPOLYGON": _hatch,
}


def solid_within(rings: Iterable[Array]) -> "shapely.Geometry":
    """What (n, 2) rings enclose, or the rings themselves where that is nothing."""
    edges = shapely.union_all([shapely.LineString(np.vstack([each, each[:1]])) for each in rings])
    area = shapely.build_area(edges)
    return edges if area.is_empty else area


def _points(vectors: Iterable[Any]) -> Array:
    return np.array([each.xyz for each in vectors]).reshape(-1, 3)


def _oval(ellipse: Any, tolerance: float) -> Iterable[Any]:
    if abs(math.remainder(ellipse.end_param - ellipse.start_param, math.tau)) < 1e-7:
        ellipse.start_param, ellipse.end_param = 0, math.tau
    return ellipse.flattening(max(tolerance, _FINEST * ellipse.major_axis.magnitude), 8)


def _smooth(spline: Any, tolerance: float, trim: int = 0) -> Array:
    """All but `trim` spans at each end. A rough tracing shows how fine the true one must be.

    ezdxf's own flattening runs past the ends of a periodic spline, and far off the curve.
    """
    knots = np.unique(spline.knots()[spline.degree + trim : spline.count + 1 - trim])

    def traced(steps: int) -> Array:
        places = np.linspace(0, len(knots) - 1, steps * (len(knots) - 1) + 1)
        return _points(spline.points(np.interp(places, order, knots)))

    order, rough = np.arange(len(knots)), 6
    points = traced(rough)
    sag = np.linalg.norm(np.diff(points, 2, axis=0), axis=1).max() / 8
    steps = min(1.2 * rough * math.sqrt(sag / tolerance), _MOST_CHORDS / len(knots))
    return traced(math.ceil(steps)) if steps > rough else points


def _bulging(rows: Array, is_closed: bool, tolerance: float) -> Array:
    """(n, 2) points of a polyline, from rows of x, y and the bulge of the arc that leaves them."""
    if not np.count_nonzero(rows[:, 2]):
        return np.concatenate([rows, rows[:1]])[:, :2] if is_closed else rows[:, :2]
    from ezdxf.math import OCS
    from ezdxf.path import Path, add_2d_polyline

    path = Path()
    add_2d_polyline(path, rows.tolist(), is_closed, OCS(), 0, _BEZIERS)
    tolerance = max(tolerance, _FINEST * path.bbox().size.magnitude)
    return _points(path.flattening(tolerance, 1))[:, :2]


def _flat(entity: Any, rows: Array, is_closed: bool, height: float, tolerance: float) -> Trace:
    """A polyline in a plane, from rows of x, y, two widths and a bulge. A wide stretch is a wall.

    ezdxf's own outline of one loses a taper, such as an arrowhead, that follows a straight.
    """
    points = _bulging(rows[:, _SHAPE], is_closed, tolerance)
    if len(points) < 2:
        return Trace()
    line, walls = _in_world(entity, points, height), []
    if not np.count_nonzero(rows[:, 2:4]):
        return Trace(line)
    rows = np.vstack([rows, rows[:1]]) if is_closed else rows
    starts, ends = np.abs(rows[:-1, 2:4]).T
    is_like_the_last = (starts[1:] == ends[1:]) & (starts[:-1] == ends[:-1]) & (np.diff(ends) == 0)
    for first, last in itertools.pairwise(np.flatnonzero(np.r_[True, ~is_like_the_last, True])):
        run = _bulging(rows[first : last + 1, _SHAPE], False, tolerance)
        walls.append(_wall(run, starts[first], ends[first]))
    rings = shapely.get_rings(shapely.get_parts(shapely.union_all(walls)))
    return Trace(line, [_in_world(entity, shapely.get_coordinates(each), height) for each in rings])


def _wall(points: Array, start: float, end: float) -> "shapely.Geometry":
    """Along (n, 2) points, from one width to another."""
    if start == end or len(points) < 2:
        line = shapely.LineString(points if len(points) > 1 else None)
        return line.buffer(start / 2, cap_style="flat", join_style="mitre")
    normals = np.exp(1j * np.angle(np.gradient(points @ (1, 1j)))) * 0.5j
    sides = np.linspace(start, end, len(points)) * normals
    sides = np.column_stack([sides.real, sides.imag])
    return shapely.Polygon([*(points + sides), *(points - sides)[::-1]]).buffer(0)


def _loop(boundary: Any, tolerance: float) -> Array:
    """One boundary of a hatch. Its edges come in order, but each may run either way.

    ezdxf's path of a hatch has one Bézier curve to a quarter turn, which is too few.
    """
    if hasattr(boundary, "vertices"):
        return _bulging(np.array(boundary.vertices, dtype=float).reshape(-1, 3), True, tolerance)
    edges = [edge for each in boundary.edges if (edge := _edge(each, tolerance)).size]
    for index, edge in enumerate(edges[1:], 1):
        before = edges[index - 1]
        gaps = np.linalg.norm(before[[-1, 0], np.newaxis] - edge[[0, -1]], axis=-1)
        if index == 1 and gaps[1].min() < gaps[0].min() - tolerance:
            edges[0], gaps = before[::-1], gaps[::-1]
        if gaps[0, 1] < gaps[0, 0]:
            edges[index] = edge[::-1]
    return np.concatenate([np.empty((0, 2)), *edges])


def _edge(edge: Any, tolerance: float) -> Array:
    kind = edge.type.name
    if kind == "LINE":
        return np.array([tuple(edge.start), tuple(edge.end)])
    curve = edge.construction_tool()
    if kind == "ARC":
        points = curve.flattening(max(tolerance, _FINEST * abs(edge.radius)))
        return np.array(list(map(tuple, points)))
    points = _points(_oval(curve, tolerance)) if kind == "ELLIPSE" else _smooth(curve, tolerance)
    return points[:, :2]


def _in_world(entity: Any, points: Array, height: float) -> Array:
    """(n, 2) points in an entity's own plane, which faces down once it has been mirrored."""
    placed = np.empty((len(points), 3))
    placed[:, :2], placed[:, 2] = points, height
    if entity.dxf.hasattr("extrusion"):
        plane = entity.ocs()
        return placed @ np.array([plane.ux.xyz, plane.uy.xyz, plane.uz.xyz])
    return placed
