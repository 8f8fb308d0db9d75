"""This checkout's frames against those of an earlier commit, to catch what has become slower.

Run it from the checkout, on an idle machine: python -m scripts.benchmark_release COMMIT

Each side is a process that stays open, and they take short turns, so a slow spell hits both.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

_ARMS = "drag", "reach", "chase", "juggle"
_SCENES = (
    "snow",
    "snow rules=classic",
    "snow rules=toy",
    "snow flakes=20k flake_size=4 draw=sprites",
    "snow flakes=1M flake_size=2 draw=haze",
    "galaxy",
    "drive",
    "frog",
    "crowd",
    *_ARMS,
    "solid",  # ten million points
)
_TURNS, _TURN_TIME = 12, 0.08  # seconds
_NOISE = 1.03


def serve() -> None:
    """For each line, which names a scene, print the quickest frame of one turn."""
    from point_peers import HEIGHT, WIDTH, cloud_scene, clumps  # type: ignore[import-not-found]

    import viewer
    from viewer.export.stills import draw_scene
    from viewer.gl.surface import off_screen

    def make(name: str, *settings: str) -> Any:
        if name == "solid":
            return cloud_scene([clumps(10**7)], "solid", "haze")
        scene = viewer.create(name, **dict(each.split("=") for each in settings))  # type: ignore[arg-type]
        for _ in range(150 if name in _ARMS else 0):  # until their trails have unwound
            scene.step()
        return scene

    scenes = {}
    with off_screen((WIDTH, HEIGHT)) as surface:
        for line in sys.stdin:
            if line not in scenes:
                scenes = {line: make(*line.split())}
            times: list[float] = []
            while sum(times) < _TURN_TIME or len(times) < 2:
                began = time.perf_counter()
                scenes[line].step()
                draw_scene(scenes[line], surface)
                surface.renderer.context.finish()
                times.append(time.perf_counter() - began)
            print(1000 * min(times), flush=True)


def _lacking_for(tree: Path) -> list[str]:
    """An earlier commit may need a library that this one has dropped."""
    needed = tomllib.loads((tree / "pyproject.toml").read_text())["project"]["dependencies"]
    return [each for each in needed if not list(distributions(name=re.split(r"[^\w-]", each)[0]))]


def start(tree: Path, folder: Path) -> "subprocess.Popen[str]":
    folder.mkdir()
    (folder / "viewer_shaders").symlink_to(tree / "shaders")
    if lacking := _lacking_for(tree):
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "-t", folder, *lacking], check=True
        )
    environment = os.environ | {"PYTHONPATH": f"{tree}{os.pathsep}{folder}"}
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, __file__], env=environment, text=True, **pipes)


def turn(side: "subprocess.Popen[str]", scene: str) -> float:
    assert side.stdout
    print(scene, file=side.stdin, flush=True)
    return float(side.stdout.readline())


def main(earlier: Path, folder: Path) -> None:
    from scripts.targets import Targets

    targets = Targets()
    with start(Path.cwd(), folder / "a") as now, start(earlier, folder / "b") as then:
        for scene in _SCENES:
            _, *turns = [(turn(now, scene), turn(then, scene)) for _ in range(_TURNS + 1)]
            ours, theirs = map(statistics.median, zip(*turns, strict=True))
            ratio = statistics.median(before / after for after, before in turns)
            figure = f"{ours:.1f} against {theirs:.1f} ms: {ratio:.2f} times as fast"
            targets.report(scene, figure, "no slower", ratio * _NOISE >= 1)
    targets.end()


if __name__ == "__main__" and len(sys.argv) < 2:
    serve()
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(sys.argv[1]).absolute()  # a folder that holds a checkout will do too
        if not tree.is_dir():
            (tree := Path(scratch, "tree")).mkdir()
            archive = subprocess.check_output(["git", "archive", sys.argv[1]])
            subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
        main(tree, Path(scratch))
