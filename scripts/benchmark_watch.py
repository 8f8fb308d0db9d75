"""What watching costs a loop, and a million points in a notebook beside pygfx's canvas.

Run it from the checkout, on an idle machine: xvfb-run -a python -m scripts.benchmark_watch

pygfx is installed into .venv-peers, or the folder that PEERS names, and is a kernel of the same
JupyterLab. It needs a Vulkan driver, which on Debian is mesa-vulkan-drivers.
"""

import json
import os
import subprocess
import tempfile
import time
import venv
from pathlib import Path

import numpy as np

import viewer
from scripts.jupyter_lab import Lab, jupyter_environment, until
from scripts.targets import Targets

_PEERS = Path(os.environ.get("PEERS", ".venv-peers")).absolute()
_COUNT = 1_000_000
_SECONDS = 9.0  # that each notebook is watched for
_FLIP_SECONDS = 3.0  # between changes of colour, whose arrival in the browser is timed

# Both get the same points and the same step, and change every point's colour by the clock.
_LOOP = f"""
import time, numpy as np
positions = np.random.default_rng(0).normal(0, 0.3, ({_COUNT}, 3)).astype("f4")
velocities = (0.001 * np.cross([0, 1, 0], positions)).astype("f4")
phases = np.zeros({_COUNT}, "f4"), np.ones({_COUNT}, "f4")
def step():
    np.add(positions, velocities, out=positions)
    return int(time.time() / {_FLIP_SECONDS}) % 2
"""
_OURS = """
import viewer
looks = dict(colour="phase", ramp="#ff0000,#0000ff", low=0, high=1, size=2)
with viewer.watch(**looks) as view:
    while True:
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
_RECORD = """picture => {
    window.seen = [];
    const probe = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
    picture.addEventListener("load", () => {
        const now = Date.now() / 1000, x = picture.naturalWidth / 2, y = picture.naturalHeight / 2;
        probe.drawImage(picture, x - 4, y - 4, 8, 8, 0, 0, 1, 1);
        const [red, , blue] = probe.getImageData(0, 0, 1, 1).data;
        if (Math.max(red, blue) > 100) seen.push([now, Number(blue > red)]);
    });
}"""


def _time_updates(targets: Targets) -> None:
    positions = np.random.default_rng(0).normal(size=(_COUNT, 3)).astype("f4")
    speeds, spare = positions[:, 0].copy(), np.ones(4 * _COUNT, "f4")
    updates, copies = [], []
    view = viewer.watch(colour="speed")
    deadline = time.perf_counter() + 8
    while (began := time.perf_counter()) < deadline:
        view.update(positions, speed=speeds)
        updates.append(time.perf_counter() - began)
        positions *= 1.0  # a step, which leaves the processor's cache cold
        if len(updates) % 50 == 0:
            began = time.perf_counter()
            spare[: 3 * _COUNT], spare[3 * _COUNT :] = positions.ravel(), speeds
            copies.append(time.perf_counter() - began)
    view.close()
    times, copy = np.array(updates), float(np.median(copies))
    held, sent = (float(np.median(times[each])) for each in (times < copy / 2, times >= copy / 2))
    targets.report("An update that is held back", f"{held * 1e6:.0f} µs", "under 50", held < 50e-6)
    figure = f"{sent * 1e3:.1f} ms, against {copy * 1e3:.1f} for a copy"
    targets.report("An update that is sent", figure, "under 1.5 copies", sent < 1.5 * copy)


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


def _rate_and_delay(lab: Lab, code: str, kernel: str) -> tuple[float, float]:
    """Pictures a second in the browser, and seconds from a change in the kernel to its picture."""
    lab.open(f"{kernel}.ipynb", _LOOP + code, kernel=kernel)
    lab.run(0)
    lab.canvas(0).element.evaluate(_RECORD)
    until(lambda: lab.page.evaluate("seen.length") > 3)
    lab.page.evaluate("seen = []")
    lab.page.wait_for_timeout(1000 * _SECONDS)
    times, phases = np.transpose(lab.page.evaluate("seen"))
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    arrivals = np.flatnonzero(np.diff(phases)) + 1
    delays = (times[arrivals] - phases[arrivals] * _FLIP_SECONDS) % (2 * _FLIP_SECONDS)
    return (len(times) - 1) / (times[-1] - times[0]), float(np.mean(delays))


def main() -> None:
    targets = Targets()
    _time_updates(targets)
    os.environ.pop("DISPLAY", None)  # a notebook's server has none
    with tempfile.TemporaryDirectory() as folder:
        _install_peer(Path(folder))
        with Lab(Path(folder)) as lab:
            rate, delay = _rate_and_delay(lab, _OURS, "python3")
            their_rate, their_delay = _rate_and_delay(lab, _PYGFX, "peers")
    figure = f"{rate:.1f}, against {their_rate:.1f} for pygfx"
    targets.report("Pictures a second in a notebook", figure, "more", rate > their_rate)
    figure = f"{delay * 1e3:.0f} ms, against {their_delay * 1e3:.0f} for pygfx"
    targets.report("From a step to its picture", figure, "less", delay < their_delay)
    targets.end()


if __name__ == "__main__":
    main()
