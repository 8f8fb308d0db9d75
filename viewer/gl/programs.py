"""Compiling the files in shaders/, each combination once."""

import re
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import moderngl
import numpy as np

from viewer.base.arrays import Array
from viewer.draw.colours import RAMP_STOPS
from viewer.gl.driver import check_errors

_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
_WORTH_CHECKING = 2**20  # bytes; asking for errors waits for a driver's own thread


class Programs:
    def __init__(self, context: moderngl.Context) -> None:
        self.context = context
        self._compiled: dict[tuple[str, ...], moderngl.Program] = {}

    def get(self, vertex: str, fragment: str, *definitions: str) -> moderngl.Program:
        """The program of `vertex`.vert and `fragment`.frag, with a #define for each definition."""
        key = (vertex, fragment, *definitions)
        if key not in self._compiled:
            self._compiled[key] = self.context.program(
                vertex_shader=shader_source(f"{vertex}.vert", definitions),
                fragment_shader=shader_source(f"{fragment}.frag", definitions),
            )
        return self._compiled[key]

    def strip(
        self, corners: int, vertex: str, fragment: str, *definitions: str
    ) -> moderngl.VertexArray:
        """A triangle strip with no attributes, whose corners the vertex shader places by number."""
        program = self.get(vertex, fragment, *definitions)
        strip = self.context.vertex_array(program, [], mode=moderngl.TRIANGLE_STRIP)
        strip.vertices = corners
        return strip


def set_uniforms(program: moderngl.Program, **values: Any) -> None:
    """Set those of `values` that this variant of the program uses."""
    for name, value in values.items():
        if isinstance(uniform := program.get(name, None), moderngl.Uniform):
            uniform.value = value


def ramp_uniforms(stops: Array) -> dict[str, Any]:
    """What shaders/ramp.glsl needs."""
    padded = np.pad(stops, ((0, RAMP_STOPS - len(stops)), (0, 0)), "edge")
    return {"ramp": [tuple(stop) for stop in padded.tolist()], "ramp_spans": len(stops) - 1}


def refill(buffer: moderngl.Buffer, data: Any) -> None:
    """Fill a buffer from a contiguous array, without waiting for draws that still use it."""
    buffer.orphan(data.nbytes)
    if data.nbytes > _WORTH_CHECKING:
        check_errors(buffer.ctx)  # a draw from a buffer that got no memory can crash the driver
    buffer.write(data)


def shader_source(name: str, definitions: Iterable[str]) -> str:
    """A file of shaders/, as the driver's compiler is given it."""
    header = "#version 330 core\n" + "".join(f"#define {each}\n" for each in definitions)
    return header + _source(name)


def _source(name: str) -> str:
    text = files("viewer_shaders").joinpath(name).read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda match: _source(match[1]), text)
