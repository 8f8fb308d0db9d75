"""A hundred million still points in the real window: frames while it turns, and time to be exact.

Run it from the checkout, on an idle machine: xvfb-run -a python -m scripts.benchmark_orbit
"""

import time

import numpy as np

from scripts.point_peers import HEIGHT, WIDTH, cloud_scene, clumps
from scripts.targets import Targets
from viewer.window.application import Application
from viewer.window.glfw_window import GlfwWindow
from viewer.window.workspace.workspace import Workspace

_COUNT = 10**8
_SETTLING, _TIMED = 2.0, 3.0  # seconds of turning


def orbit(application: Application) -> tuple[float, float, float]:
    """Frames a second while it turns, the share that it draws then, and seconds to draw it all."""
    tile = application.workspace.active

    def turn_for(seconds: float) -> list[float]:
        ends = [time.perf_counter()]
        while ends[-1] < ends[0] + seconds:
            tile.turn_by(4, 0)
            application.frame()
            ends.append(time.perf_counter())
        return ends

    while tile.method in ("", "quads"):
        application.frame()  # while it compiles and measures
    turn_for(_SETTLING)
    ends, share = turn_for(_TIMED), tile.share_drawn
    while tile.share_drawn < 1:
        application.frame()
    return 1 / float(np.mean(np.diff(ends))), share, time.perf_counter() - ends[-1]


def main() -> None:
    points, targets = clumps(_COUNT), Targets()
    for look in ("solid", "soft"):
        scene = cloud_scene([points], look)
        scene.turn = 0
        with GlfwWindow((WIDTH, HEIGHT), "Orbit", vsync=False) as window:
            application = Application(window, Workspace(scene))
            rate, share, seconds = orbit(application)
            application.interface.close()
        work, drawn = f"{_COUNT:,} {look}", f"{share * _COUNT:,.0f} points"
        targets.report(f"{work}, turning", f"{rate:.0f} fps, with {drawn}", "30 fps", rate >= 30)
        targets.report(f"{work}, at rest", f"exact in {seconds:.1f} s", "3 s", seconds <= 3)
    targets.end()


if __name__ == "__main__":
    main()
