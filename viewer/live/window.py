"""The application in the viewer's process, which shows the loop's frames as they come."""

import time
from collections import deque
from contextlib import AbstractContextManager

from viewer.base.arrays import Array
from viewer.base.background import short_switch_interval
from viewer.live.channel import Channel, Message
from viewer.live.options import Options
from viewer.pointsets.arrays import collected
from viewer.pointsets.pointset import PointSet
from viewer.scenes.points import Points
from viewer.window.application import FRAME_TIMEOUT, Application
from viewer.window.browser_window import BrowserWindow
from viewer.window.glfw_window import GlfwWindow
from viewer.window.host import Exposed, Host
from viewer.window.workspace.tile import Tile
from viewer.window.workspace.workspace import Workspace

_WAITING = "Waiting for the first update…"
_ENDED = "The loop has ended. Close this window, and the program goes on."
_QUICK_FRAME_SECONDS = 0.04
_INPUT_SECONDS = 0.3  # after an event, during which the scene ticks so as to see it
_MOST_FRAMES = 10_000  # that are kept to be scrubbed through


class Recent:
    """As many of the newest frames as fit in `memory` bytes, and always the newest of all."""

    def __init__(self, memory: int) -> None:
        self.frames: deque[PointSet] = deque()
        self._room = memory

    def add(self, points: PointSet) -> None:
        self.frames.append(points)
        self._room -= _bytes_in(points)
        while len(self.frames) > _MOST_FRAMES or (self._room < 0 and len(self.frames) > 1):
            self._room += _bytes_in(self.frames.popleft())


def _bytes_in(points: PointSet) -> int:
    arrays = (points.stored, points.colours, *points.attributes.values())
    return sum(each.nbytes for each in arrays if each is not None)


class Viewer:
    """`run` is the main thread's, and the rest belongs to the thread that reads the channel."""

    def __init__(self, channel: Channel, options: Options) -> None:
        self.channel, self.options = channel, options
        self.arrived: deque[PointSet] = deque()  # and not yet on show
        self.status = _WAITING
        self.newest = 0  # the number of the last update to arrive
        self.picture_due: int | None = None  # the update that the loop wants a last picture of
        self.is_closing = False
        self.browser = BrowserWindow(options.size, self._send_picture) if options.in_cell else None
        self._host: Host | None = None

    @property
    def is_open(self) -> bool:
        return self._host is not None

    def run(self) -> None:
        scene = self.options.scene()
        opening: AbstractContextManager[Host]
        opening = self.browser or GlfwWindow(self.options.size, "Kinetoscope")
        with short_switch_interval(), opening as self._host:
            _Following(self._host, scene, self).run()

    def take(self, message: Message) -> None:
        match message.kind:
            case "update":
                number, facts = message.value
                caption = {"caption": f"update {number:,}"}
                self.arrived.append(collected(message.arrays, facts | caption))
                self.newest, self.status = number, _ENDED if self.status == _ENDED else ""
                self.channel.send("taken")
            case "finished":
                self.status = _ENDED
            case "event" if self.browser:
                self.browser.post(message.value)
                return
            case "draw" if self.browser:
                self.picture_due, self.browser.draws_unseen = message.value, True
        self._wake()

    def close(self) -> None:
        self.is_closing = True
        self._wake()

    def _wake(self) -> None:
        if self._host:
            self._host.wake()

    def _send_picture(self, pixels: Array) -> None:
        self.channel.send("picture", arrays={"pixels": pixels})


class _Following(Application):
    """The scene ticks only for the sake of input, so between updates the window sleeps.

    While the user has paused it, or gone back to an earlier frame, it asks for no updates. The
    recent frames then hold still under the timeline, and the loop runs at its full speed.
    """

    def __init__(self, host: Host, scene: Points, viewer: Viewer) -> None:
        super().__init__(host, Workspace(scene, FRAME_TIMEOUT), precompiles=False)
        self._viewer, self._source = viewer, scene.data
        self._recent = Recent(viewer.options.memory)
        self._ticks_until = 0.0
        self._is_quick = True  # the last new frame, to draw

    @property
    def _tiles(self) -> list[Tile]:
        shown = self.workspace.shown
        return [tile for tile in shown if getattr(tile.scene, "data", None) is self._source]

    @property
    def _is_held(self) -> bool:
        frames = [tile.scene.settings.frame for tile in self._tiles]
        return self.workspace.paused or not frames or any(frames)

    @property
    def _can_follow(self) -> bool:
        return bool(self._viewer.arrived) and not (self._is_held or self.interface.gallery)

    @property
    def _needs_ticks(self) -> bool:
        is_steered = any(tile.held or tile.is_behind for tile in self._tiles)
        has_company = len(self._tiles) < len(self.workspace.shown)  # scenes that move by themselves
        has_input = is_steered or time.monotonic() < self._ticks_until
        return has_input or has_company or self.workspace.is_searching

    @property
    def needs_frames(self) -> bool:
        if self._can_follow or self._viewer.picture_due is not None or self.workspace.is_working:
            return True
        if self.capture.film or (self.interface.panel and self.interface.panel.animating):
            return True
        return self._needs_ticks or self.painter.is_behind

    def _is_ending(self) -> bool:
        return self._viewer.is_closing or super()._is_ending()

    def frame(self) -> None:
        viewer = self._viewer
        if not all(isinstance(event, Exposed) for event in self.host.events.copy()):
            self._ticks_until = time.monotonic() + _INPUT_SECONDS
        has_all = viewer.picture_due is not None and viewer.newest >= viewer.picture_due
        has_followed, began = self._follow(), time.monotonic()
        is_current = not self._can_follow
        # The next update is copied while a quick frame is drawn. Behind a slow one it goes stale.
        if has_followed and self._is_quick:
            viewer.channel.send("ready")
        super().frame()
        if has_followed:
            if not self._is_quick:
                viewer.channel.send("ready")
            self._is_quick = time.monotonic() - began < _QUICK_FRAME_SECONDS
        is_whole = not (self.workspace.is_working or self.painter.is_behind)
        if viewer.browser and has_all and is_current and is_whole:
            viewer.picture_due, viewer.browser.draws_unseen = None, False
            viewer.channel.send("last picture", viewer.browser.picture)

    def _follow(self) -> bool:
        """Put up what has arrived, and say whether there was any."""
        viewer, source = self._viewer, self._source
        follows = self._can_follow and not self.workspace.is_working
        if follows:
            while viewer.arrived:
                self._recent.add(viewer.arrived.popleft())
            source.frames = list(self._recent.frames)
        if follows or source.status != viewer.status:
            source.status = viewer.status
            for tile in self._tiles:
                tile.playback.revision = object()
        return follows

    def _advance(self, seconds: float) -> None:
        if self._needs_ticks or self.capture.film:
            super()._advance(seconds)
