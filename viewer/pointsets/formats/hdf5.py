"""HDF5, through h5py: Gadget and SWIFT snapshots, H5MD trajectories, and plain arrays of points."""

import itertools
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from types import EllipsisType
from typing import Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.memory import free_memory, require_memory
from viewer.base.units import METRES
from viewer.pointsets import arrays, elements, progress
from viewer.pointsets.columns import Collector, GrowingArray, check_count, narrowed, split_unit
from viewer.pointsets.density import number_density
from viewer.pointsets.formats.datafile import BLOCK, DataFile, Index, cut_off, natural_key
from viewer.pointsets.formats.named_arrays import axes_in, frames_among, holds_points
from viewer.pointsets.pointset import Attributes, Box, Loader, PointSet

_MARK = b"\x89HDF\r\n\x1a\n"
_PARTICLE_TYPES = ("gas", "dark matter", "type 2", "type 3", "stars", "black holes", "neutrinos")
_CENTIMETRES = {unit: 100 * METRES[unit] for unit in ("Mpc", "kpc", "pc", "R⊕", "km")}
_PART_NAME = re.compile(r"(.+)\.(\d+)(\.\D.*)")
_BYTES_A_PARTICLE = 120  # at the peak, while their density is estimated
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
        own, series = _groups_in(file, root), _series_of(root)
        if own or series[0] > 1:  # one part may happen to hold no particles
            return _index_snapshot(file, own, series)
        groups = root["particles"] if hasattr(root.get("particles"), "keys") else {}
        names = [name for name in groups if hasattr(groups.get(name), "keys")]
        if names := [name for name in names if "position" in groups[name]]:
            return _index_h5md(file, root, names)
        return _index_plain(file, root)


# Snapshots of Gadget, SWIFT, AREPO and GIZMO.


class _Group(NamedTuple):
    """The particles of one type in one file."""

    file: DataFile
    name: str
    size: int

    @property
    def type(self) -> int:
        return int(self.name.removeprefix("PartType"))


def _groups_in(file: DataFile, root: Any) -> list[_Group]:
    names = [name for name in root if re.fullmatch(r"PartType\d{1,2}", name)]
    return [
        _Group(file, name, len(_checked(root[name]["Coordinates"])))
        for name in names
        if "Coordinates" in root[name]
    ]


def _header_of(root: Any) -> Any:
    return root["Header"].attrs if "Header" in root else {}


def _series_of(root: Any) -> tuple[int, bytes]:
    """How many files its snapshot is split over, and the time that they have in common."""
    header = _header_of(root)
    time = np.ravel(header.get("Time", 0))
    return int(np.max(header.get("NumFilesPerSnapshot", 1))), time.tobytes()


def _other_parts(file: DataFile, series: tuple[int, bytes]) -> dict[DataFile, list[_Group]]:
    """The parts of a split snapshot are named as snap.0.hdf5 and snap.1.hdf5 are."""
    parts = {}
    if series[0] > 1 and (own := _PART_NAME.fullmatch(file.path.name)):
        for path in file.path.parent.iterdir():
            other = _PART_NAME.fullmatch(path.name)
            if other and other.group(1, 3) == own.group(1, 3) and path.name != file.path.name:
                part = DataFile(path)
                with _opened(part) as root:
                    if _series_of(root) == series:
                        parts[part] = _groups_in(part, root)
                progress.report(len(parts) / series[0])
    return parts


def _index_snapshot(file: DataFile, own: list[_Group], series: tuple[int, bytes]) -> Index:
    parts, note = _other_parts(file, series), ""
    groups = [*own, *itertools.chain.from_iterable(parts.values())]
    groups.sort(key=lambda group: (group.type, natural_key(group.file.path.name)))
    if parts and sum(group.size for group in groups) * _BYTES_A_PARTICLE > free_memory():
        groups, parts = own, {}
        note = f"Its snapshot's {series[0]:,} files do not fit in memory, so this is one alone."
    elif len(parts) + 1 < series[0]:
        note = f"Only {len(parts) + 1:,} of its snapshot's {series[0]:,} files were found."
    return Index(1, lambda _: _read_snapshot(file, groups), note, tuple(parts))


