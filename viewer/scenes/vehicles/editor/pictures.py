"""The picture that lies under the yard, such as a site plan or a photograph from above."""

import warnings
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageOps, ImageStat

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.files import LARGEST_FILE

# The last two cannot be read, but whoever drops one is told what to do.
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".pdf", ".heic")
MOST_PIXELS = 64_000_000

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")
_LONGEST_SIDE = 4096  # pixels that are kept
_BLUEPRINT = (22, 40, 74)
_PAPER = 215  # of 255: a picture that is mostly this light is a plan


def pixels_of(path: Path) -> Array:
    """Upright, as a camera's orientation tag says, and like paper where it is transparent."""
    try:
        facts = path.stat()
    except (OSError, ValueError):
        raise InputError(f"Cannot find the picture {path}. Drop it on the window.") from None
    if not path.is_file() or facts.st_size > LARGEST_FILE:
        raise InputError(f"{path.name} is not a file of 64 MB or less. Save a smaller picture.")
    pixels = _decoded(path, facts.st_mtime_ns)
    if isinstance(pixels, str):
        raise InputError(pixels)
    return pixels


@lru_cache(maxsize=2)
def _decoded(path: Path, changed: int) -> Array | str:
    """Or else why not, so that a bad file is not tried again in every frame."""
    too_large = f"{path.name} is over the limit of 64 megapixels. Crop it, or save it smaller."
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as file:
            if file.width * file.height > MOST_PIXELS:
                return too_large
            file.draft(None, (_LONGEST_SIDE // 2,) * 2)
            image = ImageOps.exif_transpose(file)
            if image.mode in ("I", "F") or image.mode.startswith("I;"):  # which convert would clip
                levels = np.nan_to_num(np.asarray(image, "f4"), posinf=0, neginf=0)
                image = Image.fromarray(255 * levels / max(levels.max(), 1e-9))
            image = image.convert("RGBA")
            image.thumbnail((_LONGEST_SIDE,) * 2)
    except Image.DecompressionBombError:
        return too_large
    except Exception:  # a decoder that meets a damaged file may raise anything
        return f"{path.name} is not a picture that can be read. Save it as a PNG or a JPEG."
    page = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return _for_a_dark_screen(page.convert("RGB"))


def _for_a_dark_screen(image: Image.Image) -> Array:
    """Dark ink on white paper becomes light on dark, in the same hues. A photograph is left."""
    if ImageStat.Stat(image.convert("L")).median[0] >= _PAPER:
        red, green, blue = bands = image.split()
        highest = ImageChops.lighter(ImageChops.lighter(red, green), blue)
        lowest = ImageChops.darker(ImageChops.darker(red, green), blue)
        light = ImageChops.invert(highest)
        hues = (ImageChops.subtract(band, lowest) for band in bands)
        image = Image.merge("RGB", [ImageChops.add(hue, light) for hue in hues])
        image = ImageChops.lighter(image, Image.new("RGB", image.size, _BLUEPRINT))
    return np.asarray(image)
