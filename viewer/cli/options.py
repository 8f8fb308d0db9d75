"""What several commands have in common."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

import click

from viewer.base import interrupts
from viewer.base.errors import InputError, quoted
from viewer.base.units import KM_H
from viewer.base.values import bounded, parse_number

if TYPE_CHECKING:
    from rich.progress import Progress

    from viewer.runtime.recording import Recording

_QUIET_SECONDS = 1.0

CommandT = TypeVar("CommandT", bound=Callable[..., Any])


def scene_options(command: CommandT) -> CommandT:
    """Add further files, --set, --seed, --size, --camera and --scene."""
    for option in (
        click.argument("more", nargs=-1, metavar="[FILE]..."),
        click.option(
            "--scene", "scene_code", metavar="FILE", help="The code or the data of a saved run."
        ),
        click.option("--camera", metavar="yaw=30,pitch=10,zoom=2", help="Move the camera."),
        click.option("--size", default="1280x720", metavar="WxH", help="Pixels. [1280x720]"),
        click.option("--seed", metavar="N", help="Seed of the scene's random numbers. [0]"),
        click.option(
            "--set",
            "assignments",
            multiple=True,
            metavar="NAME=VALUE",
            help="Change a setting; repeat for more. `list SCENE` shows them.",
        ),
    ):
        command = option(command)
    return command


def drawing_options(command: CommandT) -> CommandT:
    """Add --kerbs, --ignore, --area and --unit, which say how to read a drawing."""
    for option in (
        click.option(
            "--unit", metavar="UNIT", help="Overrides a DXF's: m, mm, cm, ft, usft, in or yd."
        ),
        click.option(
            "--area", metavar="LAYER", multiple=True, help="A layer that encloses where it may be."
        ),
        click.option(
            "--ignore", metavar="LAYER", multiple=True, help="A layer that stops nothing."
        ),
        click.option(
            "--kerbs", metavar="LAYER", multiple=True, help="A layer that stops only wheels."
        ),
    ):
        command = option(command)
    return command


def route_options(command: CommandT) -> CommandT:
    """Add --speed and --paper."""
    for option in (
        click.option(
            "--paper", metavar="SIZE", default="A4", help="A4 to A1, Letter or Tabloid. [A4]"
        ),
        click.option("--speed", metavar="KMH", help="Hold the wheel to its rate at this speed."),
    ):
        command = option(command)
    return command


def speed_in(text: str | None) -> float:
    """--speed in metres a second, or 0 for none."""
    from viewer.vehicles.swept_path.sweep import SPEEDS

    return 0.0 if text is None else bounded("--speed", text, parse_number, *SPEEDS) / KM_H


def open_recording(
    source: str,
    *,
    assignments: Sequence[str],
    seed: str | None,
    camera: str | None,
    scene_code: str | None,
    more: Sequence[str] = (),
    in_background: bool = False,
) -> "Recording":
    """SOURCE, with the options applied."""
    from viewer.scene.scene import parse_seed
    from viewer.scene.settings import parse_settings
    from viewer.scenes.catalogue import open_source

    with nullcontext() if in_background else showing_reads():
        recording = open_source(source, scene_code, more, in_background=in_background)
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {quoted(assignment)} has no value. Write --set NAME=VALUE.")
        recording.settings |= parse_settings(recording.scene_class.Settings, {name: value.strip()})
    if seed is not None:
        recording.seed = parse_seed(seed)
    recording.viewpoint = recording.viewpoint.with_text(camera or "")
    return recording


@contextmanager
def showing_reads() -> Iterator[None]:
    """Give a read of points a bar, once it has taken long enough to need one."""
    from viewer.pointsets.progress import reporting_to

    due = time.monotonic() + _QUIET_SECONDS
    with ExitStack() as stack:
        bars: list[Progress] = []

        def listen(share: float, _: object) -> None:
            if not bars and time.monotonic() > due:
                stack.enter_context(interrupts.deferred())  # the bar hides the terminal's cursor
                bars.append(stack.enter_context(progress_bar()))
                bars[0].add_task("Reading", total=1)
            for bar in bars:
                bar.update(bar.task_ids[0], completed=share)

        with reporting_to(listen):
            yield


def progress_bar() -> "Progress":
    """A bar on standard error. A terminal clears it when it is done; a log keeps its last state."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    console = Console(stderr=True)
    return Progress(
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=console.is_terminal,
        refresh_per_second=4,  # its thread takes the interpreter's lock from what is being timed
    )
