"""Opening the window."""

from viewer.core.recording import Recording
from viewer.core.scene import Scene
from viewer.export.stills import DEFAULT_SIZE, require_scene
from viewer.gl.surface import Size, parse_size
from viewer.window.application import Application
from viewer.window.shell import Shell
from viewer.window.workbench import Workbench


def show(scene: Scene, *, size: tuple[int, int] = DEFAULT_SIZE) -> None:
    """Run `scene` in a window, from where it stands, and return when the window is closed."""
    require_scene(scene)
    open_window(scene, parse_size(size))


def open_window(source: Recording | Scene, size: Size) -> None:
    # The window opens before the scene starts, so that a first compile has somewhere to say so.
    with Shell(size, "Kinetoscope") as shell:
        Application(shell, Workbench(source, software=shell.renderer.software)).run()
