"""Flakes as haze: counted into cells by a kernel, then blurred band by band in a shader."""

import math

import moderngl
import numpy as np

from viewer.core.layers import Flakes
from viewer.gl.camera import Camera
from viewer.gl.programs import Programs, set_uniforms
from viewer.gl.region import DepthTarget, Region
from viewer.snow import optics
from viewer.snow.haze import BANDS, DENSEST, Counters

_MOST_CELLS = 200_000  # keeps each thread's counters near the processor's cache
_MOST_LEAK = 0.2  # at which a cell and its four neighbours weigh the same


class Haze:
    def __init__(self, programs: Programs) -> None:
        self._context = programs.context
        self._counters = Counters()
        self._bands = self._context.texture((1, 1), BANDS)
        self._blur = programs.rectangle("rectangle", "haze", f"DENSEST {DENSEST:.1f}")
        self.target = DepthTarget(self._context, moderngl.LINEAR)

    def upload(self, flakes: Flakes, camera: Camera, radius: float) -> Region:
        """Count every flake but the large ones, and return the cells that they were counted in."""
        size = flakes.size / camera.pixel
        # Bands go from sharpest to softest. Their variance is in square pixels.
        scale = 1.0 if flakes.classic else optics.TYPICAL_SCALE
        variance = optics.variance(size, scale, flakes.blur, (np.arange(BANDS) + 0.5) / BANDS)
        pixels = Region.around_globe(camera, radius, guard=0, cell=1)
        cell = max(
            math.ceil(math.sqrt(pixels.columns * pixels.rows / _MOST_CELLS)),
            round(math.sqrt(variance[-1] / (2 * _MOST_LEAK + 1 / 4))),
        )
        region = Region.around_globe(camera, radius, guard=2 * cell, cell=cell)
        # Counting into cells and enlarging them already spread a flake by a quarter of a cell².
        leak = np.clip((variance / cell**2 - 1 / 4) / 2, 0, _MOST_LEAK)
        self._leak = tuple(leak.tolist())

        cells = self._counters.count(
            flakes.positions,
            first=flakes.large_count,
            bounds=region.world(camera),
            size=region.size,
            weight=optics.mass(size, flakes.exposure) / cell**2,
            glints=(flakes.glint_count, 1 / flakes.exposure),
            focus=flakes.focus,
            fades=flakes.fades,
            classic=flakes.classic,
        )
        if self._bands.size != region.size:
            self._bands = self._context.texture(region.size, BANDS)
            self._bands.filter = (moderngl.NEAREST, moderngl.NEAREST)
        self._bands.write(cells)
        return region

    def draw(self) -> None:
        """Leave the optical depth of each cell in `target`."""
        self.target.use(self._bands.size)
        self._bands.use()
        set_uniforms(self._blur.program, bounds=(-1, -1, 1, 1), leak=self._leak)
        self._blur.render()
