"""kinetoscope [SOURCE]"""

import click

from viewer.cli.options import open_recording, scene_options


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("source", required=False)
@scene_options
def command(source: str | None, assignments: tuple[str, ...], seed: str | None, size: str) -> None:
    """Open a window on SOURCE: a scene, a preset or a scene file."""
    from viewer.gl.surface import parse_size
    from viewer.scenes.catalogue import FIRST_SCENE
    from viewer.window.launch import open_window

    recording = open_recording(FIRST_SCENE if source is None else source, assignments, seed)
    open_window(recording, parse_size(size))
