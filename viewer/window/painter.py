"""Draws the tiles: each is composed when its picture has changed, and then fitted and drawn."""

import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from viewer.base.kernels import StillCompilingError, non_blocking
from viewer.draw import palette
from viewer.draw.camera import Viewport
from viewer.gl.budget import Fitted, Governor
from viewer.gl.driver import Timer
from viewer.gl.renderer import Renderer
from viewer.gl.surface import Surface
from viewer.window.workspace.jobs import DRAWING
from viewer.window.workspace.layout import split
from viewer.window.workspace.tile import Tile
from viewer.window.workspace.workspace import Workspace

HEADROOM = 54.0  # points that the title takes from the top left

_ROOMY_TILE = 640.0  # points of width; a narrower tile draws its text and lines smaller


class Spent(NamedTuple):
    """Seconds."""

    upload: float
    draw: float


@dataclass
class _Canvas:
    """What the painter remembers of one tile."""

    shows: tuple[object, ...] = ()  # the moment, place and allowance that its frame was made for
    fitted: Fitted | None = None
    is_new: bool = False  # composed since it was last drawn


class Painter:
    def __init__(self, workspace: Workspace, renderer: Renderer) -> None:
        self._workspace, self._renderer = workspace, renderer
        self.governor = Governor(renderer.costs)
        self.spent: dict[Tile, Spent] = {}  # on the tiles that the last frame drew anew
        self._canvases: weakref.WeakKeyDictionary[Tile, _Canvas] = weakref.WeakKeyDictionary()
        self._timer = Timer(renderer.context)
        self._on_timer: tuple[Fitted, float] | None = None  # with the seconds of its upload
        self._shown: list[Tile] = []
        self._began: float | None = None  # drawing the frame that has yet to be presented

    @property
    def is_behind(self) -> bool:
        """Whether the tiles have changed places since they were drawn, as when one is refused."""
        return self._shown != self._workspace.shown

    def draw(self, stage: Surface, *, timed: bool) -> None:
        """If it is `timed` it waits for the driver, whose share would otherwise go uncounted."""
        shown = self._catch_up()
        for tile, viewport in zip(shown, split(stage.size, len(shown)), strict=True):
            shrink = max(0.75, min(viewport[2] / stage.scale / _ROOMY_TILE, 1))
            self._compose(tile, viewport, stage.scale * shrink, len(shown))
        if timed:  # a driver may hold the first call of a frame until the display's refresh
            stage.framebuffer.clear(viewport=(0, 0, 1, 1))
            self._renderer.context.finish()
        self.spent, self._began = {}, time.perf_counter()
        for place, tile in enumerate(shown):
            self._draw(tile, place, stage, timed)

    def rest(self) -> None:
        """In place of `draw`, while the tiles are covered."""
        self._catch_up()
        self.spent = {}

    def presented(self) -> None:
        """The frame is on screen, so the driver has kept up with it."""
        began, self._began = self._began, None
        canvases = [self._canvases.get(tile) for tile in self._workspace.shown]
        fitted = [each.fitted for each in canvases if each and each.fitted]
        if began is not None:
            self.governor.learn(
                sum(each.seconds for each in fitted),
                time.perf_counter() - began,
                was_thinned=bool(self.spent) and any(each.share < 1 for each in fitted),
            )

    def _catch_up(self) -> list[Tile]:
        """The tiles now on show. The buffers of places that have closed are freed."""
        self._workspace.collect()
        for place in range(len(self._workspace.shown), len(self._shown)):
            self._renderer.discard(place)
        self._shown = list(self._workspace.shown)
        return self._shown

    def _compose(self, tile: Tile, viewport: Viewport, scale: float, tiles: int) -> None:
        canvas = self._canvases.setdefault(tile, _Canvas())

        def present() -> tuple[object, ...]:
            return *tile.moment, viewport, scale, tiles, self.governor.allowance

        def compose() -> tuple[tuple[object, ...], Fitted | None]:
            shows, frame = present(), tile.compose(viewport, scale, HEADROOM)
            return shows, self.governor.fit(frame, tiles) if frame else None

        def set_frame(composed: tuple[tuple[object, ...], Fitted | None]) -> None:
            (canvas.shows, canvas.fitted), canvas.is_new = composed, True
            if canvas.fitted:
                tile.set_frame(canvas.fitted.frame, canvas.fitted.share)
            else:
                tile.go_blank(viewport, scale)

        # Behind other work, the picture is sure to be out of date by the time that its turn comes.
        if DRAWING not in tile.jobs and (tile.jobs or canvas.shows != present()):
            was_idle = not tile.jobs
            tile.jobs.add(DRAWING, compose, set_frame, partial(self._fail, tile))
            if was_idle:
                self._workspace.wait_for(tile)
        elif DRAWING in tile.jobs:
            self._workspace.wait_for(tile)
        if (tile.camera.viewport, tile.camera.scale) != (viewport, scale):
            canvas.shows, canvas.fitted = (), None
            tile.go_blank(viewport, scale)

    def _draw(self, tile: Tile, place: int, stage: Surface, timed: bool) -> None:
        canvas, frame, began = self._canvases[tile], tile.frame, time.perf_counter()
        tile.awaits_compile = False
        try:
            with non_blocking():
                tile.method = self._renderer.upload(frame, place)
            uploaded = time.perf_counter()
            with self._timed_by_card(canvas.fitted if canvas.is_new else None, uploaded - began):
                self._renderer.draw(frame, stage.framebuffer, place)
        except Exception as error:
            tile.awaits_compile, self._began = isinstance(error, StillCompilingError), None
            if not tile.awaits_compile:
                self._fail(tile, error)
            self._renderer.aim(frame.camera.viewport, stage.framebuffer)
            stage.framebuffer.clear(*palette.NIGHT, viewport=frame.camera.viewport)
            return
        if timed:
            self._renderer.context.finish()
        if canvas.is_new and canvas.fitted:
            self.spent[tile] = Spent(uploaded - began, time.perf_counter() - uploaded)
        canvas.is_new = False

    @contextmanager
    def _timed_by_card(self, fitted: Fitted | None, upload: float) -> Iterator[None]:
        """The answer is read frames later, once it is there, so the card is never waited for."""
        if self._on_timer and self._timer.ready:
            (earlier, its_upload), self._on_timer = self._on_timer, None
            self.governor.learn_from_card(earlier, max(its_upload, self._timer.seconds))
        # A software renderer's timer sees only the end of a frame, and whatever else is running.
        if self._on_timer or not (fitted and fitted.sprites) or self._renderer.costs.software:
            yield
            return
        with self._timer:
            yield
        self._on_timer = fitted, upload

    def _fail(self, tile: Tile, error: BaseException) -> None:
        if not isinstance(error, Exception):
            raise error
        if not tile.playback.fault:
            tile.playback.fail(error)
        tile.go_blank(tile.camera.viewport, tile.camera.scale)
