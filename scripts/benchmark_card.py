"""Millions of points against other viewers, and against the least that OpenGL can do.

Run it from the checkout, on an idle Linux machine: python -m scripts.benchmark_card

It needs no display. The peers are installed into .venv-peers, and two of them need Vulkan.
The targets are for a graphics card. Without one it runs a tenth of the points, and judges nothing.
"""

import statistics
import subprocess
import sys
import venv
from pathlib import Path

from scripts.targets import Targets
from viewer.gl.surface import off_screen

_ENVIRONMENT = Path(".venv-peers")
_PEERS = ("pygfx", "Polyscope", "Datoviz")

# The work, millions of points, who is raced, and how many times as fast as their best we must be.
_RACES = (
    ("still", 10, _PEERS, 5),
    ("moving", 10, _PEERS, 5),
    ("still", 100, ("bare compute",), 1 / 3),
    ("moving", 50, ("bare mapped",), 1 / 1.5),
)


def frame_time(name: str, work: str, count: int) -> float:
    """Milliseconds, in a process of its own. One that fails is named, and takes for ever."""
    python = _ENVIRONMENT / "bin/python" if name in _PEERS else sys.executable
    command = [str(python), "-m", "scripts.point_peers", name, work, str(count)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        print(f"{name} failed: {done.stderr.strip()[-300:]}", file=sys.stderr)
        return float("inf")
    return float(done.stdout.split()[-1])


def main() -> None:
    if not _ENVIRONMENT.exists():
        venv.create(_ENVIRONMENT, with_pip=True)
    subprocess.run([_ENVIRONMENT / "bin/pip", "install", "-q", *_PEERS], check=True)
    with off_screen((8, 8)) as surface:
        capabilities = surface.renderer.device.capabilities
    print(f"{capabilities.renderer}, OpenGL {capabilities.version}")
    unit, rounds = (10**5, 1) if capabilities.is_software else (10**6, 3)
    targets = Targets()
    for work, millions, rivals, lead in _RACES:
        names, count = ("Kinetoscope", *rivals), millions * unit
        turns = [[frame_time(name, work, count) for name in names] for _ in range(rounds)]
        ours, *theirs = medians = [statistics.median(each) for each in zip(*turns, strict=True)]
        times = ", ".join(f"{name} {each:,.1f}" for name, each in zip(names, medians, strict=True))
        ratio = min(theirs) / ours
        figure, target = f"{times} ms: {ratio:.2f} times as fast", f"{lead:.2g} times, on a card"
        is_met = None if capabilities.is_software else lead <= ratio < float("inf")
        targets.report(f"{count:,} {work}", figure, target, is_met)
    targets.end()


if __name__ == "__main__":
    main()
