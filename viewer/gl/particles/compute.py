"""Particles rasterised by a compute shader with atomics, into the same target as sprites.

shaders/accumulate.comp adds the small particles to an integer image, and lists the large ones for
an indirect draw of sprites. The processor never learns which were which.
"""

import moderngl
import numpy as np

from viewer.base.memory import require_memory
from viewer.draw.layers import Particles
from viewer.gl import driver
from viewer.gl.device import Device
from viewer.gl.particles.columns import Chunk, ColumnStore
from viewer.gl.particles.sprites import Prepared, Sprites
from viewer.gl.programs import UNITS, set_uniforms
from viewer.gl.resources import reserve
from viewer.gl.targets import ADD, Target

AFFORDABLE_TAPS = 10**8  # in a cloud; within this, even the faintest particle covers every pixel

_GROUP = 256  # threads
_NO_DRAWS = np.array([0, 1, 0, 0, 0] * 2, "u4")  # two commands: no vertices, of one instance
_SUMS_READ = moderngl.SHADER_IMAGE_ACCESS_BARRIER_BIT
_LIST_WRITTEN = moderngl.SHADER_IMAGE_ACCESS_BARRIER_BIT | moderngl.SHADER_STORAGE_BARRIER_BIT
_LIST_READ = (
    moderngl.COMMAND_BARRIER_BIT
    | moderngl.TEXTURE_FETCH_BARRIER_BIT
    | moderngl.BUFFER_UPDATE_BARRIER_BIT
)


class Compute(Sprites):
    def __init__(self, device: Device, store: ColumnStore) -> None:
        super().__init__(device, store)
        self._commands = device.context.buffer(_NO_DRAWS, dynamic=True)
        self._listed = device.context.buffer(reserve=4, dynamic=True)
        self._sums: moderngl.TextureArray | None = None
        self._is_empty = True  # whether the sums are all zero

    def begin(self, target: Target | None) -> None:
        super().begin(target)
        if not self._region:
            return
        size = *self._scratch.size, 8 if self._hue is None and self._look != "solid" else 2
        if not (self._sums and self._sums.size == size and self._is_empty):
            require_memory(8 * int(np.prod(size)), "The sums for this frame's particles")
            self._sums = self._device.context.texture_array(
                size, 1, np.zeros(size, "u4"), dtype="u4"
            )
            self._sums.filter = moderngl.NEAREST, moderngl.NEAREST
            self._is_empty = True

    def save(self) -> None:
        self.finish()
        super().save()

    def finish(self) -> None:
        if not self._is_empty:
            self._gather(self._device.programs.bare("rectangle", "gather", *self._form))

    def _may_be_direct(self, layer: Particles) -> bool:
        return False

    def _add_chunk(self, prepared: Prepared, chunk: Chunk) -> None:
        batch = min(self._batch(prepared), _GROUP * self._device.capabilities.most_groups)
        for first in chunk.strata[::batch]:
            self._add_batch(prepared, chunk, range(first, min(first + batch, chunk.strata.stop)))

    def _add_batch(self, prepared: Prepared, chunk: Chunk, strata: range) -> None:
        context, programs = self._device.context, self._device.programs
        if self._listed.size < 4 * len(strata):
            reserve(self._listed, 4 * len(strata))
        self._commands.write(_NO_DRAWS)
        self._commands.bind_to_storage_buffer(0)
        self._listed.bind_to_storage_buffer(1)
        self._bind_sums()
        self._is_empty = False
        context.memory_barrier(_LIST_WRITTEN)  # the last batch's sprites may still be reading it

        definitions = [*self._form, *prepared.definitions]
        if self._look == "solid":
            self._dispatch(prepared, chunk, strata, definitions)
            context.memory_barrier(_SUMS_READ)
            self._dispatch(prepared, chunk, strata, [*definitions, "SECOND_PASS"])
            # Winners are known by their index, so their colours are fetched from this chunk.
            quad = programs.bare("rectangle", "gather", *definitions)
            set_uniforms(quad.program, **prepared.uniforms_for(chunk))
            self._gather(quad)
        elif self._scratch.depths:
            self._scratch.depths.use(UNITS["depths"])
            self._dispatch(prepared, chunk, strata, [*definitions, "OCCLUDED"])
        else:
            self._dispatch(prepared, chunk, strata, definitions)

        context.memory_barrier(_LIST_READ)
        self._store.bind("listed", self._listed, driver.R32UI)
        self._use_scratch(self._guard)
        for sprites, kind in self._variants(prepared, chunk, "LISTED"):
            mode, command = (moderngl.TRIANGLES, 1) if "QUAD" in kind else (moderngl.POINTS, 0)
            sprites.render_indirect(self._commands, mode, 1, command)
        context.extra.flush()

    def _dispatch(
        self, prepared: Prepared, chunk: Chunk, strata: range, definitions: list[str]
    ) -> None:
        shader = self._device.programs.compute("accumulate", f"GROUP {_GROUP}", *definitions)
        (left, bottom, *extent), lens = self._scratch.region, prepared.lens
        set_uniforms(
            shader,
            strata=(strata.start, strata.stop),
            middle=(lens.half_width - left, lens.half_height - bottom),
            extent=tuple(extent),
            fewest_taps=max(1, AFFORDABLE_TAPS // len(prepared.cloud)),
            **prepared.uniforms_for(chunk),
        )
        shader.run(-(-len(strata) // _GROUP))

    def _gather(self, quad: moderngl.VertexArray) -> None:
        self._bind_sums()
        self._device.context.memory_barrier(_SUMS_READ)
        if self._look == "solid":
            self._scratch.use(self._camera, "write", None)
        else:
            self._scratch.use(self._camera, "ignore", ADD)
        set_uniforms(quad.program, bounds=(-1, -1, 1, 1))
        quad.render()
        self._device.context.memory_barrier(_SUMS_READ)
        self._is_empty = True

    def _bind_sums(self) -> None:
        assert self._sums
        self._sums.bind_to_image(0)
