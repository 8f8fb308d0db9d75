"""The triangles that show a robot: its mesh files by trimesh, its simple shapes, or else rods."""

import logging
import math
import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import trimesh

from viewer.base.arrays import Array
from viewer.base.errors import InputError, printable
from viewer.base.memory import require_memory
from viewer.chains.spatial.transforms import moved, pose_from, z_along
from viewer.chains.spatial.urdf import Colour, Description, Visual

LARGEST_MESH = 256 * 2**20  # bytes in a file
MOST_FACES = 10_000_000  # in a robot, with each use of a mesh counted
_BYTES_A_BYTE, _BYTES_A_FACE = 24, 200  # at the peak of reading a file, and of placing a face
_THINNEST, _FARTHEST = 1e-12, 1e7  # of a shape's size or scale, and metres to a vertex
_MOST_STEPS = 8  # at the end of a mesh's path, that are looked for beside the URDF
_SUFFIXES = ".stl", ".obj", ".dae"
_PLAIN, _PIVOT = (0.78, 0.8, 0.84, 1.0), (0.31, 0.84, 0.75, 1.0)  # where the file gives no colour
_CREASE = np.cos(np.radians(35))  # faces that meet more sharply keep their own normals
_MOST_NEIGHBOURS = 24  # faces round a vertex that its normal is averaged over

# Or it prints tracebacks for damage that it goes on to work round.
logging.getLogger("trimesh").addHandler(logging.NullHandler())


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one colour, in the frame of their link. The arrays are read-only."""

    link: str
    vertices: Array  # (v, 3) float32 metres
    normals: Array
    faces: Array  # (f, 3) uint32, anticlockwise from outside
    colour: Colour
    is_stand_in: bool  # for a mesh that could not be read


class _Surface(NamedTuple):
    vertices: Array
    normals: Array
    faces: Array
    colour: Colour | None = None


@lru_cache(maxsize=2)
def parts_of(description: Description) -> tuple[Part, ...]:
    """One part for each colour of each link. Meshes that cannot be read get one warning."""
    description = without_world(description)
    files, size = _read_meshes(description), max(_depths(description).values())
    placed: dict[tuple[str, Colour], list[_Surface]] = defaultdict(list)

    def surfaces_of(visual: Visual) -> list[_Surface]:
        if not np.abs(visual.size).min() > _THINNEST:
            return []
        return files[visual.filename] if visual.filename else [_simple(visual, size)]

    def place(visuals: Sequence[Visual]) -> None:
        count = sum(len(surface.faces) for each in visuals for surface in surfaces_of(each))
        if count > MOST_FACES:
            raise InputError(
                f"{description.path} is drawn with {count:,} triangles, and the most is "
                f"{MOST_FACES:,}. Give it simpler meshes."
            )
        require_memory(_BYTES_A_FACE * count, f"{count:,} triangles")
        for visual in visuals:
            for surface in surfaces_of(visual):
                colour = surface.colour or visual.colour or _PLAIN
                placed[visual.link, colour].append(_placed(surface, visual))

    place(description.visuals)
    shown = {link for link, _ in placed}
    meant = {each.link for each in description.visuals} or set(description.links)
    place(list(_stand_ins(description, shown, meant - shown)))
    return tuple(
        Part(link, *_joined(surfaces), colour, not all(files.values()) and link not in shown)
        for (link, colour), surfaces in placed.items()
    )


def without_world(description: Description) -> Description:
    """Without a root that has no shape and only places the robot, perhaps far from itself."""
    root, outward = description.root, description.outward
    is_shaped = any(each.link == root for each in description.visuals)
    carried = [each for each in outward[:2] if each.parent == root]
    if is_shaped or [each.kind for each in carried] != ["fixed"]:
        return description
    links = tuple(link for link in description.links if link != root)
    joints = tuple(each for each in description.joints if each is not outward[0])
    return replace(
        description, root=carried[0].child, links=links, joints=joints, outward=outward[1:]
    )


def _read_meshes(description: Description) -> dict[str, list[_Surface]]:
    """By the names that the URDF gives them. One that cannot be read has no surfaces."""
    files = {each.filename: list[_Surface]() for each in description.visuals if each.filename}
    problems: dict[str, list[str]] = defaultdict(list)
    read = cache(_read_mesh)  # several names may lead to one file
    for name in files:
        try:
            files[name] = read(_find_mesh(name, description.path))
        except InputError as problem:
            problems[str(problem)].append(printable(name))
    if problems:
        lists = (f"{problem}: {_listed(names)}." for problem, names in problems.items())
        warnings.warn(
            f"Some links of {description.path.name} are drawn as rods. {' '.join(lists)}",
            stacklevel=1,
        )
    return files


def _listed(names: list[str]) -> str:
    """With each folder given once."""
    folders = defaultdict(list)
    for name in names:
        folder, _, file = name.rpartition("/")
        folders[folder].append(file)
    return "; ".join(
        ", ".join(files) + (f" in {folder}" if folder else "") for folder, files in folders.items()
    )


def _find_mesh(name: str, urdf: Path) -> Path:
    """Where the name says, or else where the end of it leads from the URDF's own folder."""
    scheme, _, rest = name.strip().replace("\\", "/").rpartition("://")
    if PurePosixPath(rest).suffix.lower() not in _SUFFIXES:
        raise InputError("Only STL, OBJ and DAE meshes are read, and not")
    folders = list(urdf.resolve().parents)
    if scheme in ("package", "model"):
        inside = rest.partition("/")[2]  # for a package whose folder has another name
        places = [folder / each for each in (rest, inside) for folder in folders]
    else:
        places = [folders[0] / each for each in (rest, unquote(rest)) if scheme in ("", "file")]
    # xacro writes the whole path that a mesh had on the machine where it ran.
    steps = rest.split("/")[-_MOST_STEPS:]
    for first in range(len(steps)):
        places += [folder.joinpath(*steps[first:]) for folder in folders[:2]]
    for place in places:
        if os.path.isfile(place):  # noqa: PTH113 - Path's raises on a folder that is not ours
            return place
    raise InputError("These meshes are not beside it or in the folders above it")


