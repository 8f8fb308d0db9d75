"""Particles as point sprites, added up in a float target or depth-tested, and then resolved."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import moderngl
import numpy as np

from viewer.draw.buffers import Snapshot
from viewer.draw.camera import Camera, union
from viewer.draw.clouds import Cloud
from viewer.draw.layers import Particles
from viewer.draw.sampling import sample
from viewer.gl.device import Device
from viewer.gl.particles.columns import Chunk, Column, ColumnStore, definitions_of, uniforms_of
from viewer.gl.particles.culling import Extent, extent_of, footprint_of
from viewer.gl.particles.optics import LARGEST_FLAT, SMALLEST_CRYSTAL, Lens, shared_hue
from viewer.gl.particles.projection import source_of
from viewer.gl.programs import set_uniforms
from viewer.gl.targets import ADD, OVER, SCREEN, Blend, Scratch, Target

MOST_DIRECT = 5000  # sprites that may be blended straight into eight bits, saving a whole pass

_FAINTEST_DIRECT = 0.05  # opacity
_LARGEST_POINT = 128  # pixels; larger particles are quads
# A software renderer sorts all of a call's points into tiles, on one thread, before it fills any.
# Given this many dots, or crystals, at a time, it fills one batch while it sorts the next.
_SOFTWARE_BATCH = (4000, 2000)
_MOST_QUEUED = 16  # batches; sorting outruns filling, and what waits takes memory
_MOST_FILL = 2**27  # pixels in one call to a card. Windows resets one that is busy for 2 s.


@dataclass
class Prepared:
    """One cloud, with all that its draws need."""

    cloud: Cloud
    columns: dict[str, Column]
    lens: Lens
    extent: Extent
    definitions: list[str]
    uniforms: dict[str, Any]

    def uniforms_for(self, chunk: Chunk) -> dict[str, Any]:
        lens = np.array(self.lens.weighted(chunk.weight))
        return self.uniforms | chunk.uniforms | {"lens_numbers": lens}


class Sprites:
    def __init__(self, device: Device, store: ColumnStore) -> None:
        self._device, self._store = device, store
        self.columns: list[dict[str, Column]] = []
        self._prepared: list[Prepared] = []
        self._scratch, self._saved = Scratch(device.context), Scratch(device.context)
        self._batches = 0

    def upload(
        self, layer: Particles, camera: Camera, snapshot: Snapshot, are_resident: Sequence[bool]
    ) -> None:
        self._prepared, self._camera = [], camera
        self._look = layer.look
        self._has_depth = layer.has_depth
        self._is_each = layer.method == "each"
        self._store.hold(layer.clouds, are_resident, camera, snapshot, self.columns)
        self._prepared = list(map(self._prepare, layer.clouds, self.columns))
        self._region = union([each.extent.region for each in self._prepared])
        self._hue = shared_hue(layer.clouds, layer.look)
        self._is_direct = self._may_be_direct(layer)
        # A point vanishes once its centre is outside the viewport, so that reaches further.
        capabilities = self._device.capabilities
        room = (capabilities.widest_viewport - max(camera.viewport[2:])) // 2
        self._guard = max(0, min(capabilities.largest_point // 2, _LARGEST_POINT // 2, room))

    def release(self) -> None:
        """Let go of the scene's arrays. Their copies stay on the card."""
        self._prepared = []

    def begin(self, target: Target | None) -> None:
        """Start a new sum. Particles are hidden by what is in the depth of `target`."""
        self._is_occluded = bool(target and target.has_depth and self._has_depth)
        if self._is_direct or not self._region:
            return
        if self._look == "solid":
            self._scratch.fit(self._region, 4, "f1", has_depth=True)
        else:
            channels = 4 if self._hue is None else 1
            self._scratch.fit(self._region, channels, "f4", has_depth=self._is_occluded)
        self._scratch.clear()
        if target and self._is_occluded and self._look != "solid":
            self._scratch.copy_depth_from(target)

    def add(self, index: int, first: int, stop: int, stride: int) -> None:
        """Add one particle in `stride` of those from `first` to `stop` in a cloud."""
        if not self._is_direct and (prepared := self._prepared[index]).extent.region:
            for chunk in self._store.chunks(prepared.cloud, prepared.columns, first, stop, stride):
                self._add_chunk(prepared, chunk)

    def save(self) -> None:
        if self._region:
            self._saved.copy_from(self._scratch)

    def restore(self) -> None:
        if self._region:
            self._scratch.copy_from(self._saved)

    def finish(self) -> None:
        """The sum is whole, and will be shown."""

    def composite(self, target: Target) -> None:
        if not self._region:
            return
        programs, camera = self._device.programs, self._camera
        if self._is_direct:
            self._draw_directly(target)
        elif self._look == "solid":
            target.use("write" if self._has_depth else "ignore")
            quad = programs.bare("rectangle", "eye_dome")
            set_uniforms(quad.program, lens_numbers=np.array(self._prepared[0].lens))
            self._scratch.draw_with(quad, camera, target)
        else:
            target.use(blend=blend_for(self._look))
            quad = programs.bare("rectangle", "resolve", *self._form)
            set_uniforms(quad.program, hue=np.ones(3) if self._hue is None else self._hue)
            self._scratch.draw_with(quad, camera, target)

    @property
    def _form(self) -> list[str]:
        """The definitions that say what a particle is drawn into."""
        if self._is_direct:
            return [self._look.upper(), "DIRECT"]
        return [self._look.upper()] if self._hue is None else [self._look.upper(), "ONE_HUE"]

    def _prepare(self, cloud: Cloud, columns: dict[str, Column]) -> Prepared:
        lens, box = source_of(cloud, self._camera, self._look).lens, columns["positions"].bounds
        if box is not None and box.shape[1] == 2:
            box = np.column_stack([box, (0, 0)])
        sizes = columns["size"].bounds if "size" in columns else np.repeat(cloud.size, 2)
        extent = extent_of(box, None if sizes is None else sizes.ravel(), lens, self._camera)
        uniforms = uniforms_of(cloud, columns, self._camera)
        return Prepared(cloud, columns, lens, extent, definitions_of(cloud), uniforms)

    def _may_be_direct(self, layer: Particles) -> bool:
        is_unordered = layer.look in ("glow", "flake") or self._hue is not None
        if not is_unordered or sum(map(len, layer.clouds)) > MOST_DIRECT or layer.is_sampled:
            return False
        return all(_typical_opacity(cloud) >= _FAINTEST_DIRECT for cloud in layer.clouds)

    def _use_scratch(self, guard: int) -> None:
        if self._look == "solid":
            self._scratch.use(self._camera, "write", None, guard)
        else:
            self._scratch.use(self._camera, "test", ADD, guard)

    def _add_chunk(self, prepared: Prepared, chunk: Chunk) -> None:
        self._use_scratch(self._guard)
        self._draw_chunk(prepared, chunk)

    def _draw_directly(self, target: Target) -> None:
        depth: Any = "test" if self._has_depth else "ignore"
        target.use(depth, blend_for(self._look), self._guard)
        for each in self._prepared:
            stop = len(each.cloud) if each.extent.region else 0
            for chunk in self._store.chunks(each.cloud, each.columns, 0, stop, 1):
                self._draw_chunk(each, chunk)

    def _draw_chunk(self, prepared: Prepared, chunk: Chunk) -> None:
        context, strata = self._device.context, chunk.strata
        is_software = self._device.capabilities.is_software
        for sprites, kind in self._variants(prepared, chunk):
            mode, corners = (moderngl.TRIANGLES, 6) if "QUAD" in kind else (moderngl.POINTS, 1)
            batch = self._software_batch(prepared, kind) if is_software else self._batch(prepared)
            batch = 1 if self._is_each else batch
            for first in strata[::batch]:
                count = min(batch, strata.stop - first)
                sprites.render(mode, corners * count, first=corners * first)
                if 1 < batch < len(strata):
                    context.extra.flush()
                    self._batches += 1
                    if is_software and not self._batches % _MOST_QUEUED:
                        context.finish()

    def _batch(self, prepared: Prepared) -> int:
        """The particles in one call to a card."""
        area = footprint_of(prepared.cloud, self._camera, self._look).areas.sum()
        return max(2, int(_MOST_FILL * len(prepared.cloud) / (area + 1)))

    def _software_batch(self, prepared: Prepared, kind: list[str]) -> int:
        """A batch's particles, of which only those of this kind are drawn."""
        if len(prepared.cloud) <= min(_SOFTWARE_BATCH):
            return len(prepared.cloud) + 1
        counts = footprint_of(prepared.cloud, self._camera, self._look).counts.sum(axis=1)
        drawn = counts[int("CRYSTAL" in kind)] if self._look == "flake" else counts.sum()
        batch = _SOFTWARE_BATCH["CRYSTAL" in kind or "QUAD" in kind]
        return int(batch * len(prepared.cloud) / max(drawn, len(prepared.cloud) / 100))

    def _variants(
        self, prepared: Prepared, chunk: Chunk, *more: str
    ) -> Iterator[tuple[moderngl.VertexArray, list[str]]]:
        """Each program that some of a cloud's particles may need, ready to draw a chunk."""
        smallest, largest = prepared.extent.diameters
        widest_point = max(self._guard - 1, 0) ** 2 / 8
        kinds: list[list[str]] = []
        is_flake, shaped = self._look == "flake", []
        if not (is_flake and smallest >= SMALLEST_CRYSTAL):
            kinds.append([])
        if is_flake and largest >= SMALLEST_CRYSTAL:
            shaped = ["CRYSTAL"]
            kinds.append(shaped)
        if not widest_point:  # there is no room for a guard band
            kinds = []
        if prepared.extent.variance > widest_point:
            kinds.append([*shaped, "QUAD"])
        if self._look == "solid" and largest > 2 * LARGEST_FLAT:
            more = (*more, "BALLS")
        width, height = (side + 2 * self._guard for side in self._camera.viewport[2:])
        uniforms = prepared.uniforms_for(chunk)
        uniforms |= {"to_clip": (2 / width, 2 / height), "widest_point": widest_point}
        for kind in kinds:
            definitions = *self._form, *prepared.definitions, *kind, *more
            sprites = self._device.programs.bare("particle", "particle", *definitions)
            set_uniforms(sprites.program, **uniforms)
            yield sprites, kind


def blend_for(look: str) -> Blend:
    """Light that adds up is laid on as by a screen, which gives what adding its τ would."""
    return SCREEN if look in ("glow", "flake") else OVER


def _typical_opacity(cloud: Cloud) -> float:
    colours = cloud.colour.reshape(-1, cloud.colour.shape[-1])
    alphas = colours[:, 3] if colours.shape[1] == 4 else np.ones(1)
    medians = []
    for opacities in (cloud.opacity.reshape(-1), alphas):
        some = np.sort(opacities[sample(len(opacities), 99)])
        shown = some[some > 0] / (255 if some.dtype == np.uint8 else 1)
        medians.append(float(shown[len(shown) // 2]) if len(shown) else 1.0)
    return math.prod(medians)
