"""Particles as haze: added up on the processor, and handed to the driver as one picture."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import moderngl
import numpy as np

from viewer.base.arrays import Array
from viewer.base.memory import require_memory
from viewer.base.threads import part_count, run_in_parts
from viewer.draw.camera import Camera
from viewer.draw.clouds import Cloud, Look
from viewer.gl.particles.binning import COARSEST, Grid, add_particles
from viewer.gl.particles.optics import shared_hue
from viewer.gl.particles.projection import BLOCK, source_of
from viewer.gl.particles.resolve import (
    Window,
    clear_wide_bands,
    gather_wide_bands,
    light_rows,
    lit_strips,
)
from viewer.gl.particles.splatting import splat, take_nearest
from viewer.gl.programs import Programs, refill, set_uniforms

_GRAIN = 60_000  # particles
_ROWS_GRAIN = 64
_SPARE_BYTES = 3  # a particle, that the grids of more than two threads may take


class Exemption(NamedTuple):
    """The particles of a cloud that are left to be drawn as sprites."""

    widest: float  # those of a greater variance, in square pixels
    room: int  # but no more than about this many


def cell_for(camera: Camera) -> int:
    """Pixels to a cell's side. Fewer cells stay nearer to the processor's cache."""
    pixels = camera.viewport[2] * camera.viewport[3]
    return 1 if pixels <= 300_000 else max(2, math.ceil(math.sqrt(pixels / 600_000)))


class Haze:
    def __init__(self, programs: Programs) -> None:
        self._context = programs.context
        self._parts = np.zeros((0, 0), "f4")  # what each thread adds to; all zero between frames
        self._texture, self._spare = (self._context.texture((1, 1), 4) for _ in range(2))
        self._strips = self._context.buffer(reserve=64, dynamic=True)
        self._vertex_array = self._context.vertex_array(
            programs.get("strips", "copy"), [(self._strips, "4f/i", "strip")]
        )
        self._strip_count = 0

    def upload(
        self, clouds: Sequence[Cloud], look: Look, camera: Camera, exemptions: Sequence[Exemption]
    ) -> list[Cloud]:
        """Keep the particles, but return those that are exempt."""
        hue = shared_hue(clouds, look)
        grid = Grid.over(*camera.viewport[2:], cell_for(camera), 4 if hue is None else 1)
        parts, grain = self._borrow(clouds, ((grid.slots + BLOCK) * grid.channels,), "f4")
        extents = np.tile(np.array([grid.columns, grid.rows, 0, 0, 0], "i4"), (len(parts), 1))
        passed = []
        for cloud, (widest, room) in zip(clouds, exemptions, strict=True):
            source, picks = source_of(cloud, camera, look), [np.empty(0, "i4")] * len(parts)

            def add(part: int, first: int, stop: int) -> None:
                kept = np.empty(min(room, stop - first), "i4")
                count = add_particles(
                    source, first, stop, grid, parts[part], extents[part], np.float32(widest), kept
                )
                picks[part] = kept[:count]

            run_in_parts(add, len(cloud), grain=grain)
            if len(wide := np.concatenate(picks)):
                passed.append(cloud.part(wide))
        self._develop(parts, grid, extents.min(axis=0).tolist(), hue, look, camera)
        self._parts = parts
        return passed

    def upload_solid(self, clouds: Sequence[Cloud], camera: Camera) -> None:
        width, height = camera.viewport[2:]
        parts, grain = self._borrow(clouds, (height, width), "i8")
        pixels = np.empty((height, width), "i4")
        for cloud in clouds:
            source = source_of(cloud, camera, "solid")
            run_in_parts(
                lambda part, first, stop: splat(source, first, stop, parts[part]),
                len(cloud),
                grain=grain,
            )
        run_in_parts(
            lambda _, first, stop: take_nearest(parts, first, stop, pixels),
            height,
            grain=_ROWS_GRAIN,
        )
        self._send(pixels, (0, 0), 1, camera)
        self._parts = parts

    def draw(self) -> None:
        if self._strip_count:
            self._texture.use()
            set_uniforms(self._vertex_array.program, bounds=self._bounds)
            self._vertex_array.render(moderngl.TRIANGLE_STRIP, 4, instances=self._strip_count)

    def _borrow(
        self, clouds: Sequence[Cloud], shape: tuple[int, ...], kind: str
    ) -> tuple[Array, int]:
        """Zeroed buffers for the threads, and the grain that keeps to as many threads.

        They are put back only once they are zero again, so an interrupted frame leaves no trace.
        """
        count, size = max(map(len, clouds)), math.prod(shape) * np.dtype(kind).itemsize
        grain = max(_GRAIN, -(-count // max(2, _SPARE_BYTES * count // size)))
        wanted = (part_count(count, grain), *shape)
        parts, self._parts = self._parts, self._parts[:0]
        if (parts.shape, parts.dtype) != (wanted, np.dtype(kind)):
            require_memory(wanted[0] * size, "The grids for this frame's particles")
            parts = np.zeros(wanted, kind)
        return parts, grain

    def _develop(
        self,
        parts: Array,
        grid: Grid,
        extent: list[int],
        hue: Array | None,
        look: Look,
        camera: Camera,
    ) -> None:
        left, bottom, right, top, widest = extent[0], extent[1], *(-each for each in extent[2:])
        if left > right:
            self._strip_count = 0
            return
        step = 1 << (widest >> 1)  # finest cells to one of the coarsest in use
        window = Window(
            max(0, (left // step - 4) * step),
            max(0, (bottom // step - 4) * step),
            min((right // step + 5) * step, grid.columns),
            min((top // step + 5) * step, grid.rows),
        )
        pixels = np.empty((window.top - window.bottom, window.right - window.left), "i4")
        lighting = (widest > 0, np.zeros(3, "f4") if hue is None else hue, look == "soft")
        gather_wide_bands(parts, grid, window, widest)
        run_in_parts(
            lambda _, first, stop: light_rows(parts, grid, window, *lighting, first, stop, pixels),
            len(pixels),
            grain=_ROWS_GRAIN * 4 // grid.channels,
        )
        clear_wide_bands(parts[0], grid, window, widest)
        corner = (window.left - COARSEST) * grid.cell, (window.bottom - COARSEST) * grid.cell
        self._send(pixels, corner, grid.cell, camera)

    def _send(self, pixels: Array, corner: tuple[int, int], cell: int, camera: Camera) -> None:
        """Only strips that hold something are drawn, as a software renderer pays by the pixel."""
        rows, columns = pixels.shape
        self._texture, self._spare = self._spare, self._texture  # the last may still be in use
        if columns > self._texture.width or rows > self._texture.height:
            size = (-(-side // 64) * 64 for side in (columns, rows))
            self._texture = self._context.texture(tuple(map(max, size, self._texture.size)), 4)
            self._texture.repeat_x = self._texture.repeat_y = False
        sampling = moderngl.NEAREST if cell == 1 else moderngl.LINEAR
        self._texture.filter = (sampling, sampling)
        self._texture.write(pixels, (0, 0, columns, rows))
        width, height = self._texture.size
        self._bounds = camera.to_clip(*corner, width * cell, height * cell)
        strips = lit_strips(pixels, int(cell > 1))
        self._strip_count = len(strips)
        if len(strips):
            refill(self._strips, (strips / (width, height, width, height)).astype("f4"))
