"""Solid particles without a graphics card: a z-buffer on the processor, with eye-dome lighting.

A pixel is one integer *key*, with the nearness in its top bits, so the greater key wins. A small
particle of a dense cloud is *deferred*: it competes only for the pixel at its centre, and each
winner is widened to a disc afterwards. The shapes and the shading are those of the shaders.
"""

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import fused, inlined
from viewer.gl.particles.intrinsics import prefetch
from viewer.gl.particles.optics import (
    BALL_SHADING,
    DARKEST,
    DEPTH_STEPS,
    FURTHEST,
    HOLES_ACROSS,
    HOLES_UP,
    LARGEST_FLAT,
    OBSCURING,
    ROUNDING,
    SMALLEST_SOLID,
    STEEPEST,
    Lens,
)
from viewer.gl.particles.projection import (
    ALPHA,
    BLOCK,
    BLUE,
    FADE,
    GREEN,
    MASS,
    OPACITY,
    RED,
    SIZE,
    Source,
    X,
    Y,
    Z,
    at_least,
    at_most,
    fetch_ahead,
    find_colours,
    is_on_screen,
    new_block,
    project,
    unit,
)
from viewer.gl.particles.resolve import packed

f4, i4, i8, u4 = np.float32, np.int32, np.int64, np.uint32

MARGIN = int(LARGEST_FLAT)  # pixels round the viewport, from which a deferred particle can reach it
SPLATTED, DEFERRED = 0, 1  # a thread's two planes of keys

# Under 24 bits of nearness, a splatted key has 32 of colour. A deferred one has 7 of radius, 4 each
# of x and y within the pixel, and 24 of colour.
_NEARNESS = 39
_BELOW_NEARNESS = 2**_NEARNESS - 1
_AHEAD = 32  # particles; their keys are asked for this early, as they are seldom in the cache
_STEPS = 32  # to a pixel, in a deferred radius; x and y have half as many


@inlined
def _nearness(lens: Lens, parallax: np.float32) -> np.float32:
    """1 less the depth, in the depth buffer's steps."""
    shared = f4(1) - lens.depth_at_plane - lens.depth_a_radius * parallax
    own = f4(0.5) + f4(0.5) * parallax / (f4(1) + abs(parallax))
    share = shared if lens.depth_a_radius < 0 else own
    return at_most(at_least(share, f4(1) - FURTHEST), f4(1)) * DEPTH_STEPS


