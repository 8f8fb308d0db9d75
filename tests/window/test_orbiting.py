"""A still cloud in the real window: what is sent as it turns, and how it is refined."""

import numpy as np

import viewer
from tests.gl.pictures import METHODS

SCAN = """
import numpy as np, viewer

POINTS = np.random.default_rng(0).normal(0, 30, (40_000, 3)) + (6e6, 5e5, 300)
POINTS.flags.writeable = False

class Scan(viewer.Scene):
    class Settings:
        draw: str = viewer.setting("haze")

    def start(self):
        return {}

    def advance(self, state, controls):
        pass

    def view(self, state):
        return viewer.Orbit((6e6, 5e5, 300), 100, up="z")

    def draw(self, state, picture):
        picture.boxes((6e6, 5e5, 300), (150, 150, 1), "teal")
        picture.particles(POINTS, 1, "white", look="solid", draw=self.settings.draw)
"""
RENDERER = "app.host.renderer"


def test_a_scan_is_sampled_as_it_turns_sends_nothing_and_comes_to_rest_whole(launch, tmp_path):
    (tmp_path / "scan.py").write_text(SCAN)
    exec(SCAN, names := {})
    window = launch("scan.py", size="960x720")
    # As on a machine that needs a quarter of a second for these points, by any method.
    slow = (
        "lambda work: sum(work.get(unit, 0) for unit in ('sprite', 'computed', 'deferred')) * 6e-6"
    )
    window.ask(f"setattr({RENDERER}.costs, 'seconds', {slow})")
    window.ask("setattr(sys.modules['viewer.gl.budget'], 'triviality', lambda work: 9)")
    window.ask("globals().update(shares=[], sent=[])")
    window.ask(f"watch({RENDERER}._store, '_fill', lambda *given: sent.append(len(given[1])))")
    window.ask(
        "watch(app.painter, 'presented', lambda: shares.append(workspace.active.share_drawn))"
    )

    def turn():
        before = window.ask("workspace.active.camera.angles[0]")
        window.ask("shares.clear()")
        window.point(200, 240)
        window.xdotool("mousedown", 1, "mousemove_relative", 30, 9, "mouseup", 1)
        window.wait(f"workspace.active.camera.angles[0] != {before}")
        window.wait("shares and min(shares) < 0.2 and shares[-1] == 1")

    for method in METHODS:
        window.ask(f"later(lambda: workspace.change(dict(draw={method!r})))")
        window.wait(f"workspace.active.method == {method!r}")
        turn()
        window.ask("sent.clear()")
        turn()
        assert window.ask("sent") == []

        yaw, pitch = window.ask("workspace.active.camera.angles")
        camera = {"yaw": yaw, "pitch": pitch}
        whole = viewer.render(names["Scan"](draw=method), size=(960, 720), camera=camera)
        window.wait_frames(2)
        differs = np.abs(window.pixels().astype(int) - whole)[120:620].max(axis=2) > 2
        assert differs.mean() < 0.002
