"""Windows ties a window to the thread that made it, so this matters most there."""

import os
import sys
from contextlib import ExitStack

from tests.support.desktop import PATIENCE, Window

PROGRAM = """
import threading, viewer

class Red(viewer.Scene):
    def start(self): return {}
    def advance(self, state, controls): pass
    def draw(self, state, picture): picture.background("#ff0000")

def draw():
    print(*viewer.render(Red(), size=(8, 8))[4, 4], flush=True)

for _ in range(2):
    thread = threading.Thread(target=draw)
    thread.start()
    thread.join()
draw()
viewer.show(Red(), size=(320, 200))
draw()
"""


def test_renders_and_the_window_go_on_after_the_first_thread_to_draw_has_ended(request, tmp_path):
    (program := tmp_path / "threads.py").write_text(PROGRAM)
    is_x11 = sys.platform == "linux"
    environment = request.getfixturevalue("desktop").environment if is_x11 else os.environ
    with ExitStack() as undo:
        undo.callback((window := Window(None, tmp_path, ["python", program], environment)).kill)
        window.wait("frames > 3 and scene.tick > 0")
        window.ask("later(app.host.escape)")
        assert (window.process.wait(PATIENCE), window.log) == (0, "255 0 0\n" * 4)
