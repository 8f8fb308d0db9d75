"""Draws a Frame: a pass for each layer, in the order that a shared depth buffer needs."""

import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import moderngl
import numpy as np

from viewer.draw.camera import Camera
from viewer.draw.frame import Frame
from viewer.draw.layers import (
    Chains,
    Layer,
    Mesh,
    Particles,
    Photo,
    Rods,
    Shapes,
    Triangles,
    has_depth,
)
from viewer.draw.sampling import sample
from viewer.gl.budget import Budget, Fitted
from viewer.gl.costs import PROBE_SIZE, Costs
from viewer.gl.device import Device
from viewer.gl.driver import check_errors
from viewer.gl.estimates import Work
from viewer.gl.passes.shapes import ChainPass, PhotoPass, ShapePass, TrianglePass
from viewer.gl.passes.solids import MeshPass, Multisampler, RodPass, lift_in_order
from viewer.gl.passes.text import TextPass
from viewer.gl.programs import set_uniforms
from viewer.gl.targets import Target

_PASSES: dict[type, Any] = {
    Shapes: ShapePass,
    Chains: ChainPass,
    Triangles: TrianglePass,
    Photo: PhotoPass,
    Rods: RodPass,
    Mesh: MeshPass,
}
_METHODS = ("haze", "compute", "each", "sprites")  # the first that is in use names the frame's
_PROBE_REPEATS = 4

Drawn = tuple[Any, Any]  # a layer and its pass


@dataclass
class _Slot:
    """The buffers of one frame, kept for the next that is drawn in the same place."""

    frame: Frame | None = None  # as it was given
    fitted: Fitted | None = None
    passes: dict[tuple[type, int], Any] = field(default_factory=dict)  # in the layers' order
    opaque_changes: int = 0  # uploads that have changed an opaque rod or mesh

    @property
    def particles(self) -> list[Any]:
        return [each for (kind, _), each in self.passes.items() if kind is Particles]


