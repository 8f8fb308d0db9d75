"""What passes draw into: a viewport's shared colour and depth, and scratch targets beside it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

import moderngl
import numpy as np

from viewer.base.arrays import Array
from viewer.base.memory import require_memory
from viewer.draw.camera import Camera, Viewport
from viewer.draw.palette import Colour
from viewer.gl import driver
from viewer.gl.programs import UNITS, set_uniforms

DepthUse = Literal["ignore", "test", "write"]  # writing tests too
Blend = tuple[int, int, int, int]  # for premultiplied colour, and then for opacity

_ONE, _CLEARNESS = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
OVER: Blend = (_ONE, _CLEARNESS, _ONE, _CLEARNESS)
SCREEN: Blend = (_ONE, moderngl.ONE_MINUS_SRC_COLOR, _ONE, _CLEARNESS)
ADD: Blend = (_ONE, _ONE, _ONE, _ONE)

_STEP = 128  # pixels; scratch sizes go in steps, so that what moves needs no new one in each frame


def _use(
    framebuffer: moderngl.Framebuffer,
    viewport: Viewport,
    scissor: Viewport,
    depth: DepthUse,
    blend: Blend | None,
) -> None:
    """Set all the state that a draw depends on, so that no pass need tidy up after itself."""
    context: Any = framebuffer.ctx
    framebuffer.viewport, framebuffer.scissor = viewport, scissor
    framebuffer.depth_mask = depth == "write"
    framebuffer.use()
    tests, blends = moderngl.DEPTH_TEST, moderngl.BLEND
    context.enable_only(
        moderngl.PROGRAM_POINT_SIZE | (0 if depth == "ignore" else tests) | (blends if blend else 0)
    )
    context.depth_func, context.blend_func = "<=", blend or OVER


@dataclass(frozen=True)
class Target:
    """A viewport of a framebuffer that has colour and depth."""

    framebuffer: moderngl.Framebuffer
    viewport: Viewport
    has_depth: bool = False  # whether the frame has things in 3D that can hide one another
    depth_revision: Hashable = None  # changes whenever the opaque ones do

    def use(self, depth: DepthUse = "ignore", blend: Blend | None = OVER, guard: int = 0) -> None:
        """The viewport reaches `guard` pixels further than what may be drawn on."""
        left, bottom, width, height = self.viewport
        viewport = left - guard, bottom - guard, width + 2 * guard, height + 2 * guard
        _use(
            self.framebuffer, viewport, self.viewport, depth if self.has_depth else "ignore", blend
        )

    def clear(self, colour: Colour | None) -> None:
        """With no colour, only the depth is cleared."""
        self.use("write")
        if colour:
            self.framebuffer.clear(*colour, viewport=self.viewport)
        else:
            self.framebuffer.ctx.extra.clear(driver.DEPTH_BUFFER_BIT)

    def read_depth(self) -> Array:
        """Float32 (height, width), bottom row first."""
        depths = np.empty(self.viewport[:1:-1], "f4")
        self.framebuffer.read_into(depths, self.viewport, 1, attachment=-1, dtype="f4")
        return depths


class Scratch:
    """A target for one region of a camera's viewport, whose textures are then drawn from."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._form: tuple[object, ...] = ()
        self.region: Viewport = (0, 0, 0, 0)

    def fit(
        self, region: Viewport, channels: int, dtype: str, *, has_depth: bool, samples: int = 0
    ) -> None:
        longest = self._context.info["GL_MAX_TEXTURE_SIZE"]
        width, height = (min(-(-side // _STEP) * _STEP, longest) for side in region[2:])
        self.region, form = region, (width, height, channels, dtype, has_depth, samples)
        if form != self._form:
            size = width * height * (channels * int(dtype[-1]) + 4 * has_depth) * max(samples, 1)
            require_memory(size, f"Frames of {region[2]}×{region[3]} pixels")
            self.size = width, height
            self.colours = self._context.texture(self.size, channels, dtype=dtype, samples=samples)
            self.depths = None
            if has_depth:
                self.depths = self._context.depth_texture(self.size, samples=samples)
            if not samples:
                self.colours.filter = moderngl.NEAREST, moderngl.NEAREST
                if self.depths:
                    self.depths.filter, self.depths.compare_func = self.colours.filter, ""
            self._framebuffer = self._context.framebuffer(self.colours, self.depths)
            self._form = form

    def use(self, camera: Camera, depth: DepthUse, blend: Blend | None, guard: int = 0) -> None:
        """The viewport lies where the camera's would, and reaches `guard` pixels further."""
        (left, bottom, *size), (width, height) = self.region, camera.viewport[2:]
        viewport = -left - guard, -bottom - guard, width + 2 * guard, height + 2 * guard
        depth = depth if self.depths else "ignore"
        _use(self._framebuffer, viewport, (0, 0, size[0], size[1]), depth, blend)

    def clear(self) -> None:
        self._use_whole()
        self._framebuffer.clear()

    def copy_from(self, other: "Scratch") -> None:
        has_depth = bool(other.depths)
        channels = other.colours.components
        dtype = other.colours.dtype
        self.fit(other.region, channels, dtype, has_depth=has_depth)
        self._use_whole()
        self._context.copy_framebuffer(self._framebuffer, other._framebuffer)  # noqa: SLF001

    def copy_depth_from(self, target: Target) -> None:
        """A copy converts between depth formats, where a blit from a window would refuse."""
        assert self.depths
        target.use()
        self.depths.use(UNITS["depths"])
        (left, bottom, width, height), (x, y) = self.region, target.viewport[:2]
        copy = self._context.extra.copy_to_texture
        copy(driver.TEXTURE_2D, 0, 0, 0, x + left, y + bottom, width, height)

    def draw_with(self, quad: moderngl.VertexArray, camera: Camera, target: Target) -> None:
        """Draw a quad over the region of `target`, which is in use, with these textures bound."""
        self.colours.use(UNITS["colours"])
        if self.depths:
            self.depths.use(UNITS["depths"])
        left, bottom, width, height = self.region
        set_uniforms(
            quad.program,
            bounds=camera.to_clip(*self.region),
            corner=(target.viewport[0] + left, target.viewport[1] + bottom),
            last=(width - 1, height - 1),
            used=(width / self.size[0], height / self.size[1]),
        )
        quad.render()

    def _use_whole(self) -> None:
        whole = (0, 0, *self.size)
        _use(self._framebuffer, whole, whole, "write" if self.depths else "ignore", None)
