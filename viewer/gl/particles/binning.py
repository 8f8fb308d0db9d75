"""Adding up the optical depth of particles in grids of cells, so that none is drawn by itself.

Each particle goes whole into one cell of the *band* that suits its size on screen. Bands 0 and 1
have the finest cells, bands 2 and 3 cells twice as wide, and so on. `resolve` later spreads
each band by just so much that every band has twice the variance of the one before.
"""

from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import fused, inlined
from viewer.gl.particles.intrinsics import add_four, halved
from viewer.gl.particles.projection import (
    BLOCK,
    MASS,
    OPACITY,
    VARIANCE,
    Source,
    X,
    Y,
    Z,
    at_least,
    at_most,
    band_of,
    fetch_ahead,
    find_emissions,
    is_on_screen,
    new_block,
    particle_at,
    project,
)

LEVELS = 6  # sizes of cell
COARSEST = 2 ** (LEVELS - 1)  # finest cells to a side of the coarsest; also the margin's width
TILE = 16  # pixels a side, of the squares for which the nearest depth is kept

f4, i4, u4 = np.float32, np.int32, np.uint32

# Square cells. Light in a single cell saturates sooner than its variance says, so it would look
# darker than a sprite's: a particle on the verge goes to the wider band.
_ROUNDING_UP = f4(0.24)
_FIRST_BAND_ENDS = 2**-0.5 - 0.25  # as `band_of` has it


class Grid(NamedTuple):
    """The layout of all the bands in one array of slots, each of one or four numbers."""

    cell: int  # pixels a side, of the finest
    columns: int  # of the finest; multiples of COARSEST, with a margin all round the viewport
    rows: int
    channels: int
    slots: int  # for all bands; BLOCK more follow, to take the particles that miss the grid

    @classmethod
    def over(cls, width: int, height: int, cell: int, channels: int) -> "Grid":
        columns, rows = ((-(-side // (cell * COARSEST)) + 2) * COARSEST for side in (width, height))
        # Two bands a level, each level a quarter of the last: 2 + 2/4 + ... = 8/3 of the finest.
        return cls(
            cell, columns, rows, channels, -(-8 * columns * rows // 3 // 4**LEVELS + 1) * 4**LEVELS
        )


@inlined
def first_slot(slots: np.int32, finest: np.int32, band: np.int32) -> np.int32:
    """Where a band begins. It is all shifts, so that a loop over particles vectorises."""
    twice_level = i4(band & ~1)
    return i4(slots - halved(slots, twice_level) + (halved(finest, twice_level) & -(band & i4(1))))


@fused
def add_particles(
    source: Source,
    first: int,
    stop: int,
    grid: Grid,
    in_front: Array,
    nearest: Array,
    totals: Array,
    extent: Array,
    widest: np.float32,
    passed: Array,
) -> int:
    """Add particles to `totals`, and return how many were `passed` on, to be drawn as sprites.

    Those of a variance over `widest` are, while there is room. `extent` grows to hold the cells
    that were touched: the least column and row, and negated, the greatest column, row and band.
    `in_front` is the viewport's depth buffer, or is empty if nothing can hide them. If something
    can, `nearest` takes the least depth of those that show, in each square of TILE pixels.
    """
    block, room = new_block(source), np.empty(4 * BLOCK, f4)
    slots, picks = np.empty(BLOCK, u4), np.empty(BLOCK, i4)
    is_plain = grid.channels == 1 and not source.columns[OPACITY // BLOCK, 2]
    count_passed, finest = 0, f4((_FIRST_BAND_ENDS - _ROUNDING_UP) * grid.cell**2)
    for start in range(first, stop, BLOCK):
        count = min(BLOCK, stop - start)
        project(source, start, count, block)
        wide, spread = 0, 0
        for index in range(count):
            shows, variance = block[MASS + index] > 0, block[VARIANCE + index]
            wide |= shows & (variance > widest)
            spread |= shows & (variance >= finest)
        for index in range(count if wide else 0):
            is_wide = block[VARIANCE + index] > widest and count_passed < len(passed)
            if is_wide and is_on_screen(source, block, index):
                passed[count_passed] = particle_at(source, start, block, index)
                block[MASS + index] = 0
                count_passed += 1
        if in_front.size:
            _hide(source, count, block, in_front, nearest)
        if spread:
            _find_slots(grid, count, block, slots, extent, True)
        else:  # the usual case for millions, and twice as quick
            _find_slots(grid, count, block, slots, extent, False)

        if is_plain:
            optical_depth = source.table[3]
            for line in range(0, count, 16):  # a cache line of float32
                fetch_ahead(source, start + BLOCK + line)
                for index in range(u4(line), u4(min(line + 16, count))):
                    totals[slots[index]] += block[u4(MASS) + index] * optical_depth
            continue
        table = find_emissions(source, count, block, room, picks)
        if grid.channels == 1:
            for index in range(count):
                totals[slots[index]] += block[MASS + index] * table[4 * index + 3]
        else:
            for index in range(count):
                add_four(totals, slots[index], table, picks[index], block[MASS + index])
    return count_passed


@inlined
def _hide(source: Source, count: int, block: Array, in_front: Array, nearest: Array) -> None:
    """Take the mass of each particle whose centre is behind something."""
    (rows, columns), lens = in_front.shape, source.lens
    for index in range(count):
        column = u4(at_most(at_least(block[X + index], f4(0)), f4(columns - 1)))
        row = u4(at_most(at_least(block[Y + index], f4(0)), f4(rows - 1)))
        depth = at_most(lens.depth_at_plane + lens.depth_a_radius * block[Z + index], f4(1))
        block[MASS + index] = block[MASS + index] if depth <= in_front[row, column] else f4(0)
        tile = row // u4(TILE), column // u4(TILE)
        nearest[tile] = at_most(depth if block[MASS + index] > 0 else f4(1), nearest[tile])


@inlined
def _find_slots(
    grid: Grid, count: int, block: Array, slots: Array, extent: Array, has_bands: bool
) -> None:
    columns, rows, spare = i4(grid.columns), i4(grid.rows), i4(grid.slots)
    finest, cells_a_pixel = i4(columns * rows), f4(1 / grid.cell)
    left, bottom, right, top, widest = extent[0], extent[1], -extent[2], -extent[3], -extent[4]
    for index in range(count):
        x = block[X + index] * cells_a_pixel + f4(COARSEST)
        y = block[Y + index] * cells_a_pixel + f4(COARSEST)
        hits = (x >= 0) & (x < f4(columns)) & (y >= 0) & (y < f4(rows)) & (block[MASS + index] > 0)
        # One that misses is put in the middle, where it changes the extent least.
        column, row = i4(x if hits else f4(columns // 2)), i4(y if hits else f4(rows // 2))
        variance = block[VARIANCE + index] * (cells_a_pixel * cells_a_pixel)
        band = i4(min(i4(band_of(variance + _ROUNDING_UP if hits else f4(0))), i4(2 * LEVELS - 1)))
        band = i4(band if has_bands else 0)
        level = halved(band, i4(1))
        place = i4(halved(row, level) * halved(columns, level) + halved(column, level))
        slots[index] = i4(first_slot(spare, finest, band) + place) if hits else i4(spare + index)
        left, right = i4(min(left, column)), i4(max(i4(right), column))
        bottom, top, widest = i4(min(bottom, row)), i4(max(i4(top), row)), i4(max(i4(widest), band))
    extent[0], extent[1], extent[2], extent[3], extent[4] = left, bottom, -right, -top, -widest
