"""The passes that draw geometry: instanced quads, flat triangles and photographs."""

import math
from typing import Any

import moderngl
import numpy as np
from PIL import Image

from viewer.draw.camera import Camera
from viewer.draw.layers import Chains, Photo, Point, Shapes, Triangles
from viewer.gl.programs import Programs, ramp_uniforms, refill, set_uniforms


class _GeometryPass:
    """Holds what `upload` has prepared until `draw`. Programs are shared, so uniforms wait too."""

    _vertex_array: moderngl.VertexArray
    _origin: Point

    def __init__(self, programs: Programs) -> None:
        self._buffer = programs.context.buffer(reserve=64, dynamic=True)
        self._uniforms: dict[str, Any] = {}
        self._call: dict[str, Any] = {}

    def draw(self, camera: Camera) -> None:
        set_uniforms(
            self._vertex_array.program,
            world_to_clip=camera.matrix(self._origin).ravel().tolist(),
            pixel=camera.pixel,
            point=camera.scale,
            **self._uniforms,
        )
        self._vertex_array.render(**self._call)


def _quads(count: int) -> dict[str, Any]:
    return {"mode": moderngl.TRIANGLE_STRIP, "vertices": 4, "instances": count}


class ShapePass(_GeometryPass):
    def __init__(self, programs: Programs) -> None:
        super().__init__(programs)
        layout = ("2f 2f 2f 4f 4f 1f/i", "start", "end", "radii", "colour", "style", "swell")
        self._vertex_array = programs.context.vertex_array(
            programs.get("shape", "shape"), [(self._buffer, *layout)]
        )

    def upload(self, layer: Shapes, camera: Camera) -> None:
        refill(self._buffer, layer.rows.view("f4"))
        self._origin, self._call = layer.origin, _quads(len(layer.rows))


class ChainPass(_GeometryPass):
    def __init__(self, programs: Programs) -> None:
        super().__init__(programs)
        program = programs.get("chain", "shape")
        self._values = programs.context.buffer(reserve=64, dynamic=True)
        self._vertex_array = programs.context.vertex_array(
            program, [(self._buffer, "2f/i", "start"), (self._values, "1f/i", "value")]
        )
        # A segment's end is the next joint: the same buffer, read eight bytes further on.
        end: Any = program["end"]
        self._vertex_array.bind(end.location, "f", self._buffer, "2f", offset=8, divisor=1)

    def upload(self, layer: Chains, camera: Camera) -> None:
        refill(self._buffer, np.ascontiguousarray(layer.joints, dtype="f4"))
        refill(self._values, np.ascontiguousarray(layer.values, dtype="f4"))
        chains, joints, _ = layer.joints.shape
        self._uniforms = {"segments": joints - 1, "radii": layer.radii} | ramp_uniforms(layer.ramp)
        self._origin, self._call = layer.origin, _quads(chains * joints - 1)


class TrianglePass(_GeometryPass):
    def __init__(self, programs: Programs) -> None:
        super().__init__(programs)
        self._vertex_array = programs.context.vertex_array(
            programs.get("flat", "flat"), [(self._buffer, "2f 4f", "position", "colour")]
        )

    def upload(self, layer: Triangles, camera: Camera) -> None:
        refill(self._buffer, layer.corners)
        self._origin = layer.origin
        self._call = {"mode": moderngl.TRIANGLES, "vertices": len(layer.corners)}


class PhotoPass(_GeometryPass):
    def __init__(self, programs: Programs) -> None:
        super().__init__(programs)
        self._context = programs.context
        self._vertex_array = programs.strip(4, "photo", "photo")
        self._pixels: object = None  # those in the texture

    def upload(self, layer: Photo, camera: Camera) -> None:
        if layer.pixels is not self._pixels or layer.pixels.flags.writeable:
            image = Image.fromarray(layer.pixels).convert("RGBA").convert("RGBa")  # premultiplied
            image.thumbnail((self._context.info["GL_MAX_TEXTURE_SIZE"],) * 2)
            self._texture = self._context.texture(image.size, 4, image.tobytes())
            self._texture.repeat_x = self._texture.repeat_y = False
            self._texture.build_mipmaps()
            self._pixels = layer.pixels
        (width, height), sine, cosine = layer.size, math.sin(layer.angle), math.cos(layer.angle)
        sides = (width * cosine, width * sine, -height * sine, height * cosine)
        self._origin, self._uniforms = layer.origin, {"sides": sides, "opacity": layer.opacity}

    def draw(self, camera: Camera) -> None:
        self._texture.use()
        super().draw(camera)
