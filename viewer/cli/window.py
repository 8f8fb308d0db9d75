"""kinetoscope [SOURCE]"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from viewer.cli.options import open_recording, scene_options


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("source", required=False)
@scene_options
def command(source: str | None, size: str, **options: Any) -> None:
    """Open a window on SOURCE: a scene, a preset or a file."""
    from viewer.gl.surface import parse_size
    from viewer.scenes.catalogue import FIRST_SCENE
    from viewer.window.launch import open_window

    source = FIRST_SCENE if source is None else source
    opener = partial(open_recording, source, in_background=True, **options)
    open_window(opener, Path(source).name, parse_size(size))
