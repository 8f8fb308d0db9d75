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
from viewer.gl.particles.intrinsics import exponent, prefetch, read_double, read_single
from viewer.gl.particles.optics import PIXEL_VARIANCE, ink_of, lens_for

BLOCK = 512
# `project` turns a position into pixels and a depth, and a size into a diameter in pixels.
X, Y, Z, SIZE, OPACITY, VALUE, RED, GREEN, BLUE, ALPHA, VARIANCE, MASS, FADE, END = range(
    0, 14 * BLOCK, BLOCK
)
RAMP_STEPS = 256

_COLUMNS = ALPHA // BLOCK + 1
_GLOW, _SOLID = LOOKS.index("glow"), LOOKS.index("solid")

f4 = np.float32


class Source(NamedTuple):
    """A cloud as kernels take it. It holds addresses, so the cloud must outlive it."""

    columns: Array  # (10, 3): each quantity's address, stride in items, and bytes an item or 0
    offsets: Array  # (10,): what to take from each, or its one value where it has no address
    lens: Array
    table: Array  # (RAMP_STEPS × 4,): inks, or colours where each particle has its own opacity
    value_scale: np.float32  # from a value to a step of the ramp
    look: int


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
        colours = along_ramp(cloud.colour, np.linspace(0, 1, RAMP_STEPS))
    elif not cloud.has_one_colour:
        take(ALPHA, np.ones(()))
        for channel, values in enumerate(cloud.colour.T):
            take(RED + channel * BLOCK, values)
        colours = np.zeros(4)
    table = np.nan_to_num(colours if cloud.opacity.ndim else ink_of(colours, cloud.opacity, look))
    scale = f4((RAMP_STEPS - 1) / (cloud.span[1] - cloud.span[0]))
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


@fused
def _read(source: Source, first: int, count: int, block: Array) -> None:
    for column in range(_COLUMNS):
        address, stride = source.columns[column, 0], source.columns[column, 1]
        width, offset, row = (
            source.columns[column, 2],
            source.offsets[column],
            block[column * BLOCK :],
        )
        address += first * stride * width
        # In two parts, so that a float32 far from the origin loses nothing more here.
        coarse = f4(offset)
        fine = f4(offset - coarse)
        if width == 8:
            for index in range(count):
                row[index] = read_double(address, index * stride) - offset
        elif width == 4 and stride == 1:
            for index in range(count):
                row[index] = read_single(address, index) - coarse - fine
        elif width == 4:
            for index in range(count):
                row[index] = read_single(address, index * stride) - coarse - fine
        elif column * BLOCK <= SIZE:  # `project` has written over it
            for index in range(count):
                row[index] = coarse


@inlined
def fetch_ahead(source: Source, particle: int) -> None:
    """Ask for a later particle's position, so that memory works while the processor does."""
    for axis in range(3):
        columns = source.columns
        prefetch(columns[axis, 0] + particle * columns[axis, 1] * columns[axis, 2])


