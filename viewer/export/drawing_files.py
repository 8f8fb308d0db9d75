"""A sheet of lines, areas and words, written as SVG or as PNG.

Lengths are millimetres of paper from the top left corner, so both print to scale.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import escape

from PIL import Image, ImageDraw

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.base.files import replacing
from viewer.base.typeface import font
from viewer.core import palette
from viewer.core.layers import Align
from viewer.core.palette import Colour, to_hex

PAGE = (297, 210)  # A4, on its side
_PIXELS = 8  # to a millimetre
_OVERSAMPLING = 2  # Pillow's lines have no smoothing of their own


@dataclass(frozen=True)
class Lines:
    name: str  # the SVG element's class, by which an editor or a script can pick it out
    runs: Sequence[Array]
    colour: Colour
    width: float


@dataclass(frozen=True)
class Area:
    name: str
    rings: Sequence[Array]  # its edge, then its holes
    colour: Colour


@dataclass(frozen=True)
class Words:
    text: str
    position: tuple[float, float]  # on the baseline
    size: float
    colour: Colour = palette.INK
    align: Align = "left"


@dataclass(frozen=True)
class Sheet:
    title: str
    marks: list[Lines | Area | Words] = field(default_factory=list)  # later ones cover earlier


def check_drawing_path(path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".png"):
        raise InputError(f"Cannot tell what to write to {path}. End its name in .svg or .png.")


def write_drawing(path: Path, sheet: Sheet) -> None:
    check_drawing_path(path)
    with replacing(path) as draft:
        if path.suffix.lower() == ".svg":
            draft.write_text("\n".join(_svg_lines(sheet)) + "\n", encoding="utf-8")
        else:
            _image(sheet).save(draft, format="PNG", dpi=(25.4 * _PIXELS,) * 2)


def _svg_lines(sheet: Sheet) -> Iterator[str]:
    width, height = PAGE
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" '
        f'viewBox="0 0 {width} {height}" font-family="Inter, Helvetica, Arial, sans-serif" '
        'fill-rule="evenodd" stroke-linejoin="round" stroke-linecap="round">'
    )
    yield f"<title>{escape(_printable(sheet.title))}</title>"
    yield f'<rect width="{width}" height="{height}" fill="{to_hex(palette.PAPER)}"/>'
    for mark in sheet.marks:
        colour = to_hex(mark.colour)
        if isinstance(mark, Lines):
            style = f'fill="none" stroke="{colour}" stroke-width="{mark.width:g}"'
            yield f'<path class="{mark.name}" {style} d="{_path_data(mark.runs)}"/>'
        elif isinstance(mark, Area):
            yield f'<path class="{mark.name}" fill="{colour}" d="{_path_data(mark.rings)}"/>'
        else:
            x, y = mark.position
            anchor = {"left": "start", "centre": "middle", "right": "end"}[mark.align]
            style = f'font-size="{mark.size:g}" fill="{colour}" text-anchor="{anchor}"'
            yield f'<text x="{x:.2f}" y="{y:.2f}" {style}>{escape(_printable(mark.text))}</text>'
    yield "</svg>"


def _path_data(runs: Sequence[Array]) -> str:
    return " ".join("M" + " ".join(f"{x:.3f},{y:.3f}" for x, y in run.tolist()) for run in runs)


def _printable(text: str) -> str:
    """XML has no way to write most control characters, even escaped."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _image(sheet: Sheet) -> Image.Image:
    scale = _PIXELS * _OVERSAMPLING
    image = Image.new("RGB", (PAGE[0] * scale, PAGE[1] * scale), to_hex(palette.PAPER))
    canvas = ImageDraw.Draw(image)

    def pixels(points: Array) -> list[float]:
        return (scale * points).ravel().tolist()

    for mark in sheet.marks:
        colour = to_hex(mark.colour)
        if isinstance(mark, Lines):
            for run in mark.runs:
                canvas.line(pixels(run), colour, max(1, round(mark.width * scale)))
        elif isinstance(mark, Area) and len(mark.rings) == 1:
            canvas.polygon(pixels(mark.rings[0]), colour)
        elif isinstance(mark, Area):
            stencil = Image.new("1", image.size)
            for index, ring in enumerate(mark.rings):
                ImageDraw.Draw(stencil).polygon(pixels(ring), int(index == 0))
            image.paste(colour, mask=stencil)
        else:
            x, y = mark.position
            anchor = {"left": "ls", "centre": "ms", "right": "rs"}[mark.align]
            typeface = font(round(mark.size * scale))
            canvas.text((x * scale, y * scale), _printable(mark.text), colour, typeface, anchor)
    return image.reduce(_OVERSAMPLING)
