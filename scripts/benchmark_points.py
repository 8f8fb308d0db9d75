"""Times large point files from the command to the picture. Run it on an idle machine:

    xvfb-run -a python -m scripts.benchmark_points [--points 20M] [--gigabytes 2] [--keep FOLDER]

It writes a coloured scan as LAZ, binary PLY and CSV, and a LAMMPS dump: 3.3 GB in all. Each command
runs in a new process, so its start-up counts. The libraries are timed on their reading alone.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import laspy
import numpy as np

from scripts.targets import Targets
from viewer.base.arrays import Array
from viewer.base.values import parse_count

_RECORD = np.dtype(
    [*((axis, "<f4") for axis in "xyz"), *((c, "u1") for c in ("red", "green", "blue"))]
)
_BLOCK = 1_000_000  # points
_ATOMS = 100_000  # in a frame of the dump

_KINETOSCOPE = "from viewer.cli.main import main; main()"
_FIRST_POINTS = """
import os
from viewer.cli.main import main
from viewer.window.application import Application

def frame(app, draw=Application.frame):
    result, tile = draw(app), app.workspace.active
    if tile.is_on_show and tile.frame.in_use.get("points"):
        os._exit(0)
    return result

Application.frame = frame
main()
"""
_FRAMES = """
import sys, time, viewer
frames = viewer.load_points(sys.argv[1])
times = []
for number in range(-1, 8):
    began = time.process_time()
    frames[number * 7919 % len(frames)]
    times.append(time.process_time() - began)
