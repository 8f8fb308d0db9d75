"""What watching costs a loop, and a million points in a notebook beside pygfx's canvas.

Run it from the checkout, on an idle machine: xvfb-run -a python -m scripts.benchmark_watch
With --updates it stops before the notebooks.

pygfx is installed into .venv-peers, or the folder that PEERS names, and is a kernel of the same
JupyterLab. It needs a Vulkan driver, which on Debian is mesa-vulkan-drivers.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

import viewer
from scripts.jupyter_lab import Lab, jupyter_environment, until
from scripts.targets import Targets

_PEERS = Path(os.environ.get("PEERS", ".venv-peers")).absolute()
_COUNT = 1_000_000
_SECONDS, _FLIPS = 6.0, 4  # that each notebook is watched for, at least

# Both get the same points and the same step. A file tells them to change every point's colour.
_LOOP = f"""
import os, time, numpy as np
positions = np.random.default_rng(0).normal(0, 0.3, ({_COUNT}, 3)).astype("f4")
velocities = (0.0002 * np.cross([0, 1, 0], positions)).astype("f4")
phases = np.zeros({_COUNT}, "f4"), np.ones({_COUNT}, "f4")
def step():
    positions[:] += velocities
    return int(os.path.exists("blue"))
"""
_OURS = """
import viewer
looks = dict(colour="phase", ramp="#ff0000,#0000ff", low=0, high=1, size=2)
with viewer.watch(**looks) as view:
    while not os.path.exists("stop"):
        phase = step()
        view.update(positions, phase=phases[phase])
        time.sleep(0.01)
"""
_PYGFX = """
import pygfx
from rendercanvas.jupyter import RenderCanvas
canvas = RenderCanvas(size=(960, 540), max_fps=60)
renderer = pygfx.renderers.WgpuRenderer(canvas, pixel_ratio=1, ppaa="none")
geometry = pygfx.Geometry(positions=positions)
material = pygfx.PointsMaterial(size=2, aa=False)
scene, camera = pygfx.Scene().add(pygfx.Points(geometry, material)), pygfx.PerspectiveCamera(30)
camera.show_object((0, 0, 0, 1.5), view_dir=(0, 0, -1))
def draw():
    material.color = ("#ff0000", "#0000ff")[step()]
    geometry.positions.update_full()
    renderer.render(scene, camera)
    canvas.request_draw()
