"""Particles as haze: rasterised on the processor, and handed to the driver as one picture."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from viewer.base.arrays import Array
from viewer.base.memory import require_memory
from viewer.base.threads import part_count, run_in_parts
from viewer.draw.buffers import Snapshot
from viewer.draw.camera import Camera
from viewer.draw.clouds import Cloud
from viewer.draw.layers import Particles
from viewer.draw.sampling import sample
from viewer.gl.device import Device
from viewer.gl.particles.binning import COARSEST, TILE, Grid, add_particles
from viewer.gl.particles.columns import ColumnStore
from viewer.gl.particles.culling import BAND_STARTS, footprint_of
from viewer.gl.particles.optics import DEPTH_STEPS, is_mostly_blur, shared_hue
from viewer.gl.particles.projection import BLOCK, Source, source_of
from viewer.gl.particles.resolve import (
    Window,
    clear_wide_bands,
    gather_wide_bands,
    light_rows,
    lit_strips,
)
from viewer.gl.particles.splatting import MARGIN, light_eye_dome, merge_rows, splat, widen_rows
from viewer.gl.particles.sprites import Sprites, blend_for
from viewer.gl.programs import UNITS, set_uniforms
from viewer.gl.resources import reserve
from viewer.gl.targets import Target

_GRAIN = 60_000  # particles
_ROWS_GRAIN = 64
_SPREAD = 4  # cells of its own band, beyond which a particle gives no light
_SPARE_BYTES = 3  # a particle, that the grids of more than two threads may take
_LARGEST_SAMPLE = 2_000_000  # particles of a still cloud that are copied side by side
_DENSE = 0.75  # solid particles for each pixel of the viewport, from which small ones are deferred

# How many of the largest particles stay sprites decides the picture, so it is a fixed amount of
# work and not a time. It is counted in pixels filled.
_SPRITES_AMONG_HAZE = 16e6
_BLURS_AMONG_HAZE = 0.8e6  # of those, for a cloud that haze would draw nearly as well
_SPRITE, _CRYSTAL_PIXEL = 120, 2.5  # what one sprite counts for, and one pixel of a crystal
_WORTH_KEEPING = 1 / 8  # of a cloud; fewer sprites than this are copied out of it in each frame
_WIDEST_IN_HAZE = 0.55  # square cells of variance; a particle larger than this has a shape to show
_NOTHING_IN_FRONT = np.empty((0, 0), "f4")


class Exemption(NamedTuple):
    """The particles of a cloud that are left to be drawn as sprites."""

    band: int  # those of this band of variance, and of all above it
    room: int  # but no more than about this many


def cell_for(camera: Camera) -> int:
    """Pixels to a cell's side. Fewer cells stay nearer to the processor's cache."""
    pixels = camera.viewport[2] * camera.viewport[3]
    return 1 if pixels <= 300_000 else max(2, math.ceil(math.sqrt(pixels / 600_000)))


def is_dense(layer: Particles, cloud: Cloud, camera: Camera) -> bool:
    """Whether to defer. A particle that loses its own pixel is lost, which shows among few."""
    return layer.has_depth and len(cloud) >= _DENSE * camera.viewport[2] * camera.viewport[3]


def exempt_largest(layer: Particles, camera: Camera) -> list[Exemption]:
    """For each cloud, those most worth drawing as sprites, as far as the allowance goes.

    The lightest cloud chooses first, so that a crowd cannot take the share of a few fine crystals.
    """
    footprints = [footprint_of(each, camera, layer.look) for each in layer.clouds]
    counts, areas = np.sum(footprints, axis=2).swapaxes(0, 1)  # a row of bands for each cloud
    by_band = _SPRITE * counts + (_CRYSTAL_PIXEL if layer.look == "flake" else 1) * areas
    shows_a_shape = np.append(_WIDEST_IN_HAZE * cell_for(camera) ** 2 <= BAND_STARTS, True)
    from_each_band_up = np.zeros((len(by_band), len(shows_a_shape)))
    from_each_band_up[:, :-1] = by_band[:, ::-1].cumsum(axis=1)[:, ::-1]
    left, exemptions = _SPRITES_AMONG_HAZE, {}
    for index in np.argsort(from_each_band_up[:, 0], kind="stable"):
        cloud, work, allowed = layer.clouds[index], from_each_band_up[index], max(left, 0.0)
        if work[shows_a_shape][0] > _BLURS_AMONG_HAZE and is_mostly_blur(camera, cloud):
            allowed = min(allowed, _BLURS_AMONG_HAZE)
        band = int(np.argmax((work <= allowed) & shows_a_shape))
        room = 2 * counts[index, band:].sum() + len(cloud) // 500 + 1000  # a sample misses some
        exemptions[index] = Exemption(band, int(room))
        left -= work[band]
    return [exemptions[index] for index in sorted(exemptions)]


class _Haze:
    """What both kinds of haze share: a buffer for each thread, and the picture that is sent."""

    def __init__(self, device: Device) -> None:
        self._device, context = device, device.context
        self._parts: Array = np.zeros((0, 0), "f4")  # what each thread adds to
        self._is_zero = True  # whether they are; an interrupted frame leaves them otherwise
        self._texture, self._spare = (context.texture((1, 1), 4) for _ in range(2))
        self._strips, self._strip_count = context.buffer(reserve=64, dynamic=True), 0
        self._quads: dict[tuple[str, ...], moderngl.VertexArray] = {}
        self._depths: moderngl.Texture | None = None
        self._layer: Particles | None = None
        self._samples: dict[Hashable, dict[str, Any]] = {}  # columns, by their cloud's version

    def upload(
        self, layer: Particles, camera: Camera, snapshot: Snapshot, are_resident: Sequence[bool]
    ) -> None:
        self._layer, self._camera, self._look = layer, camera, layer.look
        self._snapshot = snapshot
        is_still = layer.plan and layer.plan.is_still
        self._versions = [cloud.version(snapshot) if is_still else None for cloud in layer.clouds]
        self._samples = {key: self._samples[key] for key in self._samples.keys() & self._versions}

    def release(self) -> None:
        self._layer, self._snapshot = None, Snapshot()

    def _strata(
        self, index: int, first: int, stop: int, stride: int
    ) -> tuple[Cloud, Source, range]:
        """What the kernels read for one particle in `stride` of part of a cloud.

        Particles that lie far apart each miss the cache, which makes them ten times as slow. So a
        sparse sample of a still cloud is taken from a copy of a denser one.
        """
        assert self._layer
        cloud, version = self._layer.clouds[index], self._versions[index]
        if version and stride >= (run := -(-len(cloud) // _LARGEST_SAMPLE)) > 2:
            if version not in self._samples:
                self._samples[version] = cloud.part(sample(len(cloud), len(cloud) // run)).columns
            cloud = replace(cloud, weight=cloud.weight * run, **self._samples[version])
            first, stop, stride = first // run, stop // run, round(stride / run)
        source = source_of(cloud, self._camera, self._look).sampled(stride)
        return cloud, source, range(-(-first // stride), stop // stride)

    def _zero_parts(self, shape: tuple[int, ...], kind: str) -> None:
        assert self._layer
        count, size = max(map(len, self._layer.clouds)), math.prod(shape) * np.dtype(kind).itemsize
        self._threads = min(part_count(count, _GRAIN), max(2, _SPARE_BYTES * count // size))
        wanted = (self._threads, *shape)
        if (self._parts.shape, self._parts.dtype, self._is_zero) != (wanted, np.dtype(kind), True):
            require_memory(self._threads * size, "The grids for this frame's particles")
            self._parts = np.zeros(wanted, kind)

    def _grain(self, count: int) -> int:
        """The grain that shares `count` particles among no more threads than there are parts."""
        return max(_GRAIN, count // (self._threads + 1) + 1)

    def _send(self, pixels: Array, corner: tuple[int, int], cell: int) -> None:
        """Only strips that hold something are drawn, as a software renderer pays by the pixel."""
        rows, columns = pixels.shape
        self._texture, self._spare = self._spare, self._texture  # the last may still be in use
        if columns > self._texture.width or rows > self._texture.height:
            wanted = (-(-side // 64) * 64 for side in (columns, rows))
            size = map(max, wanted, self._texture.size)
            self._texture = self._device.context.texture(tuple(size), 4)
            self._texture.repeat_x = self._texture.repeat_y = False
        sampling = moderngl.NEAREST if cell == 1 else moderngl.LINEAR
        self._texture.filter = (sampling, sampling)
        self._texture.write(pixels, (0, 0, columns, rows))
        width, height = self._texture.size
        self._bounds = self._camera.to_clip(*corner, width * cell, height * cell)
        strips = lit_strips(pixels, int(cell > 1))
        self._strip_count = len(strips)
        if len(strips):
            reserve(self._strips, 16 * len(strips))
            self._strips.write((strips / (width, height, width, height)).astype("f4"))

    def _fit_depths(self, size: tuple[int, ...]) -> moderngl.Texture:
        if not (self._depths and self._depths.size == size):
            self._depths = self._device.context.texture((size[0], size[1]), 1, dtype="f4")
            self._depths.filter = moderngl.NEAREST, moderngl.NEAREST
        return self._depths

    def _draw_strips(self, *definitions: str, **uniforms: Any) -> None:
        if definitions not in self._quads:
            program = self._device.programs.get("strips", "copy", *definitions)
            content = [(self._strips, "4f/i", "strip")]
            self._quads[definitions] = self._device.context.vertex_array(program, content)
        if self._strip_count:
            self._texture.use(UNITS["colours"])
            set_uniforms(self._quads[definitions].program, bounds=self._bounds, **uniforms)
            self._quads[definitions].render(moderngl.TRIANGLE_STRIP, 4, instances=self._strip_count)


class Haze(_Haze):
    """Translucent particles, binned in grids. The largest are passed on to sprites."""

    def __init__(self, device: Device, store: ColumnStore) -> None:
        super().__init__(device)
        self._sprites = Sprites(device, store)
        self._passed: list[Cloud] = []

    def begin(self, target: Target | None) -> None:
        assert self._layer
        layer, camera = self._layer, self._camera
        self._hue = shared_hue(layer.clouds, layer.look)
        self._exemptions = exempt_largest(layer, camera)
        channels = 4 if self._hue is None else 1
        self._grid = Grid.over(*camera.viewport[2:], cell_for(camera), channels)
        self._zero_parts(((self._grid.slots + BLOCK) * self._grid.channels,), "f4")
        extent = np.array([self._grid.columns, self._grid.rows, 0, 0, 0], "i4")
        self._extents, self._passed = np.tile(extent, (self._threads, 1)), []
        self._in_front = _NOTHING_IN_FRONT
        if target and target.has_depth and layer.has_depth:
            self._in_front = target.read_depth()
        tiles = (-(-side // TILE) for side in self._in_front.shape)
        self._nearest = np.ones((self._threads, *tiles), "f4")

    def add(self, index: int, first: int, stop: int, stride: int) -> None:
        cloud, source, strata = self._strata(index, first, stop, stride)
        band, room = self._exemptions[index]
        widest = np.float32(np.append(BAND_STARTS, math.inf)[band])
        picks = [np.empty(0, "i4")] * self._threads
        self._is_zero = False

        def add(part: int, low: int, high: int) -> None:
            passed, sums = np.empty(min(room, high - low), "i4"), self._parts[part]
            span = strata.start + low, strata.start + high
            depths, extent = (self._in_front, self._nearest[part]), self._extents[part]
            count = add_particles(source, *span, self._grid, *depths, sums, extent, widest, passed)
            picks[part] = passed[:count]

        run_in_parts(add, len(strata), grain=self._grain(len(strata)))
        wide, has_all = np.concatenate(picks), max(map(len, picks)) < room
        is_whole = has_all and (first, stop, stride) == (0, len(cloud), 1)
        if is_whole and len(wide) > _WORTH_KEEPING * len(cloud):
            # The shader can pick them out of the cloud, which may then stay on the card.
            self._passed.append(replace(cloud, narrowest=float(widest)))
        elif len(wide):
            self._passed.append(cloud.part(wide, source.stride))

    def save(self) -> None:
        sums, nearest = self._parts.sum(axis=0), self._nearest.copy()
        self._saved = sums, nearest, self._extents.copy(), self._passed.copy()

    def restore(self) -> None:
        """After `finish`, which has left every part at zero."""
        self._parts[0], self._nearest, self._extents, self._passed = self._saved
        self._is_zero = False

    def finish(self) -> None:
        assert self._layer
        self._resolve()
        self._is_zero = True
        large = replace(self._layer, clouds=tuple(self._passed), method="sprites", plan=None)
        self._sprites.upload(large, self._camera, self._snapshot, [True] * len(self._passed))

    def composite(self, target: Target) -> None:
        if self._depths and self._nearest.size:
            self._depths.use(UNITS["depths"])
            target.use("test", blend_for(self._look))
            self._draw_strips("TILED_DEPTH", corner=target.viewport[:2], tile=TILE)
        else:
            target.use(blend=blend_for(self._look))
            self._draw_strips()
        self._sprites.begin(target)
        for index, cloud in enumerate(self._passed):
            self._sprites.add(index, 0, len(cloud), 1)
        self._sprites.composite(target)

    def release(self) -> None:
        super().release()
        self._sprites.release()
        self._passed = []

    def _resolve(self) -> None:
        parts, grid, extent = self._parts, self._grid, self._extents.min(axis=0).tolist()
        left, bottom, right, top, widest = extent[0], extent[1], *(-each for each in extent[2:])
        if left > right:
            self._strip_count = 0
            return
        step = 1 << (widest >> 1)  # finest cells to one of the coarsest in use
        window = Window(
            max(0, (left // step - _SPREAD) * step),
            max(0, (bottom // step - _SPREAD) * step),
            min((right // step + _SPREAD + 1) * step, grid.columns),
            min((top // step + _SPREAD + 1) * step, grid.rows),
        )
        pixels = np.empty((window.top - window.bottom, window.right - window.left), "i4")
        hue = np.zeros(3, "f4") if self._hue is None else self._hue
        lighting = (widest > 0, hue, self._look == "soft")
        gather_wide_bands(parts, grid, window, widest)
        run_in_parts(
            lambda _, first, stop: light_rows(parts, grid, window, *lighting, first, stop, pixels),
            len(pixels),
            grain=_ROWS_GRAIN * 4 // grid.channels,
        )
        clear_wide_bands(parts[0], grid, window, widest)
        corner = (window.left - COARSEST) * grid.cell, (window.bottom - COARSEST) * grid.cell
        self._send(pixels, corner, grid.cell)
        if self._nearest.size:
            self._send_nearest(_SPREAD * step * grid.cell)

    def _send_nearest(self, spread: int) -> None:
        """A particle is hidden by its centre, and its light then goes `spread` pixels further.

        So that it does not cover a thin thing in front, the picture is given the depth of the
        nearest particle within that reach.
        """
        depths, reach = self._nearest.min(axis=0), -(-spread // TILE)
        for axis in (0, 1):
            padded = np.pad(depths, np.eye(2, dtype=int)[:, [axis, axis]] * reach, "edge")
            depths = sliding_window_view(padded, 2 * reach + 1, axis).min(axis=-1)
        self._fit_depths(depths.shape[::-1]).write(np.ascontiguousarray(depths))


class SolidHaze(_Haze):
    """Solid particles, of which each pixel keeps the nearest."""

    def __init__(self, device: Device, store: ColumnStore) -> None:
        super().__init__(device)
        self._nearness = self._colours = np.zeros((0, 0), "i4")

    def begin(self, target: Target | None) -> None:
        width, height = self._camera.viewport[2:]
        self._zero_parts((2, height + 2 * MARGIN, width + 2 * MARGIN), "i8")
        self._used = np.zeros(2, bool)

    def add(self, index: int, first: int, stop: int, stride: int) -> None:
        assert self._layer
        _cloud, source, strata = self._strata(index, first, stop, stride)  # held for its arrays
        defers = is_dense(self._layer, self._layer.clouds[index], self._camera)
        self._is_zero = False

        def add(part: int, low: int, high: int) -> None:
            span = strata.start + low, strata.start + high
            splat(source, *span, defers, self._parts[part], self._used)

        run_in_parts(add, len(strata), grain=self._grain(len(strata)))
        if not defers and index + 1 < len(self._layer.clouds):
            self._merge()  # or a tie could go to the later part of this cloud, and not to the next

    def save(self) -> None:
        self._merge()
        self._saved = self._parts[0, self._used], self._used.copy()

    def restore(self) -> None:
        keys, self._used = self._saved
        self._parts[0, self._used], self._is_zero = keys, False

    def finish(self) -> None:
        assert self._layer
        width, height = self._camera.viewport[2:]
        lens = source_of(self._layer.clouds[0], self._camera, "solid").lens
        border = int(lens.relief_step)
        if (self._colours.shape, len(self._nearness)) != ((height, width), height + 2 * border):
            self._nearness = np.zeros((height + 2 * border, width + 2 * border), "i4")
            self._colours = np.empty((height, width), "i4")
        planes, outputs = self._parts[0], (self._nearness, self._colours)

        def light_and_clear(_: int, first: int, stop: int) -> None:
            if lens.relief:
                light_eye_dome(lens, first, stop, *outputs)
            for plane in np.flatnonzero(self._used):
                planes[plane, first : None if stop == height else stop] = 0

        self._merge()
        run_in_parts(
            lambda _, first, stop: widen_rows(planes, self._used, first, stop, *outputs),
            height,
            grain=_ROWS_GRAIN,
        )
        run_in_parts(light_and_clear, height, grain=_ROWS_GRAIN)
        self._is_zero, self._has_sent_depth = True, False
        self._send(self._colours, (0, 0), 1)

    def composite(self, target: Target) -> None:
        assert self._layer
        if not (target.has_depth and self._layer.has_depth):
            target.use()
            self._draw_strips()
            return
        if not self._has_sent_depth:
            self._send_depth()
        assert self._depths
        self._depths.use(UNITS["depths"])
        target.use("write")
        self._draw_strips("WITH_DEPTH")

    def _send_depth(self) -> None:
        height, width = self._colours.shape
        border = (len(self._nearness) - len(self._colours)) // 2
        depths = self._nearness[border : border + height, border : border + width].astype("f4")
        depths *= -1 / DEPTH_STEPS
        depths += 1
        self._fit_depths(self._texture.size).write(depths, (0, 0, width, height))
        self._has_sent_depth = True

    def _merge(self) -> None:
        run_in_parts(
            lambda _, first, stop: merge_rows(self._parts, self._used, first, stop),
            self._parts.shape[2],
            grain=_ROWS_GRAIN,
        )