# getrusage would give the parent's peak, if that were higher.
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(sorted(times)[4], int(peak) * 1024)
"""


def _scan(count: int, first: int) -> Array:
    """A block of rolling ground, flown in lines a kilometre long."""
    rows, random = np.empty(min(_BLOCK, count - first), _RECORD), np.random.default_rng(first)
    line, along = np.divmod(np.arange(first, first + len(rows)), side := int(count**0.5))
    x, y = (np.array([along, line]) + random.random((2, len(rows)))) * 999 / (side + 1)
    rise = np.sin(x / 90) * np.cos(y / 130)
    rows["x"], rows["y"], rows["z"] = np.round([x, y, 50 + 40 * rise + random.random(len(rows))], 2)
    for name, middle in (("red", 130), ("green", 150), ("blue", 100)):
        rows[name] = middle + 60 * rise + random.integers(0, 20, len(rows))
    return rows


def _as_text(rows: Array) -> bytes:
    """Digit by digit, as `savetxt` would take minutes. Leading zeros are left out."""
    columns = []
    for name in _RECORD.names or ():
        hundredths = np.rint(rows[name] * 100.0).astype("i4")
        digits = [hundredths // 10**power % 10 + ord("0") for power in range(5)]
        digits[3:] = [digits[power] * (hundredths >= 10**power) for power in (3, 4)]
        columns += digits[:1:-1] + ([ord("."), digits[1], digits[0]] if name in "xyz" else [])
        columns.append(ord("\n" if name == "blue" else ","))
    letters = np.stack(np.broadcast_arrays(*columns), axis=1, dtype="u1", casting="unsafe")
    return letters[letters > 0].tobytes()


def _write_scans(folder: Path, count: int) -> None:
    header = laspy.LasHeader(point_format=3)
    header.scales, header.offsets = np.full(3, 0.01), np.array([500_000, 5_000_000, 0])
    with (
        laspy.open(folder / "scan.laz", "w", header=header) as laz,
        (folder / "scan.ply").open("wb") as ply,
        (folder / "scan.csv").open("wb") as csv,
    ):
        names = _RECORD.names or ()
        fields = "".join(f"property {'float' if n in 'xyz' else 'uchar'} {n}\n" for n in names)
        ply.write(f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n".encode())
        ply.write(f"{fields}end_header\n".encode())
        csv.write(f"{','.join(names)}\n".encode())
        for first in range(0, count, _BLOCK):
            rows = _scan(count, first)
            block = laspy.ScaleAwarePointRecord.zeros(len(rows), header=header)
            for name in names:
                is_axis = name in "xyz"
                block[name.upper() if is_axis else name] = np.rint(
                    rows[name] * (100.0 if is_axis else 257.0)
                )
            block["gps_time"] = np.arange(first, first + len(rows)) * 1e-5
            laz.write_points(block)
            ply.write(rows.tobytes())
            csv.write(_as_text(rows))


def _write_dump(path: Path, size: float) -> None:
    places = np.random.default_rng(0).uniform(0, 99, (_ATOMS, 3)).tolist()
    atoms = "".join(f"{n} {n % 3} {x:g} {y:g} {z:g}\n" for n, (x, y, z) in enumerate(places))
    bounds = "ITEM: BOX BOUNDS pp pp pp\n" + "0 99\n" * 3
    head = (
        f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{_ATOMS}\n{bounds}ITEM: ATOMS id type x y z\n"
    )
    frame = (head + atoms).encode()
    with path.open("wb") as file:
        file.writelines(frame for _ in range(int(size // len(frame)) + 1))


def _run(code: str, *arguments: object) -> tuple[float, float]:
    """The seconds that a new process takes, and the most bytes that it holds."""
    began = time.perf_counter()
    command = [sys.executable, "-c", code, *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss * 1024


def _seconds_to_read(statement: str, path: Path) -> float:
    """In a process of its own, or what it holds would be counted against the next command."""
    code = (
        "import sys, time, laspy, numpy; path = sys.argv[1]; began = time.perf_counter(); "
        f"{statement}; print(time.perf_counter() - began)"
    )
    return float(subprocess.check_output([sys.executable, "-c", code, path]))


def _race_scans(targets: Targets, folder: Path, count: int) -> None:
    start = (folder / "scan.ply").stat().st_size - count * _RECORD.itemsize
    peers = {
        "laz": ("laspy", "laspy.read(path)"),
        "ply": ("fromfile", f"numpy.fromfile(path, {_RECORD.descr}, offset={start})"),
        "csv": ("loadtxt", "numpy.loadtxt(path, delimiter=',', skiprows=1)"),
    }
    _run(_KINETOSCOPE, "render", folder / "scan.ply", "-o", folder / "ply.png")  # which compiles
    for kind, (peer, statement) in peers.items():
        path, name = folder / f"scan.{kind}", kind.upper()
        read = _seconds_to_read(statement, path)
        whole, memory = _run(_KINETOSCOPE, "render", path, "-o", folder / f"{kind}.png")
        most = 1.3 * read + 3
        figure = f"{whole:.1f} s, and {peer} reads it in {read:.1f}"
        targets.report(f"The whole picture of {name}", figure, f"{most:.1f} s", whole <= most)
        first, _ = _run(_FIRST_POINTS, path)
        targets.report(f"The first points of {name}", f"{first:.1f} s", "3 s", first < 3)
        each = memory / count
        targets.report(f"Peak memory for {name}", f"{each:.0f} bytes a point", "48", each < 48)


def _count_uploads(targets: Targets, path: Path) -> None:
    import viewer
    from viewer.export.stills import frame_of
    from viewer.gl.surface import off_screen

    scene = viewer.points(path, colour="z", points=1_000_000, draw="sprites")
    with off_screen((320, 180)) as surface:

        def sent() -> int:
            before = surface.renderer.device.uploaded_bytes
            surface.renderer.draw(frame_of(scene, surface), surface.framebuffer)
            return surface.renderer.device.uploaded_bytes - before

        first = sent()
        scene.change(ramp="viridis", low=30, high=60, slab="x", slab_width=50)
        again = sent()
    figure = f"{again:,} bytes, after {first:,} at first"
    targets.report(
        "Sent for a new ramp, ends and slab", figure, "No positions", again < first / 100
    )


def _race_frames(targets: Targets, folder: Path) -> None:
    def measure(name: str) -> list[float]:
        command = [sys.executable, "-c", _FRAMES, str(folder / name)]
        return list(map(float, subprocess.check_output(command).split()))

    turns = [(measure("short.dump"), measure("long.dump")) for _ in range(3)]
    (alone, least), (among, memory) = np.median(turns, axis=0)
    size = (folder / "long.dump").stat().st_size / 1e9
    figure = f"{1e3 * among:.0f} ms, against {1e3 * alone:.0f} in one of 40 MB"
    targets.report(f"A frame of a dump of {size:.1f} GB", figure, "The same", among < 1.3 * alone)
    figure = f"{memory / 1e6:.0f} MB, against {least / 1e6:.0f}"
    targets.report("Peak memory for it", figure, "The same", memory < least + 20e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=parse_count, default="20M")
    parser.add_argument("--gigabytes", type=float, default=2)
    parser.add_argument("--keep", type=Path, help="a folder for the files, which later runs reuse")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)) / f"{given.points}-{given.gigabytes:g}"
        if not (folder / "short.dump").exists():
            folder.mkdir(parents=True, exist_ok=True)
            _write_scans(folder, given.points)
            _write_dump(folder / "long.dump", given.gigabytes * 1e9)
            _write_dump(folder / "short.dump", 40e6)
        targets = Targets()
        _race_scans(targets, folder, given.points)
        _race_frames(targets, folder)
        _count_uploads(targets, folder / "scan.ply")
    targets.end()


if __name__ == "__main__":
    main()
