"""Keeping what the window shows: screenshots, films and scene files, each under a new name."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from viewer.base.files import replacing
from viewer.draw import palette
from viewer.export.films import can_write_mp4, filming, frame_rate
from viewer.export.stills import write_png
from viewer.gl.surface import Surface
from viewer.window.workspace.workspace import Workspace

_FILM_RATE = 30  # frames a second


class Film:
    """While it runs, scenes wait for its frames, so its speed is right on any machine."""

    def __init__(self, path: Path, surface: Surface) -> None:
        self.path = path
        self.frames = 0
        self.rate = frame_rate(path, _FILM_RATE)
        self._size = surface.size
        self._seconds = 0.0  # of the scenes' time
        self._open = ExitStack()
        writing = filming(path, self._size, self.rate, keep_partial=True)
        self._add_frame = self._open.enter_context(writing)

    def admit(self, seconds: float) -> float:
        """As much of `seconds` as scenes may advance by without passing the next frame."""
        admitted = min(seconds, max(0.0, self.frames / self.rate - self._seconds))
        self._seconds += admitted
        return admitted

    def offer(self, surface: Surface) -> None:
        """Add the frame if it is due. A failure ends the film, and keeps what was written."""
        if self._seconds + 1e-9 < self.frames / self.rate:
            return
        with self._open:
            pixels = surface.read()
            if surface.size != self._size:
                night = palette.to_hex(palette.NIGHT)
                pixels = np.asarray(ImageOps.pad(Image.fromarray(pixels), self._size, color=night))
            self._add_frame(pixels)
            self.frames += 1
            self._open = self._open.pop_all()

    def finish(self) -> None:
        self._open.close()


class Capture:
    def __init__(self, workspace: Workspace) -> None:
        self.film: Film | None = None
        self._workspace = workspace
        self._wants_screenshot = self._wants_film = False

    def ask_for_screenshot(self) -> None:
        self._wants_screenshot = True

    def toggle_film(self) -> None:
        if self.film:
            self.finish_film()
        else:
            self._wants_film = not self._wants_film

    def finish_film(self) -> None:
        film, self.film = self.film, None
        if film:
            film.finish()
            self._workspace.announce(film.path)

    def take(self, surface: Surface) -> None:
        """Serve the requests that need pixels, from a frame that has no interface on it yet."""
        if not all(tile.is_on_show for tile in self._workspace.shown):
            return
        wants_screenshot, self._wants_screenshot = self._wants_screenshot, False
        wants_film, self._wants_film = self._wants_film, False
        if wants_screenshot:
            with self._workspace.reporting():
                path = self._workspace.new_path(".png")
                with replacing(path) as draft:
                    write_png(draft, surface.read())
                self._workspace.announce(path)
        with self._workspace.reporting():
            if wants_film:
                path = self._workspace.new_path(".mp4" if can_write_mp4() else ".gif")
                self.film = Film(path, surface)
            if self.film and not self._workspace.is_working:
                try:
                    self.film.offer(surface)
                except BaseException:
                    self.film = None  # it has ended itself
                    raise
