"""A cloud's arrays on the card, where they stay until they change.

A *column* is one array. It is cut into *chunks* that each fit one buffer, and a chunk holds a
plane of numbers for each axis. Shaders fetch from chunks as buffer textures, so sprites and compute
share them. A chunk for which the card has no room is streamed: sent anew whenever it is drawn.
"""

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakSet, WeakValueDictionary

import moderngl
import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import fused
from viewer.base.memory import free_memory
from viewer.base.threads import part_count, run_in_parts
from viewer.draw.buffers import Snapshot, Version, version_of
from viewer.draw.camera import Camera
from viewer.draw.clouds import Cloud
from viewer.draw.sampling import sample
from viewer.gl import driver
from viewer.gl.device import Device
from viewer.gl.particles.intrinsics import read_double, read_single
from viewer.gl.programs import UNITS, ramp_uniforms
from viewer.gl.resources import Uploader, reserve

LONGEST_CHUNK = 2**22  # particles

_SAMPLERS = {"size": "sizes", "opacity": "opacities", "colour": "paints"}  # where names differ
_GRAIN = 200_000  # particles
_BLOCK = 512  # rows that are read at a time, so that each axis finds them in the cache
_PRECISE = 2**19  # steps of resolution from its origin, within which float32 is good to 1/32 step
_SHARE_OF_CARD = 0.75  # of its memory, that columns may take
_WORTH_ASKING = 2**24  # bytes, under which no chunk is refused for want of the machine's memory


@dataclass(eq=False)
class Column:
    version: Version | None
    origin: Array  # taken from each axis, so that float64 survives as float32
    is_resident: bool  # whether it was meant to stay on the card, as far as there is room
    chunks: list[moderngl.Buffer | None] = field(default_factory=list)
    bounds: Array | None = None  # the least and the most of each axis, if all is on the card
    size: int = 0  # bytes on the card


class Chunk(NamedTuple):
    """What to draw of the buffers that are now bound."""

    uniforms: dict[str, int]
    strata: range  # runs of `uniforms["stride"]` particles, of which one each is drawn
    weight: float  # the particles that each stands for


class _Wanted(NamedTuple):
    array: Array
    version: Version | None
    origin: Array
    resolution: float  # the smallest difference that shows
    is_resident: bool

    def is_met_by(self, column: Column) -> bool:
        if self.version is None or column.version != self.version:
            return False
        is_precise = np.abs(self.origin - column.origin).max() <= _PRECISE * self.resolution
        return bool(is_precise) and column.is_resident >= self.is_resident


