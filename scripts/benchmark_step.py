"""The snow step against NumPy, and the time that the program takes to start.

Run it from the checkout, on an idle machine: xvfb-run -a python -m scripts.benchmark_step
"""

import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable

import numpy as np

import viewer
from scripts.targets import Targets
from viewer.base.arrays import Array
from viewer.scene.scene import simulation_of

_CONTROLS = viewer.Controls(pointer=(0.4, 0.2))

# The command itself, ended as soon as it has shown a frame.
_FIRST_FRAME = """
import os
from viewer.cli.main import main
from viewer.window.application import Application
frame = Application.frame
finish = lambda self: self.host.renderer.context.finish()
Application.frame = lambda self: (frame(self), finish(self), os._exit(0))
main()
"""


def classic_in_numpy(positions: Array, scratch: Array, random: np.random.Generator) -> None:
    """The tutorial's step in float32, with its restarts, at its best: it makes no temporaries."""
    x, y, z = positions
    first, second, term = scratch
    np.arctan2(z, x, out=first)
    np.arctan2(z, y, out=second)
    for row, wave, angle, speed in (
        (x, np.sin, first, -0.04),
        (y, np.sin, second, -0.02),
        (z, np.cos, first, 0.04),
        (z, np.cos, second, 0.02),
    ):
        row += np.multiply(wave(angle, out=term), speed, out=term)
    escaped = np.flatnonzero(np.einsum("ij,ij->j", positions, positions, out=term) >= 1)
    positions[:, escaped] = random.uniform(-0.03, 0.03, (3, len(escaped)))


def medians(*works: Callable[[], object], rounds: int, repeats: int) -> list[float]:
    """Milliseconds for each, taken in turns so that a slow spell of the machine hits them alike."""
    samples: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, times in zip(works, samples, strict=True):
            for _ in range(repeats):
                began = time.perf_counter()
                work()
                times.append(1000 * (time.perf_counter() - began))
    return [statistics.median(times) for times in samples]


def main() -> None:
    targets = Targets()
    scene, random = viewer.create("snow", flakes=1_000_000), np.random.default_rng(0)
    copy = scene.state()["positions"]
    scratch = np.empty_like(copy)
    ours, plain = medians(
        lambda: scene.step(_CONTROLS),
        lambda: classic_in_numpy(copy, scratch, random),
        rounds=15,
        repeats=20,
    )
    figure = f"{ours:.2f} ms against {plain:.1f} ms: {plain / ours:.1f} times as fast"
    targets.report(
        "1M flakes, against the classic formula in NumPy", figure, "15", plain / ours >= 15
    )

    scene.change(flakes=10_000_000)
    buffer = simulation_of(scene).state["positions"]
    ours, plain = medians(
        lambda: scene.step(_CONTROLS),
        lambda: np.multiply(buffer, np.float32(1), out=buffer),
        rounds=10,
        repeats=10,
    )
    figure = f"{ours:.1f} ms against {plain:.1f} ms: {ours / plain:.2f} times as long"
    targets.report("10M flakes, against one in-place multiply", figure, "1.5", ours / plain <= 1.5)

    tracemalloc.start()
    scene.step(_CONTROLS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    targets.report(
        "Memory taken by a step of 10M", f"{peak / 1000:.0f} kB", "no growth", peak < 100_000
    )

    for what, arguments, target in (
        ("`--help`", ["-m", "viewer", "--help"], 0.3),
        ("First frame, warm cache", ["-c", _FIRST_FRAME], 2.0),
    ):
        command = [sys.executable, *arguments]
        (milliseconds,) = medians(
            lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL),  # noqa: B023
            rounds=1,
            repeats=7,
        )
        targets.report(
            what, f"{milliseconds / 1000:.2f} s", f"{target} s", milliseconds < 1000 * target
        )
    targets.end()


if __name__ == "__main__":
    main()
