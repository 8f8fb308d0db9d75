"""What a site's obstacles look like. Each is drawn to the outline that a rig would hit."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from viewer.base.arrays import Array
from viewer.base.lazy_shapely import shapely
from viewer.draw import palette
from viewer.draw.palette import Colour, faded, mix
from viewer.draw.picture import Picture
from viewer.scenes.vehicles.backdrops import blank_backdrop, edges_of, triangles_of
from viewer.scenes.vehicles.painting import SHADOW_FALL, Working, paint_rig
from viewer.vehicles.model.outlines import to_world
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.model.sites import Site, pieces_of

PAINT_WIDTH = 0.1  # metres

_FALL = np.array([SHADOW_FALL.real, SHADOW_FALL.imag])
_KERB_LINE = mix(palette.LEAVES, palette.GOOD, 0.25)
_WALL_LINE = mix(palette.CONCRETE, palette.PANEL, 0.3)
_Shapes = list["shapely.Polygon"]


@lru_cache(maxsize=4)
def scenery_of(site: Site) -> Picture:
    picture = blank_backdrop()
    for line in site.lines:
        paint = mix(palette.ASPHALT, palette.ROAD_PAINT, 0.3)
        picture.segments(line[:-1], line[1:], PAINT_WIDTH / 2, paint)
    pieces, owners = pieces_of(site.shapes)
    # A plain obstacle that a body may hang over must not look like a wall.
    looks = ["grass" if each.kerb and each.look == "wall" else each.look for each in site]
    looks_of_pieces, dimensions = np.array(looks)[owners], shapely.get_dimensions(pieces)
    for look, draw in _LOOKS.items():
        if shapes := list(pieces[(looks_of_pieces == look) & (dimensions == 2)]):
            draw(picture, shapes)
    for is_kerb, colour in ((True, _KERB_LINE), (False, _WALL_LINE)):
        _strokes(picture, pieces[(site.kerbs[owners] == is_kerb) & (dimensions < 2)], colour)
    return picture


def _strokes(picture: Picture, shapes: Array, colour: Array) -> None:
    """Lines and points, which have no width of their own."""
    picture.lines(*edges_of(shapes), colour, width=2.5)
    points = shapely.get_coordinates(shapes[shapely.get_dimensions(shapes) == 0])
    picture.discs(points, 0.02, colour, outline=4)


def _area(picture: Picture, shapes: _Shapes, fill: Array | Colour, rim: Array | Colour) -> None:
    picture.triangles(triangles_of(shapes), fill)
    picture.lines(*edges_of(shapes), rim, width=1.5)


def _inset(shapes: _Shapes, metres: float) -> _Shapes:
    return list(shapely.buffer(shapes, -metres, join_style="mitre"))


def _shadow(picture: Picture, shapes: _Shapes, height: float) -> None:
    starts, ends = np.add(edges_of(shapes), height * _FALL)
    picture.segments(
        starts, ends, 0.14 * height, faded(palette.SHADOW, 0.7), softness=0.16 * height
    )


def _speckles(shapes: _Shapes, spacing: float) -> Array:
    """Points inside `shapes`, scattered evenly by a low-discrepancy sequence."""
    found = [np.empty((0, 2))]
    for shape in shapes[:100]:
        if not shape.is_empty:
            low, high = np.reshape(shape.bounds, (2, 2))
            count = int(min(np.prod(high - low) / spacing**2, 600))
            points = low + (high - low) * (np.outer(np.arange(count), (0.754878, 0.569840)) % 1)
            found.append(points[shapely.contains_xy(shape, points)])
    return np.concatenate(found)


def _water(picture: Picture, shapes: _Shapes) -> None:
    _area(picture, shapes, palette.WATER, mix(palette.WATER, palette.SNOW, 0.4))
    crests = _speckles(_inset(shapes, 0.9), 1.9)
    reach = np.outer(0.25 + 0.12 * (np.arange(len(crests)) % 4), (1, 0))
    picture.segments(crests - reach, crests + reach, 0.035, faded(palette.SNOW, 0.16))


def _grass(picture: Picture, shapes: _Shapes) -> None:
    shapes = list(shapely.get_parts(shapely.union_all(shapes)))  # no kerb between two lawns
    kerb = mix(palette.ASPHALT, palette.CONCRETE, 0.7)
    _area(picture, shapes, kerb, kerb)
    _area(picture, _inset(shapes, 0.16), palette.GRASS, palette.GRASS)
    tufts = _speckles(_inset(shapes, 0.5), 1.5)[:, np.newaxis]
    blades = to_world((0.0, 0.16), tufts, np.array([-0.6, 0.0, 0.6]))
    picture.segments(tufts, blades, 0.02, faded(palette.LEAVES, 0.6))


def _walls(picture: Picture, shapes: _Shapes) -> None:
    _shadow(picture, shapes, 1.0)
    _area(picture, shapes, palette.CONCRETE, mix(palette.CONCRETE, palette.PANEL, 0.25))


def _buildings(picture: Picture, shapes: _Shapes) -> None:
    """Flat roofs behind a parapet, with a few skylights."""
    _shadow(picture, shapes, 3.0)
    _area(picture, shapes, mix(palette.ROOF, palette.CONCRETE, 0.55), palette.CONCRETE)
    _area(picture, _inset(shapes, 0.3), palette.ROOF, mix(palette.ROOF, palette.NIGHT, 0.4))
    for shape in _inset(shapes, 1.8)[:100]:
        if not shape.is_empty:
            low, high = np.reshape(shape.bounds, (2, 2))
            counts = np.clip((high - low) // 4.5 + 1, 1, 24).astype(int)
            shares = np.indices(counts).reshape(2, -1).T
            places = low + (high - low) * (shares + 0.5) / counts
            places = places[shapely.contains_xy(shape, places)]
            picture.boxes(places, (1.9, 1.2), mix(palette.ROOF, palette.CONCRETE, 0.5), corner=0.1)
            picture.boxes(places, (1.7, 1.0), palette.GLASS, corner=0.06, gloss=1)


def _box_of(shape: "shapely.Polygon") -> tuple[Array, float, float, float]:
    """The centre, length, width and heading of a site file's box."""
    front_left, rear_left, rear_right = shapely.get_coordinates(shape)[:3]
    along, across = front_left - rear_left, rear_left - rear_right
    heading = math.atan2(along[1], along[0])
    return (front_left + rear_right) / 2, math.hypot(*along), math.hypot(*across), heading


