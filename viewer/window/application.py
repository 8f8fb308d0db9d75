"""The window's loop: events, ticks, tiles, and the interface on top."""

import dataclasses
import math
import time
from typing import TYPE_CHECKING

from viewer.base import interrupts
from viewer.core import palette
from viewer.gl.camera import Camera, Viewport
from viewer.gl.overlay import MARGIN, draw_message
from viewer.gl.surface import Surface
from viewer.window import hud, timeline
from viewer.window.capture import Capture
from viewer.window.events import Router
from viewer.window.shell import Shell
from viewer.window.tile import Tile
from viewer.window.timings import Timings
from viewer.window.workbench import Workbench

if TYPE_CHECKING:
    from viewer.window.panel import Panel

_LONGEST_SLEEP = 0.25  # seconds; Python sees Ctrl+C only between waits
_ROOMY_TILE = 640.0  # points of width; a narrower tile draws its text and lines smaller


class Application:
    def __init__(self, shell: Shell, bench: Workbench) -> None:
        self.shell: Shell = shell
        self.bench: Workbench = bench
        self.capture: Capture = Capture(bench)
        self.timings = Timings()
        self.open: set[str] = set()  # of "help", "panel" and "timings"
        self._panel: Panel | None = None  # made when it is first opened
        self._router = Router(self)
        self._began = self._last_frame = time.perf_counter()
        self._was_idle = True

    @property
    def panel(self) -> "Panel | None":
        """The panel, while it is open."""
        return self._panel if "panel" in self.open else None

    @property
    def age(self) -> float:
        return time.perf_counter() - self._began

    def toggle(self, name: str) -> None:
        if name == "panel" and not self._panel:
            from viewer.window.panel import Panel

            self._panel = Panel(self.shell, self.bench)
        self.open ^= {name}

    def escape(self) -> None:
        if topmost := next(
            (name for name in ("help", "panel", "timings") if name in self.open), ""
        ):
            self.toggle(topmost)
        else:
            self.shell.escape()

    def shows_timeline(self, tile: Tile) -> bool:
        return self.bench.paused or "panel" in self.open or tile.playback.replaying

    @interrupts.deferred()
    def run(self) -> None:
        """Draw frames until the window is closed."""
        period, due = 1 / self.shell.refresh_rate, time.perf_counter()
        try:
            while not self.shell.closing:
                interrupts.check()
                self.frame()
                # Vertical sync does not hold back a covered window or a virtual screen.
                due = max(due + period, now := time.perf_counter())
                time.sleep(due - now)
                self._sleep_while_idle()
        finally:
            if self._panel:
                self._panel.close()
            self.capture.finish_film()

    def _sleep_while_idle(self) -> None:
        bench, shell = self.bench, self.shell
        while not shell.closing and not (bench.toast and time.monotonic() > bench.toast.until):
            is_busy = shell.events or not bench.at_rest or (self.panel and self.panel.animating)
            if is_busy and not shell.hidden:
                return
            shell.wait(_LONGEST_SLEEP)
            interrupts.check()
            if shell.hidden:
                self._router.drain()
            self._was_idle = True
        bench.toast = None

    def frame(self) -> None:
        bench, began = self.bench, time.perf_counter()
        seconds, self._last_frame = began - self._last_frame, began
        if self._was_idle:
            seconds, self._was_idle = 0.0, False
            self.timings.restart_count()
        self._router.drain()
        names = [
            tile.scene.name for tile in sorted(bench.shown, key=lambda t: t is not bench.active)
        ]
        self.shell.set_title(f"{' + '.join(names)} - Kinetoscope")

        stepping, film = time.perf_counter(), self.capture.film
        if film and not bench.paused:
            seconds = film.admit(seconds)
        bench.advance(seconds, drop_late_ticks=not film)
        step = time.perf_counter() - stepping

        upload, draw = self.draw(self.shell.surface())
        self.shell.present()
        self.timings.add(step, upload, draw)

    def draw(self, surface: Surface) -> tuple[float, float]:
        """Returns the seconds that the scenes spent on upload and on draw."""
        width = max(1, surface.size[0] - (self.panel.width(surface) if self.panel else 0))
        stage = dataclasses.replace(surface, size=(width, surface.size[1]))
        upload, draw = self._draw_tiles(stage)
        self.capture.take(stage)
        self._draw_interface(stage)
        if self.panel:
            self.panel.draw(surface)
        return upload, draw

    def _draw_tiles(self, stage: Surface) -> tuple[float, float]:
        renderer, upload, draw = stage.renderer, 0.0, 0.0
        for tile, viewport in zip(
            self.bench.shown, split(stage.size, len(self.bench.shown)), strict=True
        ):
            began = uploaded = time.perf_counter()
            shrink = max(0.75, min(viewport[2] / stage.scale / _ROOMY_TILE, 1))
            picture = tile.picture(viewport, stage.scale * shrink)
            try:
                tile.way = renderer.upload(picture, tile.camera)
                uploaded = time.perf_counter()
                renderer.draw(picture, tile.camera, stage.framebuffer, hud.HEADROOM)
            except Exception as error:
                tile.playback.fail(error)
                stage.framebuffer.clear(*palette.NIGHT, viewport=viewport)
            if "timings" in self.open:
                renderer.context.finish()  # or the driver's share would go uncounted
            tile.cost = time.perf_counter() - began
            upload, draw = upload + uploaded - began, draw + began + tile.cost - uploaded
        return upload, draw

    def _draw_interface(self, stage: Surface) -> None:
        bench = self.bench
        frame_rate = None if bench.at_rest else self.timings.frame_rate
        for tile in bench.shown:
            camera = Camera.on_screen(tile.camera.viewport, tile.camera.scale)
            screen = camera.blank_picture()
            hud.draw_tile(screen, bench, tile, frame_rate)
            if self.shows_timeline(tile):
                timeline.draw(screen, tile)
            if len(bench.shown) > 1:
                size = camera.view[2:]
                screen.path([(0, size[1]), (0, 0), (size[0], 0)], palette.LINE, width=2)
            stage.renderer.draw_over(screen, camera, stage.framebuffer)

        # Text goes over every shape of its picture, so each card needs a picture of its own.
        camera = Camera.on_screen((0, 0, *stage.size), stage.scale)
        cards = [camera.blank_picture() for _ in range(3)]
        if "timings" in self.open:
            self.timings.draw(cards[0])
        if film := self.capture.film:
            note, place = (
                f"● Filming {film.frames / film.rate:.0f} s. F9 ends it.",
                (camera.view[2] - MARGIN, 96),
            )
            cards[0].text(place, note, colour=palette.DANGER, size=13, align="right")
        if "help" in self.open:
            hud.draw_help(cards[1], bench.active)
        if bench.toast:
            draw_message(cards[2], bench.toast.text, bench.toast.colour, 84, size=14, rises=True)
        for card in cards:
            if card._labels:
                stage.renderer.draw_over(card, camera, stage.framebuffer)


def split(size: tuple[int, int], count: int) -> list[Viewport]:
    """Viewports that cover `size`: a first column, and beside it the others one above another."""
    width, height = size
    if count == 1:
        return [(0, 0, width, height)]
    if height > width:
        return [(0, height - top - tall, width, tall) for top, tall in _shares(height, count)]
    first, second = _shares(width, 2)
    rest = [
        (second[0], height - top - tall, second[1], tall)
        for top, tall in _shares(height, count - 1)
    ]
    return [(0, 0, first[1], height), *rest]


def _shares(length: int, count: int) -> list[tuple[int, int]]:
    """The start and the length of each of `count` parts, none of them empty."""
    edges = [math.floor(length * part / count) for part in range(count + 1)]
    return [(edges[part], max(1, edges[part + 1] - edges[part])) for part in range(count)]