def _read_mesh(path: Path) -> list[_Surface]:
    size = path.stat().st_size
    if size > LARGEST_MESH:
        raise InputError("These meshes are over the limit of 256 MB")
    require_memory(_BYTES_A_BYTE * size, f"The triangles of {path.name}")
    try:
        with warnings.catch_warnings(action="ignore"):
            scene = trimesh.load_scene(path, process=False)
            meshes = [each for each in scene.dump() if isinstance(each, trimesh.Trimesh)]
            surfaces = [(_corners(each), _own_colour(each)) for each in meshes]
    except Exception:  # a damaged file fails in any way
        surfaces = []
    shaded = [_shaded(corners)._replace(colour=own) for corners, own in surfaces if len(corners)]
    if not shaded:
        raise InputError("These meshes are damaged or empty")
    return shaded


def _corners(mesh: Any) -> Array:
    """(f, 3, 3) metres. A DAE file states its unit. Its up axis is ignored, as ROS ignores it."""
    metres = trimesh.units.unit_conversion(mesh.units, "meters") if mesh.units else 1.0
    corners = metres * mesh.triangles.reshape(len(mesh.faces), 3, 3)
    return corners[(np.abs(corners) < _FARTHEST).all(axis=(1, 2))]


def _own_colour(mesh: Any) -> Colour | None:
    """A material's colour, or a texture's mean."""
    material = getattr(mesh.visual, "material", None)
    if material is None:
        return None
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    if image is not None and min(image.size) > 2:  # trimesh's stand-in for none is 2×2
        colour = np.asarray(image.convert("RGB").resize((16, 16))).mean(axis=(0, 1))
    elif getattr(material, "baseColorFactor", None) is not None or (
        image is None and hasattr(material, "diffuse")
    ):
        colour = material.main_color[:3]
    else:
        return None
    return *(np.divide(colour, 255).tolist()), 1.0


def _simple(visual: Visual, size: float) -> _Surface:
    """The smaller it is beside the robot's `size`, the fewer sides it needs to look round."""
    share = abs(visual.size[0]) / size if size else 1.0
    return _unit(visual.shape, 4 * round(min(max(20 * math.sqrt(share), 4), 12)))


@cache
def _unit(shape: str, sides: int) -> _Surface:
    """A simple shape that is 1 across."""
    if shape == "box":
        return _shaded(trimesh.creation.box().triangles)
    if shape == "cylinder":
        return _shaded(trimesh.creation.cylinder(0.5, 1, sections=sides).triangles)
    return _shaded(trimesh.creation.icosphere(3 if sides > 28 else 2, 0.5).triangles)