@fused
def project(source: Source, first: int, count: int, block: Array) -> None:
    """Fill a block with particles from `first` on. One that is not to be drawn gets no mass."""
    _read(source, first, count, block)
    lens = source.lens
    right_x, right_y, right_z, half_width = lens[0, 0], lens[0, 1], lens[0, 2], lens[0, 3]
    up_x, up_y, up_z, half_height = lens[1, 0], lens[1, 1], lens[1, 2], lens[1, 3]
    toward_x, toward_y, toward_z, perspective = lens[2, 0], lens[2, 1], lens[2, 2], lens[2, 3]
    pixels, focus, blur, widest_blur = lens[3, 0], lens[3, 1], lens[3, 2], lens[3, 3]
    fade_a_pixel, earliest_fade, latest_fade, levels = (
        lens[4, 0],
        lens[4, 1],
        lens[4, 2],
        lens[4, 3],
    )
    spread, density, dimmest, dimming = lens[5, 0], lens[5, 1], lens[5, 2], lens[5, 3]
    level_size = f4(1) / at_least(levels, f4(1))
    for index in range(count):
        x, y, z = block[X + index], block[Y + index], block[Z + index]
        depth = toward_x * x + toward_y * y + toward_z * z
        closeness = f4(1) - perspective * depth
        size = block[SIZE + index] * pixels
        vanishing = at_most(at_least(size * fade_a_pixel, earliest_fade), latest_fade)
        both = f4(1) / (closeness * vanishing)  # one division serves for two
        magnified = both * vanishing
        fade = unit((closeness * closeness * both - f4(1)) * f4(1 / 1.5))
        fade *= fade * (f4(3) - f4(2) * fade)

        nearness, blurred_at = unit(f4(0.5) + f4(0.5) * depth), depth
        if levels > 0:
            nearness = at_most(np.floor(nearness * levels), levels - f4(1)) * level_size
            blurred_at = f4(2) * nearness - f4(1)
        sigma = at_most(blur * abs(blurred_at - focus) * magnified, widest_blur)
        diameter = size * magnified
        square = diameter * diameter
        mass = density * square * (fade * fade) * (dimmest + dimming * nearness)

        block[X + index] = half_width + (right_x * x + right_y * y + right_z * z) * magnified
        block[Y + index] = half_height + (up_x * x + up_y * y + up_z * z) * magnified
        block[Z + index], block[SIZE + index], block[FADE + index] = depth, diameter, fade
        block[VARIANCE + index] = spread * square + (sigma * sigma + f4(PIXEL_VARIANCE))
        block[MASS + index] = mass if (size > 0) & (mass < f4(1e30)) else f4(0)
    for column in range(OPACITY // BLOCK, _COLUMNS):
        if source.columns[column, 2]:
            row = block[column * BLOCK :]
            for index in range(count):
                block[MASS + index] = block[MASS + index] if abs(row[index]) < np.inf else f4(0)


@inlined
def is_on_screen(source: Source, block: Array, index: int) -> bool:
    """Whether a projected particle has mass, and reaches the viewport."""
    reach = np.sqrt(f4(8) * block[VARIANCE + index])
    across, up = (
        abs(block[X + index] - source.lens[0, 3]),
        abs(block[Y + index] - source.lens[1, 3]),
    )
    inside = (across < source.lens[0, 3] + reach) & (up < source.lens[1, 3] + reach)
    return inside & (block[MASS + index] > 0)


@inlined
def _depth(opacity: np.float32) -> np.float32:
    cube = opacity * opacity * opacity
    return opacity * (f4(1) + f4(0.55) * opacity + f4(2.45) * cube * cube)


@fused
def find_inks(source: Source, count: int, block: Array, inks: Array, picks: Array) -> Array:
    """Return inks, four numbers each, of which particle i has the one at `picks[i]`.

    They are the source's own table where that will do, and otherwise `inks`, worked out here.
    """
    has_colours, has_opacities = (
        source.columns[RED // BLOCK, 2],
        source.columns[OPACITY // BLOCK, 2],
    )
    table, scale, last = source.table, source.value_scale, f4(len(source.table) // 4 - 1)
    for index in range(count):
        picks[index] = np.int32(
            at_most(at_least(block[VALUE + index] * scale + f4(0.5), f4(0)), last)
        )
    if not (has_colours or has_opacities):
        return table
    if not has_colours:
        for channel in range(4):
            row = block[RED + channel * BLOCK :]
            for index in range(count):
                row[index] = table[np.uint32(4 * picks[index] + channel)]
    is_glow, is_solid = source.look == _GLOW, source.look == _SOLID
    for index in range(count):
        alpha = unit(block[ALPHA + index] * block[OPACITY + index])
        depth = alpha if is_solid else _depth(alpha)
        for channel in range(3):
            colour = unit(block[RED + channel * BLOCK + index])
            inks[4 * index + channel] = _depth(colour * alpha) if is_glow else colour * depth
        inks[4 * index + 3] = depth
    for index in range(count):
        picks[index] = index
    return inks
