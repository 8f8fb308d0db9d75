"""Opening the window."""

import sys
from collections.abc import Callable, Mapping

from numpy.typing import ArrayLike

from viewer.base.background import short_switch_interval
from viewer.base.display import has_display
from viewer.base.errors import printable
from viewer.export.stills import DEFAULT_SIZE, points_in
from viewer.gl.surface import Size, parse_size
from viewer.notebook.cells import CELL_SIZE
from viewer.notebook.kernel import in_notebook
from viewer.runtime.recording import Recording
from viewer.runtime.scene_code import CodeError, is_loading
from viewer.scene.scene import Scene, simulation_of
from viewer.window.application import FRAME_TIMEOUT, Application
from viewer.window.glfw_window import GlfwWindow
from viewer.window.in_cell import show_in_cell
from viewer.window.workspace.drafts import naming_new_drafts
from viewer.window.workspace.workspace import Workspace

_READING_TIME = 0.5  # seconds; a source that is refused sooner than this never flashes a window


def show(
    scene: Scene | ArrayLike,
    *,
    size: tuple[int, int] | None = None,
    window: bool = False,
    camera: Mapping[str, float] | None = None,
) -> None:
    """Run a scene from where it stands, or show an array of points, until the window is closed.

    In a notebook it plays in the cell and this returns at once, unless you ask for a `window`.
    """
    source = scene if isinstance(scene, Scene) else points_in(scene)
    if is_loading.get():
        return
    viewed = simulation_of(source) if isinstance(source, Scene) else source
    viewed.viewpoint = viewed.viewpoint.with_radians(camera)
    if in_notebook() and not window:
        started = source if isinstance(source, Scene) else source.start()
        simulation_of(started).viewpoint = viewed.viewpoint
        show_in_cell(started, parse_size(CELL_SIZE if size is None else size))
    else:
        pixels = parse_size(DEFAULT_SIZE if size is None else size)
        workspace = Workspace(source, FRAME_TIMEOUT)
        _run(workspace, pixels)
        workspace.finish_work()


def open_window(opener: Callable[[], Recording], name: str, size: Size) -> None:
    """A file of code that fails still gets its window, which waits for the next save."""

    def read() -> Recording:
        try:
            return opener()
        except CodeError as error:
            if not workspace.active.reloader:  # and not at each of the saves that follow
                print(f"Error: {printable(str(error))}", file=sys.stderr)
            raise

    workspace = Workspace(None, timeout=0)
    if has_display():
        workspace.read(read, name, timeout=_READING_TIME)
    else:
        opener()  # what is wrong with the request is said before the want of a display
    workspace.timeout = FRAME_TIMEOUT
    _run(workspace, size)


def _run(workspace: Workspace, size: Size) -> None:
    with (
        short_switch_interval(),
        naming_new_drafts(),
        GlfwWindow(size, "Kinetoscope") as glfw_window,
    ):
        Application(glfw_window, workspace).run()