@fused
def splat(
    source: Source, first: int, stop: int, may_defer: bool, planes: Array, used: Array
) -> None:
    """Add particles to a thread's `planes`, and mark those that are `used`."""
    block, colours, picks = new_block(source), np.empty(BLOCK, i4), np.empty(BLOCK, i4)
    slots, highs, lows = np.empty(BLOCK, u4), np.empty(BLOCK, i4), np.empty(BLOCK, u4)
    ramp = np.empty(len(source.table) // 4, i4)
    for step in range(len(ramp)):
        red, green, blue, alpha = source.table[4 * step : 4 * step + 4]
        ramp[step] = packed(red, green, blue, alpha)
    centres, (rows, columns) = planes[DEFERRED].ravel(), planes.shape[1:]
    address = i8(centres.ctypes.data)
    for start in range(first, stop, BLOCK):
        count = min(BLOCK, stop - start)
        project(source, start, count, block)
        if find_colours(source, count, block, picks):
            for index in range(count):
                alpha = unit(block[ALPHA + index] * block[OPACITY + index])
                red, green = unit(block[RED + index]) * alpha, unit(block[GREEN + index]) * alpha
                colours[index] = packed(red, green, unit(block[BLUE + index]) * alpha, alpha)
        elif len(ramp) > 1 or start == first:  # one colour for all stays there
            for index in range(count):
                colours[index] = ramp[u4(picks[index])]
        if may_defer:
            used[DEFERRED] = True
            are_left = _defer(source.lens, count, block, colours, rows, columns, slots, highs, lows)
            for line in range(0, count, 16):  # a cache line of float32
                fetch_ahead(source, start + BLOCK + line)
                for index in range(u4(line + _AHEAD), u4(min(line + _AHEAD + 16, count))):
                    prefetch(address + 8 * i8(slots[index]))
                for index in range(u4(line), u4(min(line + 16, count))):
                    key, slot = i8(highs[index]) << 32 | i8(lows[index]), slots[index]
                    centres[slot] = max(centres[slot], key)
            if not are_left:
                continue
        for index in range(count):
            if u4(colours[index]) >> 24 and is_on_screen(source, block, index):
                used[SPLATTED] = True
                _splat_one(source.lens, block, index, colours[index], planes[SPLATTED])


@inlined
def _defer(
    lens: Lens,
    count: int,
    block: Array,
    colours: Array,
    rows: int,
    columns: int,
    slots: Array,
    highs: Array,
    lows: Array,
) -> bool:
    """Make the keys of the small, opaque particles, and take their mass. Are any others left?"""
    are_left = False
    for index in range(count):
        x, y = block[X + index] + f4(MARGIN), block[Y + index] + f4(MARGIN)
        radius, colour = at_least(f4(0.5) * block[SIZE + index], SMALLEST_SOLID), colours[index]
        is_small = (radius <= LARGEST_FLAT) & (block[FADE + index] >= 1) & (colour >> 24 == -1)
        shows = (block[MASS + index] > 0) & (colour >> 24 != 0)
        hits = shows & is_small & (x >= 0) & (x < f4(columns)) & (y >= 0) & (y < f4(rows))
        across, up = i4(x * f4(16) if hits else f4(0)), i4(y * f4(16) if hits else f4(0))
        # One that misses has a key of 0, which changes nothing. Eight slots share them out.
        slots[index] = i4(i4(up >> 4) * i4(columns) + i4(across >> 4)) if hits else i4(index & 7)
        high = i4(i4(_nearness(lens, block[Z + index])) << 7) | i4(radius * f4(_STEPS) + f4(0.5))
        low = i4(across << 28) | i4(i4(up & 15) << 24) | i4(colour & 0xFFFFFF)
        highs[index], lows[index] = high if hits else i4(0), low if hits else i4(0)
        block[MASS + index] = f4(0) if is_small else block[MASS + index]
        are_left |= shows & ~is_small
    return are_left


@inlined
def _splat_one(lens: Lens, block: Array, index: int, colour: np.int32, keys: Array) -> None:
    """Of particles that are equally near, the later one shows."""
    x, y = block[X + index] + f4(MARGIN - 0.5), block[Y + index] + f4(MARGIN - 0.5)
    radius, parallax = at_least(f4(0.5) * block[SIZE + index], SMALLEST_SOLID), block[Z + index]
    nearness, fade = _nearness(lens, parallax), block[FADE + index]
    roundness = unit((radius - LARGEST_FLAT) / ROUNDING)
    bulge = -lens.depth_a_radius * lens.radii_a_pixel * (f4(1) + lens.perspective * parallax)
    bulge *= DEPTH_STEPS * radius * roundness
    key = i8(at_most(nearness + bulge, DEPTH_STEPS)) << _NEARNESS | i8(u4(colour))
    left, right = max(0, int(np.ceil(x - radius))), min(int(x + radius + 1), keys.shape[1])
    for row in range(max(0, int(np.ceil(y - radius))), min(int(y + radius + 1), len(keys))):
        room = radius * radius - (f4(row) - y) ** 2
        for column in range(u4(left), u4(max(right, 0))):
            old, spare = keys[u4(row), column], room - (f4(column) - x) ** 2
            wins = (spare >= 0) & (old <= key | _BELOW_NEARNESS)
            if roundness == 0 and fade >= 1:
                keys[u4(row), column] = key if wins else old
            elif wins and (fade >= 1 or (HOLES_ACROSS * column + HOLES_UP * row) % 1 < fade):
                height = np.sqrt(spare) / radius
                own = i8(at_most(nearness + bulge * height, DEPTH_STEPS)) << _NEARNESS
                if old <= own | _BELOW_NEARNESS:
                    shade = f4(1) - BALL_SHADING * roundness * (f4(1) - height)
                    keys[u4(row), column] = own | i8(u4(_shaded(colour, shade)))


@inlined
def _shaded(colour: np.int32, shade: np.float32) -> np.int32:
    """Red and blue are scaled by one multiplication, since there is room between them."""
    scale = i4(shade * f4(256) + f4(0.5))
    red_blue = i4(i4(i4(colour & 0xFF00FF) * scale + 0x800080) >> 8) & i4(0xFF00FF)
    green = i4(i4(i4(colour & 0xFF00) * scale + 0x8000) >> 8) & i4(0xFF00)
    return i4(red_blue | green | i4(colour & -0x1000000))


@fused
def merge_rows(parts: Array, used: Array, first: int, stop: int) -> None:
    """Bring every thread's keys into the first's, and clear the others."""
    for plane in (SPLATTED, DEFERRED):
        ties = _BELOW_NEARNESS if plane == SPLATTED else 0  # which go to the later particle
        for part in range(1, len(parts) if used[plane] else 0):
            for row in range(first, stop):
                own, other = parts[0, plane, row], parts[part, plane, row]
                for index in range(len(own)):
                    wins = (other[index] != 0) & (other[index] | ties >= own[index])
                    own[index], other[index] = other[index] if wins else own[index], 0


@fused
def widen_rows(
    planes: Array, used: Array, first: int, stop: int, nearness: Array, colours: Array
) -> None:
    """Fill rows of the viewport's `colours`, and of its `nearness`, which has a border of zeros."""
    width, border = colours.shape[1], (len(nearness) - len(colours)) // 2
    centres, best = planes[DEFERRED], np.empty(width, i8)
    spans = np.zeros((stop - first + 2 * MARGIN, 3), i8)
    for row in range(len(spans) if used[DEFERRED] else 0):
        spans[row, 0], spans[row, 1], spans[row, 2] = _span(centres[first + row])
    for row in range(first, stop):
        for index in range(width):
            best[index] = 0
        for up in range(-MARGIN, MARGIN + 1):
            left, right, widest = spans[row - first + MARGIN - up]
            for across in range(-MARGIN, MARGIN + 1):
                gaps = max(_STEPS * abs(across) - 15, 0), max(_STEPS * abs(up) - 15, 0)
                low, high = max(left - MARGIN + across, 0), min(right - MARGIN + across, width)
                if low < high and gaps[0] ** 2 + gaps[1] ** 2 <= widest * widest:
                    keys = centres[row + MARGIN - up, low + MARGIN - across :]
                    _offer(keys, i4(across), i4(up), best[low:high])
        splatted = planes[SPLATTED, row + MARGIN, MARGIN:]
        for index in range(width if used[SPLATTED] else 0):
            best[index] = max(best[index], splatted[index])
        near, out = nearness[row + border, border:], colours[row]
        for index in range(width):
            near[index], out[index] = i4(best[index] >> _NEARNESS), i4(best[index])


@inlined
def _span(keys: Array) -> tuple[int, int, int]:
    """Where a row of deferred keys begins and ends, and the greatest radius in it."""
    left, right, widest = 0, len(keys), 0
    while left < right and not keys[left]:
        left += 1
    while left < right and not keys[right - 1]:
        right -= 1
    for index in range(u4(left), u4(right)):
        widest = max(widest, keys[index] & 127 << 32)
    return left, right, widest >> 32


@fused
def _offer(keys: Array, across: np.int32, up: np.int32, best: Array) -> None:
    """Offer each of a line of pixels the particle at one offset from it, if that reaches so far."""
    for index in range(len(best)):
        low, radius = i4(keys[index]), i4(keys[index] >> 32 & 127)
        x = i4(_STEPS * across + 15 - i4(low >> 27 & 30))  # in the radius's steps
        y = i4(_STEPS * up + 15 - i4(low >> 23 & 30))
        covers = i4(x * x + y * y) <= i4(radius * radius)
        offered = keys[index] | 0xFF000000 if covers and radius else 0  # now an opaque colour
        best[index] = max(best[index], offered)


@fused
def light_eye_dome(lens: Lens, first: int, stop: int, nearness: Array, colours: Array) -> None:
    """Darken each pixel by how steeply its neighbours rise, as shaders/eye_dome.frag does."""
    step, width = int(lens.relief_step), colours.shape[1]
    steepness, obscurance = np.empty(width, f4), np.empty(width, f4)
    for row in range(first, stop):
        left, right, line = 0, width, nearness[row + step, step:]
        while left < right and not line[left]:
            left += 1
        while left < right and not line[right - 1]:
            right -= 1
        own, out = line[left:right], colours[row, left:right]
        for index in range(len(own)):
            depth = f4(1) - f4(own[index]) * (f4(1) / DEPTH_STEPS)
            magnified = at_least(lens.nearest_magnified + lens.magnifying * depth, f4(1e-3))
            steepness[index], obscurance[index] = lens.relief / (DEPTH_STEPS * magnified), 0
        for neighbour in (0, 1, 2, 3, 5, 6, 7, 8):
            others = nearness[row + step * (neighbour // 3), left + step * (neighbour % 3) :]
            for index in range(len(own)):
                slope = f4(i4(others[index] - own[index])) * steepness[index]
                obscurance[index] += at_most(at_least(slope, f4(0)), STEEPEST)
        for index in range(len(own)):
            shade = DARKEST + (f4(1) - DARKEST) / (f4(1) + OBSCURING * obscurance[index])
            out[index] = _shaded(out[index], shade)
