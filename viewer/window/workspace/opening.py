"""Bringing scenes into the window: by name, from a file, and again when their code is saved."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from viewer.base.errors import describe
from viewer.draw import palette
from viewer.draw.palette import Colour
from viewer.draw.viewpoint import Viewpoint
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.runtime.scene_code import CodeError, SceneCode, code_of
from viewer.scene.source import Source
from viewer.scenes.catalogue import FAMILIES, open_run_or_level
from viewer.scenes.points import open_points
from viewer.window.workspace.jobs import JobQueue
from viewer.window.workspace.layout import Tiling
from viewer.window.workspace.placeholder import unread_file
from viewer.window.workspace.reloading import Reloader, carried_over
from viewer.window.workspace.tile import Tile

Opener = Callable[[], Recording]

_RELOADING = "Reloading"


@dataclass(frozen=True)
class Toast:
    text: str
    colour: Colour
    until: float  # on the monotonic clock


class Opening(Tiling):
    """A request waits `timeout` seconds for its work. If that ends in time, a refusal is raised
    to the caller. If not, the work goes on, and `collect` shows the refusal as a toast.
    """

    def __init__(self, timeout: float = math.inf) -> None:
        super().__init__()
        self.timeout = timeout
        self.paused = False
        self.toast: Toast | None = None
        self.failure: BaseException | None = None  # of the first scene, so that none is left
        self.reading: list[JobQueue] = []  # files, each on the thread that its scene will have
        self._archive = Archive()
        self._seed = 0

    # Telling the user.

    def say(self, text: str, colour: Colour = palette.TEXT) -> None:
        self.toast = Toast(text, colour, time.monotonic() + 2 + len(text) / 20)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show whatever the block raises, a user's scene included, and carry on."""
        try:
            yield
        except Exception as error:
            self.say(describe(error), palette.DANGER)

    # Work in the background.

    @property
    def busy_queues(self) -> list[JobQueue]:
        return [jobs for jobs in (*self.reading, *(tile.jobs for tile in self.tiles)) if jobs]

    def collect(self) -> None:
        """Act on all the work that has ended since it was asked for."""
        for jobs in self.busy_queues:
            with self.reporting():
                jobs.collect()

    def _do(
        self,
        tile: Tile,
        doing: str,
        work: Callable[[], object],
        then: Callable[..., object] = lambda result: None,
    ) -> None:
        """Work that is behind other work is not waited for."""
        was_idle = not tile.jobs
        tile.jobs.add(doing, work, then)
        if was_idle:
            tile.jobs.collect(self.timeout)

    # Choosing scenes.

    def play(self, recording: Recording, *, beside: bool = False) -> None:
        self.paused = False
        self._start(Tile.awaiting(recording), recording, beside)

    def _start(self, tile: Tile, recording: Recording, beside: bool = False) -> None:
        displaced, code = self._show(tile, beside), code_of(recording.scene_class)

        def started(_: object) -> None:
            tile.reloader = Reloader(code) if code else None
            self._forget_namesakes(tile)

        def failed(error: BaseException) -> None:
            if code and isinstance(error, Exception):
                self._forget_namesakes(tile)
                tile.reloader = Reloader(code, lambda: carried_over(recording, code.load()))
                tile.code_error, self.toast = describe(error), None
            else:
                self._give_up(tile, displaced, error)

        work = lambda: tile.set_playback(Playback.of(recording, self._archive))  # noqa: E731
        tile.jobs.add(f"Starting {tile.scene.name}", work, started, failed)
        tile.jobs.collect(self.timeout)

    def _give_up(self, tile: Tile | None, displaced: Tile | None, error: BaseException) -> None:
        if tile and not self._withdraw(tile, displaced):
            self.failure = error
        raise error

    def read(self, opener: Opener, name: str, timeout: float | None = None) -> None:
        """Play what `opener` returns. What is on screen carries on until then."""
        jobs, self.paused = JobQueue(), False
        first = None if self.shown else Tile.awaiting(unread_file(name))
        if first:
            self._show(first)

        def make_way(tile: Tile) -> None:
            if first in self.shown:
                self.shown.remove(first)
                self.active = self.shown[0] if self.shown else tile
            self._hidden = {key: each for key, each in self._hidden.items() if each is not first}

        def opened(recording: Recording) -> None:
            self.reading.remove(jobs)
            self._seed = recording.seed if first else self._seed
            make_way(tile := Tile.awaiting(recording, jobs))
            if not first:
                self.say(f"Playing {name}")
            self._start(tile, recording)

        def failed(error: BaseException) -> None:
            self.reading.remove(jobs)
            if not isinstance(error, CodeError):
                return self._give_up(first, None, error)
            make_way(tile := Tile.awaiting(unread_file(error.code.path.stem), jobs))
            tile.reloader = Reloader(error.code, opener)
            tile.code_error, self.toast = str(error), None
            self._show(tile)
            return self._forget_namesakes(tile)

        self.reading.append(jobs)
        jobs.add(f"Reading {name}", opener, opened, failed)
        jobs.collect(self.timeout if timeout is None else timeout)

    def read_file(self, path: Path) -> None:
        if path.suffix.lower() == ".py":
            code = SceneCode(path)
            self.read(lambda: Recording(code.load(), self._seed), path.name)
        elif path.suffix.lower() == ".npy":
            self.read(partial(open_points, path), path.name)
        else:
            self.read(partial(open_run_or_level, path, self.own), path.name)

    def show_scene(self, source: Source, *, beside: bool = False) -> None:
        on_screen = [tile for tile in self.shown if tile.source == source]
        if on_screen and not beside:
            self.active = on_screen[0]
        elif source in self._hidden:
            self._show(self._hidden[source], beside)
        else:
            recording = Recording(source.scene_class, self._seed, data=source.data)
            self._start(Tile.awaiting(recording), recording, beside)

    def show_family(self, index: int) -> None:
        """Bring a family forward, or go on to its next scene if it already is."""
        family, sources = FAMILIES[index], FAMILIES[index].sources
        source = self._latest.get(family.name, sources[0])
        if family is self.active.family:
            source = sources[(sources.index(self.active.source) + 1) % len(sources)]
        self.show_scene(source)

    def toggle_family(self, index: int) -> None:
        family = FAMILIES[index]
        members = [tile for tile in self.shown if tile.family is family]
        if not members:
            self.show_scene(self._latest.get(family.name, family.sources[0]), beside=True)
        for tile in members:
            self.close(tile)

    def duplicate(self) -> None:
        """Start the active scene afresh beside itself, with the same settings."""
        source, recording = self.active.source, Recording.afresh(self.active.scene)
        recording.scene_class, recording.data = source.scene_class, source.data
        recording.viewpoint = Viewpoint()
        self.play(recording, beside=True)

    # Following an author's saves.

    def reload_changed(self) -> bool:
        """Take up each scene on screen whose file has been saved, and say if there was one."""
        reloaders = [(tile, each) for tile in self.shown if (each := tile.reloader)]
        changed = [
            (tile, each)
            for tile, each in reloaders
            if _RELOADING not in tile.jobs and each.code.has_changed
        ]
        for tile, reloader in changed:
            tile.jobs.cancel_if_stuck()
            work = partial(self._reload, tile, reloader)
            self._do(tile, _RELOADING, work, partial(self._reloaded, tile, reloader))
        return bool(changed)

    def _reload(self, tile: Tile, reloader: Reloader) -> None:
        try:
            tile.set_playback(reloader.reload(tile.playback, self._archive))
        except Exception as error:
            tile.code_error = describe(error)

    def _reloaded(self, tile: Tile, reloader: Reloader, _: object) -> None:
        if not tile.code_error:
            self.say(f"Reloaded {reloader.code.path.name}", palette.GOOD)
