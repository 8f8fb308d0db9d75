"""The pass for particles, by any method, with progressive refinement of a cloud that is sampled.

While the camera moves, a large cloud shows a sample. Once it rests, the whole cloud is added in
order over several frames, and the sample stands in only for the part that is still to come.
"""

import time
from collections.abc import Hashable, Iterator, Sequence
from typing import Protocol

from viewer.draw.buffers import Snapshot
from viewer.draw.camera import Camera
from viewer.draw.frame import Frame
from viewer.draw.layers import Particles
from viewer.gl.device import Device
from viewer.gl.particles.columns import ColumnStore
from viewer.gl.particles.compute import Compute
from viewer.gl.particles.haze import Haze, SolidHaze
from viewer.gl.particles.sprites import Sprites
from viewer.gl.targets import Target

REST = 0.15  # seconds that the camera must keep still; a drag has shorter gaps between its moves


class Rasteriser(Protocol):
    """One method of adding particles up. `Sprites` says what each call does."""

    def upload(
        self, layer: Particles, camera: Camera, snapshot: Snapshot, are_resident: Sequence[bool]
    ) -> None: ...
    def begin(self, target: Target | None) -> None: ...
    def add(self, index: int, first: int, stop: int, stride: int) -> None: ...
    def save(self) -> None: ...
    def restore(self) -> None: ...
    def finish(self) -> None: ...
    def composite(self, target: Target) -> None: ...
    def release(self) -> None: ...


class ParticlePass:
    def __init__(self, device: Device, store: ColumnStore) -> None:
        self._device, self._store = device, store
        self._rasteriser: Rasteriser = Sprites(device, store)
        self._shows: Hashable = None  # all that the sum depends on, if it may be kept
        self._is_shown = False  # whether the sum has been on screen since it was begun
        self._lengths: list[int] = []
        self._done: list[int] = []  # particles of each cloud that are in the sum themselves

    @property
    def share(self) -> float:
        """Of its particles that are on show."""
        parts = zip(self._done, self._lengths, self._strides, strict=True)
        shown = sum(done + (length - done) / stride for done, length, stride in parts)
        return shown / sum(self._lengths)

    @property
    def revision(self) -> Hashable:
        """Changes whenever its picture does."""
        return self._began, *self._done

    def upload(self, layer: Particles, frame: Frame, *, may_be_hidden: bool) -> None:
        """`layer` has been through the budget, so its method is no longer auto."""
        version = layer.version(frame.snapshot) if layer.plan else None
        style = layer.look, *(cloud.style for cloud in layer.clouds)
        shows = version and (version, style, frame.camera, layer.method, may_be_hidden)
        if shows and shows == self._shows:
            return
        self._shows, self._plan, self.method = None, layer.plan, layer.method
        self._lengths = [len(cloud) for cloud in layer.clouds]
        self._strides = layer.plan.strides if layer.plan else (1,) * len(layer.clouds)
        self._use_rasteriser_for(layer)
        # Of a cloud that moves and is sampled, only the sample is worth sending.
        is_still = bool(layer.plan and layer.plan.is_still)
        are_resident = [is_still or stride == 1 for stride in self._strides]
        self._rasteriser.upload(layer, frame.camera, frame.snapshot, are_resident)
        self._is_hidden_by_depth = may_be_hidden and not layer.is_opaque
        self._restart()
        if layer.method == "haze" and not self._is_hidden_by_depth:
            self._sum(None)  # on the processor, while the card is still busy with the last frame
        self._shows = shows

    def draw(self, camera: Camera, target: Target) -> None:
        is_stale = self._is_summed and self._hidden_by != target.depth_revision
        if is_stale and self._is_hidden_by_depth:
            self._restart()
        # Outside the window, drawing a frame again is a measurement, so the card does it all again.
        if not self._is_summed or not (self._plan or self.method == "haze"):
            self._sum(target)
        elif self._is_shown and self.share < 1 and time.monotonic() - self._began >= REST:
            self._refine(target)
        self._rasteriser.composite(target)
        self._is_shown = True

    def release(self) -> None:
        self._shows = None
        self._rasteriser.release()

    def _clouds(self) -> Iterator[tuple[int, int, int]]:
        """The index, the length and the stride of each."""
        return zip(range(len(self._lengths)), self._lengths, self._strides, strict=True)

    def _use_rasteriser_for(self, layer: Particles) -> None:
        kinds = {"compute": Compute, "haze": SolidHaze if layer.is_opaque else Haze}
        old, kind = self._rasteriser, kinds.get(layer.method, Sprites)
        if type(old) is not kind:
            self._rasteriser = new = kind(self._device, self._store)
            if isinstance(old, Sprites) and isinstance(new, Sprites):
                new.columns = old.columns

    def _restart(self) -> None:
        whole = zip(self._lengths, self._strides, strict=True)
        self._done = [length if stride == 1 else 0 for length, stride in whole]
        self._began, self._is_summed, self._is_saved = time.monotonic(), False, False
        self._is_shown = False

    def _sum(self, target: Target | None) -> None:
        self._hidden_by = target and target.depth_revision
        self._rasteriser.begin(target)
        for index, length, stride in self._clouds():
            self._rasteriser.add(index, 0, length, stride)
        self._rasteriser.finish()
        self._is_summed = True

    def _refine(self, target: Target) -> None:
        assert self._plan
        rasteriser, was_saved = self._rasteriser, self._is_saved
        done = self._done if was_saved else [0] * len(self._done)
        began = self._began
        self._restart()  # which stands if this is interrupted
        if was_saved:
            rasteriser.restore()
        else:
            rasteriser.begin(target)
        left = self._plan.step
        for index, length, stride in self._clouds():
            # A step ends on a whole stratum, so that the rest of the sample stays as it was.
            stop = min(length, done[index] + -(-left // stride) * stride)
            rasteriser.add(index, done[index], stop, 1)
            left, done[index] = max(0, left - (stop - done[index])), stop
        if done != self._lengths:
            rasteriser.save()
            for index, length, stride in self._clouds():
                rasteriser.add(index, done[index], length, stride)
        rasteriser.finish()
        self._done, self._began, self._is_summed, self._is_saved = done, began, True, True
