"""Compiling the files in shaders/, each combination once."""

import re
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import moderngl
import numpy as np

from viewer.base.arrays import Array
from viewer.draw.colours import RAMP_STOPS
from viewer.gl.particles.optics import as_glsl

# The texture unit of each sampler, in any shader. One that is not named here has the first.
_COLUMNS = ("positions", "sizes", "opacities", "values", "paints", "numbers", "listed")
UNITS = {name: unit for unit, name in enumerate(("colours", "depths", *_COLUMNS))}

_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
_COMMENT = re.compile(r"//.*")  # GLSL 3.30 is ASCII, and some drivers hold its comments to that

Program = moderngl.Program | moderngl.ComputeShader


class Programs:
    """Each definition that a method is given becomes a #define."""

    def __init__(self, context: moderngl.Context) -> None:
        self.context = context
        self._made: dict[tuple[str, ...], Any] = {}

    def get(self, vertex: str, fragment: str, *definitions: str) -> moderngl.Program:
        """The program of `vertex`.vert and `fragment`.frag."""
        if (key := ("program", vertex, fragment, *definitions)) not in self._made:
            program = self.context.program(
                vertex_shader=shader_source(f"{vertex}.vert", definitions),
                fragment_shader=shader_source(f"{fragment}.frag", definitions),
            )
            self._made[key] = self._with_units(program)
        return self._made[key]

    def compute(self, name: str, *definitions: str) -> moderngl.ComputeShader:
        if (key := ("compute", name, *definitions)) not in self._made:
            shader = self.context.compute_shader(shader_source(f"{name}.comp", definitions))
            self._made[key] = self._with_units(shader)
        return self._made[key]

    def bare(self, vertex: str, fragment: str, *definitions: str) -> moderngl.VertexArray:
        """A vertex array with no attributes. By default it draws one quad."""
        if (key := ("bare", vertex, fragment, *definitions)) not in self._made:
            program = self.get(vertex, fragment, *definitions)
            self._made[key] = self.context.vertex_array(program, [], mode=moderngl.TRIANGLE_STRIP)
            self._made[key].vertices = 4
        return self._made[key]

    def _with_units(self, program: Program) -> Program:
        """moderngl cannot set a sampler of a buffer."""
        self.context.extra.use_program(program.glo)
        for name, unit in UNITS.items():
            sampler = program.get(name, None)
            if isinstance(sampler, moderngl.Uniform):
                self.context.extra.set_integer(sampler.location, unit)
        return program


def set_uniforms(program: Program, **values: Any) -> None:
    """Set those of `values` that this variant of the program uses. Arrays go as float32."""
    for name, value in values.items():
        uniform = program.get(name, None)
        if not isinstance(uniform, moderngl.Uniform):
            continue
        if isinstance(value, np.ndarray):
            # A driver shortens an array whose last items go unused.
            uniform.write(value.astype("f4").ravel()[: uniform.array_length * uniform.dimension])
        else:
            uniform.value = value


def ramp_uniforms(stops: Array) -> dict[str, Any]:
    """What shaders/ramp.glsl needs."""
    padded = stops[np.minimum(np.arange(RAMP_STOPS), len(stops) - 1)]
    return {"ramp": padded, "ramp_spans": len(stops) - 1}


def shader_source(name: str, definitions: Iterable[str]) -> str:
    """A file of shaders/, as the driver's compiler is given it. It is GLSL 3.30 unless it says."""
    version, text = "#version 330 core", _source(name)
    if text.startswith("#version"):
        version, text = text.split("\n", 1)
    defines = [f"#define {each}" for each in (f"RAMP_STOPS {RAMP_STOPS}", *definitions)]
    return "\n".join([version, *defines, text])


def _source(name: str) -> str:
    if name == "optics":
        return as_glsl()
    text = files("viewer_shaders").joinpath(name).read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda match: _source(match[1]), _COMMENT.sub("", text))