class Renderer:
    """`upload` and `draw` are separate calls so that each can be timed.

    Frames that are on screen together each name a `slot`. One that is still in its slot is not
    uploaded again, and of a new one only the arrays that have changed are.
    """

    def __init__(self, context: moderngl.Context) -> None:
        # Dropped objects wait for gc(): Python could collect them while another context is current.
        context.gc_mode = "context_gc"
        self.context, self.device = context, Device(context)
        capabilities = self.device.capabilities
        self.costs = Costs(f"{capabilities.renderer} {capabilities.version}", self._time_probe)
        self.budget = Budget(self.costs, capabilities)
        self._slots: defaultdict[Hashable, _Slot] = defaultdict(_Slot)
        self._text, self._multisampler = TextPass(self.device), Multisampler(self.device)
        self._store: Any = None
        self._deep: moderngl.Framebuffer | None = None

    def upload(self, frame: Frame, slot: Hashable = None, *, tiles: int | None = None) -> str:
        """Hand the frame's arrays to the driver, and name the method that will draw them.

        As one of so many `tiles` of a window, it is cut down to what there is time for.
        """
        held = self._slots[slot]
        if held.frame is not frame:
            held.frame = None
            if tiles:
                fitted = self.budget.fit(frame, held.fitted, tiles)
            else:
                fitted = self.budget.choose(frame)
            self._upload_layers(fitted.frame, held)
            held.fitted = fitted
            if frame.readouts:
                self.upload(frame.readouts, (slot, "readouts"), tiles=tiles)
            held.frame = frame
        methods = {each.method for each in held.particles}
        return next((each for each in _METHODS if each in methods), "quads")

    def draw(self, frame: Frame, framebuffer: moderngl.Framebuffer, slot: Hashable = None) -> str:
        """Fill the camera's viewport, after uploading the frame if that has not been done."""
        method, held = self.upload(frame, slot), self._slots[slot]
        target = Target(framebuffer, frame.camera.viewport)
        if frame.is_faint:
            self._draw_in_sixteen_bits(held, target)
        else:
            self._draw_layers(held, target)
        assert held.fitted
        self._text.draw(held.fitted.frame.labels, frame.camera, target)
        if frame.readouts:
            self.draw(frame.readouts, framebuffer, (slot, "readouts"))
        check_errors(self.context)
        return method

    def share_drawn(self, slot: Hashable = None) -> float:
        """Of the layer in a slot that lacks the most. It rises as particles are refined."""
        held = self._slots[slot]
        if not (held.frame and held.fitted):
            return 1.0
        readouts = self.share_drawn((slot, "readouts")) if held.frame.readouts else 1.0
        return min(held.fitted.share, readouts, *(each.share for each in held.particles))

    def is_refining(self, slot: Hashable = None) -> bool:
        """Whether drawing a slot's frame again would add to its picture."""
        held = self._slots[slot]
        return bool(held.frame) and any(each.share < 1 for each in held.particles)

    def release(self, slot: Hashable = None) -> None:
        """Let go of a slot's frame, which may hold a scene's arrays."""
        held = self._slots[slot]
        held.frame = held.fitted = None
        for each in held.particles:
            each.release()

    def discard(self, slot: Hashable) -> None:
        """Free a slot's buffers too, since nothing is drawn in its place any more."""
        for each in (slot, (slot, "readouts")):
            self._slots.pop(each, None)
        self.context.gc()

    def _upload_layers(self, frame: Frame, held: _Slot) -> None:
        seen: Counter[type] = Counter()
        keys = []
        for layer in frame.layers:
            keys.append((type(layer), seen[type(layer)]))
            seen[type(layer)] += 1
        held.passes = {key: held.passes.get(key) or self._new_pass(key[0]) for key in keys}
        self.context.gc()
        is_hiding = _is_hiding(frame)
        for layer, layer_pass in zip(frame.layers, held.passes.values(), strict=True):
            if isinstance(layer, Particles):
                layer_pass.upload(layer, frame, may_be_hidden=is_hiding and layer.has_depth)
            elif layer_pass.upload(layer, frame) and _is_opaque(layer):
                held.opaque_changes += 1
        lift_in_order([each for (kind, _), each in held.passes.items() if kind is Mesh])

    def _new_pass(self, kind: type) -> Any:
        if kind is not Particles:
            return _PASSES[kind](self.device)
        from viewer.gl.particles.columns import ColumnStore  # these import Numba
        from viewer.gl.passes.particles import ParticlePass

        self._store = self._store or ColumnStore(self.device)
        return ParticlePass(self.device, self._store)

    def _draw_layers(self, held: _Slot, target: Target) -> None:
        """Flat layers keep their order. Translucent things in 3D wait for the last opaque one."""
        assert held.fitted
        frame, camera = held.fitted.frame, held.fitted.frame.camera
        target = replace(target, has_depth=_is_hiding(frame))
        if frame.background or target.has_depth:
            target.clear(frame.background)
        drawn = list(zip(frame.layers, held.passes.values(), strict=True))
        opaque = [each for each in drawn if _is_opaque(each[0])]
        opaque_left, waiting = len(opaque), []
        for is_in_world, neighbours in groupby(drawn, lambda each: has_depth(each[0])):
            if not (is_in_world and camera.orbit):
                for each in neighbours:
                    self._draw_in_order(each, camera, target)
                continue
            group = list(neighbours)
            solids = [each for each in group if _is_opaque(each[0])]
            self._draw_opaque(solids, camera, target)
            opaque_left -= len(solids)
            waiting += [each for each in group if not _is_opaque(each[0])]
            if not opaque_left:
                revision = held.opaque_changes, *map(_revision, opaque)
                for _, layer_pass in _back_to_front(waiting, camera):
                    layer_pass.draw(camera, replace(target, depth_revision=revision))
                waiting = []

    def _draw_in_order(self, drawn: Drawn, camera: Camera, target: Target) -> None:
        """In a flat view a mesh hides its own back, but it covers whatever came before it."""
        if _is_opaque(drawn[0]):
            target = replace(target, has_depth=True)
            target.clear(None)
            self._draw_opaque([drawn], camera, target)
        else:
            drawn[1].draw(camera, target)

    def _draw_opaque(self, drawn: Sequence[Drawn], camera: Camera, target: Target) -> None:
        """What has smooth edges goes over what has none, so that its edges blend with that."""
        rods, meshes, particles = (
            [each for layer, each in drawn if isinstance(layer, kind)]
            for kind in (Rods, Mesh, Particles)
        )
        for each in rods:
            each.draw_interior(camera, target, thin_lines=False)
        self._multisampler.draw(meshes, camera, target)
        for each in particles:
            each.draw(camera, target)
        for each in rods:
            each.draw_interior(camera, target, thin_lines=True)
        for each in rods:
            each.draw(camera, target, "EDGE")

    def _draw_in_sixteen_bits(self, held: _Slot, target: Target) -> None:
        """As integers: a half float near 0.5 is too coarse to take a faint shape's share."""
        size = target.viewport[2:]
        if self._deep is None or self._deep.size != size:
            colours = self.context.texture(size, 4, dtype="nu2")
            self._deep = self.context.framebuffer(colours, self.context.depth_renderbuffer(size))
        self._draw_layers(held, Target(self._deep, (0, 0, *size)))
        target.clear((0, 0, 0, 0))
        texture: Any = self._deep.color_attachments[0]
        texture.use()
        quad = self.device.programs.bare("rectangle", "copy")
        set_uniforms(quad.program, bounds=(-1, -1, 1, 1))
        quad.render()

    def _time_probe(self, frame: Frame) -> tuple[float, Work]:
        """The quickest of a few drawings, after one that builds shaders and sizes buffers."""
        framebuffer = self.context.simple_framebuffer(PROBE_SIZE)
        uploaded = self.device.uploaded_bytes
        times = []
        try:
            for _ in range(_PROBE_REPEATS):
                began, worked = time.perf_counter(), time.process_time()
                self.draw(replace(frame), framebuffer, "probe")
                self.context.finish()
                times.append(time.perf_counter() - began)
                if self.device.capabilities.is_software:  # other programs may have had the cores
                    times[-1] = min(times[-1], time.process_time() - worked or times[-1])
        finally:
            self.discard("probe")
            self.device.uploaded_bytes = uploaded
        return min(times), self.budget.work_of(frame)


