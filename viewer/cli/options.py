"""What several commands have in common."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from viewer.base.errors import InputError, quoted
from viewer.base.values import bounded

if TYPE_CHECKING:
    from rich.progress import Progress

    from viewer.runtime.recording import Recording

__all__ = ["bounded", "drawing_options", "open_recording", "progress_bar", "scene_options"]

CommandT = TypeVar("CommandT", bound=Callable[..., Any])


def scene_options(command: CommandT) -> CommandT:
    """Add --set, --seed, --size, --camera and --scene."""
    for option in (
        click.option(
            "--scene", "scene_code", metavar="FILE.py", help="Your scene, for a run saved from it."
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
    """Add --kerbs, --ignore and --unit, which say how to read a drawing."""
    for option in (
        click.option(
            "--unit", metavar="UNIT", help="Overrides a DXF's: m, mm, cm, ft, usft, in or yd."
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


def open_recording(
    source: str,
    *,
    assignments: Sequence[str],
    seed: str | None,
    camera: str | None,
    scene_code: str | None,
) -> "Recording":
    """SOURCE, with the options applied."""
    from viewer.scene.scene import parse_seed
    from viewer.scene.settings import parse_settings
    from viewer.scenes.catalogue import open_source

    recording = open_source(source, scene_code)
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {quoted(assignment)} has no value. Write --set NAME=VALUE.")
        recording.settings |= parse_settings(recording.scene_class.Settings, {name: value.strip()})
    if seed is not None:
        recording.seed = parse_seed(seed)
    recording.viewpoint = recording.viewpoint.with_text(camera or "")
    return recording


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
