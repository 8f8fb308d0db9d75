"""The window's loop: events, ticks, tiles, and the interface on top."""

import dataclasses
import time
from collections.abc import Callable
from contextlib import ExitStack

from viewer.base import interrupts
from viewer.base.kernels import is_compiling
from viewer.gl.surface import Surface
from viewer.window import shutdown
from viewer.window.capture import Capture
from viewer.window.host import Host
from viewer.window.painter import Painter
from viewer.window.precompile import Precompiler
from viewer.window.router import Router
from viewer.window.ui.interface import Interface
from viewer.window.workspace.workspace import Workspace

FRAME_TIMEOUT = 0.2  # seconds that a frame waits for a scene's code, before it goes on without it

_BUSY_FRAME_SECONDS = 0.6  # seconds between frames while all scenes are at work and the user is not
_LONGEST_SLEEP = 0.25  # seconds; Python sees Ctrl+C only between waits


class Application:
    def __init__(self, host: Host, workspace: Workspace, *, precompiles: bool = True) -> None:
        """If it `precompiles`, another process compiles other scenes' kernels at quiet times."""
        self.host, self.workspace, self._precompiles = host, workspace, precompiles
        self.capture = Capture(workspace)
        self.interface = Interface(host, workspace)
        self.painter = Painter(workspace, host.renderer)
        self._router = Router(host, workspace, self.interface, self._commands())
        self._precompiler = Precompiler()
        self._signals: list[int] = []
        self._last_frame = time.perf_counter()
        self._was_idle = True

    def _commands(self) -> dict[str, Callable[..., object]]:
        """What each name in the table of keys does."""
        workspace = self.workspace
        return {
            "family": workspace.show_family,
            "family beside": workspace.toggle_family,
            "duplicate": workspace.duplicate,
            "close": workspace.close,
            "count": workspace.change_count,
            "limit": workspace.toggle_search,
            "pause": workspace.toggle_pause,
            "step back": workspace.step_back,
            "step on": workspace.step_forward,
            "speed": workspace.change_speed,
            "restart": workspace.restart,
            "cycle": workspace.cycle,
            "reset view": lambda: workspace.active.reset_view(),
            "save": workspace.save,
            "toggle": self.interface.toggle,
            "escape": self.interface.escape,
            "screenshot": self.capture.ask_for_screenshot,
            "film": self.capture.toggle_film,
            "full screen": self.host.toggle_full_screen,
        }

    @interrupts.deferred()
    def run(self) -> None:
        """Draw frames until the window is closed."""
        with ExitStack() as ending:
            self._signals = ending.enter_context(shutdown.signals_held())
            ending.enter_context(shutdown.before_losing_the_display(self.capture.finish_film))
            for tidy in (self.workspace.finish_saving, self.capture.finish_film):
                ending.callback(tidy)
            ending.callback(self.interface.close)
            ending.callback(self._precompiler.stop)
            while not self._is_ending():
                self.frame()
                self._precompile()
                self.host.wait_for_refresh()
                self._sleep_while_busy()
                self._sleep_while_idle()

    @property
    def needs_frames(self) -> bool:
        """Whether the picture will change with no help from the user."""
        return self.interface.needs_frames or self.painter.is_behind

    def _is_ending(self) -> bool:
        interrupts.check()
        if self.workspace.failure:
            raise self.workspace.failure
        return self.host.closing or bool(self._signals)

    def _precompile(self) -> None:
        if self.workspace.is_searching:  # it would lower the answer
            self._precompiler.stop()
        elif self._precompiles:
            self._precompiler.count_frame(is_quiet=not is_compiling())

    def _sleep_while_busy(self) -> None:
        """Drawing the same picture again would take the processor from what it is waiting for."""
        workspace, host = self.workspace, self.host
        until = time.monotonic() + _BUSY_FRAME_SECONDS
        while not (host.events or self._is_ending()) and time.monotonic() < until:
            is_animated = self.interface.panel and self.interface.panel.animating
            if is_animated or not all(tile.jobs.are_running for tile in workspace.shown):
                return
            host.wait(0.01)

    def _sleep_while_idle(self) -> None:
        workspace, host = self.workspace, self.host
        while not self._is_ending():
            if workspace.toast and time.monotonic() > workspace.toast.until:
                workspace.toast = None
                return
            if not host.hidden and (host.events or self.needs_frames):
                return
            host.wait(_LONGEST_SLEEP)
            self._precompile()
            if workspace.reload_changed():
                return
            if host.hidden:
                workspace.collect()
                self._router.drain()
            self._was_idle = True

    def frame(self) -> None:
        workspace, began = self.workspace, time.perf_counter()
        seconds, self._last_frame = began - self._last_frame, began
        if self._was_idle:
            seconds, self._was_idle = 0.0, False
            self.interface.timings.restart_count()
        self._router.drain()
        if self.host.closing:
            return
        workspace.reload_changed()
        shown = sorted(workspace.shown, key=lambda tile: tile is not workspace.active)
        self.host.set_title(f"{' + '.join(t.scene.name for t in shown)} - Kinetoscope")

        if not self.interface.gallery:
            self._advance(seconds)
        self.draw(self.host.surface())
        self.host.present()
        self.painter.presented()
        self._take_times()

    def _advance(self, seconds: float) -> None:
        workspace, film = self.workspace, self.capture.film
        if film and not workspace.paused:
            if workspace.is_working:  # tiles must keep in step, and each frame must be filmed
                return
            seconds = film.admit(seconds)
        workspace.advance(seconds, drop_late_ticks=not film)

    def _take_times(self) -> None:
        workspace, spent = self.workspace, self.painter.spent
        self.interface.timings.watch([tile.workload for tile in workspace.shown])
        if spent:
            composing = sum(tile.compose_costs[-1] for tile in spent)
            upload, draw = map(sum, zip(*spent.values(), strict=True))
            step = sum(tile.step_cost for tile in spent)
            self.interface.timings.add(step, composing + upload, draw)
        if (search := workspace.search) and (tile := search.tile) in spent:
            whole = sum(spent[tile]) / tile.share_drawn
            search.add_frame(tile.tick_costs[-1] + tile.compose_costs[-1] + whole)

    def draw(self, surface: Surface) -> None:
        interface = self.interface
        if interface.gallery:
            self.painter.rest()
            interface.draw_gallery(surface)
            return
        width = max(1, surface.size[0] - (interface.panel.width(surface) if interface.panel else 0))
        stage = dataclasses.replace(surface, size=(width, surface.size[1]))
        self.painter.draw(stage, timed="timings" in interface.open or self.workspace.is_searching)
        self.capture.take(stage)
        film = self.capture.film
        interface.draw(stage, film.frames / film.rate if film else None)
        if interface.panel:
            interface.panel.draw(surface)
