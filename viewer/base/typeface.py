"""The one font that everything is set in."""

import textwrap
from functools import lru_cache
from pathlib import Path

from PIL import ImageFont

FONT_FILE = Path(__file__).parent / "fonts" / "Inter-Medium.otf"


@lru_cache(maxsize=32)
def font(size: int) -> ImageFont.FreeTypeFont:
    """The font at `size` pixels to the em."""
    return ImageFont.truetype(FONT_FILE, max(1, size), layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=512)
def text_width(text: str, size: float) -> float:
    """The width of one line, in the unit of `size`."""
    return font(64).getlength(text) * size / 64


@lru_cache(maxsize=64)
def wrap(text: str, size: float, width: float) -> tuple[str, ...]:
    """`text` in lines that fit `width`, broken between words where it can be. Never empty."""
    columns = max(8, int(len(text) * width / max(text_width(text, size), 1)))
    while True:
        lines = tuple(textwrap.wrap(text, columns, break_on_hyphens=False)) or ("",)
        if columns <= 8 or all(text_width(line, size) <= width for line in lines):
            return lines
        columns -= 2
