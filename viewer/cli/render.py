"""kinetoscope render"""

from pathlib import Path
from typing import Any

import click

from viewer.base import interrupts
from viewer.base.errors import printable
from viewer.base.values import bounded, parse_count, parse_number
from viewer.cli.options import open_recording, progress_bar, scene_options
from viewer.cli.outputs import check_outputs


@click.command("render", short_help="Write a picture, a film or the state, without a window.")
@click.argument("source")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    help="A .png or .npz of the last tick, or a .gif, .webp or .mp4 of them all.",
)
@click.option("--ticks", metavar="N", help="How long to run. [the file's length, or 240]")
@click.option("--turntable", metavar="SECONDS", help="Film the camera going round the last tick.")
@click.option("--transparent", is_flag=True, help="Leave the background out of a .png.")
@scene_options
def command(
    source: str,
    output: str,
    ticks: str | None,
    turntable: str | None,
    transparent: bool,
    size: str,
    **options: Any,
) -> None:
    """Run SOURCE without a window, and write a picture, a film or its state."""
    from viewer.export.runs import TURNTABLE_RANGE, export_run
    from viewer.gl.surface import parse_size
    from viewer.runtime.history import Archive
    from viewer.runtime.playback import Playback
    from viewer.runtime.scene_file import MOST_TICKS

    recording, pixels = open_recording(source, **options), parse_size(size)
    check_outputs([output])
    length, seconds = recording.length, None
    if ticks is not None:
        length = bounded("--ticks", ticks, parse_count, 0, MOST_TICKS)
    if turntable is not None:
        seconds = bounded("--turntable", turntable, parse_number, *TURNTABLE_RANGE)
    progress = progress_bar()
    task = progress.add_task(printable(recording.source.name), total=1)

    def on_progress(share: float) -> None:
        progress.start()  # not before: a request that is refused shows no bar
        progress.update(task, completed=share)

    playback, path = Playback.of(recording, Archive(0)), Path(output)
    with interrupts.deferred():  # the bar hides the terminal's cursor
        try:
            export_run(
                playback,
                length,
                path,
                pixels,
                on_progress,
                turntable=seconds,
                transparent=transparent,
            )
        finally:
            if progress.live.is_started:
                progress.stop()
        click.echo(f"Wrote {click.format_filename(output)}", err=True)
