"""`show` in a notebook: the application runs on a thread of the kernel, between cells."""

import sys

from viewer.base import background
from viewer.base.errors import describe
from viewer.export.stills import render
from viewer.gl.surface import Size
from viewer.notebook.cells import open_cell
from viewer.notebook.kernel import shell
from viewer.scene.scene import Scene
from viewer.window.application import FRAME_TIMEOUT, Application
from viewer.window.browser_window import BrowserWindow
from viewer.window.workspace.workspace import Workspace

_playing: list["_Player"] = []


def show_in_cell(scene: Scene, size: Size) -> None:
    """The first picture is drawn at once, so a notebook that is run with no browser has one."""
    pixels = render(scene, size=size)
    for player in _playing[:]:
        if player.scene is scene:  # two would both step it
            player.cell.close()
    player = _Player(scene, size)
    player.cell.keep(pixels)
    if player.cell.is_live:
        player.cell.offer(pixels)
        player.start()
    else:
        player.cell.close()


class _Player:
    """The scene stands still while the user's own code runs, as that code may use it too."""

    def __init__(self, scene: Scene, size: Size) -> None:
        self.scene = scene
        self._host = BrowserWindow(size, lambda pixels: self.cell.offer(pixels))
        self.cell = open_cell(size, self._host.post)
        self._workspace: Workspace | None = None
        self._left_at: object = None  # the scene's tick and settings, when it was suspended

    def start(self) -> None:
        self._suspend()
        _playing.append(self)
        shell().events.register("pre_execute", self._suspend)
        shell().events.register("post_execute", self._resume)
        background.start(self._run)

    def _run(self) -> None:
        try:
            self._host.wait_until_wanted()
            if not self._host.closing:
                with self._host:
                    self._workspace = Workspace(self.scene, FRAME_TIMEOUT)
                    Application(self._host, self._workspace, precompiles=False).run()
                    self._workspace.finish_work()
        except Exception as error:
            print(f"The picture has stopped. {describe(error)}", file=sys.stderr)
        finally:
            shell().events.unregister("pre_execute", self._suspend)
            shell().events.unregister("post_execute", self._resume)
            _playing.remove(self)
            self.cell.close()

    def _suspend(self) -> None:
        self._host.suspend()
        if self._workspace:
            self._workspace.finish_work()
        self._left_at = self.scene.tick, self.scene.settings

    def _resume(self) -> None:
        if self._workspace and self._left_at != (self.scene.tick, self.scene.settings):
            for tile in self._workspace.tiles:
                if tile.scene is self.scene:
                    tile.playback.begin_here()
            self._host.wake()
        self._host.resume()
