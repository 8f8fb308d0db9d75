"""Turning the bands of `binning` into pixels: spreading each by its own amount, then lighting them.

From the coarsest band down, an odd band is blurred by 1-2-1 into the even one of its level, and
that is enlarged into the odd band of the next finer level. Every stage clears what it has read.
"""

from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import fused, inlined
from viewer.gl.particles.binning import Grid, first_slot
from viewer.gl.particles.projection import at_most

_STRIP = 8  # rows of cells that are drawn as one rectangle

f4, i4 = np.float32, np.int32


class Window(NamedTuple):
    """The finest cells that hold anything, with room for their spread."""

    left: int
    bottom: int
    right: int
    top: int


@fused
def _row(totals: Array, grid: Grid, window: Window, band: int, row: int) -> Array:
    """The numbers of one row of a band, inside the window. Rows past its edge repeat the last."""
    level = band >> 1
    row = min(max(row, window.bottom >> level), (window.top >> level) - 1)
    start = first_slot(i4(grid.slots), i4(grid.columns * grid.rows), i4(band))
    start += row * (grid.columns >> level)
    first, stop = start + (window.left >> level), start + (window.right >> level)
    return totals[first * grid.channels : stop * grid.channels]


@fused
def _move(source: Array, target: Array) -> None:
    for index in range(len(source)):
        target[index] += source[index]
        source[index] = 0


@fused
def _add_blurred(
    totals: Array, grid: Grid, window: Window, band: int, row: int, line: Array, target: Array
) -> None:
    below = _row(totals, grid, window, band, row - 1)
    above = _row(totals, grid, window, band, row + 1)
    middle, step = _row(totals, grid, window, band, row), grid.channels
    here, after = line[step:], line[2 * step :]
    for index in range(len(middle)):
        here[index] = below[index] + f4(2) * middle[index] + above[index]
    for index in range(step):
        line[index], here[len(middle) + index] = 0, 0
    for index in range(len(middle)):
        target[index] += f4(1 / 16) * (line[index] + f4(2) * here[index] + after[index])


@fused
def gather_wide_bands(parts: Array, grid: Grid, window: Window, widest: int) -> None:
    """Bring all that the threads have in bands 1 to `widest` into band 1 of the first."""
    totals, step = parts[0], grid.channels
    line = np.zeros((grid.columns + 2) * step, f4)
    for band in range(widest, 0, -1):
        level = band >> 1
        bottom, top = window.bottom >> level, window.top >> level
        for row in range(bottom, top):
            own = _row(totals, grid, window, band, row)
            for part in range(1, len(parts)):
                _move(_row(parts[part], grid, window, band, row), own)
            if band == widest:
                continue
            if not band & 1:
                _add_blurred(totals, grid, window, band + 1, row, line, own)
                continue
            # A fine cell takes 3/4 of the coarse one that it lies in and 1/4 of the next, each way.
            near = _row(totals, grid, window, band + 1, row >> 1)
            far = _row(totals, grid, window, band + 1, (row >> 1) + 2 * (row & 1) - 1)
            here, after = line[step:], line[2 * step :]
            for index in range(len(near)):
                here[index] = f4(3 / 64) * near[index] + f4(1 / 64) * far[index]
            for channel in range(step):
                line[channel], here[len(near) + channel] = 0, 0
                for index in range(np.uint32(channel), np.uint32(len(near)), np.uint32(step)):
                    even = np.uint32(2 * index - channel)
                    own[even] += f4(3) * here[index] + line[index]
                    own[np.uint32(even + step)] += f4(3) * here[index] + after[index]


@fused
def clear_wide_bands(totals: Array, grid: Grid, window: Window, widest: int) -> None:
    for band in range(1, widest + 1):
        for row in range(window.bottom >> (band >> 1), window.top >> (band >> 1)):
            numbers = _row(totals, grid, window, band, row)
            for index in range(len(numbers)):
                numbers[index] = 0


