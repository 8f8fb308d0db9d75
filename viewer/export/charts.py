"""Charts and drawings as files, by way of matplotlib, which is imported on first use."""

import io
import logging
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from viewer.base.errors import InputError
from viewer.base.files import check_writable, replacing
from viewer.base.typeface import FONT_FILE
from viewer.base.values import short_count
from viewer.draw import palette
from viewer.draw.palette import Colour

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".pdf", ".svg", ".png")

_STYLE: dict[Any, Any] = {
    "font.family": ["Inter", "DejaVu Sans"],
    "text.parse_math": False,  # a name with two dollar signs in it stays a name
    "svg.fonttype": "none",  # so that an SVG's words stay words
    "svg.hashsalt": "kinetoscope",  # and the same figure makes the same file
}
_CHART_STYLE: dict[Any, Any] = {
    "font.size": 10,
    "axes.grid": True,
    "legend.frameon": False,
    "xtick.minor.size": 0,
    "ytick.minor.size": 0,
    **dict.fromkeys(("figure.facecolor", "axes.facecolor"), palette.NIGHT),
    **dict.fromkeys(("axes.edgecolor", "grid.color", "xtick.color", "ytick.color"), palette.LINE),
    **dict.fromkeys(("axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), palette.MUTED),
    "text.color": palette.TEXT,
}


def check_figure_path(path: Path) -> None:
    """Refuse, before any long work, a path that `figure_pages` would refuse."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"Cannot tell what to write to {path}. End it in .pdf, .svg or .png.")
    check_writable(path)


@dataclass
class Pages:
    inches: tuple[float, float]
    dots_an_inch: float
    figures: list["Figure"] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # once they are written

    def add(self) -> "Figure":
        from matplotlib.figure import Figure

        self.figures.append(Figure(self.inches, self.dots_an_inch))
        return self.figures[-1]


@contextmanager
def figure_pages(
    path: Path, inches: tuple[float, float], dots_an_inch: float, style: dict[Any, Any]
) -> Iterator[Pages]:
    """Figures that are written to `path` if the block ends well. A user's own style is ignored.

    Only a PDF has pages, so further ones of another kind go to NAME-page-2 and so on.
    """
    check_figure_path(path)
    # It reports building its list of fonts, and that Inter comes in one weight only.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    import matplotlib.style
    from matplotlib.font_manager import fontManager

    fontManager.addfont(FONT_FILE)
    with matplotlib.style.context(["default", _STYLE, style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it is drawn as a box
        pages = Pages(inches, dots_an_inch)
        yield pages
        files = _contents_of(pages.figures, path.suffix[1:].lower())
    with ExitStack() as drafts:
        for number, contents in enumerate(files, 1):
            file = path.with_stem(f"{path.stem}-page-{number}") if number > 1 else path
            drafts.enter_context(replacing(file)).write_bytes(contents.getbuffer())
            pages.files.append(file)


def _contents_of(figures: list["Figure"], kind: str) -> list[io.BytesIO]:
    """In memory first: matplotlib's PDF writer fails in its own tidying if the disk fills."""
    if kind != "pdf":
        files = [io.BytesIO() for _ in figures]
        for figure, contents in zip(figures, files, strict=True):
            figure.savefig(contents, format=kind)
        return files
    from matplotlib.backends.backend_pdf import PdfPages

    contents = io.BytesIO()
    with PdfPages(contents) as document:
        for figure in figures:
            figure.savefig(document, format="pdf")
    return [contents]


@dataclass(frozen=True)
class Curve:
    name: str
    colour: Colour
    xs: ArrayLike
    ys: ArrayLike
    dotted: bool = False  # whether each point is marked, as measurements are


@dataclass(frozen=True)
class Rule:
    """A labelled line right across a chart, at a value of x or of y."""

    axis: str
    value: float
    label: str


def write_chart(
    path: Path,
    curves: Sequence[Curve],
    *,
    titles: tuple[str, str],
    axes: tuple[str, str],
    rules: Sequence[Rule] = (),
    logarithmic: bool = False,
) -> None:
    """A line chart under a title and a subtitle. `axes` names x and y."""
    with figure_pages(path, (11, 6.6), 100, _CHART_STYLE) as pages:
        figure = pages.add()
        plot = figure.add_axes((0.08, 0.11, 0.885, 0.71), xlabel=axes[0], ylabel=axes[1])
        figure.text(0.08, 0.935, titles[0], size=16)
        figure.text(0.08, 0.893, " ".join(titles[1].split()), color=palette.MUTED)
        lines = [
            plot.plot(
                each.xs,
                each.ys,
                "o-" if each.dotted else "-",
                color=each.colour,
                lw=2,
                clip_on=False,
            )[0]
            for each in curves
        ]
        names = [each.name for each in curves]
        plot.legend(lines, names, loc=(0, 1.01), ncols=6, borderpad=0.2, labelcolor="linecolor")
        for rule in rules:
            is_level = rule.axis == "y"
            line = (plot.axhline if is_level else plot.axvline)(
                rule.value, color=palette.MUTED, lw=1
            )
            plot.annotate(
                rule.label,
                (1, rule.value) if is_level else (rule.value, 1),
                (-6, 4) if is_level else (-6, -14),
                line.get_transform(),
                "offset points",
                ha="right",
                color=palette.MUTED,
            )
        if logarithmic:
            plot.loglog()
            plot.margins(0)
            for axis in (plot.xaxis, plot.yaxis):
                axis.set_major_formatter(lambda value, _: _short(value))
                axis.set_minor_formatter("")
            for limits, set_limits in (
                (plot.get_xlim(), plot.set_xlim),
                (plot.get_ylim(), plot.set_ylim),
            ):
                set_limits(_decade(limits[0], math.floor), _decade(limits[1], math.ceil))


def _decade(value: float, rounding: Callable[[float], int]) -> float:
    return 10.0 ** rounding(math.log10(value))


def _short(value: float) -> str:
    return short_count(round(value)) if value >= 1 else f"{value:g}"
