"""The frame's budget: which method draws each cloud, and how much of each layer there is time for.

It sees only frames, so no setting can get round it. Only the window has a limit on time.
"""

import math
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import MachineError
from viewer.draw.clouds import Method
from viewer.draw.frame import Frame
from viewer.draw.layers import Layer, Mesh, Particles, Photo, Plan, Triangles
from viewer.draw.thinning import one_in, one_of_each, thinned
from viewer.gl.costs import Costs, triviality
from viewer.gl.device import Capabilities
from viewer.gl.estimates import Work, area_of, total, work_of, work_of_labels

LONGEST_FRAME = 0.15  # seconds of drawing; an estimate may be ten times too low before keys suffer
SMOOTH_FRAME = 0.029  # seconds of drawing that leave the window 30 frames a second

_REFINING = 0.1  # seconds of a frame at rest, which is how late the next drag can be
_MEASURING = 0.2  # seconds of one frame
_TOLERANCE = 2  # frames within this factor of the longest are left as they are
_ALLOWANCES = (LONGEST_FRAME / 12, 3 * LONGEST_FRAME)
_SMOOTH_ALLOWANCES = (SMOOTH_FRAME / 16, SMOOTH_FRAME)
_LONGEST_WHOLE = LONGEST_FRAME / 2  # seconds of triangles and labels that are never thinned
_QUICK_FRAMES = 20  # in a row, before a sample grows; so it does not keep changing
_STEP = 1.4  # a stride changes by this factor, so that the same things stay in the picture
_SIXTEEN_BITS = 3  # times the cost of eight
_QUICK_ENOUGH = 0.004  # seconds; for less, no other method is looked into
_FAVOUR = 0.75  # of its cost that the method in use counts for, or two would take turns


class NoComputeError(MachineError):
    def __init__(self, version: str) -> None:
        super().__init__(
            f"draw=compute needs OpenGL 4.3, and this driver has {version.split()[0]}. "
            "Use auto, sprites or haze."
        )


@dataclass(frozen=True)
class Fitted:
    """A frame whose methods are all chosen, with no more in it than there is time for."""

    frame: Frame
    share: float = 1.0  # of the layer that has lost the most, apart from particles
    seconds: float = 0.0  # estimated; 0 if it is too light to need that
    versions: frozenset[Hashable] = frozenset()  # of its layers of particles


class _Item(NamedTuple):
    """A layer, with the work that thinning would not save, and then that of each of its parts."""

    layer: Layer
    fixed: Work
    parts: list[Work]
    version: Hashable = None
    is_still: bool = False  # whether it has the particles that the last frame had


