"""Solid particles without a graphics card: each pixel keeps the nearest, in a depth buffer.

A pixel is one integer, with the depth in its upper half and the colour in its lower. The shapes
and the shading are those of shaders/particle.frag.
"""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import fused
from viewer.gl.particles.optics import SMALLEST_SOLID
from viewer.gl.particles.projection import (
    BLOCK,
    FADE,
    SIZE,
    Source,
    X,
    Y,
    Z,
    at_least,
    find_inks,
    is_on_screen,
    new_block,
    project,
    unit,
)
from viewer.gl.particles.resolve import packed

f4 = np.float32


@fused
def splat(source: Source, first: int, stop: int, nearest: Array) -> None:
    """Of particles that are equally near, the later one shows."""
    block, inks, picks = new_block(source), np.empty(4 * BLOCK, f4), np.empty(BLOCK, np.int32)
    height, width = nearest.shape
    for start in range(first, stop, BLOCK):
        count = min(BLOCK, stop - start)
        project(source, start, count, block)
        table = find_inks(source, count, block, inks, picks)
        for index in range(count):
            ink = 4 * np.uint32(picks[index])
            red, green, blue, alpha = table[ink], table[ink + 1], table[ink + 2], table[ink + 3]
            if not (alpha > 0 and is_on_screen(source, block, index)):
                continue
            x, y, depth = block[X + index] - f4(0.5), block[Y + index] - f4(0.5), block[Z + index]
            radius = at_least(f4(0.5) * block[SIZE + index], f4(SMALLEST_SOLID))
            rank = np.int64((depth / (f4(1) + abs(depth)) + 1.0) * 2**29 + 1) << 32
            fade, curve = block[FADE + index], f4(0.4) * unit(f4(0.5) * radius - f4(1)) / radius**2
            columns = max(0, int(np.ceil(x - radius))), min(int(x + radius + 1), width)
            for row in range(max(0, int(np.ceil(y - radius))), min(int(y + radius + 1), height)):
                line = nearest[row]
                for column in range(np.uint32(columns[0]), np.uint32(max(columns[1], 0))):
                    square = (f4(column) - x) ** 2 + (f4(row) - y) ** 2
                    if square > radius * radius or line[column] >> 32 > rank >> 32:
                        continue
                    if fade < 1 and (0.7548777 * column + 0.5698403 * row) % 1 >= fade:
                        continue
                    shade = f4(1) - curve * square
                    colour = packed(red * shade, green * shade, blue * shade, alpha)
                    line[column] = rank | np.int64(np.uint32(colour))


@fused
def take_nearest(parts: Array, first: int, stop: int, pixels: Array) -> None:
    """Fill rows of `pixels` from the threads' buffers, and clear those."""
    for row in range(first, stop):
        own, out = parts[0, row], pixels[row]
        for part in range(1, len(parts)):
            other = parts[part, row]
            for index in range(len(own)):
                own[index] = other[index] if other[index] >> 32 >= own[index] >> 32 else own[index]
                other[index] = 0
        for index in range(len(own)):
            out[index] = np.int32(own[index])
            own[index] = 0
