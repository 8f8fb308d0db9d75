"""The picture that lies under the yard, such as a site plan or a photograph from above."""

import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageOps, ImageStat

from viewer.base.arrays import Array
from viewer.base.documents import Table
from viewer.base.errors import InputError
from viewer.base.files import LARGEST_FILE
from viewer.base.values import parse_number
from viewer.draw.picture import Rectangle
from viewer.scene.controls import Controls
from viewer.scenes.vehicles.editor.layout import Layout
from viewer.scenes.vehicles.editor.opening import BETWEEN_CARDS, CARDS_OFFSET, question_about
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.editor.shapes import Box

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


def load_picture(session: Session, controls: Controls) -> None:
    """Only its proportions enter the run, so a replay does not need the file."""
    if not (path := session.loading):
        return
    if (
        answer := controls.ask(question_about("picture", path), lambda: _proportions(path))
    ) is None:
        return
    session.loading = ""
    if "error" in answer:
        raise InputError(answer["error"])
    layout = session.layout
    if (old := layout.table.get("picture")) and _is_like(old, answer):
        box = layout.box("picture")  # it has been found again, and keeps its scale
        session.tool, session.selected = "move", "picture"
    else:
        left, bottom, right, top = session.view
        length = min(BETWEEN_CARDS * (right - left), (top - bottom) * answer["aspect"])
        centre = complex(left + right, bottom + top) / 2 - CARDS_OFFSET * (right - left)
        box = Box(centre, length, length / answer["aspect"])
        session.tool, session.selected = "picture", ""
    session.let_go()
    session.put(
        "picture", layout.piece_from("picture", {"file": answer["file"]} | layout.units.write(box))
    )


def _is_like(picture: Table, answer: dict[str, Any]) -> bool:
    aspect = parse_number(picture["length"]) / parse_number(picture["width"])
    is_namesake = Path(picture["file"]).name == Path(answer["file"]).name
    return is_namesake and abs(aspect / answer["aspect"] - 1) < 0.002


def _proportions(path: str) -> dict[str, object]:
    try:
        file = Path(path).expanduser().resolve()
        height, width = pixels_of(file).shape[:2]
    except (ValueError, RuntimeError, OSError) as error:
        return {"error": str(error)}
    return {"file": str(file), "aspect": width / height}


def scale_picture(session: Session, factor: float) -> None:
    before = session.layout
    session.put("picture", before.reshaped("picture", before.box("picture").scaled(factor)))
    follow_picture(session, before)


def follow_picture(session: Session, before: Layout) -> None:
    """The view grows with the picture, so that it stays as the user last saw it."""
    if "picture" in before.pieces.keys() & session.layout.pieces.keys():
        box = session.layout.box("picture")
        if (factor := box.length / before.box("picture").length) == 1:
            return
        low, high = complex(*session.view[:2]), complex(*session.view[2:])
        middle = (low + high) / 2 + (factor - 1) * (session.screen.centre - box.centre)
        seen = session.screen
        session.view = _about(middle, factor * (high - low))
        session.visible = _about(
            box.centre + factor * (seen.centre - box.centre), factor * seen.span
        )
        session.point *= factor


def _about(middle: complex, size: complex) -> Rectangle:
    low, high = middle - size / 2, middle + size / 2
    return low.real, low.imag, high.real, high.imag