def _parked(picture: Picture, shapes: _Shapes, look: str) -> None:
    for number, shape in enumerate(shapes):
        centre, length, width, heading = _box_of(shape)
        length, width = max(round(length, 3), 0.001), max(round(width, 3), 0.001)
        end = 0.2 * length
        rig = Rig(0.6 * length, width=width, front_overhang=end, rear_overhang=end, look=look)
        pose = rig.start(position=to_world((-0.3 * length, 0), centre, heading), heading=heading)
        paint = palette.PARKED_PAINTS[(number + number // 3) % len(palette.PARKED_PAINTS)]
        paint_rig(picture, rig, pose, Working(headlamps=False), paint=paint)


def _circles(shapes: _Shapes) -> tuple[Array, Array]:
    bounds = shapely.bounds(shapes)
    return (bounds[:, :2] + bounds[:, 2:]) / 2, (bounds[:, 2] - bounds[:, 0]) / 2


def _rings(picture: Picture, shapes: _Shapes, colours: tuple[Colour, ...]) -> None:
    """Posts and cones. A line round each keeps the thinnest in sight."""
    centres, radii = _circles(shapes)
    fallen = centres + 3 * np.outer(radii, _FALL)
    picture.discs(fallen, radii, palette.SHADOW, softness=0.6 * radii)
    picture.discs(centres, radii, colours[0], outline=2)
    for ring, colour in enumerate(colours):
        picture.discs(centres, radii * (1 - ring / len(colours)), colour, gloss=0.7)


def draw_trees(picture: Picture, centres: Array, radii: Array) -> None:
    fallen = centres + 1.6 * np.outer(radii, _FALL)
    picture.discs(fallen, radii, palette.SHADOW, softness=0.3 * radii)
    centres, radii = centres[:, np.newaxis], radii[:, np.newaxis]
    turned = centres.sum(axis=-1)  # so that no two trees are alike
    for count, reach, size, light in (
        (9, 0.62, 0.38, 0.45),
        (6, 0.36, 0.38, 0.8),
        (2, 0.12, 0.3, 1),
    ):
        bearings = turned + math.tau * np.arange(count) / count
        boughs = to_world(np.multiply.outer(reach * radii, (1, 0)), centres, bearings)
        picture.discs(boughs, size * radii, mix(palette.GRASS, palette.LEAVES, light), gloss=0.35)


_LOOKS: dict[str, Callable[[Picture, _Shapes], None]] = {  # from the ground up
    "water": _water,
    "grass": _grass,
    "car": lambda picture, shapes: _parked(picture, shapes, "car"),
    "truck": lambda picture, shapes: _parked(picture, shapes, "truck"),
    "wall": _walls,
    "building": _buildings,
    "cone": lambda picture, shapes: _rings(picture, shapes, palette.CONE),
    "post": lambda picture, shapes: _rings(picture, shapes, (palette.STEEL, palette.PANEL)),
    "tree": lambda picture, shapes: draw_trees(picture, *_circles(shapes)),
}
