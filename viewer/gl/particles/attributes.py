"""A cloud's arrays in the driver's buffers, copied no more than their layout needs."""

from typing import Any

import moderngl
import numpy as np

from viewer.base.arrays import Array
from viewer.base.memory import require_memory
from viewer.draw.clouds import Cloud
from viewer.gl.programs import Programs, refill, set_uniforms


class Attributes:
    """What each particle has of its own is an attribute. What all share is a uniform."""

    def __init__(self, programs: Programs) -> None:
        self._programs, self._context = programs, programs.context
        self._buffers: dict[str, moderngl.Buffer] = {}
        self._layout: dict[str, tuple[str, int]] = {}  # name: its format, and bytes a particle
        self._vertex_arrays: dict[tuple[object, ...], moderngl.VertexArray] = {}

    def fill(
        self, cloud: Cloud, centre: tuple[float, float, float], chosen: Array | None
    ) -> dict[str, Any]:
        """Upload a cloud, of which only the `chosen` are to be drawn, and return its uniforms."""
        positions, origin = cloud.positions, np.array(centre)
        if (growth := 12 * len(cloud) - sum(each.size for each in self._buffers.values())) > 0:
            require_memory(2 * growth, f"{len(cloud):,} sprites")  # the driver holds two frames
        if positions.dtype != np.float32:
            axes = positions.shape[1]
            positions = np.subtract(positions, origin[:axes], out=np.empty_like(positions, "f4"))
            origin[:axes] = 0
        coarse = origin.astype("f4")
        uniforms: dict[str, Any] = {
            "coarse_origin": tuple(coarse),
            "fine_origin": tuple(origin - coarse),
        }
        arrays = {"position": positions}
        if positions.strides[0] == 4:  # each axis lies in a row of its own
            arrays = dict(zip("xyz", positions.T, strict=False))
        for name, array in (("size", cloud.size), ("opacity", cloud.opacity)):
            if array.ndim:
                arrays[name] = array
            else:
                uniforms[name] = float(array)
        if cloud.values is not None:
            low, high = cloud.span
            arrays["value"] = (
                cloud.values if cloud.span == (0, 1) else (cloud.values - low) / (high - low)
            )
        elif cloud.has_one_colour:
            uniforms["colour"] = tuple(cloud.colour.tolist())
        else:
            arrays["colour"] = cloud.colour

        self._layout = {}
        for name, array in arrays.items():
            self._send(name, np.ascontiguousarray(array, "f4"), f"{array[0].size}f")
        if cloud.numbers is not None:
            self._send("number", cloud.numbers.astype("i4"), "1i")
        if chosen is not None:
            self._send("chosen", chosen.view("u1"), "1f1")
        return uniforms

    def program(self, *definitions: str) -> moderngl.Program:
        """Choose the variant that `render` draws with."""
        key = (definitions, *self._layout.items())
        if key not in self._vertex_arrays:
            own = (f"OWN_{name.upper()}" for name in self._layout)
            program = self._programs.get("particle", "particle", *definitions, *own)
            content = [
                (self._buffers[name], form, name) for name, (form, _) in self._layout.items()
            ]
            used = [each for each in content if program.get(each[2], None) is not None]
            self._vertex_arrays[key] = self._context.vertex_array(program, used)
        self._vertex_array = self._vertex_arrays[key]
        return self._vertex_array.program

    def render(self, first: int, count: int, as_quads: bool) -> None:
        vertex_array = self._vertex_array
        if not as_quads:
            vertex_array.render(moderngl.POINTS, count, first=first)
            return
        # OpenGL 3.3 cannot start at a later instance, so the attributes start later instead.
        for name, (form, size) in self._layout.items():
            if isinstance(attribute := vertex_array.program.get(name, None), moderngl.Attribute):
                vertex_array.bind(
                    attribute.location,
                    form[1],
                    self._buffers[name],
                    form,
                    offset=size * first,
                    stride=size,
                    divisor=1,
                )
        set_uniforms(vertex_array.program, first_number=first)
        vertex_array.render(moderngl.TRIANGLE_STRIP, 4, instances=count)

    def _send(self, name: str, array: Array, form: str) -> None:
        if name not in self._buffers:
            self._buffers[name] = self._context.buffer(reserve=4, dynamic=True)
        refill(self._buffers[name], array)
        self._layout[name] = (form, array.nbytes // len(array))