def _read_snapshot(file: DataFile, groups: list[_Group]) -> PointSet:
    total, labels = sum(group.size for group in groups), {"type": dict(enumerate(_PARTICLE_TYPES))}
    with _opened(file) as root:
        collector = Collector(total, kind="snapshot", up="z", labels=labels, **_header_facts(root))
    shapes: dict[str, tuple[int, ...]] = {}  # of a row of each attribute
    for group in groups:
        with _opened(group.file) as root:
            datasets = _datasets(root[group.name])
            for first in range(0, group.size, BLOCK // 8):
                positions = _fetch(datasets["Coordinates"], slice(first, first + BLOCK // 8))
                kind = np.full(len(positions), group.type, "u1")
                share = (collector.count + len(positions)) / total
                collector.add({"positions": positions, "type": kind}, share)
            for name, each in datasets.items():
                if len(each) == group.size and each.size and each.dtype.kind in "fiub":
                    shapes.setdefault(name, each.shape[1:])
    shapes.pop("Coordinates", None)
    points = collector.finish()
    columns: dict[str, Array | Loader] = dict(points.attributes)
    columns |= {name: partial(_read_field, groups, name, row) for name, row in shapes.items()}
    types = {group.type for group in groups if group.size}
    if not shapes.keys() & {"Density", "Densities"} or len(types) > 1:  # which only the gas has
        columns["NumberDensity"] = partial(_number_density, points.stored)
    attributes = Attributes(columns)
    if total <= _READ_AT_ONCE:
        attributes = Attributes(dict(attributes))
    return replace(points, attributes=attributes)


def _read_field(
    groups: list[_Group], name: str, row: tuple[int, ...], rows: slice
) -> dict[str, Array]:
    """One attribute, across the groups. It is NaN for a type of particle that lacks it."""
    start, stop, _ = rows.indices(sum(group.size for group in groups))
    column, first = GrowingArray(stop - start), 0
    for done, group in enumerate(groups):
        low, high = max(start - first, 0), min(stop - first, group.size)
        first += group.size
        if low < high:
            progress.report(done / len(groups))
            with _opened(group.file) as root:
                dataset = root[group.name].get(name)
                masses = _header_of(root).get("MassTable", ()) if name == "Masses" else ()
                if getattr(dataset, "shape", None) == (group.size, *row):
                    values = _fetch(dataset, slice(low, high))
                else:  # a type whose masses are equal has them in the header
                    usual = masses[group.type] if group.type < len(masses) else np.nan
                    values = np.full((high - low, *row), usual, "f4")
                column.extend(arrays.as_column(name, values, high - low))
    return {name: column.rows(slice(None))}


def _number_density(positions: Array, rows: slice) -> dict[str, Array]:
    return {"NumberDensity": number_density(positions)[rows]}


def _header_facts(root: Any) -> dict[str, Any]:
    header, facts = _header_of(root), dict[str, Any]()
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
    value = element.get("value", ())
    if not len(value):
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
    steps: Any = position.get("step") if is_series else None
    if getattr(steps, "shape", None) and number < len(steps):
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
    alike = [each for each in sorted(groups, key=natural_key) if groups[each].keys() == layout]

    def fetch(group: str, name: str, frame: int | EllipsisType) -> Array:
        with _opened(file) as opened:
            return _fetch(_checked(opened[group][name]), frame)

    def index_group(group: str) -> Index:
        return Index(*frames_among(groups.get(group, {}), partial(fetch, group)))

    first = index_group(path)
    if len(alike) > 1 and first.frames == 1:
        return Index(len(alike), lambda number: index_group(alike[number]).read(0))
    return first
