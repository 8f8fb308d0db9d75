"""The passes for flat layers: instanced quads shaded by distance, triangles and photographs."""

import math
from typing import Any

import moderngl
from PIL import Image

from viewer.draw.buffers import Version, version_of
from viewer.draw.camera import Camera
from viewer.draw.frame import Frame
from viewer.draw.layers import Chains, Photo, Point, Shapes, Triangles
from viewer.gl.device import Device
from viewer.gl.programs import ramp_uniforms, set_uniforms
from viewer.gl.resources import Stream
from viewer.gl.targets import OVER, Blend, Target


class _FlatPass:
    """Holds what `upload` has prepared until `draw`. Programs are shared, so uniforms wait too."""

    _vertex_array: moderngl.VertexArray
    _origin: Point
    _blend: Blend | None = OVER

    def __init__(self, device: Device) -> None:
        self._device, self._stream = device, Stream(device)
        self._uniforms: dict[str, Any] = {}
        self._call: dict[str, Any] = {}

    def draw(self, camera: Camera, target: Target) -> None:
        x, y = camera.centre[0] - self._origin[0], camera.centre[1] - self._origin[1]
        set_uniforms(
            self._vertex_array.program,
            world_to_clip=camera.matrix(self._origin),
            pixel=camera.pixel,
            point=camera.scale,
            in_view=(x, y, math.hypot(*camera.viewport[2:]) / 2),
            **self._uniforms,
        )
        target.use(blend=self._blend)
        self._vertex_array.render(**self._call)


def _quads(count: int) -> dict[str, Any]:
    return {"mode": moderngl.TRIANGLE_STRIP, "vertices": 4, "instances": count}


class ShapePass(_FlatPass):
    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self._vertex_arrays: dict[tuple[str, ...], moderngl.VertexArray] = {}

    def upload(self, layer: Shapes, frame: Frame) -> None:
        self._stream.fill(layer.rows)
        self._origin, self._call = layer.origin, _quads(len(layer.rows))
        finish = () if layer.rows["gloss"].any() else ("MATTE",)
        if finish not in self._vertex_arrays:
            layout = ("2f 2f 2f 4f 4f 1f/i", "start", "end", "radii", "colour", "style", "swell")
            program = self._device.programs.get("shape", "shape", *finish)
            content = [(self._stream.buffer, *layout)]
            self._vertex_arrays[finish] = self._device.context.vertex_array(program, content)
        self._vertex_array = self._vertex_arrays[finish]


class ChainPass(_FlatPass):
    def __init__(self, device: Device) -> None:
        super().__init__(device)
        program = device.programs.get("chain", "shape", "MATTE")
        self._values = Stream(device)
        self._vertex_array = device.context.vertex_array(
            program,
            [(self._stream.buffer, "2f/i", "start"), (self._values.buffer, "1f/i", "value")],
        )
        # A segment's end is the next joint: the same buffer, read eight bytes further on.
        end: Any = program["end"]
        self._vertex_array.bind(end.location, "f", self._stream.buffer, "2f", offset=8, divisor=1)

    def upload(self, layer: Chains, frame: Frame) -> None:
        self._stream.fill(layer.joints)
        self._values.fill(layer.values)
        chains, joints, _ = layer.joints.shape
        self._uniforms = {"segments": joints - 1, "radii": layer.radii} | ramp_uniforms(layer.ramp)
        self._origin, self._call = layer.origin, _quads(chains * joints - 1)


class TrianglePass(_FlatPass):
    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self._vertex_array = device.context.vertex_array(
            device.programs.get("flat", "flat"),
            [(self._stream.buffer, "2f 4f", "position", "colour")],
        )

    def upload(self, layer: Triangles, frame: Frame) -> None:
        self._stream.fill(layer.corners)
        self._origin = layer.origin
        # Blending is a fifth of what software pays to fill them.
        self._blend = OVER if layer.corners[:, 5].min(initial=1) < 1 else None
        self._call = {"mode": moderngl.TRIANGLES, "vertices": len(layer.corners)}


class PhotoPass(_FlatPass):
    def __init__(self, device: Device) -> None:
        super().__init__(device)
        self._vertex_array = device.programs.bare("photo", "photo")
        self._version: Version | None = None  # of the pixels in the texture

    def upload(self, layer: Photo, frame: Frame) -> None:
        version = version_of(layer.pixels, frame.snapshot)
        if version is None or version != self._version:
            image = Image.fromarray(layer.pixels).convert("RGBA").convert("RGBa")  # premultiplied
            image.thumbnail((self._device.context.info["GL_MAX_TEXTURE_SIZE"],) * 2)
            self._texture = self._device.context.texture(image.size, 4, image.tobytes())
            self._texture.repeat_x = self._texture.repeat_y = False
            self._texture.build_mipmaps()
            self._version = version
            self._device.uploaded_bytes += 4 * image.width * image.height
        (width, height), sine, cosine = layer.size, math.sin(layer.angle), math.cos(layer.angle)
        sides = (width * cosine, width * sine, -height * sine, height * cosine)
        self._origin, self._uniforms = layer.origin, {"sides": sides, "opacity": layer.opacity}

    def draw(self, camera: Camera, target: Target) -> None:
        self._texture.use()
        super().draw(camera, target)