@inlined
def _light(depth: np.float32) -> np.float32:
    """1 − e^(−depth), to a quarter of a level, in a form that vectorises."""
    quarter = at_most(depth, f4(16)) * f4(0.25)
    root = f4(1) + quarter * (f4(1) + quarter * (f4(0.5) + quarter * f4(0.19)))
    return f4(1) - f4(1) / ((root * root) * (root * root))


@inlined
def packed(red: np.float32, green: np.float32, blue: np.float32, alpha: np.float32) -> np.int32:
    """Four channels from 0 to 1, as the bytes of one pixel."""
    low = i4(red * f4(255) + f4(0.5)) | i4(i4(green * f4(255) + f4(0.5)) << 8)
    high = i4(blue * f4(255) + f4(0.5)) | i4(i4(alpha * f4(255) + f4(0.5)) << 8)
    return i4(low | i4(high << 16))


@fused
def light_rows(
    parts: Array,
    grid: Grid,
    window: Window,
    has_wide_bands: bool,
    hue: Array,
    is_soft: bool,
    first: int,
    stop: int,
    pixels: Array,
) -> None:
    """Fill rows `first` to `stop` of the window's premultiplied pixels, one for each cell.

    Soft particles cover what is behind with their mean colour. The others light each channel.
    """
    line, per_pixel = np.empty((grid.columns + 2) * grid.channels, f4), f4(1 / grid.cell**2)
    red_share, green_share, blue_share = hue[0], hue[1], hue[2]
    for number in range(first, stop):
        row, out = window.bottom + number, pixels[number]
        sums = _row(parts[0], grid, window, 0, row)
        for part in range(1, len(parts)):
            _move(_row(parts[part], grid, window, 0, row), sums)
        if has_wide_bands:
            _add_blurred(parts[0], grid, window, 1, row, line, sums)
        if grid.channels == 1:
            for index in range(len(out)):
                depth = sums[index] * per_pixel
                out[index] = _pixel(
                    depth * red_share, depth * green_share, depth * blue_share, depth, is_soft
                )
        else:
            for index in range(len(out)):
                red, green = sums[4 * index] * per_pixel, sums[4 * index + 1] * per_pixel
                blue, depth = sums[4 * index + 2] * per_pixel, sums[4 * index + 3] * per_pixel
                out[index] = _pixel(red, green, blue, depth, is_soft)
        for index in range(len(sums)):
            sums[index] = 0


@inlined
def _pixel(
    red: np.float32, green: np.float32, blue: np.float32, depth: np.float32, is_soft: bool
) -> np.int32:
    if is_soft:
        alpha = _light(depth)
        share = alpha / (depth + f4(1e-20))
        return packed(red * share, green * share, blue * share, alpha)
    red, green, blue = _light(red), _light(green), _light(blue)
    most = red if red > green else green
    return packed(red, green, blue, most if most > blue else blue)


@fused
def lit_strips(pixels: Array, margin: int) -> Array:
    """The left, bottom, right and top in cells of rectangles that cover all that is not clear."""
    (rows, columns), count = pixels.shape, 0
    strips, rim = np.empty((rows // _STRIP + 1, 4)), margin / 2  # beyond it are stale texels
    for bottom in range(0, rows, _STRIP):
        left, right = columns, 0
        for row in pixels[max(0, bottom - margin) : bottom + _STRIP + margin]:
            first, stop = 0, columns
            while first < left and not row[first]:
                first += 1
            while stop > max(first, right) and not row[stop - 1]:
                stop -= 1
            left, right = first, stop if stop > first else right
        if left < right:
            strips[count, 0] = max(left - margin, 0)
            strips[count, 2] = min(right + margin, columns - rim)
            strips[count, 1], strips[count, 3] = bottom, min(bottom + _STRIP, rows - rim)
            count += 1
    return strips[:count]