def _is_opaque(layer: Any) -> bool:
    """Whether it is in 3D and hides what is behind it."""
    return has_depth(layer) and layer.is_opaque


def _is_hiding(frame: Frame) -> bool:
    """Whether anything needs the depth buffer. A lone layer of particles has its own."""
    in_world = [layer for layer in frame.layers if has_depth(layer)] if frame.camera.orbit else []
    is_lone_cloud = len(in_world) == 1 and isinstance(in_world[0], Particles)
    return not is_lone_cloud and any(map(_is_opaque, in_world))


def _revision(drawn: Drawn) -> Hashable:
    layer, layer_pass = drawn
    return layer_pass.revision if isinstance(layer, Particles) else layer.origin


def _back_to_front(drawn: Sequence[Drawn], camera: Camera) -> list[Drawn]:
    """Translucent calls, by their middles. Particles keep their place among them."""

    def nearness(layer: Layer) -> float:
        if isinstance(layer, Rods):
            rows = layer.rows[sample(len(layer.rows), 64)]
            middle = np.mean([rows["start"], rows["end"]], axis=(0, 1)) + layer.origin
        else:
            assert isinstance(layer, Mesh)
            middle = layer.bounds.mean(axis=0)
        # In whole pixels, so that what is equally near keeps the order of the calls.
        return float(np.round((middle - camera.centre) @ camera.projection.axes[2] / camera.pixel))

    ordered: list[Drawn] = []
    for is_particles, neighbours in groupby(drawn, lambda each: isinstance(each[0], Particles)):
        group = list(neighbours)
        is_sorted = is_particles or len(group) == 1
        ordered += group if is_sorted else sorted(group, key=lambda each: nearness(each[0]))
    return ordered
