"""HDF5, through h5py: Gadget and SWIFT snapshots, H5MD trajectories, and plain arrays of points."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from types import EllipsisType
from typing import Any

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.memory import require_memory
from viewer.base.units import METRES
from viewer.pointsets import arrays, elements, progress
from viewer.pointsets.columns import Collector, check_count, narrowed, split_unit
from viewer.pointsets.density import number_density
from viewer.pointsets.formats.datafile import BLOCK, DataFile, Index, cut_off, natural_key
from viewer.pointsets.formats.named_arrays import axes_in, frames_among, holds_points
from viewer.pointsets.pointset import Attributes, Box, Loader, PointSet

_MARK = b"\x89HDF\r\n\x1a\n"
_PARTICLE_TYPES = ("gas", "dark matter", "type 2", "type 3", "stars", "black holes", "neutrinos")
_CENTIMETRES = {unit: 100 * METRES[unit] for unit in ("Mpc", "kpc", "pc", "R⊕", "km")}
_MOST_GROUPS = 20_000
_READ_AT_ONCE = 200_000  # particles; a larger snapshot's attributes wait until they are asked for


def recognises(head: bytes) -> bool:
    """The mark may follow a block of the user's, whose size is a power of two."""
    return any(head.startswith(_MARK, start) for start in (0, *(512 << n for n in range(7))))


@contextmanager
def _opened(file: DataFile) -> Iterator[Any]:
    """With no lock, which would stop the simulation that is writing it."""
    import h5py

    with (
        file.blamed(),
        file.open() as stream,
        # By name where it can be, since a virtual dataset finds its parts from there.
        h5py.File(stream) if file.is_packed else h5py.File(file.path, locking=False) as root,
    ):
        yield root


def _datasets(group: Any) -> dict[str, Any]:
    """Those of numbers or of text, among a group's own members."""
    members = {name: group.get(name) for name in group}
    return {name: each for name, each in members.items() if getattr(each, "shape", None)}


