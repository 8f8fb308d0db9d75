"""Skeletons with named bones, and the TOML files that hold them."""

import os
import warnings
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import tomlkit
from numpy.typing import ArrayLike
from pydantic import Field

from viewer.base.arrays import Array
from viewer.base.documents import Document, Number, Section, Shelf, Table, validate
from viewer.base.errors import InputError, quoted
from viewer.base.files import write_text
from viewer.base.toml_writing import in_form_of
from viewer.base.values import choose, fold
from viewer.chains.planar.poses import renumbered, tree_joints_from
from viewer.chains.planar.segments import FULL_TURN, OVER_A_TURN
from viewer.chains.planar.winding import is_wide, one_turn_of, wound

SKELETON_FORMAT = 1
MOST_BONES = MOST_DISCS = 100
LONGEST_NAME = 60  # characters
LENGTH_RANGE = (1e-6, 1e6)
ROOT = "root"  # the name of joint 0

_Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME, coerce_numbers_to_str=True)]
_Length = Annotated[Number, Field(ge=LENGTH_RANGE[0], le=LENGTH_RANGE[1])]
_Degrees = Annotated[Number, Field(ge=-720, le=720)]
_Coordinate = Annotated[Number, Field(ge=-1e6, le=1e6)]


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The arguments of `solve_tree`, with names. A joint has that of the bone that ends there."""

    names: tuple[str, ...]
    parents: Array
    lengths: Array
    angles: Array
    limits: Array
    base: Array
    obstacles: Array
    name: str | None = field(default=None, kw_only=True)
    source: Path | None = field(default=None, kw_only=True)  # the file that it was loaded from

    @property
    def joints(self) -> Array:
        joints = tree_joints_from(self.base, self.parents, self.lengths, self.angles)
        return wound(joints, self.angles) if is_wide(self.limits).any() else joints

    def save_animation(
        self, path: str | os.PathLike[str], frames: ArrayLike, *, rate: float = 30
    ) -> None:
        """Write a glTF file, .glb or .gltf, from (m, n, 2) joints or (m, n) angles."""
        from viewer.chains.animation import save_skeleton

        save_skeleton(Path(path), self, frames, rate)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a skeleton file, with the comments of the one that it was loaded from."""
        write_text(Path(path), skeleton_text(self, self.source))


class _Bone(Section):
    name: _Name | None = None
    parent: _Name | None = None
    length: _Length
    angle: _Degrees | None = None
    limits: tuple[_Degrees, _Degrees] | None = None


class _Obstacle(Section):
    centre: tuple[_Coordinate, _Coordinate]
    radius: _Length


class _Skeleton(Section):
    name: _Name | None = None
    base: tuple[_Coordinate, _Coordinate] = (0, 0)
    bone: Annotated[list[_Bone], Field(min_length=1, max_length=MOST_BONES)]
    obstacle: Annotated[list[_Obstacle], Field(max_length=MOST_DISCS)] = Field(default_factory=list)


def load_skeleton(source: str | os.PathLike[str]) -> Skeleton:
    """The built-in skeleton of that name, such as "arm" or "figure", or the one in a file."""
    document = SKELETONS.open(source)
    return replace(document.value, source=document.path)


def _build(table: Table, origin: str, folder: Path) -> Skeleton:
    if "scene" in table:
        raise InputError(
            f"{origin} is a scene file. Open it with kinetoscope FILE, "
            "or in Python take viewer.load(FILE).skeleton."
        )
    contents = validate(_Skeleton, table, origin, SKELETON_FORMAT)
    names, parents, rows = [ROOT], [-1], [(0.0, 0.0, 0.0, 0.0)]
    for number, bone in enumerate(contents.bone, 1):
        try:
            parent = choose(bone.parent or names[-1], names, "earlier bone")
            name = bone.name or f"bone {number}"
            if fold(name) in map(fold, names):
                raise InputError(f"The name {quoted(name)} is taken. Give this bone another.")
            rows.append((bone.length, *_angle_and_limits(bone)))
        except InputError as error:
            raise InputError(f"{origin}, key bone[{number}]: {error}") from None
        parents.append(names.index(parent))
        names.append(name)
    _warn_of_radians([end for bone in contents.bone for end in bone.limits or ()], origin)
    bones = np.array(rows)
    discs = np.reshape([(*each.centre, each.radius) for each in contents.obstacle], (-1, 3))
    pose = bones[:, 0], bones[:, 1], bones[:, 2:], np.array(contents.base, float)
    return Skeleton(tuple(names), np.array(parents), *pose, discs, name=contents.name)


