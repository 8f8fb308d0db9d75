"""kinetoscope stress"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from viewer.base import interrupts
from viewer.base.errors import InputError
from viewer.base.files import write_text
from viewer.base.values import bounded, parse_count, parse_number
from viewer.cli.options import open_recording, progress_bar, scene_options
from viewer.cli.outputs import check_outputs

if TYPE_CHECKING:
    from viewer.stress.measure import Meter
    from viewer.stress.report import Report
    from viewer.stress.trial import Trial

_COUNT = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?![\w.])|[^,;\s]+")


def split_counts(text: str) -> list[str]:
    """The counts in "4k,100k", "4,000,100,000" or "100,200,400".

    Three digits after a comma continue the number before it if they start with a zero, or if that
    number has only one or two digits. Otherwise they are the next count.
    """
    counts: list[str] = []
    for run in _COUNT.findall(text):
        first, *groups = run.split(",")
        counts.append(first)
        for group in groups:
            if group.startswith("0") or len(counts[-1]) < 3:
                counts[-1] += f",{group}"
            else:
                counts.append(group)
    if not counts:
        raise InputError("--counts is empty. Write counts such as 4k,100k,1M.")
    return counts


@click.command("stress", short_help="Find how many flakes or chains this machine can draw.")
@click.argument("scene", default="snow")
@click.option("--counts", metavar="4k,100k,1M", help="Measure these, instead of searching.")
@click.option("--fps", default="60", metavar="N", help="The frame rate to hold. [60]")
@click.option("--frames", metavar="N", help="Frames to time at each count. [as many as fit in 2 s]")
@click.option("--repeats", metavar="N", help="Times to search, for a range. [3]")
@click.option("--window", is_flag=True, help="Draw in a window, and time showing each frame too.")
@click.option("--json", "json_path", metavar="FILE|-", help="Write the results as JSON.")
@click.option("--markdown", is_flag=True, help="Print the results as a Markdown table.")
@click.option("--compare", metavar="FILE.json", help="Compare with saved results, at their counts.")
@click.option("--plot", metavar="FILE", help="Draw frame time against count: .png, .svg or .pdf.")
@scene_options
def command(
    scene: str,
    counts: str | None,
    fps: str,
    frames: str | None,
    repeats: str | None,
    window: bool,
    json_path: str | None,
    markdown: bool,
    compare: str | None,
    plot: str | None,
    size: str,
    **options: Any,
) -> None:
    """Time real frames of SCENE, and find the largest count that holds the frame rate."""
    from viewer.export.charts import check_figure_path
    from viewer.gl.surface import parse_size
    from viewer.scene.declared import count_declaration
    from viewer.stress.report import read_report
    from viewer.stress.trial import FPS_RANGE, FRAMES_RANGE, REPEATS_RANGE, Trial

    rate = bounded("--fps", fps, parse_number, *FPS_RANGE)
    frame_count = (
        None if frames is None else bounded("--frames", frames, parse_count, *FRAMES_RANGE)
    )
    times = None if repeats is None else bounded("--repeats", repeats, parse_count, *REPEATS_RANGE)
    recording, pixels = open_recording(scene, **options), parse_size(size)
    saved = None if compare is None else read_report(Path(compare))
    has_count = count_declaration(recording.scene_class) is not None
    if counts is None and saved and saved.capacity is None and has_count:
        try:
            trial = Trial(recording, saved.counts, rate, times)
        except InputError as error:
            raise InputError(f"Cannot rerun the counts in {compare}: {error}") from None
    else:
        trial = Trial(recording, [] if counts is None else split_counts(counts), rate, times)
    if plot is not None:
        check_figure_path(Path(plot))
    check_outputs([json_path, plot])

    with _meter_for(pixels, f"{scene} - Kinetoscope stress" if window else None) as meter:
        report = trial.blank_report(meter.surface, window=window)
        if report.size != pixels:
            given, asked = ("×".join(map(str, each)) for each in (report.size, pixels))
            report.warnings.append(f"The desktop made the window {given} pixels, not {asked}.")
        _run_with_a_bar(trial, meter, report, frame_count)
    _publish(report, saved, json_path, plot, markdown=markdown)
    if report.interrupted:
        raise click.Abort


@contextmanager
def _meter_for(pixels: tuple[int, int], title: str | None) -> Iterator["Meter"]:
    """On a window of that title, or with none, off screen."""
    from viewer.gl.surface import off_screen
    from viewer.stress.measure import Meter

    if title is None:
        with off_screen(pixels) as surface:
            yield Meter(surface)
    else:
        from viewer.window.glfw_window import GlfwWindow

        with GlfwWindow(pixels, title, vsync=False) as window:
            yield Meter(window.fixed_surface(pixels), window.present_unless_closed)


def _run_with_a_bar(trial: "Trial", meter: "Meter", report: "Report", frames: int | None) -> None:
    """Ctrl+C leaves in the report what had been measured."""
    progress = progress_bar()
    task = progress.add_task("", total=1)

    def on_progress(work: str, done: float) -> None:
        interrupts.check()
        progress.update(task, description=work, completed=done)

    try:
        with interrupts.deferred(), progress:
            trial.run(meter, report, frames, on_progress)
            on_progress("", 1)
    except KeyboardInterrupt:
        report.interrupted = True


def _publish(
    report: "Report",
    saved: "Report | None",
    json_path: str | None,
    plot: str | None,
    *,
    markdown: bool,
) -> None:
    from rich.console import Console

    from viewer.stress.display import as_markdown, plot_report, print_report

    console = Console(
        stderr=json_path == "-", markup=False, highlight=False, emoji=False, soft_wrap=True
    )
    if markdown:
        console.print(as_markdown(report, saved))
    else:
        print_report(console, report, saved)
    if json_path == "-":
        click.echo(report.to_json(), nl=False)
    # An interrupted test that measured nothing must not replace an earlier one's files.
    elif json_path and report.runs:
        write_text(Path(json_path), report.to_json())
    if plot and report.runs:
        plot_report(Path(plot), report, saved)
