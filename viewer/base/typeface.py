"""The one font that everything is set in."""

from functools import lru_cache
from pathlib import Path

from PIL import ImageFont

FONT_FILE = Path(__file__).parent / "fonts" / "Inter-Medium.otf"


@lru_cache(maxsize=32)
def font(size: int) -> ImageFont.FreeTypeFont:
    """The font at `size` pixels to the em."""
    return ImageFont.truetype(FONT_FILE, max(1, size), layout_engine=ImageFont.Layout.BASIC)