class ColumnStore:
    """The card's memory for particles. A column lives as long as some pass holds it."""

    def __init__(self, device: Device) -> None:
        self._device, self._uploader = device, Uploader(device)
        capabilities = device.capabilities
        self.chunk_length = min(LONGEST_CHUNK, capabilities.longest_buffer // 4)  # four planes
        self.room = _SHARE_OF_CARD * (capabilities.memory or np.inf)  # bytes
        self._columns: WeakSet[Column] = WeakSet()
        self._immutable: WeakValueDictionary[Version, Column] = WeakValueDictionary()
        self._streamed: dict[str, moderngl.Buffer] = {}
        self._textures = (ctypes.c_uint * len(UNITS))()
        device.context.extra.new_textures(len(UNITS), self._textures)

    def hold(
        self,
        clouds: Sequence[Cloud],
        are_resident: Sequence[bool],
        camera: Camera,
        snapshot: Snapshot,
        held: list[dict[str, Column]],
    ) -> None:
        """Replace the columns in `held` with those of `clouds`, sending only what is new."""
        self._uploader.trim()
        wanted = [
            {name: _wanted(cloud, name, camera, snapshot, is_resident) for name in cloud.columns}
            for cloud, is_resident in zip(clouds, are_resident, strict=True)
        ]
        known = {column.version: column for each in held for column in each.values()}

        def match(want: _Wanted) -> Column | None:
            column = known.get(want.version) or self._immutable.get(want.version)  # type: ignore[arg-type]
            return column if column and want.is_met_by(column) else None

        found = [{name: match(want) for name, want in each.items()} for each in wanted]
        # The old go before the new come, or a cloud that fills the card could never be replaced.
        spare = _spare_buffers(held, found)
        held.clear()
        known.clear()
        self._device.context.gc()
        for wants, columns in zip(wanted, found, strict=True):
            held.append({name: columns[name] or self._send(wants[name], spare) for name in wants})

    def chunks(
        self, cloud: Cloud, columns: dict[str, Column], first: int, stop: int, stride: int
    ) -> Iterator[Chunk]:
        """Bind each chunk in turn, for one particle in `stride` of those from `first` to `stop`."""
        length = self.chunk_length
        for number in range(first // length, -(-stop // length)):
            start, end = number * length, min((number + 1) * length, len(cloud))
            low, high = max(first, start), min(stop, end)
            buffers = {name: column.chunks[number] for name, column in columns.items()}
            arrays = {name: array[start:end] for name, array in cloud.columns.items()}
            step = stride
            strata = range(-(-(low - start) // stride), (high - start) // stride)
            if not strata:
                continue
            if not all(buffers.values()) and len(strata) < end - start:  # send only what is drawn
                chosen = slice(low, high) if stride == 1 else low + sample(high - low, len(strata))
                arrays = {name: array[chosen] for name, array in cloud.columns.items()}
                buffers, strata, step, start = dict.fromkeys(buffers), range(len(strata)), 1, low
            for name, array in arrays.items():
                buffer = buffers[name] or self._stream(name, array, columns[name].origin)
                kind = driver.R8 if array.dtype == np.uint8 else driver.R32F
                self.bind(_SAMPLERS.get(name, name), buffer, kind)
            uniforms = {"plane": len(arrays["positions"]), "first_number": start, "stride": step}
            yield Chunk(uniforms, strata, stride)

    def bind(self, sampler: str, buffer: moderngl.Buffer, kind: int) -> None:
        gl, unit = self._device.context.extra, UNITS[sampler]
        gl.activate_texture(driver.TEXTURE_0 + unit)
        gl.bind_texture(driver.TEXTURE_BUFFER, self._textures[unit])
        gl.attach_buffer(driver.TEXTURE_BUFFER, kind, buffer.glo)

    def _send(self, want: _Wanted, spare: dict[int, list[moderngl.Buffer]]) -> Column:
        column, bounds = Column(want.version, want.origin, want.is_resident), []
        self._columns.add(column)
        for start in range(0, len(want.array), self.chunk_length):
            rows, buffer = want.array[start : start + self.chunk_length], None
            if want.is_resident and (buffer := self._buffer_for(_size_of(rows), spare)):
                column.size += buffer.size
                bounds.append(self._fill(buffer, rows, want.origin))
            column.chunks.append(buffer)
        if len(bounds) == len(column.chunks):
            lows, highs = np.swapaxes(bounds, 0, 1)
            column.bounds = want.origin + np.array([lows.min(axis=0), highs.max(axis=0)])
        if want.version and want.version.is_immutable:
            self._immutable[want.version] = column
        return column

    def _buffer_for(
        self, size: int, spare: dict[int, list[moderngl.Buffer]]
    ) -> moderngl.Buffer | None:
        """None if the card, or the memory that it shares with the processor, is full."""
        if spare.get(size):
            return spare[size].pop()
        taken = sum(column.size for column in self._columns)
        is_shared = not self._device.capabilities.memory and size > _WORTH_ASKING
        if taken + size > self.room or (is_shared and 8 * size > free_memory()):
            return None
        buffer = self._device.context.buffer(reserve=4)
        try:
            reserve(buffer, size)
        except driver.OutOfMemoryError:
            self.room = _SHARE_OF_CARD * taken
            return None
        return buffer

    def _stream(self, name: str, rows: Array, origin: Array) -> moderngl.Buffer:
        if name not in self._streamed:
            self._streamed[name] = self._device.context.buffer(reserve=4, dynamic=True)
        if (buffer := self._streamed[name]).size < _size_of(rows):
            reserve(buffer, _size_of(rows))
        self._fill(buffer, rows, origin)
        return buffer

    def _fill(self, buffer: moderngl.Buffer, rows: Array, origin: Array) -> Array:
        """Several threads copy a part each. They note its bounds while it is in their caches."""
        rows = rows.reshape(len(rows), -1)
        bounds = np.zeros((part_count(len(rows), _GRAIN), 2, rows.shape[1]))
        layout = np.array([rows.ctypes.data, *rows.strides, rows.itemsize])

        def fill(memory: Array) -> None:
            planes = memory.view("u1" if rows.itemsize == 1 else "f4").reshape(-1, len(rows))

            def copy(part: int, first: int, stop: int) -> None:
                if rows.itemsize == 1:
                    planes[:, first:stop] = rows[first:stop].T
                else:
                    _copy_to_planes(layout, origin, first, stop, planes, bounds[part])

            run_in_parts(copy, len(rows), grain=_GRAIN)

        self._uploader.fill(buffer, _size_of(rows), fill)
        return np.array([bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0)])


def uniforms_of(cloud: Cloud, columns: dict[str, Column], camera: Camera) -> dict[str, Any]:
    """What shaders/particle.glsl needs to read a cloud, apart from its lens and its chunk."""
    centre, origin = np.array(camera.centre), columns["positions"].origin
    centre[: len(origin)] -= origin
    coarse = centre.astype("f4")
    uniforms: dict[str, Any] = {"coarse_centre": coarse, "fine_centre": centre - coarse}
    for name in {"size", "opacity"} - columns.keys():
        uniforms[f"shared_{name}"] = getattr(cloud, name)
    if "values" in columns:
        low, high = cloud.span
        uniforms["value_line"] = np.array([low - columns["values"].origin[0], 1 / (high - low)])
        uniforms |= ramp_uniforms(cloud.colour)
    elif cloud.has_one_colour:
        uniforms["shared_colour"] = cloud.colour
    return uniforms


def definitions_of(cloud: Cloud) -> list[str]:
    """Which of its numbers each particle has of its own."""
    columns = cloud.columns
    names = [name for name in columns if name != "positions"]
    if cloud.positions.shape[1] == 3:
        names.append("z")
    if "colour" in columns and cloud.colour.shape[1] == 4:
        names.append("alpha")
    return [f"OWN_{name.upper()}" for name in names]


def _wanted(
    cloud: Cloud, name: str, camera: Camera, snapshot: Snapshot, is_resident: bool
) -> _Wanted:
    array = cloud.columns[name]
    origin, resolution = np.zeros(array[0].size), np.inf
    if array.dtype == np.float64 and name == "positions":
        origin, resolution = np.array(camera.centre[: len(origin)]), camera.pixel
    elif array.dtype == np.float64 and name == "values":
        origin, resolution = np.array(cloud.span[:1]), abs(cloud.span[1] - cloud.span[0]) / 256
    return _Wanted(array, version_of(array, snapshot), origin, resolution, is_resident)


def _spare_buffers(
    held: list[dict[str, Column]], found: list[dict[str, Column | None]]
) -> dict[int, list[moderngl.Buffer]]:
    """By size, the buffers of moving columns, which no other pass shares, to be filled again."""
    kept = {column for each in found for column in each.values()}
    spare: dict[int, list[moderngl.Buffer]] = {}
    for column in {column for each in held for column in each.values()} - kept:
        if not (column.version and column.version.is_immutable):
            for buffer in filter(None, column.chunks):
                spare.setdefault(buffer.size, []).append(buffer)
    return spare


def _size_of(rows: Array) -> int:
    return rows.size * min(rows.itemsize, 4)


@fused
def _copy_to_planes(
    layout: Array, origin: Array, first: int, stop: int, planes: Array, bounds: Array
) -> None:
    """`layout` is an array's address, its two strides in bytes, and the bytes of one number.

    Mapped memory is very slow to read, so `planes` is only written. NaN is left out of `bounds`.
    """
    axes, width = len(planes), layout[3]
    line, stride = np.empty(_BLOCK, np.float32), layout[1] // width
    lows, highs = np.empty((axes, _BLOCK), np.float32), np.empty((axes, _BLOCK), np.float32)
    lows.fill(np.inf)
    highs.fill(-np.inf)
    for start in range(first, stop, _BLOCK):
        count = min(_BLOCK, stop - start)
        for axis in range(axes):
            address, offset = layout[0] + start * layout[1] + axis * layout[2], origin[axis]
            if width == 8:
                for index in range(count):
                    line[index] = read_double(address, index * stride) - offset
            elif stride == 1:
                for index in range(count):
                    line[index] = read_single(address, index)
            else:
                for index in range(count):
                    line[index] = read_single(address, index * stride)
            out, low, high = planes[axis, start:], lows[axis], highs[axis]
            for index in range(count):
                out[index] = number = line[index]
                low[index] = number if number < low[index] else low[index]
                high[index] = number if number > high[index] else high[index]
    for axis in range(axes):
        least, most = lows[axis, 0], highs[axis, 0]
        for index in range(_BLOCK):
            least, most = min(least, lows[axis, index]), max(most, highs[axis, index])
        bounds[0, axis], bounds[1, axis] = least, most
