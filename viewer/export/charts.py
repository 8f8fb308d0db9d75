"""A line chart on logarithmic axes, drawn with Pillow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw

from viewer.base.typeface import font
from viewer.base.values import short_count
from viewer.core import palette
from viewer.core.palette import Colour, to_hex

_SIZE = (1100, 660)
_FRAME = (84, 112, 1060, 584)  # left, top, right and bottom of the plotted area
_OVERSAMPLING = 3  # Pillow's lines have no smoothing of their own


@dataclass(frozen=True)
class Curve:
    name: str
    colour: Colour
    points: Sequence[tuple[float, float]]


def draw_chart(
    curves: Sequence[Curve], titles: tuple[str, str], axis: str, level: tuple[float, str]
) -> Image.Image:
    """Milliseconds against a count named `axis`, with one labelled `level` ruled across."""
    image = Image.new(
        "RGB", (_SIZE[0] * _OVERSAMPLING, _SIZE[1] * _OVERSAMPLING), to_hex(palette.NIGHT)
    )
    canvas = ImageDraw.Draw(image)
    left, top, right, bottom = _FRAME
    points = [point for curve in curves for point in curve.points]
    across = _decades([x for x, _ in points])
    up = _decades([level[0], *(y for _, y in points)])

    def place(x: float, y: float) -> tuple[float, float]:
        shares = [
            (math.log10(value) - span[0]) / (len(span) - 1)
            for value, span in ((x, across), (y, up))
        ]
        return left + (right - left) * shares[0], bottom + (top - bottom) * shares[1]

    def line(places: Sequence[tuple[float, float]], colour: Colour, width: int = 1) -> None:
        scaled = [(x * _OVERSAMPLING, y * _OVERSAMPLING) for x, y in places]
        canvas.line(scaled, to_hex(colour), width * _OVERSAMPLING, joint="curve")

    def write(
        x: float, y: float, text: str, anchor: str, colour: Colour = palette.MUTED, size: int = 14
    ) -> float:
        typeface = font(size * _OVERSAMPLING)
        canvas.text((x * _OVERSAMPLING, y * _OVERSAMPLING), text, to_hex(colour), typeface, anchor)
        return typeface.getlength(text) / _OVERSAMPLING

    write(left, 34, titles[0], "lm", palette.TEXT, 22)
    write(left, 62, " ".join(titles[1].split()), "lm")
    write((left + right) / 2, bottom + 50, axis, "mm")
    for decade in across:
        x, _ = place(10.0**decade, 1)
        line([(x, top), (x, bottom)], palette.LINE)
        write(x, bottom + 20, short_count(10**decade), "mm")
    for decade in up:
        _, y = place(1, 10.0**decade)
        line([(left, y), (right, y)], palette.LINE)
        write(left - 10, y, f"{10.0**decade:g} ms", "rm")
    _, y = place(1, level[0])
    line([(left, y), (right, y)], palette.MUTED)
    write(right - 8, y - 12, level[1], "rm")

    legend: float = left
    for curve in curves:
        places = [place(*point) for point in sorted(curve.points)]
        line(places, curve.colour, 2)
        for x, y in places:
            canvas.circle(
                (x * _OVERSAMPLING, y * _OVERSAMPLING), 4 * _OVERSAMPLING, to_hex(curve.colour)
            )
        legend += write(legend, 92, f"● {curve.name}", "lm", curve.colour) + 24
    return image.reduce(_OVERSAMPLING)


def _decades(values: Sequence[float]) -> range:
    """The powers of ten that enclose `values`: two at least."""
    low = math.floor(math.log10(min(values, default=1)))
    return range(low, max(math.ceil(math.log10(max(values, default=1))), low + 1) + 1)
