"""Where a cloud falls on the screen and how large its particles are there, before any is drawn."""

from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import fused
from viewer.base.threads import part_count, run_in_parts
from viewer.draw.camera import Camera
from viewer.draw.clouds import Cloud, Look
from viewer.gl.particles.optics import SMALLEST_CRYSTAL
from viewer.gl.particles.projection import (
    BLOCK,
    SIZE,
    VARIANCE,
    Source,
    X,
    Y,
    band_of,
    is_on_screen,
    new_block,
    project,
    source_of,
)

BANDS = 20  # of variance, each twice the last
# Square pixels at which each band begins.
BAND_STARTS = 2.0 ** (np.arange(BANDS) - 1.5) - 0.25

UNSEEN, DOT, CRYSTAL, HUGE = range(4)

_GRAIN = 50_000
_SAMPLES = 1024


class Survey(NamedTuple):
    kinds: Array  # uint8, for each particle: UNSEEN, DOT, CRYSTAL or HUGE
    counts: Array  # of those on screen, in each band
    areas: Array  # pixels that their sprites cover, in each band
    bounds: Array  # the left, bottom, right and top that they reach, in pixels


def survey(cloud: Cloud, camera: Camera, look: Look, huge_reach: float = np.inf) -> Survey:
    """A particle that reaches more than `huge_reach` pixels from its centre is HUGE."""
    source, parts = source_of(cloud, camera, look), part_count(len(cloud), _GRAIN)
    kinds, tallies = np.empty(len(cloud), np.uint8), np.zeros((parts, 2, BANDS))
    bounds = np.full((parts, 4), np.inf, "f4")  # with right and top negated
    sizes = np.array([SMALLEST_CRYSTAL if look == "flake" else np.inf, huge_reach], "f4")

    def run(part: int, first: int, stop: int) -> None:
        _survey(source, first, stop, sizes, kinds, tallies[part], bounds[part])

    run_in_parts(run, len(cloud), grain=_GRAIN)
    counts, areas = tallies.sum(axis=0)
    return Survey(kinds, counts, areas, bounds.min(axis=0) * (1, 1, -1, -1))


def estimate(cloud: Cloud, camera: Camera, look: Look) -> Array:
    """A survey's counts and areas, from an even sample."""
    stride = len(cloud) // _SAMPLES | 1  # odd, so as not to fall in step with a grid of points
    source, count = source_of(cloud, camera, look), -(-len(cloud) // stride)
    sample = source._replace(columns=source.columns * (1, stride, 1))
    tally, no_limits = np.zeros((2, BANDS)), np.full(4, np.inf, "f4")
    _survey(sample, 0, count, no_limits, np.empty(count, np.uint8), tally, no_limits.copy())
    return tally * (len(cloud) / count)


@fused
def _survey(
    source: Source, first: int, stop: int, sizes: Array, kinds: Array, tally: Array, bounds: Array
) -> None:
    block, screen = new_block(source), 4 * source.lens[0, 3] * source.lens[1, 3]
    for start in range(first, stop, BLOCK):
        count = min(BLOCK, stop - start)
        project(source, start, count, block)
        for index in range(count):
            kind = UNSEEN
            if is_on_screen(source, block, index):
                x, y, variance = block[X + index], block[Y + index], block[VARIANCE + index]
                reach, band = (
                    np.sqrt(np.float32(8) * variance),
                    min(int(band_of(variance)), BANDS - 1),
                )
                kind = HUGE if reach > sizes[1] else DOT + (block[SIZE + index] >= sizes[0])
                tally[0, band] += 1
                tally[1, band] += min(4 * reach * reach, screen)
                for side, edge in enumerate((x - reach, y - reach, -x - reach, -y - reach)):
                    bounds[side] = edge if edge < bounds[side] else bounds[side]
            kinds[start + index] = kind
