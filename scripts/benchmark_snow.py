"""Whole frames of snow against other Python libraries: step, hand over, draw at 1280×720, wait.

Run it from the checkout, on an idle machine: python -m scripts.benchmark_snow

The peers pin packages that we also use, so they are installed into .venv-peers. pygfx needs a
Vulkan driver, which on Debian is mesa-vulkan-drivers.
"""

import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections import defaultdict
from pathlib import Path

import numpy as np
import psutil

import viewer
from scripts.snow_peers import HEIGHT, RADIUS, WIDTH
from scripts.targets import Targets
from viewer.base.arrays import Array
from viewer.export.stills import draw_scene
from viewer.gl.surface import off_screen
from viewer.scene.scene import simulation_of
from viewer.snow import flow, fountain

_ENVIRONMENT = Path(".venv-peers")
_PACKAGES = (
    "vispy",
    "pygfx",
    "arcade",
    "pygame-ce",
    "datashader",
    "taichi",
    "numba",
    "lazy-loader",
)
_GL_PEERS = ("VisPy", "pygfx", "arcade")
_STAMPERS = (*_GL_PEERS, "pygame-ce")  # which draw each flake
_COUNTERS = ("Taichi", "Datashader")  # which count flakes in cells
_ROUNDS = 5  # everyone takes turns, so that a slow spell of the machine hits them alike
_SECONDS = 1.0  # of a turn
_CELL = 24  # pixels; pictures are compared with the flakes in squares of this size

# Count, size in pixels, our method, who runs, who is to be beaten, and by how much.
_RACES = (
    (4_000, 12, "sprites", _STAMPERS, _GL_PEERS, 1.0),
    (100_000, 4, "sprites", _STAMPERS, _GL_PEERS, 3.0),
    (1_000_000, 2, "haze", (*_COUNTERS, "arcade", "pygame-ce"), _COUNTERS, 1.2),
    (10_000_000, 2, "haze", _COUNTERS, _COUNTERS, 3.0),
)


class Swarm(viewer.Scene):
    """What a user might write: the snow's motion, coloured along a ramp, in a turned view."""

    class Settings:
        count: int = viewer.setting(1)

    def start(self) -> dict[str, Array]:
        fountain.fill(positions := np.empty((3, self.settings.count), "f4"), 0, 0.0, np.uint64(1))
        return {"positions": positions, "heat": self.random().random(self.settings.count, "f4")}

    def advance(self, state: dict[str, Array], controls: viewer.Controls) -> None:
        motion = flow.Flow(0.004, 0.002, 0.0016, 0.3, 0.2, 0.02)
        flow.step(state["positions"], motion, self.tick * motion.swell, np.uint64(self.tick))

    def view(self, state: dict[str, Array]) -> viewer.Orbit:
        return viewer.Orbit((0, 0, 0), 1.1, yaw=0.5, pitch=0.3)

    def draw(self, state: dict[str, Array], picture: viewer.Picture) -> None:
        ramp = ("#5f7bff", "#4fd6c0", "#ffd166")
        picture.particles(state["positions"].T, 2 / RADIUS, ramp, state["heat"], opacity=0.1)


def check_picture(name: str, picture: Array, positions: Array) -> None:
    """End the benchmark unless the whole picture is bright where, and only where, flakes are."""
    rows, columns = HEIGHT // _CELL, WIDTH // _CELL
    counts, *_ = np.histogram2d(
        HEIGHT / 2 - RADIUS * positions[1],
        WIDTH / 2 + RADIUS * positions[0],
        bins=(rows, columns),
        range=((0, rows * _CELL), (0, columns * _CELL)),
    )
    light = picture[:, : columns * _CELL].reshape(rows, _CELL, columns, _CELL).mean(axis=(1, 3))
    agreement = np.corrcoef(np.sqrt(counts).ravel(), light.ravel())[0, 1]
    if not agreement > 0.9:
        sys.exit(f"{name} did not draw the flakes: its picture's correlation is {agreement:.2f}.")