def _checked(dataset: Any) -> Any:
    """Refuse a dataset that claims rows which were never stored."""
    if dataset.is_virtual or not dataset.size:
        return dataset
    if dataset.chunks:
        needed = np.prod(-(-np.array(dataset.shape, float) // dataset.chunks))
        share = dataset.id.get_num_chunks() / needed
    else:
        share = 0 if dataset.external else dataset.id.get_storage_size() > 0
    if not share or dataset.nbytes * (1 - share) > 64 * BLOCK:
        raise cut_off(len(dataset), int(len(dataset) * share))
    return dataset


def _fetch(dataset: Any, rows: int | slice | EllipsisType) -> Array:
    size = np.broadcast_to(0, dataset.shape)[rows].size * dataset.dtype.itemsize
    require_memory(2 * size, f"The numbers in {dataset.name}")
    values = np.asarray(dataset[rows])
    return values.astype(bytes) if values.dtype.kind == "O" else values


def index(file: DataFile) -> Index:
    with _opened(file) as root:
        types = [name for name in root if re.fullmatch(r"PartType\d{1,2}", name)]
        if types := [name for name in types if "Coordinates" in root[name]]:
            return _index_snapshot(file, root, types)
        groups = root["particles"] if hasattr(root.get("particles"), "keys") else {}
        names = [name for name in groups if hasattr(groups.get(name), "keys")]
        if names := [name for name in names if "position" in groups[name]]:
            return _index_h5md(file, root, names)
        return _index_plain(file, root)


# Snapshots of Gadget, SWIFT, AREPO and GIZMO.


def _index_snapshot(file: DataFile, root: Any, types: list[str]) -> Index:
    for name in types:
        _checked(root[name]["Coordinates"])
    header = root["Header"].attrs if "Header" in root else {}
    parts = int(np.max(header.get("NumFilesPerSnapshot", 1)))
    note = f"It is one of the {parts:,} files of a snapshot." if parts > 1 else ""
    return Index(1, lambda _: _read_snapshot(file, types), note)


def _read_snapshot(file: DataFile, types: list[str]) -> PointSet:
    with _opened(file) as root:
        counts = {name: len(root[name]["Coordinates"]) for name in types}
        total = sum(counts.values())
        labels = {"type": dict(enumerate(_PARTICLE_TYPES))}
        collector = Collector(total, kind="snapshot", up="z", labels=labels, **_header_facts(root))
        names: dict[str, None] = {}
        for name, count in counts.items():
            for first in range(0, count, BLOCK // 8):
                positions = _fetch(root[name]["Coordinates"], slice(first, first + BLOCK // 8))
                kind = np.full(len(positions), int(name.removeprefix("PartType")), "u1")
                share = (collector.count + len(positions)) / total
                collector.add({"positions": positions, "type": kind}, share)
            for key, each in _datasets(root[name]).items():
                if len(each) == count and each.dtype.kind in "fiub" and key != "Coordinates":
                    names[key] = None
    points = collector.finish()
    columns: dict[str, Array | Loader] = dict(points.attributes)
    columns |= {name: partial(_read_field, file, counts, name) for name in names}
    if not names.keys() & {"Density", "Densities"} or len(types) > 1:  # which only the gas has
        columns["NumberDensity"] = partial(_number_density, points.stored)
    attributes = Attributes(columns)
    if total <= _READ_AT_ONCE:
        attributes = Attributes(dict(attributes))
    return replace(points, attributes=attributes)


def _read_field(file: DataFile, counts: dict[str, int], name: str, rows: slice) -> dict[str, Array]:
    """One attribute, across the types of particle. It is NaN for a type that lacks it."""
    start, stop, _ = rows.indices(sum(counts.values()))
    parts: list[Array | int] = []
    with _opened(file) as root:
        table = root["Header"].attrs.get("MassTable", ()) if "Header" in root else ()
        for group, count in counts.items():
            own = slice(*np.clip((start, stop), 0, count).tolist())
            length, number = own.stop - own.start, int(group.removeprefix("PartType"))
            if len(dataset := _datasets(root[group]).get(name, ())) == count > 0:
                parts.append(arrays.as_column(name, _fetch(dataset, own), length))
            elif name == "Masses" and number < len(table):  # for a type whose masses are equal
                parts.append(np.full(length, table[number], "f4"))
            else:
                parts.append(length)
            start, stop = start - count, stop - count
            progress.report(len(parts) / len(counts))
    row = next(each.shape[1:] for each in parts if not isinstance(each, int))
    filled = [
        np.full((each, *row), np.nan, "f4") if isinstance(each, int) else each for each in parts
    ]
    return {name: np.concatenate([each for each in filled if len(each)] or filled)}


def _number_density(positions: Array, rows: slice) -> dict[str, Array]:
    return {"NumberDensity": number_density(positions)[rows]}


def _header_facts(root: Any) -> dict[str, Any]:
    header, facts = dict(root["Header"].attrs) if "Header" in root else {}, dict[str, Any]()
    sides = np.ravel(header.get("BoxSize", 0)).astype(float)
    if len(sides) in (1, 3) and (sides > 0).all() and np.isfinite(sides).all():
        facts["box"] = Box(np.zeros(3), np.diag(np.broadcast_to(sides, 3)))
    if redshift := float(np.ravel(header.get("Redshift", 0))[0]):
        facts["caption"] = f"redshift {redshift:.3g}"
    elif "Time" in header:
        facts["caption"] = f"time {float(np.ravel(header['Time'])[0]):.4g}"
    # SWIFT's lengths are free of the Hubble parameter. Gadget's may not be, so they get no unit.
    if "Units" in root and "Unit length in cgs (U_L)" in root["Units"].attrs:
        length = float(np.ravel(root["Units"].attrs["Unit length in cgs (U_L)"])[0])
        near = [unit for unit, size in _CENTIMETRES.items() if abs(length / size - 1) < 1e-3]
        facts["unit"] = "".join(near)
    return facts


# H5MD, in which each quantity is either a dataset, or a group with a `value` for each `step`.


def _index_h5md(file: DataFile, root: Any, names: list[str]) -> Index:
    def frames_in(position: Any) -> int:
        return len(_checked(position["value"])) if hasattr(position, "keys") else 1

    frames = {name: frames_in(root["particles"][name]["position"]) for name in names}
    if not (most := max(frames.values())):
        raise InputError("It has no frames yet. If it is still being written, wait for that.")
    shown = ["all"] if "all" in names else [name for name in names if frames[name] == most]
    left_out = [name for name in names if name not in shown and "all" not in names]
    note = f"Left out, as they have fewer frames: {', '.join(left_out)}." if left_out else ""
    return Index(frames[shown[0]], partial(_read_h5md, file, shown), note)


def _read_h5md(file: DataFile, names: list[str], number: int) -> PointSet:
    with _opened(file) as root:
        groups = [_read_group(root["particles"][name], number) for name in names]
        facts = _h5md_facts(root["particles"][names[0]], number)
    columns = {
        key: np.concatenate([group[key] for group in groups])
        for key in groups[0]
        if all(key in group for group in groups)
    }
    if len(names) > 1:
        columns["group"] = np.repeat(names, [len(group["position"]) for group in groups])
    if "species" in columns:
        columns["species"] = narrowed(columns["species"])
        if elements.are_atomic_numbers(np.unique(columns["species"]).tolist()):
            facts["labels"] = {"species": elements.BY_NUMBER}
    return arrays.as_point_set(columns.pop("position"), columns, **facts)


def _at_frame(element: Any, position: Any, number: int) -> Array | None:
    """A quantity as it was at the positions' step. It may have been saved less often than they."""
    if not hasattr(element, "keys"):
        return _fetch(element, ...) if getattr(element, "shape", None) else None
    if "value" not in element or not len(value := element["value"]):
        return None
    steps: list[Any] = [
        each.get("step") if hasattr(each, "keys") else None for each in (element, position)
    ]
    if all(getattr(each, "shape", None) for each in steps) and steps[0] != steps[1]:
        wanted = steps[1][min(number, len(steps[1]) - 1)]
        if number >= len(steps[0]) or steps[0][number] != wanted:
            number = max(int(np.searchsorted(_fetch(steps[0], ...), wanted, "right")) - 1, 0)
    return _fetch(value, min(number, len(value) - 1))


def _read_group(group: Any, number: int) -> dict[str, Array]:
    found = {name: _at_frame(group.get(name), group["position"], number) for name in group}
    positions = found["position"]
    if positions is None or positions.ndim != 2:
        raise InputError("Its positions are not rows of coordinates. Write it again.")
    check_count(len(positions), positions.itemsize * 3)
    # A frame with fewer particles is padded, with NaN or with an id of −1.
    is_present = ~np.isnan(positions).all(axis=1)
    columns = {
        name: each
        for name, each in found.items()
        if each is not None and each.shape[:1] == positions.shape[:1] and name != "box"
    }
    if "id" in columns and columns["id"].ndim == 1:
        is_present &= columns["id"] != -1
    return {name: each[is_present] for name, each in columns.items()}


def _h5md_facts(group: Any, number: int) -> dict[str, Any]:
    position, facts = group["position"], dict[str, Any](kind="atoms", up="z")
    edges = _at_frame(group.get("box/edges"), position, number)
    if edges is not None and edges.shape in ((3,), (3, 3)) and 0 < np.abs(edges).sum() < np.inf:
        facts["box"] = Box(np.zeros(3), np.diag(edges) if edges.ndim == 1 else edges)
    is_series = hasattr(position, "keys")
    unit = (position["value"] if is_series else position).attrs.get("unit", "")
    facts["unit"] = split_unit(f"x ({unit.decode() if isinstance(unit, bytes) else unit})")[1]
    if is_series and getattr(steps := position.get("step"), "shape", None) and number < len(steps):
        facts["caption"] = f"step {steps[number]}"
    return facts


# Any other file.


def _index_plain(file: DataFile, root: Any) -> Index:
    """The group that holds the positions is read as an .npz is."""
    groups: dict[str, dict[str, Any]] = {}

    def note_dataset(path: str, member: Any) -> bool | None:
        if getattr(member, "shape", None):
            group, _, name = f"/{path}".rpartition("/")
            kind = np.dtype("S") if member.dtype.kind == "O" else member.dtype
            groups.setdefault(group or "/", {})[name] = member.shape, kind
        return len(groups) > _MOST_GROUPS or None

    def promise(path: str) -> tuple[bool, int]:
        shapes = groups[path]
        sizes = [math.prod(shape) for shape, kind in shapes.values() if holds_points(shape, kind)]
        return bool(axes_in(shapes)), max(sizes, default=0)

    root.visititems(note_dataset)
    path = max(groups, key=promise, default="/")
    layout = groups.get(path, {}).keys()
    # Groups with the same members, such as H5Part's Step#0 and Step#1, are frames.
    alike = [each for each in sorted(groups, key=natural_key) if groups[each].keys() == layout] or [
        path
    ]

    def fetch(group: str, name: str, frame: int | EllipsisType) -> Array:
        with _opened(file) as opened:
            return _fetch(_checked(opened[group][name]), frame)

    def index_group(group: str) -> Index:
        return Index(*frames_among(groups.get(group, {}), partial(fetch, group)))

    first = index_group(path)
    if len(alike) > 1 and first.frames == 1:
        return Index(len(alike), lambda number: index_group(alike[number]).read(0))
    return first