canvas.request_draw(draw)
canvas
"""
# For each picture: when it came, its colour, and whether its footer warns that it was thinned.
_RECORD = """picture => {
    window.seen = [];
    const probe = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    const colourOf = (x, y, width, height) => {
        probe.drawImage(picture, x, y, width, height, 0, 0, 1, 1);
        return probe.getImageData(0, 0, 1, 1).data;
    };
    probe.imageSmoothingQuality = "high";
    picture.addEventListener("load", () => {
        const now = Date.now() / 1000, width = picture.naturalWidth, height = picture.naturalHeight;
        const [red, , blue] = colourOf(width / 2 - 8, height / 2 - 8, 16, 16);
        const footer = colourOf(width - 120, height - 30, 100, 8);
        if (Math.abs(red - blue) > 40) seen.push([now, +(blue > red), +(footer[0] > footer[2])]);
    });
}"""


def _time_updates(targets: Targets, library: str, wrap: Callable[[Any], Any]) -> None:
    positions = np.random.default_rng(0).normal(size=(_COUNT, 3)).astype("f4")
    speeds, spare = positions[:, 0].copy(), np.ones(4 * _COUNT, "f4")
    given, given_speeds = wrap(positions), wrap(speeds)  # in the same memory
    updates, copies = [], []
    view = viewer.watch(colour="speed")
    deadline = time.perf_counter() + 6
    while (began := time.perf_counter()) < deadline:
        view.update(given, speed=given_speeds)
        updates.append(time.perf_counter() - began)
        positions *= 1.0  # a step, which leaves the processor's cache cold
        if len(updates) % 50 == 0:
            began = time.perf_counter()
            spare[: 3 * _COUNT], spare[3 * _COUNT :] = positions.ravel(), speeds
            copies.append(time.perf_counter() - began)
    view.close()
    times, copy = np.array(updates), float(np.median(copies))
    held, sent = (float(np.median(times[each])) for each in (times < copy / 2, times >= copy / 2))
    work = f"An update of {library}'s arrays that is"
    targets.report(f"{work} held back", f"{held * 1e6:.0f} µs", "under 50", held < 50e-6)
    figure = f"{sent * 1e3:.1f} ms, against {copy * 1e3:.1f} for a copy"
    targets.report(f"{work} copied", figure, "under 1.5 copies", sent < 1.5 * copy)


def _install_peer(folder: Path) -> None:
    if not _PEERS.exists():
        venv.create(_PEERS, with_pip=True)
    packages = ("pygfx", "jupyter_rfb", "ipykernel", "simplejpeg")
    subprocess.run([_PEERS / "bin/pip", "install", "-q", *packages], check=True)
    spec = Path(jupyter_environment(folder)["JUPYTER_DATA_DIR"], "kernels/peers")
    spec.mkdir(parents=True)
    command = [str(_PEERS / "bin/python"), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    about = {"argv": command, "display_name": "peers", "language": "python"}
    (spec / "kernel.json").write_text(json.dumps(about))


def _rate_and_delay(lab: Lab, code: str, kernel: str) -> tuple[float, float, float]:
    """Pictures a second, seconds from a change to its picture, and the share that were thinned."""
    lab.open(f"{kernel}.ipynb", _LOOP + code, kernel=kernel)
    lab.run(0)
    lab.canvas(0).element.evaluate(_RECORD)
    until(lambda: lab.page.evaluate("seen.length") > 2)
    lab.page.evaluate("seen = seen.slice(-1)")
    blue, began = lab.folder / "blue", time.time()
    delays: list[float] = []
    while len(delays) < _FLIPS or time.time() < began + _SECONDS or blue.exists():
        time.sleep(random.uniform(0, min([*delays[-1:], 1])))  # out of step with the frames
        is_blue, flipped = not blue.exists(), time.time()
        (blue.touch if is_blue else blue.unlink)()
        arrival = f"seen.find(([time, blue]) => time > {flipped} && blue == {int(is_blue)})?.[0]"
        delays.append(lab.page.wait_for_function(arrival, polling=50).json_value() - flipped)
    times, _, thinned = np.transpose(lab.page.evaluate("seen"))
    (lab.folder / "stop").touch()
    until(lambda: not lab.is_running(0))
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    return (len(times) - 1) / (times[-1] - times[0]), statistics.mean(delays), thinned.mean()


def main() -> None:
    targets = Targets()
    _time_updates(targets, "NumPy", np.asarray)
    _time_updates(targets, "PyTorch", torch.from_numpy)
    if "--updates" in sys.argv:
        targets.end()
    os.environ.pop("DISPLAY", None)  # a notebook's server has none
    with tempfile.TemporaryDirectory() as folder:
        _install_peer(Path(folder))
        with Lab(Path(folder)) as lab:
            rate, delay, thinned = _rate_and_delay(lab, _OURS, "python3")
            their_rate, their_delay, _ = _rate_and_delay(lab, _PYGFX, "peers")
    figure = f"{rate:.1f}, against {their_rate:.1f} for pygfx"
    targets.report("Pictures a second in a notebook", figure, "more", rate > their_rate)
    figure = f"{delay * 1e3:.0f} ms, against {their_delay * 1e3:.0f} for pygfx"
    targets.report(
        "From a change in the kernel to its picture", figure, "less", delay < their_delay
    )
    targets.report("Pictures that left points out", f"{thinned:.0%}", "none", not thinned)
    targets.end()


if __name__ == "__main__":
    main()