def our_frame(scene: viewer.Scene) -> float:
    """Milliseconds, timed as the peers' frames are."""
    times: list[float] = []
    with off_screen((WIDTH, HEIGHT)) as surface:
        while len(times) < 5 or sum(times[2:]) < _SECONDS:
            began = time.perf_counter()
            scene.step()
            draw_scene(scene, surface)
            surface.renderer.context.finish()
            times.append(time.perf_counter() - began)
        simulation = simulation_of(scene)
        projection = simulation.camera((0, 0, WIDTH, HEIGHT), 1).projection
        places = projection.place(simulation.state["positions"].T)[0]
        check_picture("Kinetoscope", surface.read()[..., 1], places.T)
    return 1000 * statistics.median(times[2:])


def snow(count: int, size: float, method: str) -> viewer.Scene:
    return viewer.create("snow", flakes=count, flake_size=size, draw=method)


def run_peer(name: str, count: int, size: float, seconds: float, folder: Path) -> dict[str, Array]:
    arguments = map(str, (name, count, size, seconds, output := folder / "peer.npz"))
    command = [str(_ENVIRONMENT / "bin/python"), "-m", "scripts.snow_peers", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{name} failed:\n{done.stderr}")
    with np.load(output) as result:
        return dict(result)


def check_size(name: str, folder: Path) -> None:
    """End the benchmark unless one flake of 12 px covers a disc of that size."""
    area = (run_peer(name, 1, 12, 0.1, folder)["picture"] > 40).sum()
    if not 0.85 < area / (np.pi * 6**2) < 1.15:
        sys.exit(f"{name} drew a flake of 12 px over {area} pixels.")


def peer_frame(name: str, count: int, size: float, folder: Path) -> float:
    result = run_peer(name, count, size, _SECONDS, folder)
    check_picture(name, result["picture"], result["positions"])
    return 1000 * float(np.median(result["seconds"]))


def bytes_to_draw(count: int) -> float:
    """The most that a process gains once the arrays exist. Linux keeps that in its VmHWM."""
    viewer.render(Swarm(count=200_000), size=(64, 64))  # so that Numba and the driver are loaded
    scene = Swarm(count=count)
    Path("/proc/self/clear_refs").write_text("5")  # which resets the mark
    before = psutil.Process().memory_info().rss
    viewer.render(scene)
    mark = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return 1024 * int(mark) - before


def main(folder: Path) -> None:
    if not _ENVIRONMENT.exists():
        venv.create(_ENVIRONMENT, with_pip=True)
    subprocess.run([_ENVIRONMENT / "bin/pip", "install", "-q", *_PACKAGES], check=True)
    for name in _STAMPERS:
        check_size(name, folder)
    targets = Targets()
    each = bytes_to_draw(10**7) / 10**7
    targets.report("Memory beyond a user's 10M", f"{each:.1f} bytes each", "under 4", each < 4)
    for count, size, method, runners, rivals, lead in _RACES:
        times = defaultdict(list)
        for _ in range(_ROUNDS):
            times["Kinetoscope"].append(our_frame(snow(count, size, method)))
            for name in runners:
                times[name].append(peer_frame(name, count, size, folder))
        medians = {name: statistics.median(each) for name, each in times.items()}
        ratio = min(medians[name] for name in rivals) / medians["Kinetoscope"]
        figures = ", ".join(f"{name} {median:,.1f}" for name, median in medians.items())
        work = f"{count:,} of {size} px, {method}"
        targets.report(work, f"{figures} ms: {ratio:.1f} times", f"{lead:g} times", ratio >= lead)

    scenes = Swarm(count=2_000_000), snow(2_000_000, 2, "haze")
    own, ours = np.median([[our_frame(each) for each in scenes] for _ in range(_ROUNDS)], axis=0)
    figure = f"{own:.1f} against {ours:.1f} ms: {own / ours:.1f} times"
    targets.report("A user's 2M with a ramp, against snow", figure, "2 at most", own / ours <= 2)
    targets.end()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
