"""What can be told of a cloud on the screen without visiting every particle.

A `Footprint` is an estimate from a sample, and guides only choices of speed. An `Extent` is a
bound from the box round the cloud, and says which pixels and which shaders can be left out.
"""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from viewer.base.arrays import Array
from viewer.base.kernels import fused
from viewer.draw.camera import Camera, Viewport
from viewer.draw.clouds import Cloud, Look
from viewer.gl.particles.optics import EARLIEST_FADE, PIXEL_VARIANCE, Lens
from viewer.gl.particles.projection import (
    BLOCK,
    SIZE,
    VARIANCE,
    Source,
    band_of,
    is_on_screen,
    new_block,
    project,
    source_of,
)

BANDS = 20  # of variance, each twice the last
BAND_STARTS = 2.0 ** (np.arange(BANDS) - 1.5) - 0.25  # square pixels

_SAMPLES = 1024


class Footprint(NamedTuple):
    """Of the particles on screen. Each has a row for dots and one for shapes, by band."""

    counts: Array
    areas: Array  # pixels that their sprites cover


class Extent(NamedTuple):
    region: Viewport | None  # of the viewport; None if nothing is in view
    diameters: tuple[float, float]  # pixels: the least and the most
    variance: float  # the most, in square pixels


_footprints: WeakKeyDictionary[Cloud, tuple[Camera, Footprint]] = WeakKeyDictionary()


def footprint_of(cloud: Cloud, camera: Camera, look: Look) -> Footprint:
    """Made once for a frame, which asks several times."""
    if cloud not in _footprints or _footprints[cloud][0] is not camera:
        stride = max(1, len(cloud) // _SAMPLES)
        source, count = source_of(cloud, camera, look).sampled(stride), len(cloud) // stride
        tallies = np.zeros((2, 2, BANDS))
        _tally(source, count, tallies)
        _footprints[cloud] = camera, Footprint(*tallies * (len(cloud) / count))
    return _footprints[cloud][1]


@fused
def _tally(source: Source, stop: int, tallies: Array) -> None:
    block, screen = new_block(source), 4 * source.lens.half_width * source.lens.half_height
    for start in range(0, stop, BLOCK):
        count = min(BLOCK, stop - start)
        project(source, start, count, block)
        for index in range(count):
            if is_on_screen(source, block, index):
                variance = block[VARIANCE + index]
                kind = int(block[SIZE + index] >= source.lens.smallest_shape)
                band = min(int(band_of(variance)), BANDS - 1)
                tallies[0, kind, band] += 1
                tallies[1, kind, band] += min(32 * variance, screen)


def extent_of(box: Array | None, sizes: Array | None, lens: Lens, camera: Camera) -> Extent:
    """`box` and `sizes` hold the least and the most of the positions and sizes, if known."""
    if box is None or sizes is None or not np.isfinite(np.append(box, sizes)).all():
        return Extent((0, 0, *camera.viewport[2:]), (0.0, math.inf), math.inf)
    toward = np.array([lens.toward_x, lens.toward_y, lens.toward_z], float)
    middle, reach = (box.mean(axis=0) - camera.centre) @ toward, (box[1] - box[0]) @ abs(toward) / 2
    perspective, (smallest, largest) = float(lens.perspective), (sizes * lens.pixels).tolist()
    least, most = (
        1 / max(1 - perspective * depth, float(EARLIEST_FADE))
        for depth in (middle - reach, middle + reach)
    )
    unfocused = abs(middle - lens.focus) + reach + (2 / lens.levels if lens.levels else 0)
    unfocused = max(unfocused, 1 + abs(lens.focus)) if lens.levels else unfocused
    sigma = min(float(lens.blur * unfocused * most), float(lens.widest_blur))
    diameters = 0.999 * smallest * least, 1.001 * largest * most  # the card rounds in its own way
    variance = float(lens.spread) * diameters[1] * diameters[1] + sigma**2 + float(PIXEL_VARIANCE)
    return Extent(camera.covered_by(box, math.sqrt(8 * variance) + 1), diameters, variance)
