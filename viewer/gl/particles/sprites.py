"""Particles as point sprites, gathered in a float target and then turned into light."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import moderngl
import numpy as np

from viewer.base.arrays import Array
from viewer.draw.camera import Camera
from viewer.draw.clouds import Cloud, Look
from viewer.gl.costs import Costs
from viewer.gl.particles.attributes import Attributes
from viewer.gl.particles.culling import CRYSTAL, DOT, HUGE, survey
from viewer.gl.particles.optics import LENS_ROWS, lens_for, shared_hue
from viewer.gl.programs import Programs, ramp_uniforms, set_uniforms

_LARGEST_POINT = 128  # pixels; larger particles are quads
_MOST_DIRECT = 5000  # sprites that may be blended straight into eight bits, saving a whole pass
_FAINTEST_DIRECT = 0.05  # opacity

# A software renderer sorts all of a frame's points into tiles, on one thread, before it fills any.
# Given this many dots, or crystals, at a time, it fills one batch while it sorts the next.
_SOFTWARE_BATCH = (8000, 2000)
_MOST_QUEUED = 16  # batches; sorting outruns filling, and what waits takes memory
_LONGEST_CALL = 0.02  # seconds on a card. Windows resets one that is busy with a call for two.


@dataclass
class _Run:
    """The particles of one cloud that one variant of the program draws."""

    attributes: Attributes
    kind: int
    uniforms: dict[str, Any]
    count: int
    batch: int


class Sprites:
    def __init__(self, programs: Programs, costs: Costs) -> None:
        self._programs, self._context, self._costs = programs, programs.context, costs
        self._attributes: list[Attributes] = []
        self._runs: list[_Run] = []
        self._guard = min(self._context.info["GL_POINT_SIZE_RANGE"][1], _LARGEST_POINT) // 2
        # It has a depth buffer, or clearing it would leave the writing of depths turned off.
        self._elsewhere = self._context.simple_framebuffer((1, 1))
        self._target: moderngl.Framebuffer | None = None
        self._target_form: tuple[object, ...] = ()
        self._resolvers: dict[tuple[str, ...], moderngl.VertexArray] = {}

    def upload(self, clouds: Sequence[Cloud], look: Look, camera: Camera, *, each: bool) -> None:
        self._runs, self._look, self._each = [], look, each
        bounds, seen, faintest = np.array([np.inf, np.inf, -np.inf, -np.inf]), 0, 1.0
        for cloud in clouds:
            kinds, counts, areas, reached = survey(cloud, camera, look, self._guard - 1)
            if not counts.any():
                continue
            bounds = np.append(np.minimum(bounds, reached)[:2], np.maximum(bounds, reached)[2:])
            seen += counts.sum()
            if seen <= _MOST_DIRECT:
                faintest = min(faintest, _typical_opacity(cloud))
            seconds = self._costs.of_sprites(counts, areas, look).sum() / counts.sum()
            for kind in (DOT, CRYSTAL, HUGE):
                self._add_run(cloud, kinds, kind, camera, seconds)
        del self._attributes[len(self._runs) :]
        if self._runs:
            self._hue = shared_hue(clouds, look)
            is_unordered = look in ("glow", "flake") or self._hue is not None
            self._direct = is_unordered and seen <= _MOST_DIRECT and faintest >= _FAINTEST_DIRECT
            left, bottom = np.floor(bounds[:2]).clip(0, np.subtract(camera.viewport[2:], 1))
            right, top = np.ceil(bounds[2:]).clip(1, camera.viewport[2:])
            self._region = int(left), int(bottom), int(right - left), int(top - bottom)

    def _add_run(
        self, cloud: Cloud, kinds: Array, kind: int, camera: Camera, seconds: float
    ) -> None:
        chosen = kinds == kind
        if not (count := np.count_nonzero(chosen)):
            return
        # A majority goes to the driver as it lies, and the shader passes over the rest.
        in_place = 2 * count > len(cloud)
        part = cloud if in_place else cloud.part(np.flatnonzero(chosen))
        if len(self._attributes) == len(self._runs):
            self._attributes.append(Attributes(self._programs))
        attributes = self._attributes[len(self._runs)]
        uniforms = attributes.fill(part, camera.centre, chosen if count < len(part) else None)
        rows = lens_for(camera, cloud, self._look).tolist()
        uniforms |= dict(zip(LENS_ROWS, map(tuple, rows), strict=True))
        if cloud.values is not None:
            uniforms |= ramp_uniforms(cloud.colour)
        batch = max(1, int(_LONGEST_CALL / seconds))
        if self._costs.software:
            batch = _SOFTWARE_BATCH[kind != DOT]
        self._runs.append(_Run(attributes, kind, uniforms, len(part), 1 if self._each else batch))

    def draw(self, camera: Camera) -> None:
        """It is called with the blending that lays this look's light on the screen."""
        if not self._runs:
            return
        screen: Any = self._context.fbo
        if self._direct:
            self._draw_runs(screen, screen.viewport[:2], camera, "DIRECT")
            return
        target, (left, bottom, width, height) = self._target_for_region(), self._region
        target.scissor = (0, 0, width, height)
        target.use()
        target.clear(depth=1.0)
        form = self._form
        if form == "SOLID":
            self._context.enable_only(moderngl.DEPTH_TEST | moderngl.PROGRAM_POINT_SIZE)
            self._context.depth_func = "<="
        else:
            self._context.blend_func = moderngl.ONE, moderngl.ONE
        self._draw_runs(target, (-left, -bottom), camera, form)

        self._context.enable_only(moderngl.BLEND | moderngl.PROGRAM_POINT_SIZE)
        blend_for(self._context, self._look)
        screen.use()
        if (key := (form, self._look.upper())) not in self._resolvers:
            self._resolvers[key] = self._programs.strip(
                4, "rectangle", "light", *dict.fromkeys(key)
            )
        hue = (1, 1, 1) if self._hue is None else tuple(self._hue.tolist())
        place = (screen.viewport[0] + left, screen.viewport[1] + bottom)
        resolver = self._resolvers[key]
        set_uniforms(resolver.program, bounds=camera.to_clip(*self._region), hue=hue, corner=place)
        gathered: Any = target.color_attachments[0]
        gathered.use()
        resolver.render()

    @property
    def _form(self) -> str:
        return "SOLID" if self._look == "solid" else "INK" if self._hue is None else "DEPTH"

    def _target_for_region(self) -> moderngl.Framebuffer:
        """Sizes go in steps, so that a cloud that moves does not need a new one in every frame."""
        width, height = (-(-side // 128) * 128 for side in self._region[2:])
        size = tuple(
            min(side, self._context.info["GL_MAX_TEXTURE_SIZE"]) for side in (width, height)
        )
        if self._target is None or self._target_form != (size, self._form):
            channels, kind = {"SOLID": (4, "f1"), "INK": (4, "f4"), "DEPTH": (1, "f4")}[self._form]
            texture = self._context.texture((size[0], size[1]), channels, dtype=kind)
            texture.filter = (moderngl.NEAREST, moderngl.NEAREST)
            depths = (
                self._context.depth_renderbuffer(texture.size) if self._form == "SOLID" else None
            )
            self._target = self._context.framebuffer(texture, depths)
            self._target_form = (size, self._form)
        return self._target

    def _draw_runs(self, target: Any, corner: tuple[int, int], camera: Camera, form: str) -> None:
        """`corner` is where the camera's viewport begins in the target."""
        # A point vanishes once its centre is outside the viewport, so that reaches further.
        guard, before = int(self._guard), tuple(target.viewport)
        width, height = (side + 2 * guard for side in camera.viewport[2:])
        target.viewport = (corner[0] - guard, corner[1] - guard, width, height)
        for run in self._runs:
            is_crystal = self._look == "flake" and run.kind != DOT
            names = [
                form,
                self._look.upper(),
                *["CRYSTAL"] * is_crystal,
                *["QUAD"] * (run.kind == HUGE),
            ]
            program = run.attributes.program(*dict.fromkeys(names))
            set_uniforms(program, to_clip=(2 / width, 2 / height), **run.uniforms)
            for number, first in enumerate(range(0, run.count, run.batch), 1):
                run.attributes.render(first, min(run.batch, run.count - first), run.kind == HUGE)
                if not self._each and run.batch < run.count:
                    self._elsewhere.clear()  # a change of target is the glFlush that we lack
                    if self._costs.software and not number % _MOST_QUEUED:
                        self._context.finish()
        target.viewport = before


def blend_for(context: moderngl.Context, look: Look) -> None:
    """Light that adds up is laid on as by a screen, which gives what adding its τ would."""
    behind = (
        moderngl.ONE_MINUS_SRC_COLOR if look in ("glow", "flake") else moderngl.ONE_MINUS_SRC_ALPHA
    )
    context.blend_func = moderngl.ONE, behind, moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA  # type: ignore[assignment]


def _typical_opacity(cloud: Cloud) -> float:
    colours = cloud.colour.reshape(-1, cloud.colour.shape[-1])
    opacities = (cloud.opacity.reshape(-1), colours[:, 3] if colours.shape[1] == 4 else np.ones(1))
    shown = [each[each > 0] for each in (each[:: len(each) // 999 + 1] for each in opacities)]
    return math.prod(float(np.median(each)) if len(each) else 1.0 for each in shown)
