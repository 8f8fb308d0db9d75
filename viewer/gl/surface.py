"""Somewhere to draw: a window's back buffer, or a picture in memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import moderngl
import numpy as np
from PIL import Image

from viewer.base.arrays import Array
from viewer.base.errors import InputError, MachineError, quoted
from viewer.base.memory import require_memory
from viewer.base.values import parse_count
from viewer.gl.device import HiddenContext, claim_opengl
from viewer.gl.driver import check_errors, errors_checked
from viewer.gl.renderer import Renderer

Size = tuple[int, int]
LONGEST_SIDE = 16_384  # pixels
_BYTES_A_PIXEL = 24  # the targets, and the copies made to read and encode them
# moderngl reads GL_COLOR_ATTACHMENT0 plus a number, and a window has only GL_BACK.
_BACK_BUFFER = 0x0405 - 0x8CE0

_turn = threading.RLock()


@dataclass
class Surface:
    renderer: Renderer
    framebuffer: moderngl.Framebuffer
    size: Size  # a window's framebuffer does not know its own after a resize
    scale: float  # pixels to a point

    def read(self, *, transparent: bool = False) -> Array:
        """The pixels as uint8 (height, width, 3), top row first, or with their opacity as 4."""
        attachment = 0 if self.framebuffer.glo else _BACK_BUFFER
        stored, wanted = ("RGBa", "RGBA") if transparent else ("RGB", "RGB")  # RGBa: premultiplied
        data = self.framebuffer.read((0, 0, *self.size), len(stored), attachment=attachment)
        check_errors(self.renderer.context)
        return np.array(
            Image.frombytes(stored, self.size, data, "raw", stored, 0, -1).convert(wanted)
        )


def parse_size(size: object) -> Size:
    """Width and height from a pair, or from text such as 1280x720."""
    sides = size.lower().replace("×", "x").split("x") if isinstance(size, str) else size
    try:
        width, height = map(parse_count, sides)  # type: ignore[call-overload]
    except (TypeError, ValueError):
        raise InputError(
            f"A size is a width and a height, such as 1280x720, not {quoted(size)}."
        ) from None
    if not (1 <= width <= LONGEST_SIDE and 1 <= height <= LONGEST_SIDE):
        raise InputError(
            f"size cannot be {quoted(size)}. A side takes 1 to {LONGEST_SIDE:,} pixels."
        )
    return width, height


def check_size(context: moderngl.Context, size: Size) -> None:
    """Refuse a frame that this driver or this much memory cannot hold."""
    width, height = size
    if max(size) > (limit := context.info["GL_MAX_TEXTURE_SIZE"]):
        raise MachineError(
            f"This driver draws {limit:,} pixels a side at most. Use a smaller size."
        )
    require_memory(width * height * _BYTES_A_PIXEL, f"Frames of {width}×{height} pixels")


@cache
def _hidden() -> tuple[HiddenContext, Renderer]:
    hidden = HiddenContext()
    with hidden.current():
        return hidden, Renderer(hidden.context)


@contextmanager
def off_screen(size: Size) -> Iterator[Surface]:
    """A surface in memory. Text and lines keep the proportions that they have at 1280×720.

    There is one context for all, so threads take turns.
    """
    claim_opengl()
    with _turn:
        hidden, renderer = _hidden()
        context = hidden.context
        with hidden.current(), errors_checked(context):
            check_size(context, size)
            framebuffer = context.simple_framebuffer(size)
            yield Surface(renderer, framebuffer, size, max(0.7, min(size[0] / 960, size[1] / 720)))
