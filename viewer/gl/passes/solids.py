"""The passes for shapes in 3D: rods as impostors, and instanced meshes with multisampling."""

from collections.abc import Sequence
from typing import Any, Literal

import moderngl
import numpy as np

from viewer.draw.camera import Camera, union
from viewer.draw.frame import Frame
from viewer.draw.layers import Mesh, Position, Rods
from viewer.draw.projection import NEAREST
from viewer.gl.device import Device
from viewer.gl.programs import set_uniforms
from viewer.gl.resources import Stream
from viewer.gl.targets import Scratch, Target

_SAMPLES = 4  # as shaders/multisample.frag has it
_MOST_MULTISAMPLED = 2**25  # pixels, at 32 bytes each; in a larger picture no step shows
_LIFT, _MOST_LIFT = 0.05, 1.0  # pixels toward the eye for each earlier mesh, and in all
_THIN_LINE = 1.25  # pixels of half its width; a narrower line may cover no pixel wholly


def _view_uniforms(camera: Camera, origin: Position) -> dict[str, Any]:
    """What shaders/view.glsl needs."""
    at_plane, a_unit = camera.depth_line
    return {
        "to_view": camera.view_matrix(origin),
        "to_clip": (2 / camera.viewport[2], 2 / camera.viewport[3]),
        "convergence": camera.pixel / camera.projection.distance,
        "depth_line": (at_plane, a_unit * camera.pixel),
    }


class RodPass:
    def __init__(self, device: Device) -> None:
        self._device, self._rows = device, Stream(device)
        self._vertex_arrays: dict[str, moderngl.VertexArray] = {}

    def upload(self, layer: Rods, frame: Frame) -> bool:
        self._origin, self._count = layer.origin, len(layer.rows)
        swells = layer.rows["swell"] * np.float32(frame.camera.scale)
        self._thin_count = np.count_nonzero((swells > 0) & (swells < _THIN_LINE))
        return self._rows.fill(layer.rows)

    def draw_interior(self, camera: Camera, target: Target, *, thin_lines: bool) -> None:
        """Of its thin lines, or of all the rest."""
        if self._thin_count if thin_lines else self._count - self._thin_count:
            self.draw(camera, target, "INTERIOR", thin_lines=thin_lines)

    def draw(
        self,
        camera: Camera,
        target: Target,
        part: Literal["WHOLE", "INTERIOR", "EDGE"] = "WHOLE",
        *,
        thin_lines: bool = False,
    ) -> None:
        if part not in self._vertex_arrays:
            layout = ("3f 3f 2f 4f 4f 1f/i", "start", "end", "radii", "colour", "style", "swell")
            self._vertex_arrays[part] = self._device.context.vertex_array(
                self._device.programs.get("rod", "rod", part), [(self._rows.buffer, *layout)]
            )
        quads = self._vertex_arrays[part]
        uniforms = _view_uniforms(camera, self._origin)
        uniforms |= {"thin_line": _THIN_LINE, "thin_lines": thin_lines}
        set_uniforms(
            quads.program, pixel=camera.pixel, point=camera.scale, nearest=NEAREST, **uniforms
        )
        target.use("write" if part == "INTERIOR" else "test")
        quads.render(moderngl.TRIANGLE_STRIP, 4, instances=self._count)


class MeshPass:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._streams: dict[str, Stream] = {}
        self._form: tuple[object, ...] = ()
        self.lift = 0.0

    def upload(self, layer: Mesh, frame: Frame) -> bool:
        self.mesh, has_changed = layer, False
        arrays = {"vertex": layer.vertices, "instances": layer.instances, "faces": layer.faces}
        arrays |= {"colour": layer.colours, "normal": layer.normals if layer.is_lit else None}
        given = {name: array for name, array in arrays.items() if array is not None}
        self._streams = {name: self._streams.get(name) or Stream(self._device) for name in given}
        for name, array in given.items():
            has_changed |= self._streams[name].fill(array)
        if (form := (layer.is_lit, *given)) != self._form:
            self._triangles, self._form = self._vertex_array(), form
        return has_changed

    def draw(self, camera: Camera, target: Target) -> None:
        """As something translucent, which hides nothing."""
        target.use("test")
        self.render(camera)

    def render(self, camera: Camera) -> None:
        mesh, program = self.mesh, self._triangles.program
        set_uniforms(program, lift=self.lift, **_view_uniforms(camera, mesh.origin))
        self._triangles.render(vertices=3 * mesh.face_count, instances=len(mesh.instances))

    def _vertex_array(self) -> moderngl.VertexArray:
        buffers = {name: stream.buffer for name, stream in self._streams.items()}
        forms = {"vertex": "3f", "normal": "3f", "colour": "4f"}
        content: list[tuple[Any, ...]] = [
            (buffers[name], form, name) for name, form in forms.items() if name in buffers
        ]
        definitions = [f"OWN_{name.upper()}" for _, _, name in content[1:]]
        if self.mesh.is_lit:
            definitions.append("LIT")
        names = "x_axis", "y_axis", "z_axis", "place", "tint"
        content.append((buffers["instances"], "3f 3f 3f 3f 4f/i", *names))
        program = self._device.programs.get("mesh", "mesh", *definitions)
        return self._device.context.vertex_array(program, content, buffers.get("faces"))


def lift_in_order(passes: Sequence[MeshPass]) -> None:
    """Of a frame's meshes that lie in one plane, the later shows, and the translucent over all."""
    step = min(_LIFT, _MOST_LIFT / max(len(passes), 1))
    for number, each in enumerate(passes):
        each.lift = number * step if each.mesh.is_opaque else _MOST_LIFT


class Multisampler:
    """Draws opaque meshes together with smooth edges, over only the pixels that they may cover."""

    def __init__(self, device: Device) -> None:
        self._device, self._scratch = device, Scratch(device.context)

    def draw(self, passes: Sequence[MeshPass], camera: Camera, target: Target) -> None:
        regions = [camera.covered_by(each.mesh.bounds, 1) for each in passes]
        if not (region := union(regions)):
            return
        can_multisample = self._device.capabilities.samples >= _SAMPLES
        is_smooth = can_multisample and region[2] * region[3] <= _MOST_MULTISAMPLED
        if is_smooth:
            self._scratch.fit(region, 4, "f1", has_depth=True, samples=_SAMPLES)
            self._scratch.clear()
            self._scratch.use(camera, "write", None)
        else:
            target.use("write")
        for each in passes:
            each.render(camera)
        if is_smooth:
            target.use("write")
            quad = self._device.programs.bare("rectangle", "multisample")
            self._scratch.draw_with(quad, camera, target)
