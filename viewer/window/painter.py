"""Draws the tiles: each is composed when its picture has changed, and then uploaded and drawn."""

import time
import weakref
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from viewer.base.kernels import StillCompilingError, non_blocking
from viewer.draw import palette
from viewer.draw.buffers import Snapshot
from viewer.draw.camera import Viewport
from viewer.draw.frame import Frame
from viewer.draw.layers import Particles
from viewer.gl.budget import NoComputeError
from viewer.gl.costs import StillMeasuringError
from viewer.gl.renderer import Renderer
from viewer.gl.surface import Surface
from viewer.gl.targets import Target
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
    state: tuple[object, ...] = ()  # the moment of the state that it was made from
    revision: object = None  # a token for that
    is_new: bool = False  # composed since it was last drawn


class Painter:
    def __init__(self, workspace: Workspace, renderer: Renderer) -> None:
        self._workspace, self._renderer = workspace, renderer
        self.spent: dict[Tile, Spent] = {}  # on the tiles that the last frame drew anew
        self._canvases: weakref.WeakKeyDictionary[Tile, _Canvas] = weakref.WeakKeyDictionary()
        self._shown: list[Tile] = []
        self._is_covered = False
        self._began: float | None = None  # drawing the frame that has yet to be presented

    @property
    def is_behind(self) -> bool:
        """Whether a cloud is still being refined, or the tiles have changed places."""
        is_refining = any(map(self._renderer.is_refining, range(len(self._shown))))
        return self._shown != self._workspace.shown or (is_refining and not self._is_covered)

    def draw(self, stage: Surface, *, timed: bool) -> None:
        """If it is `timed` it waits for the driver, whose share would otherwise go uncounted."""
        shown, self._is_covered = self._catch_up(), False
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
        self.spent, self._is_covered = {}, True

    def presented(self) -> None:
        """The frame is on screen, so the driver has kept up with it."""
        began, self._began = self._began, None
        if began is not None:
            self._renderer.budget.learn(time.perf_counter() - began)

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
            return *tile.moment, viewport, scale, tiles, self._renderer.budget.allowance

        def compose() -> tuple[tuple[object, ...], Frame | None]:
            shows, frame = present(), tile.compose(viewport, scale, HEADROOM)
            if not frame:
                return shows, None
            if tile.state_moment != canvas.state:
                canvas.state, canvas.revision = tile.state_moment, object()
            state = tuple(tile.playback.simulation.state.values())
            return shows, replace(frame, snapshot=Snapshot(state, canvas.revision))

        def set_frame(composed: tuple[tuple[object, ...], Frame | None]) -> None:
            canvas.shows, frame = composed
            canvas.is_new = frame is not None
            if frame:
                tile.set_frame(frame)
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
            canvas.shows, canvas.is_new = (), False
            tile.go_blank(viewport, scale)

    def _draw(self, tile: Tile, place: int, stage: Surface, timed: bool) -> None:
        canvas, began = self._canvases[tile], time.perf_counter()
        tile.awaits_compile = False
        try:
            with non_blocking():
                self._upload(tile, place)
                uploaded = time.perf_counter()
                self._renderer.draw(tile.frame, stage.framebuffer, place)
        except Exception as error:
            tile.awaits_compile = isinstance(error, StillCompilingError | StillMeasuringError)
            self._began = None
            if not tile.awaits_compile:
                self._fail(tile, error)
            Target(stage.framebuffer, tile.camera.viewport).clear(palette.NIGHT)
            return
        tile.share_drawn = self._renderer.share_drawn(place)
        tile.is_refining = self._renderer.is_refining(place)
        if timed:
            self._renderer.context.finish()
        if canvas.is_new:
            self.spent[tile] = Spent(uploaded - began, time.perf_counter() - uploaded)
        canvas.is_new = False

    def _upload(self, tile: Tile, place: int) -> None:
        """A method that the driver lacks is refused, and the scene plays on by another."""
        try:
            tile.method = self._renderer.upload(tile.frame, place, tiles=len(self._shown))
        except NoComputeError as error:
            self._workspace.say(str(error), palette.DANGER)
            layers = [
                replace(layer, method="auto") if isinstance(layer, Particles) else layer
                for layer in tile.frame.layers
            ]
            tile.set_frame(replace(tile.frame, layers=tuple(layers)))
            self._upload(tile, place)

    def _fail(self, tile: Tile, error: BaseException) -> None:
        if not isinstance(error, Exception):
            raise error
        if not tile.playback.fault:
            tile.playback.fail(error)
        tile.go_blank(tile.camera.viewport, tile.camera.scale)
