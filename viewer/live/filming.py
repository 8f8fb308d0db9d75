"""A watch that writes each update as a frame of a film. It draws in the loop's own process."""

import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from viewer.base.errors import InputError
from viewer.base.values import choose
from viewer.export.films import FILM_SUFFIXES, AddFrame, check_can_write, filming
from viewer.export.stills import render
from viewer.live.options import Options
from viewer.notebook.kernel import in_notebook
from viewer.pointsets.arrays import as_point_set

_FASTEST_GIF = 50  # frames a second; browsers slow down one that asks for more


class Filming:
    """A loop that fails or is interrupted keeps its film so far, which may show why."""

    def __init__(self, path: Path, rate: int, options: Options) -> None:
        suffix = choose(path.suffix, FILM_SUFFIXES, "kind of film")
        if suffix == ".gif" and rate > _FASTEST_GIF:
            raise InputError(f"A GIF plays {_FASTEST_GIF} frames a second at most. Lower fps.")
        check_can_write(path)
        self._path, self._rate, self._size = path.absolute(), rate, options.size
        self._scene = options.scene()
        self._open = ExitStack()
        self._add_frame: AddFrame | None = None  # from the first update, so no film is ever empty
        self._has_ended = False

    def offer(self, number: int, positions: Any, attributes: dict[str, Any]) -> None:
        if self._has_ended:
            return
        self._scene.data.frames = [as_point_set(positions, attributes)]
        pixels = render(self._scene, size=self._size)
        if self._add_frame is None:
            writing = filming(self._path, self._size, self._rate, keep_partial=True)
            self._add_frame = self._open.enter_context(writing)
        try:
            self._add_frame(pixels)
        except Exception as error:
            self._has_ended = True
            with self._open:  # which keeps what it can, and says so in the error that it raises
                raise error from None

    def finish(self, *, has_failed: bool) -> None:
        """Every update has been written already."""
        if not (has_failed or self._add_frame):  # or an older film there would pass for this one
            warnings.warn(
                f"{self._path.name} was not written, as update was never called.", stacklevel=3
            )

    def close(self) -> None:
        if self._has_ended:
            return
        self._has_ended = True
        self._open.close()
        if self._add_frame and in_notebook():
            from viewer.notebook.outputs import show_film

            show_film(self._path)
