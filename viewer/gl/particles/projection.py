"""Reading a cloud and projecting it, a block at a time, in the processor's first-level cache.

A block is one float32 array that holds a row of BLOCK numbers for each quantity. With rows at
fixed offsets the compiler can see that they do not overlap, so the loops vectorise.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import fused, inlined
from viewer.draw.camera import Camera
from viewer.draw.clouds import LOOKS, Cloud, Look
from viewer.draw.colours import along_ramp
from viewer.gl.particles.intrinsics import exponent, prefetch, read_byte, read_double, read_single
from viewer.gl.particles.optics import (
    EARLIEST_FADE,
    FADING,
    HEAVIEST,
    PIXEL_VARIANCE,
    SEVENTH_TERM,
    SQUARE_TERM,
    Lens,
    emission_of,
    lens_for,
)

BLOCK = 512
# `project` turns a position into pixels and a parallax, and a size into a diameter in pixels.
X, Y, Z, SIZE, OPACITY, VALUE, RED, GREEN, BLUE, ALPHA, VARIANCE, MASS, FADE, JITTER, END = range(
    0, 15 * BLOCK, BLOCK
)

_RAMP_STEPS = 256  # at least
_COLUMNS = ALPHA // BLOCK + 1
_GLOW = LOOKS.index("glow")

f4, u4 = np.float32, np.uint32


class Source(NamedTuple):
    """A cloud as kernels take it. It holds addresses, so the cloud must outlive it.

    Kernels count in strata: runs of `stride` particles, of which they read one each.
    """

    columns: Array  # (10, 3): each quantity's address, stride in items, and bytes an item or 0
    offsets: Array  # (10,): what to take from each, or its one value where it has no address
    lens: Lens
    table: Array  # for each step of the ramp, an emission; or a colour, if opacities differ
    value_scale: np.float32  # from a value to a step of the ramp
    look: int
    stride: int = 1

    def sampled(self, stride: int) -> "Source":
        return (
            self if stride == 1 else self._replace(stride=stride, lens=self.lens.weighted(stride))
        )


_sources: WeakKeyDictionary[Cloud, tuple[Camera, Source]] = WeakKeyDictionary()


def source_of(cloud: Cloud, camera: Camera, look: Look) -> Source:
    """Made once for a frame, which asks several times. A cloud has only one look."""
    if cloud not in _sources or _sources[cloud][0] is not camera:
        _sources[cloud] = camera, _new_source(cloud, camera, look)
    return _sources[cloud][1]


def _new_source(cloud: Cloud, camera: Camera, look: Look) -> Source:
    columns, offsets = np.zeros((_COLUMNS, 3), np.int64), np.zeros(_COLUMNS)

    def take(row: int, array: Array, offset: float = 0.0) -> None:
        if array.ndim:
            columns[row // BLOCK] = (
                array.ctypes.data,
                array.strides[0] // array.itemsize,
                array.itemsize,
            )
        offsets[row // BLOCK] = offset if array.ndim else array - offset

    for axis, centre in enumerate(camera.centre):
        is_given = axis < cloud.positions.shape[1]
        take(axis * BLOCK, cloud.positions[:, axis] if is_given else np.zeros(()), centre)
    take(SIZE, cloud.size)
    take(OPACITY, cloud.opacity)
    colours = cloud.colour
    if cloud.values is not None:
        take(VALUE, cloud.values, cloud.span[0])
        spans = len(cloud.colour) - 1  # each has whole steps, so that every stop is met exactly
        colours = along_ramp(cloud.colour, np.linspace(0, 1, -(-_RAMP_STEPS // spans) * spans + 1))
    elif not cloud.has_one_colour:
        take(ALPHA, np.ones(()))
        for channel, values in enumerate(cloud.colour.T):
            take(RED + channel * BLOCK, values)
        colours = np.zeros(4)
    table = np.nan_to_num(
        colours if cloud.opacity.ndim else emission_of(colours, cloud.opacity, look)
    )
    scale = f4((table.size // 4 - 1) / (cloud.span[1] - cloud.span[0]))
    lens = lens_for(camera, cloud, look)
    return Source(columns, offsets, lens, table.astype(f4).ravel(), scale, LOOKS.index(look))


# Python's min and max would add a test for NaN to each. These give their second argument for one.


@inlined
def at_least(value: np.float32, low: np.float32) -> np.float32:
    return value if value > low else low


@inlined
def at_most(value: np.float32, high: np.float32) -> np.float32:
    return value if value < high else high


@inlined
def unit(value: np.float32) -> np.float32:
    return at_most(at_least(value, f4(0)), f4(1))


@inlined
def band_of(variance: np.float32) -> np.int32:
    """The nearest b for which a variance, in square cells, is 2^(b − 1) − 1/4."""
    return exponent(at_least(f4(2 * 2**0.5) * (variance + f4(0.25)), f4(1)))


@fused
def new_block(source: Source) -> Array:
    block = np.empty(END, f4)
    for column in range(_COLUMNS):
        for index in range(BLOCK):
            block[column * BLOCK + index] = source.offsets[column]
    return block


@inlined
def _jitter(stratum: int, stride: int) -> np.float32:
    """Which particle of a stratum is read, by the 32-bit finaliser of MurmurHash3."""
    bits = u4(stratum)
    bits = u4(u4(bits ^ bits >> u4(16)) * u4(0x85EBCA6B))
    bits = u4(u4(bits ^ bits >> u4(13)) * u4(0xC2B2AE35))
    share = f4(np.int32(u4(bits ^ bits >> u4(16)) >> u4(8))) * f4(2**-24)
    return np.floor(share * f4(min(stride, 2**23)))


@inlined
def particle_at(source: Source, first: int, block: Array, index: int) -> int:
    """The place in the cloud of what `project` has put at `index` of a block."""
    if source.stride == 1:
        return first + index
    return (first + index) * source.stride + int(block[JITTER + index])


@inlined
def _read_packed(source: Source, first: int, count: int, block: Array) -> bool:
    """Read the positions if they are a plain (n, 3) array. All three axes at once vectorise."""
    address, stride, width = source.columns[0, 0], source.columns[0, 1], source.columns[0, 2]
    if source.stride != 1 or stride != 3 or source.columns[2, 0] != address + 2 * width:
        return False
    address += 3 * width * first
    x, y, z = source.offsets[0], source.offsets[1], source.offsets[2]
    for index in range(count if width == 8 else 0):
        block[X + index] = read_double(address, 3 * index) - x
        block[Y + index] = read_double(address, 3 * index + 1) - y
        block[Z + index] = read_double(address, 3 * index + 2) - z
    for index in range(count if width == 4 else 0):
        block[X + index] = read_single(address, 3 * index) - f4(x) - f4(x - f4(x))
        block[Y + index] = read_single(address, 3 * index + 1) - f4(y) - f4(y - f4(y))
        block[Z + index] = read_single(address, 3 * index + 2) - f4(z) - f4(z - f4(z))
    return True


@fused
def _read(source: Source, first: int, count: int, block: Array) -> None:
    run = source.stride
    for index in range(count if run > 1 else 0):
        block[JITTER + index] = _jitter(first + index, run)
    for index in range(count if run > 1 else 0):  # each is in a cache line of its own
        place = particle_at(source, first, block, index) * source.columns[0, 1]
        prefetch(source.columns[0, 0] + place * source.columns[0, 2])
    for column in range(3 if _read_packed(source, first, count, block) else 0, _COLUMNS):
        address, stride = source.columns[column, 0], source.columns[column, 1]
        width = source.columns[column, 2]
        offset = source.offsets[column]
        row = block[column * BLOCK :]
        address += first * run * stride * width
        # In two parts, so that a float32 far from the origin loses nothing more here.
        coarse = f4(offset)
        fine = f4(offset - coarse)
        if not width:
            for index in range(count if column * BLOCK <= SIZE else 0):  # `project` wrote over it
                row[index] = coarse
        elif run > 1:
            for index in range(count):
                place = (index * run + np.int64(block[JITTER + index])) * stride
                if width == 8:
                    row[index] = read_double(address, place) - offset
                elif width == 4:
                    row[index] = read_single(address, place) - coarse - fine
                else:
                    row[index] = f4(read_byte(address, place)) * f4(1 / 255)
        elif width == 8:
            for index in range(count):
                row[index] = read_double(address, index * stride) - offset
        elif width == 1:
            for index in range(count):
                row[index] = f4(read_byte(address, index * stride)) * f4(1 / 255)
        elif stride == 1:
            for index in range(count):
                row[index] = read_single(address, index) - coarse - fine
        else:
            for index in range(count):
                row[index] = read_single(address, index * stride) - coarse - fine


@inlined
def fetch_ahead(source: Source, stratum: int) -> None:
    """Ask for a later particle's position, so that memory works while the processor does."""
    for axis in range(3):
        address, stride = source.columns[axis, 0], source.columns[axis, 1]
        width = source.columns[axis, 2]
        # Axes that lie side by side share their cache lines, so each asks for a different one.
        ahead = 60 * axis if stride > 1 else 0
        prefetch(address + stratum * source.stride * stride * width + ahead)


