"""Times the editor while a waypoint is dragged. Run it from the checkout, on an idle machine:

    python -m scripts.benchmark_route

The drawing is that of `benchmark_sweep`, with 10,000 entities, and the route is 200 m of its road.
A time is that of one tick and one frame's picture after the pointer has moved, in which the route,
its envelope, its conflicts and its verdict are all worked out again. OpenGL's part is left out.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from scripts.benchmark_sweep import road, write_site
from scripts.targets import Targets
from viewer import Controls, create
from viewer.scene.scene import simulation_of

_MOVES = 40
_MOST_SECONDS = 0.1


def _times(site: Path, vehicle: str) -> list[float]:
    places = road(np.linspace(0, 190, 8))
    via = [{"position": [each.real, each.imag]} for each in places[1:].tolist()]
    start = {"position": [0, 0], "heading": 27}
    scene = create(
        "editor", level={"vehicle": vehicle, "site": str(site), "start": start, "via": via}
    )
    simulation, times = simulation_of(scene), []
    camera = simulation.camera((0, 0, 1280, 720), 1)
    for move in range(-1, _MOVES + 5):
        place = places[4] + 1j * min(max(move, 0), 1) * (1.5 + 0.03 * move)
        held = ("press", "free") if move >= 0 else ()  # Shift, so that no move snaps to the last
        began = time.process_time()
        scene.step(Controls(pointer=(place.real, place.imag), held=held))
        simulation.frame(camera)
        times.append(time.process_time() - began)
    return times[-_MOVES:]


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        write_site(site := Path(folder, "site.dxf"), 10_000)
        for vehicle in ("refuse-lorry", "EU-artic", "WB-67D"):
            median, most = np.percentile(_times(site, vehicle), (50, 95))
            figure = f"median {median:.3f} s, 95% within {most:.3f} s"
            targets.report(vehicle, figure, f"{_MOST_SECONDS} s", bool(most < _MOST_SECONDS))
    targets.end()


if __name__ == "__main__":
    main()