class Budget:
    """It estimates a frame before it is drawn, and learns from how long it then took."""

    def __init__(self, costs: Costs, capabilities: Capabilities) -> None:
        self._costs, self._capabilities = costs, capabilities
        # Estimated seconds that really make about the longest frame, and about a smooth one.
        self.allowance, self.smooth_allowance = LONGEST_FRAME, SMOOTH_FRAME / 2
        self._last, self._last_smooth, self._quick_frames = 0.0, 0.0, 0
        self._estimated, self._was_thinned, self._was_orbited = 0.0, False, False

    def choose(self, frame: Frame) -> Fitted:
        """The whole of a frame, however long it takes."""
        layers = [
            self._item(layer, frame, None).layer if _needs_a_method(layer) else layer
            for layer in frame.layers
        ]
        return Fitted(replace(frame, layers=tuple(layers)))

    def fit(self, frame: Frame, before: Fitted | None, tiles: int) -> Fitted:
        """As much of a frame as there is time for, as one of so many `tiles`."""
        self._costs.deadline = time.monotonic() + _MEASURING
        try:
            fitted = self._fit(frame, before or Fitted(replace(frame, layers=())), tiles)
        finally:
            self._costs.deadline = math.inf
        self._estimated += fitted.seconds
        return fitted

    def work_of(self, frame: Frame) -> Work:
        """All the work in a frame whose methods are chosen."""
        items = [self._item(layer, frame, None) for layer in frame.layers]
        labels = work_of_labels(frame.labels, frame.camera)
        works = [work for item in items for work in (item.fixed, *item.parts)]
        return total([labels, _overhead(frame), *works])

    def learn(self, measured: float) -> None:
        """Correct the allowances from the seconds that all the frames since the last call took."""
        lately, self._last = min(measured, self._last), measured  # one may have built a shader
        if lately > _TOLERANCE * LONGEST_FRAME and self._estimated:
            self.allowance = min(self.allowance, self._estimated * LONGEST_FRAME / lately)
            self._last = 0.0
        elif self._was_thinned and measured < LONGEST_FRAME / _TOLERANCE:
            self.allowance *= _STEP
        if self._was_orbited:
            lately, self._last_smooth = min(measured, self._last_smooth), measured
            self._quick_frames = self._quick_frames + 1 if measured < SMOOTH_FRAME / _STEP else 0
            if lately > SMOOTH_FRAME:
                self.smooth_allowance, self._last_smooth = self.smooth_allowance / _STEP, 0.0
            elif self._quick_frames >= _QUICK_FRAMES:
                self.smooth_allowance, self._quick_frames = self.smooth_allowance * _STEP, 0
        self.allowance = float(np.clip(self.allowance, *_ALLOWANCES))
        self.smooth_allowance = float(np.clip(self.smooth_allowance, *_SMOOTH_ALLOWANCES))
        self._estimated, self._was_thinned, self._was_orbited = 0.0, False, False

    def _fit(self, frame: Frame, before: Fitted, tiles: int) -> Fitted:
        costs, allowance, layers, skip = self._costs, self.allowance / tiles, frame.layers, 1
        # Layers cost time even when they are empty, so of too many, some must go altogether.
        overhead = _overhead(frame)
        if triviality(overhead) * tiles > 1:
            skip = _stride(costs.seconds(overhead) / max(allowance, LONGEST_FRAME / 2))
            layers = one_in(skip, layers)
        items = [self._item(layer, frame, before) for layer in layers]
        works = [work for item in items for work in item.parts]
        works.append(work_of_labels(frame.labels, frame.camera))
        needs = self._needs(items, works, tiles, _SIXTEEN_BITS if frame.is_faint else 1)

        allowed = needs.copy()
        are_still = np.array([*(item.is_still for item in items for _ in item.parts), False])
        if needs[are_still].any():  # they can be refined later, so they give way to the frame rate
            # Beside a large fixed cost, a smaller sample would gain nothing.
            fixed = costs.seconds(total([item.fixed for item in items if item.is_still]))
            ceiling = _ceiling(needs[are_still], max(self.smooth_allowance / tiles, fixed / 3))
            allowed[are_still] = np.minimum(needs[are_still], ceiling)
            self._was_orbited |= frame.camera != before.frame.camera
        ceiling = _ceiling(allowed, allowance) if needs.any() else math.inf
        self._was_thinned |= ceiling < math.inf
        excesses = needs / np.minimum(allowed, ceiling).clip(1e-12)
        strides = np.array([_stride(each) for each in excesses])

        kept: list[Layer] = []
        most, first = int(strides[-1]), 0
        for item in items:
            own, first = slice(first, first + len(item.parts)), first + len(item.parts)
            layer = item.layer
            if isinstance(layer, Particles):
                lengths = [len(cloud) for cloud in layer.clouds]
                seconds = _REFINING / tiles * min(1, self.allowance / LONGEST_FRAME)
                step = math.ceil(sum(lengths) * seconds / max(needs[own].sum(), seconds))
                plan = Plan(tuple(map(min, strides[own].tolist(), lengths)), step, item.is_still)
                kept.append(replace(layer, plan=plan))
            else:
                kept.append(thinned(layer, int(strides[own][0])))
                most = max(most, int(strides[own][0]))
        chosen = one_of_each(len(frame.labels), int(strides[-1])).tolist()
        lighter = replace(frame, layers=tuple(kept), labels=tuple(frame.labels[n] for n in chosen))
        versions = frozenset(item.version for item in items if item.version)
        return Fitted(lighter, 1 / (skip * most), float(np.sum(needs / strides)), versions)

    def _needs(
        self, items: Sequence[_Item], works: Sequence[Work], tiles: int, depth: int
    ) -> Array:
        """The seconds of each of `works`, of which the last is the labels'.

        Light work counts as none, so it is never thinned. That spares shapes beside a heavy cloud.
        """
        are_particles = [isinstance(item.layer, Particles) for item in items for _ in item.parts]
        needs = np.zeros(len(works))
        for kind in (True, False):
            own = [n for n, each in enumerate([*are_particles, False]) if each == kind]
            if triviality(total([works[n] for n in own])) * tiles * depth > 1:
                needs[own] = [self._costs.seconds(works[n]) for n in own]
        needs[:-1] *= depth
        # A sample of a surface or of a panel's labels is a ruin, so they need a graver reason.
        are_wholes = [
            isinstance(each.layer, Mesh | Triangles) for each in items for _ in each.parts
        ]
        if needs[[*are_wholes, True]].sum() * tiles <= _LONGEST_WHOLE:
            needs[[*are_wholes, True]] = 0
        return needs

    def _item(self, layer: Layer, frame: Frame, before: Fitted | None) -> _Item:
        if not isinstance(layer, Particles):
            return _Item(layer, {}, [work_of(layer, frame.camera, frame.snapshot)])
        from viewer.gl.particles.work import work_of_particles  # which imports Numba

        version = layer.version(frame.snapshot)
        # With no frame before it to go by, what cannot change is taken to stay.
        is_still = bool(version) and (before is None or version in before.versions)

        def item_for(method: Method) -> _Item:
            fixed, parts = work_of_particles(layer, frame.camera, method, is_still=is_still)
            return _Item(replace(layer, method=method), fixed, parts, version, is_still)

        if layer.method == "compute" and not self._capabilities.compute:
            raise NoComputeError(self._capabilities.version)
        if layer.method != "auto":
            return item_for(layer.method)
        layers = before.frame.layers if before else ()
        in_use = {each.method for each in layers if isinstance(each, Particles)}
        methods: Sequence[Method] = ("sprites", "compute", "haze")
        best, least = None, math.inf
        for method in methods:
            if method == "compute" and not self._capabilities.compute:
                continue
            item = item_for(method)
            work = total([item.fixed, *item.parts])
            if method == "sprites" and _is_few(layer, total(item.parts)):
                return item
            seconds = self._costs.seconds(work) * (_FAVOUR if method in in_use else 1)
            if seconds < least:
                best, least = item, seconds
            if least < _QUICK_ENOUGH:
                break
        assert best
        return best


def _needs_a_method(layer: Layer) -> bool:
    return isinstance(layer, Particles) and layer.method in ("auto", "compute")


def _is_few(layer: Particles, work: Work) -> bool:
    """Whether sprites, which are the sharpest, will do on any machine."""
    return sum(map(len, layer.clouds)) <= 5000 and triviality(work) < 1


def _overhead(frame: Frame) -> Work:
    clouds = sum(len(each.clouds) for each in frame.layers if isinstance(each, Particles))
    photos = sum(area_of(each, frame.camera) for each in frame.layers if isinstance(each, Photo))
    return {"layer": len(frame.layers), "cloud": clouds, "shape pixel": photos}


def _ceiling(needs: Array, allowance: float) -> float:
    """The most that any one may have, so that the light ones stay whole: max-min fairness."""
    ordered = np.sort(needs)
    before = np.cumsum(ordered) - ordered
    ceilings = (allowance - before) / np.arange(len(needs), 0, -1)
    return float(next(iter(ceilings[ceilings < ordered]), math.inf))


def _stride(excess: float) -> int:
    if not excess > 1:
        return 1
    return math.ceil(_STEP ** math.ceil(math.log(min(excess, 1e9), _STEP)))
