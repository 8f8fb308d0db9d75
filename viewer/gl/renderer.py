"""Draws a Frame, a pass for each layer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import moderngl

from viewer.draw.camera import Camera, Viewport
from viewer.draw.frame import Frame
from viewer.draw.layers import Chains, Layer, Photo, Shapes, Triangles
from viewer.gl.costs import Costs
from viewer.gl.device import is_software
from viewer.gl.driver import check_errors
from viewer.gl.passes.shapes import ChainPass, PhotoPass, ShapePass, TrianglePass
from viewer.gl.passes.text import TextPass
from viewer.gl.programs import Programs, set_uniforms


class Pass(Protocol):
    def upload(self, layer: Any, camera: Camera) -> None: ...
    def draw(self, camera: Camera) -> None: ...


_PASSES: dict[type, Callable[[Programs], Pass]] = {
    Shapes: ShapePass,
    Chains: ChainPass,
    Triangles: TrianglePass,
    Photo: PhotoPass,
}


@dataclass
class _Slot:
    """The buffers of one frame, kept for the next that is drawn in the same place."""

    frame: Frame | None = None
    passes: dict[tuple[type, int], Pass] = field(default_factory=dict)  # in the order of drawing


class Renderer:
    """`upload` and `draw` are separate calls so that each can be timed.

    Frames that are on screen together each name a `slot`. One that is still in its slot is not
    uploaded again.
    """

    def __init__(self, context: moderngl.Context) -> None:
        # Dropped objects wait for gc(): Python could collect them while another context is current.
        context.gc_mode = "context_gc"
        self.context = context
        self.software = is_software(context)
        self.programs = Programs(context)
        self.costs = Costs(self.software)
        self._slots: defaultdict[Hashable, _Slot] = defaultdict(_Slot)
        self._text = TextPass(self.programs)
        self._deep: moderngl.Framebuffer | None = None

    def upload(self, frame: Frame, slot: Hashable = None) -> str:
        """Hand the frame's arrays to the driver, and name the method that will draw them."""
        held = self._slots[slot]
        if held.frame is not frame:
            self.context.gc()
            spare, held.passes, held.frame = held.passes, {}, None
            seen: Counter[type] = Counter()
            for layer in frame.layers:
                key = (type(layer), seen[type(layer)])
                seen[type(layer)] += 1
                held.passes[key] = spare.get(key) or self._new_pass(layer)
                held.passes[key].upload(layer, frame.camera)
            if frame.readouts:
                self.upload(frame.readouts, (slot, "readouts"))
            held.frame = frame
        methods = {getattr(each, "method", None) for each in held.passes.values()}
        return next((each for each in ("haze", "each", "sprites") if each in methods), "quads")

    def _new_pass(self, layer: Layer) -> Pass:
        if type(layer) in _PASSES:
            return _PASSES[type(layer)](self.programs)
        from viewer.gl.passes.particles import ParticlePass  # which imports Numba

        return ParticlePass(self.programs, self.costs)

    def draw(self, frame: Frame, target: moderngl.Framebuffer, slot: Hashable = None) -> str:
        """Fill the camera's viewport, after uploading the frame if that has not been done."""
        method, camera = self.upload(frame, slot), frame.camera
        if frame.is_faint:
            self._draw_in_sixteen_bits(frame, target, slot)
        else:
            self._draw_layers(frame, camera, target, slot)
        self._text.draw(frame.labels, camera)
        if frame.readouts:
            self.draw(frame.readouts, target, (slot, "readouts"))
        check_errors(self.context)
        return method

    def release(self, slot: Hashable = None) -> None:
        """Let go of a slot's frame, which may hold a scene's arrays."""
        self._slots[slot].frame = None

    def discard(self, slot: Hashable) -> None:
        """Free a slot's buffers too, since nothing is drawn in its place any more."""
        for each in (slot, (slot, "readouts")):
            self._slots.pop(each, None)
        self.context.gc()

    def aim(self, viewport: Viewport, target: moderngl.Framebuffer) -> None:
        """Set the state that every pass starts from, and leaves as it found it."""
        target.viewport = target.scissor = viewport
        target.use()
        self.context.enable_only(moderngl.BLEND | moderngl.PROGRAM_POINT_SIZE)
        self.context.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA  # premultiplied

    def _draw_layers(
        self, frame: Frame, camera: Camera, target: moderngl.Framebuffer, slot: Hashable
    ) -> None:
        self.aim(camera.viewport, target)
        if frame.background:
            target.clear(*frame.background, viewport=camera.viewport)
        for layer_pass in self._slots[slot].passes.values():
            layer_pass.draw(camera)

    def _draw_in_sixteen_bits(
        self, frame: Frame, target: moderngl.Framebuffer, slot: Hashable
    ) -> None:
        """As integers: a half float near 0.5 is too coarse to take a faint shape's share."""
        size = frame.camera.viewport[2:]
        if self._deep is None or self._deep.size != size:
            self._deep = self.context.framebuffer(self.context.texture(size, 4, dtype="nu2"))
            self._copy = self.programs.strip(4, "rectangle", "copy")
        self._draw_layers(frame, replace(frame.camera, viewport=(0, 0, *size)), self._deep, slot)
        self.aim(frame.camera.viewport, target)
        target.clear(viewport=frame.camera.viewport)
        texture: Any = self._deep.color_attachments[0]
        texture.use()
        set_uniforms(self._copy.program, bounds=(-1, -1, 1, 1))
        self._copy.render()
