"""The planner on the TPCAP cases, the built-in levels and generated yards, against OMPL.

Run it from the checkout, on an idle machine: python -m scripts.benchmark_planning TPCAP_FOLDER

The folder holds Case1.csv to Case20.csv, from the Trajectory Planning Competition for Automated
Parking. Without it those rows are left out. OMPL is installed into .venv-ompl. Times are
the processor's: both planners use one thread.
"""

import json
import subprocess
import sys
import time
import venv
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from scripts.planning_problems import TPCAP_CAR, Case, generated_yard, tpcap_case
from scripts.targets import Targets
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import configuration_of, lock_of
from viewer.vehicles.parking.goals import plan_in
from viewer.vehicles.planning.planner import Plan, plan

_ENVIRONMENT = Path(".venv-ompl")
_PUBLISHED, _PUBLISHED_LENGTH = (0, 1, 2, 3, 4, 5, 8), 165.3  # cases 1 to 6 and 9, by a hybrid A*
# Their name, their trailers, how many of each, the share to solve, and the median seconds.
_YARDS = (("one trailer", (1,), 60, 0.95, 1), ("two or three trailers", (2, 3), 20, 0.8, 5))


def _timed(works: Iterable[Callable[[], Plan]]) -> tuple[list[Plan], list[float]]:
    plans, seconds = [], []
    for work in works:
        began = time.process_time()
        plans.append(work())
        seconds.append(time.process_time() - began)
    return plans, seconds


def _summary(plans: list[Plan], seconds: list[float]) -> str:
    found = [each for each in plans if each.found]
    return (
        f"{len(found)} of {len(plans)}; median {median(seconds):.2f} s, most {max(seconds):.2f} s; "
        f"{np.mean([each.reversals for each in found]):.1f} reversals a plan"
    )


def _ompl(cases: list[Case]) -> list[dict[str, float] | None]:
    python = _ENVIRONMENT / "bin/python"
    if not python.exists():
        venv.create(_ENVIRONMENT, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "ompl", "shapely"], check=True)
    shared = {"body": outline_of(TPCAP_CAR).corners[0].tolist(), "radius": 1 / lock_of(TPCAP_CAR)}
    tables = []
    for _, start, goal, obstacles in cases:
        origin = start.axles[0]
        ends = np.array([configuration_of(start), configuration_of(goal)]) - (*origin, 0)
        walls = [(each - origin).tolist() for each in obstacles]
        tables.append(shared | {"ends": ends.tolist(), "walls": walls})
    command = [str(python), "-m", "scripts.planning_peer"]
    return json.loads(subprocess.check_output(command, input=json.dumps(tables), text=True))


def _tpcap(targets: Targets, folder: Path) -> None:
    given = [tpcap_case(folder / f"Case{number}.csv") for number in range(1, 21)]
    ours: list[Plan] = []
    for name, cases in (
        ("TPCAP", given),
        ("TPCAP, mirrored", [case.mirrored() for case in given]),
        ("TPCAP, reversed", [case.reversed() for case in given]),
    ):
        plans, seconds = _timed(partial(plan, *case) for case in cases)
        ours, is_solved = ours or plans, all(each.found for each in plans)
        met = is_solved and median(seconds) <= 0.1 and max(seconds) <= 2
        targets.report(name, _summary(plans, seconds), "20; median 0.1 s, most 2 s", met)
        length = sum(plans[index].length for index in _PUBLISHED)
        met = is_solved and length < _PUBLISHED_LENGTH
        target = f"under {_PUBLISHED_LENGTH} m"
        targets.report(f"{name}, cases 1 to 6 and 9", f"{length:.1f} m", target, met)

    both = [(theirs, own) for theirs, own in zip(_ompl(given), ours, strict=True) if theirs]
    first, whole = (median(theirs[key] for theirs, _ in both) for key in ("first", "seconds"))
    figure = (
        f"{len(both)} of 20; median {first:.3f} s, or {whole:.2f} s simplified; "
        f"{sum(theirs['length'] for theirs, _ in both):.0f} m in all, "
        f"where ours are {sum(own.length for _, own in both):.0f} m"
    )
    met = len(both) < sum(each.found for each in ours)
    targets.report("OMPL on TPCAP", figure, "solves fewer", met)


def _park(name: str) -> Plan:
    level = LEVELS.open(name).value
    rig = level.vehicle.value
    start = rig.start(position=level.position, heading=level.heading)
    return plan_in(level.bay, level.site, rig, start)


def main(folder: Path | None) -> None:
    plan(*generated_yard(0, 1))  # compiles
    targets = Targets()
    if folder:
        _tpcap(targets, folder)
    plans, seconds = _timed(partial(_park, name) for name in LEVELS.names)
    met = all(each.found for each in plans) and max(seconds) <= 5
    targets.report("The built-in levels", _summary(plans, seconds), "8; most 5 s", met)
    for name, counts, each, share, limit in _YARDS:
        cases = (generated_yard(1000 + seed, count) for count in counts for seed in range(each))
        plans, seconds = _timed(partial(plan, *case) for case in cases)
        met = sum(found.found for found in plans) >= share * len(plans) and median(seconds) <= limit
        target = f"{share:.0%}; median {limit} s"
        targets.report(f"Yards, {name}", _summary(plans, seconds), target, met)
    targets.end()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
