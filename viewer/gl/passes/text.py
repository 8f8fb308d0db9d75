"""Text, set by FreeType at its final size and placed on whole pixels, so that it is crisp."""

from collections import OrderedDict
from collections.abc import Iterable

import moderngl
from PIL import Image, ImageDraw

from viewer.base.typeface import font
from viewer.draw.camera import Camera
from viewer.draw.layers import Label
from viewer.gl.device import Device
from viewer.gl.programs import set_uniforms
from viewer.gl.targets import Target

_REMEMBERED_LINES = 256
_LONGEST_LINE = 300  # characters; more would not fit on any screen
_LARGEST_TYPE = 512  # pixels
_SHARE_TO_THE_LEFT = {"left": 0.0, "centre": 0.5, "right": 1.0}


class TextPass:
    def __init__(self, device: Device) -> None:
        self._context = device.context
        self._rectangle = device.programs.bare("rectangle", "text")
        self._lines: OrderedDict[tuple[str, int], moderngl.Texture] = OrderedDict()

    def draw(self, labels: Iterable[Label], camera: Camera, target: Target) -> None:
        target.use()
        for label in labels:
            x, y = camera.to_viewport(camera.on_plane(label.position))
            if not (label.text and abs(x) + abs(y) < 1e6):  # also passes over NaN
                continue
            size = min(round(label.size * camera.scale), _LARGEST_TYPE)
            line = self._line(label.text[:_LONGEST_LINE].replace("\n", " "), size)
            left = round(x - line.width * _SHARE_TO_THE_LEFT[label.align])
            bounds = camera.to_clip(left, round(y - line.height / 2), *line.size)
            set_uniforms(self._rectangle.program, bounds=bounds, colour=label.colour)
            line.use()
            self._rectangle.render()

    def _line(self, text: str, size: int) -> moderngl.Texture:
        if (text, size) not in self._lines:
            widest = self._context.info["GL_MAX_TEXTURE_SIZE"]
            width = min(round(font(size).getlength(text)) + 2, widest)
            image = Image.new("L", (width, 2 * round(0.7 * size) + 2))
            ImageDraw.Draw(image).text((1, image.height // 2), text, 255, font(size), anchor="lm")
            texture = self._context.texture(image.size, 1, image.tobytes())
            texture.filter = (moderngl.NEAREST, moderngl.NEAREST)
            self._lines[text, size] = texture
            if len(self._lines) > _REMEMBERED_LINES:
                self._lines.popitem(last=False)
        self._lines.move_to_end((text, size))
        return self._lines[text, size]