@fused
def project(source: Source, first: int, count: int, block: Array) -> None:
    """Fill a block with strata from `first` on. A particle not to be drawn gets no mass.

    It follows `project` in shaders/particle.glsl.
    """
    _read(source, first, count, block)
    lens = source.lens
    for index in range(count if lens.slab_x or lens.slab_y or lens.slab_z else 0):
        x, y, z = block[X + index], block[Y + index], block[Z + index]
        in_slab = lens.slab_x * x + lens.slab_y * y + lens.slab_z * z
        is_kept = (in_slab >= lens.slab_low) & (in_slab <= lens.slab_high)
        block[SIZE + index] = block[SIZE + index] if is_kept else f4(0)
    level_size = f4(1) / at_least(lens.levels, f4(1))
    for index in range(count):
        x, y, z = block[X + index], block[Y + index], block[Z + index]
        toward = lens.toward_x * x + lens.toward_y * y + lens.toward_z * z
        closeness = f4(1) - lens.perspective * toward
        size = block[SIZE + index] * lens.pixels
        vanishing = at_most(at_least(size * lens.fade_a_pixel, EARLIEST_FADE), lens.latest_fade)
        both = f4(1) / (closeness * vanishing)  # one division serves for two
        magnified = both * vanishing
        fade = unit((closeness * closeness * both - f4(1)) * (f4(1) / FADING))
        fade *= fade * (f4(3) - f4(2) * fade)

        nearness, blurred_at = unit(f4(0.5) + f4(0.5) * toward), toward
        if lens.levels > 0:
            nearness = at_most(np.floor(nearness * lens.levels), lens.levels - f4(1)) * level_size
            blurred_at = f4(2) * nearness - f4(1)
        sigma = at_most(lens.blur * abs(blurred_at - lens.focus) * magnified, lens.widest_blur)
        diameter = size * magnified
        square = diameter * diameter
        mass = lens.density * square * (fade * fade) * (lens.dimmest + lens.dimming * nearness)

        across = lens.right_x * x + lens.right_y * y + lens.right_z * z
        up = lens.up_x * x + lens.up_y * y + lens.up_z * z
        block[X + index] = lens.half_width + across * magnified
        block[Y + index] = lens.half_height + up * magnified
        block[Z + index], block[SIZE + index] = toward * magnified, diameter
        block[VARIANCE + index] = lens.spread * square + (sigma * sigma + PIXEL_VARIANCE)
        block[MASS + index] = mass if (size > 0) & (mass < HEAVIEST) else f4(0)
        block[FADE + index] = fade
    for column in range(OPACITY // BLOCK, _COLUMNS):
        if source.columns[column, 2] > 1:
            row = block[column * BLOCK :]
            for index in range(count):
                block[MASS + index] = block[MASS + index] if abs(row[index]) < np.inf else f4(0)


@inlined
def is_on_screen(source: Source, block: Array, index: int) -> bool:
    """Whether a projected particle has mass, and reaches the viewport."""
    reach = np.sqrt(f4(8) * block[VARIANCE + index])
    across = abs(block[X + index] - source.lens.half_width)
    up = abs(block[Y + index] - source.lens.half_height)
    inside = (across < source.lens.half_width + reach) & (up < source.lens.half_height + reach)
    return inside & (block[MASS + index] > 0)


@inlined
def _optical_depth(opacity: np.float32) -> np.float32:
    cube = opacity * opacity * opacity
    return opacity * (f4(1) + SQUARE_TERM * opacity + SEVENTH_TERM * cube * cube)


@fused
def find_colours(source: Source, count: int, block: Array, picks: Array) -> bool:
    """Whether each particle's colour and opacity are in the block.

    If not, particle i has the entry of the source's table at `picks[i]`.
    """
    if source.columns[RED // BLOCK, 2]:
        return True
    table, scale, last = source.table, source.value_scale, f4(len(source.table) // 4 - 1)
    for index in range(count):
        step = at_least(block[VALUE + index] * scale + f4(0.5), f4(0))
        picks[index] = np.int32(at_most(step, last))
    if not source.columns[OPACITY // BLOCK, 2]:
        return False
    for channel in range(4):
        row = block[RED + channel * BLOCK :]
        for index in range(count):
            row[index] = table[u4(4 * picks[index] + channel)]
    return True


@fused
def find_emissions(source: Source, count: int, block: Array, room: Array, picks: Array) -> Array:
    """Return emissions, four numbers each, of which particle i has the one at `picks[i]`.

    They are the source's own table where that will do, and are otherwise worked out in `room`.
    """
    if not find_colours(source, count, block, picks):
        return source.table
    is_glow = source.look == _GLOW
    for index in range(count):
        alpha = unit(block[ALPHA + index] * block[OPACITY + index])
        whole = _optical_depth(alpha)
        for channel in range(3):
            colour = unit(block[RED + channel * BLOCK + index])
            room[4 * index + channel] = (
                _optical_depth(colour * alpha) if is_glow else colour * whole
            )
        room[4 * index + 3] = whole
    for index in range(count):
        picks[index] = index
    return room