def _warn_of_radians(limits: list[float], origin: str) -> None:
    """Small limits are allowed, but if all are small and some are not round, that is unlikely."""
    if all(abs(end) < 6.3 for end in limits) and any(end % 0.25 for end in limits):
        warnings.warn(f"The limits in {origin} look like radians. Give degrees.", stacklevel=1)


def _angle_and_limits(bone: _Bone) -> tuple[float, float, float]:
    """In radians. An angle that is left out is the nearest to 0 that the limits allow."""
    low, high = limits = np.radians(bone.limits or (-np.inf, np.inf))
    if low > high:
        raise InputError("Give its limits low, then high. A range across 180° is [150, 210].")
    if FULL_TURN <= high - low <= OVER_A_TURN:
        low, high = -np.inf, np.inf
    angle = float(np.radians(bone.angle or 0.0))
    if not (is_wide(limits) and low <= angle <= high):
        window = one_turn_of(limits, ()) if is_wide(limits) else limits
        angle = float(renumbered(np.array(angle), window))
    if bone.angle is not None and not low - 1e-9 <= angle <= high + 1e-9:
        raise InputError(f"Its angle of {bone.angle:g}° is outside its limits. Change one of them.")
    return min(max(angle, low), high), low, high


def skeleton_text(skeleton: Skeleton, original: Path | None = None) -> str:
    """With the comments of the file `original`, and its wording for all that has not changed."""
    table = _table_of(skeleton)
    if original:
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            table = _worded_as(SKELETONS.open(original), table)
    return in_form_of(original, tomlkit.dumps(table))


def _table_of(skeleton: Skeleton) -> Table:
    angles, limits, bones = np.degrees(skeleton.angles), np.degrees(skeleton.limits), []
    for row, name in enumerate(skeleton.names[1:], 1):
        bone: Table = {"name": name, "parent": skeleton.names[skeleton.parents[row]]}
        bone |= {"length": _rounded(skeleton.lengths[row]), "angle": _rounded(angles[row])}
        span = np.ptp(skeleton.limits[row])
        is_free = np.isinf(span) or FULL_TURN <= span <= OVER_A_TURN
        bones.append(bone if is_free else bone | {"limits": _rounded(limits[row])})
    discs = [{"centre": disc[:2], "radius": disc[2]} for disc in _rounded(skeleton.obstacles)]
    table = {"format": SKELETON_FORMAT, "name": skeleton.name, "base": _rounded(skeleton.base)}
    table |= {"bone": bones, "obstacle": discs}
    return {key: value for key, value in table.items() if value}


def _worded_as(original: Document[Skeleton], table: Table) -> Table:
    """`table`, leaving to their defaults the keys that the original did, where they still fit."""

    def worded(new: Table, was: Table, written: Table) -> Table:
        changed = {key for key in new.keys() | was.keys() if new.get(key) != was.get(key)}
        kept = {key: value for key, value in written.items() if key not in changed}
        return kept | {key: value for key, value in new.items() if key in changed}

    before = _table_of(original.value)
    pairs = list(zip(before["bone"], original.table["bone"], strict=True))
    names, bones, previous = [new["name"] for new in table["bone"]], [], ROOT
    by_name = {was["name"]: (was, written) for was, written in pairs}
    renamed = {number: pair for number, pair in enumerate(pairs, 1) if pair[0]["name"] not in names}
    for number, new in enumerate(table["bone"], 1):
        was, written = by_name.get(new["name"]) or renamed.get(number, ({}, {}))
        defaults = {"name": f"bone {number}", "parent": previous}
        needed = {key: new[key] for key in defaults if new[key] != defaults[key]}
        if new.get("limits") != was.get("limits"):  # which the default angle depends on
            needed["angle"] = new["angle"]
        bones.append(needed | worded(new, was, written))
        previous = new["name"]
    return worded(table, before, original.table) | {"bone": bones}


def _rounded(numbers: Array) -> Any:
    """To twelve figures, which hides the rounding of radians. A whole number loses its point."""
    if np.ndim(numbers):
        return [_rounded(each) for each in numbers]
    rounded = float(f"{round(float(numbers), 13):.12g}")
    return int(rounded) if rounded.is_integer() else rounded


SKELETONS = Shelf("skeleton", Path(__file__).parent / "skeletons", _build)
