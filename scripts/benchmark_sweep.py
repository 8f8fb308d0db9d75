"""Times `kinetoscope sweep` on large drawings. Run it from the checkout, on an idle machine:

    python -m scripts.benchmark_sweep [--million]

The site is a winding road of a kilometre, with lines, arcs, circles and polylines scattered beside
it and a few on it. Each command runs in a new process, so its start-up counts. `--million` adds
a drawing of that many entities and a path of twice as many points, which take four minutes more.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from ezdxf.filemanagement import new

from scripts.targets import Targets
from viewer.base.arrays import Array

_LENGTH = 1000  # metres
_KINETOSCOPE = "from viewer.cli.main import main; main()"
# At its fastest: the collector is off, as it is for us, and nothing is tidied away.
_EZDXF = "import gc, os, sys, ezdxf; gc.disable(); ezdxf.readfile(sys.argv[1]); os._exit(0)"


def road(x: Array) -> Array:
    return x + 25j * np.sin(x / 50)


def write_site(path: Path, count: int) -> None:
    random, document = np.random.default_rng(0), new(units=6)
    space = document.modelspace()
    aside = random.uniform(8, 200, count) * random.choice((-1, 1), count)
    aside[:50] = 0
    for index, place in enumerate(road(random.uniform(0, _LENGTH, count)) + 1j * aside):
        x, y = place.real, place.imag
        if (kind := index % 10) < 6:
            space.add_line((x, y), (x + 1.5, y + 0.5))
        elif kind < 8:
            space.add_lwpolyline([(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)], close=True)
        elif kind < 9:
            space.add_arc((x, y), 1, 0, 120)
        else:
            space.add_circle((x, y), 0.3)
    document.saveas(path)


def _used() -> float:
    return os.times().children_user + os.times().children_system


def _most_memory() -> float:
    """Gigabytes, of any command so far, as Linux counts them."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9


def _seconds(program: str, *arguments: object, runs: int = 2) -> float:
    """Of processor time, as the work is all on one thread. The best of `runs`."""
    times = []
    for _ in range(runs):
        start = _used()
        command = [sys.executable, "-c", program, *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True)
        times.append(_used() - start)
    return min(times)


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as name:
        folder, line = Path(name), road(np.arange(0.0, _LENGTH))
        path, small, large, found = (folder / f for f in ("a.csv", "a.dxf", "b.dxf", "a.json"))
        np.savetxt(path, np.column_stack([line.real, line.imag]), "%.3f", ",")
        write_site(small, 10_000)
        write_site(large, 100_000)
        sweep = ("sweep", "WB-62", "--path", path, "--json", found, "--margin", 0.5, "--site")
        few, many = (_seconds(_KINETOSCOPE, *sweep, site) for site in (small, large))
        conflicts = len(json.loads(found.read_text())["conflicts"])
        reading = _seconds(_EZDXF, large)
        drawn = _seconds(_KINETOSCOPE, *sweep, large, "-o", folder / "a.pdf")
        gigabytes = _most_memory()
        if is_tenfold := "--million" in sys.argv:
            write_site(large, 1_000_000)
            log, line = folder / "b.csv", road(np.linspace(0, 20 * _LENGTH, 1_999_999))
            np.savetxt(log, np.column_stack([line.real, line.imag]), "%.3f", ",")
            logged = _seconds(_KINETOSCOPE, "sweep", "WB-62", "--path", log, runs=1)
            print(f"A path of 2 million points: {logged:.0f} s, {_most_memory():.1f} GB")
            most = _seconds(_KINETOSCOPE, *sweep, large, runs=1)
    work = f"100,000 entities, 1 km, {conflicts} conflicts"
    targets.report(work, f"{many:.1f} s", "under 15 s", many < 15)
    targets.report("The same, with a PDF sheet", f"{drawn:.1f} s", "under 15 s", drawn < 15)
    share = reading / many
    targets.report("ezdxf's reading, as a share of it", f"{share:.0%}", "over 50%", share > 0.5)
    growth = many / few
    targets.report("Against 10,000 entities", f"{growth:.1f} times", "12 at most", growth <= 12)
    print(f"The most memory for 100,000 entities: {gigabytes:.2f} GB")
    if is_tenfold:
        figure = f"{most:.0f} s, {most / many:.1f} times, {_most_memory():.1f} GB"
        targets.report("A million, against 100,000", figure, "12 at most", most / many <= 12)
    targets.end()


if __name__ == "__main__":
    main()