def _shaded(corners: Array) -> _Surface:
    """From (f, 3, 3) triangles, with normals that are smooth except across a crease."""
    points = corners.reshape(-1, 3)
    welded = np.zeros(len(points), np.int64)  # a number for each distinct point
    for axis in points.T.astype(np.float32) + np.float32(0):  # adding 0 mends −0
        welded = np.unique(welded << 32 | axis.view(np.uint32), return_inverse=True)[1]
    edges = _unit_rows(np.roll(corners, -1, axis=1) - corners)
    own = np.repeat(_unit_rows(np.cross(edges[:, 0], edges[:, 1])), 3, axis=0)
    angles = np.arccos(-(edges * np.roll(edges, 1, axis=1)).sum(axis=2).clip(-1, 1)).reshape(-1, 1)

    order = np.argsort(welded, kind="stable")
    normals, pairs = own * angles, np.arange(len(order))
    for gap in range(1, _MOST_NEIGHBOURS):  # pairs of corners at one vertex, so far apart in order
        pairs = pairs[pairs + gap < len(order)]
        pairs = pairs[welded[order[pairs]] == welded[order[pairs + gap]]]
        first, second = order[pairs], order[pairs + gap]
        is_smooth = (own[first] * own[second]).sum(axis=1) > _CREASE
        first, second = first[is_smooth], second[is_smooth]
        normals[first] += own[second] * angles[second]
        normals[second] += own[first] * angles[first]
    normals = _unit_rows(normals)
    normals[~normals.any(axis=1)] = 0, 0, 1  # of faces with no area

    alike = welded * 64**3 + np.rint(normals * 31 + 31).astype(np.int64) @ (64**2, 64, 1)
    _, kept, faces = np.unique(alike, return_index=True, return_inverse=True)
    return _Surface(points[kept], normals[kept], faces.reshape(-1, 3))


def _unit_rows(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def _placed(surface: _Surface, visual: Visual) -> _Surface:
    normals = _unit_rows(surface.normals / visual.size) @ visual.origin[:3, :3].T
    faces = surface.faces[:, ::-1] if visual.size.prod() < 0 else surface.faces  # a mirror image
    return _Surface(moved(surface.vertices * visual.size, visual.origin), normals, faces)


def _joined(surfaces: list[_Surface]) -> tuple[Array, Array, Array]:
    firsts = np.cumsum([0, *(len(each.vertices) for each in surfaces)])
    vertices = np.concatenate([each.vertices for each in surfaces], dtype=np.float32)
    normals = np.concatenate([each.normals for each in surfaces], dtype=np.float32)
    faces = np.concatenate([each.faces + firsts[at] for at, each in enumerate(surfaces)])
    faces = faces.astype(np.uint32)
    vertices.flags.writeable = normals.flags.writeable = faces.flags.writeable = False
    return vertices, normals, faces


def _depths(description: Description) -> dict[str, float]:
    """Metres along the joints from the root to each link."""
    depths = {description.root: 0.0}
    for joint in description.outward:
        depths[joint.child] = depths[joint.parent] + float(np.linalg.norm(joint.origin[:3, 3]))
    return depths


def _stand_ins(description: Description, shown: set[str], missing: set[str]) -> Iterator[Visual]:
    """Simple shapes in the place of `missing` links.

    Links that are fixed together are one body. A body that is mostly missing gets a drum on its
    joint's axis, and a rod to each joint that it carries, or else to its farthest link.
    """
    # Each link's body, and its pose in that body's frame.
    places = {description.root: (description.root, np.eye(4))}
    depths, ends = _depths(description), defaultdict(list)
    for joint in description.outward:
        body, pose = places[joint.parent]
        places[joint.child] = body, pose @ joint.origin
        if joint.kind != "fixed":
            ends[body].append(places[joint.child][1][:3, 3])
            places[joint.child] = joint.child, np.eye(4)
    size, axes = max(depths.values()) or 0.5, {joint.child: joint for joint in description.joints}
    lost, kept = (Counter(places[link][0] for link in links) for links in (missing, shown))
    bare = {body for body in lost if lost[body] >= kept[body] or body in missing}

    def shape(link: str, kind: str, pose: Array, sizes: Any, colour: Colour = _PLAIN) -> Visual:
        width = size * (0.062 - 0.03 * depths[link] / size)  # limbs taper toward their tips
        return Visual(link, pose, kind, width * np.broadcast_to(sizes, 3), "", colour)

    for link in description.links:
        if link in missing and places[link][0] not in bare:
            yield shape(link, "sphere", np.eye(4), 0.7)
        if link not in bare:
            continue
        if link == description.root:
            yield shape(link, "sphere", np.eye(4), 1.3)
        elif axes[link].kind == "prismatic":
            yield shape(link, "box", z_along(axes[link].axis), (0.6, 0.6, 0.9), _PIVOT)
        else:
            yield shape(link, "cylinder", z_along(axes[link].axis), (1.15, 1.15, 1.2), _PIVOT)
        own = [pose[:3, 3] for body, pose in places.values() if body == link]
        for end in ends[link] or [max(own, key=np.linalg.norm)]:
            length = float(np.linalg.norm(end))
            if length > 1e-3 * size:
                rod = shape(link, "cylinder", pose_from(end / 2) @ z_along(end / length), 0.65)
                yield replace(rod, size=np.append(rod.size[:2], length))
                yield shape(link, "sphere", pose_from(end), 0.65)
