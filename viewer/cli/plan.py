"""kinetoscope plan"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from viewer.base import interrupts
from viewer.base.errors import InputError, printable
from viewer.base.kernels import compile_listeners
from viewer.base.values import bounded, parse_number
from viewer.cli.options import drawing_options, progress_bar, route_options, speed_in
from viewer.cli.outputs import check_outputs, report

if TYPE_CHECKING:
    from viewer.vehicles.parking.visits import Visit


@click.command("plan", short_help="Find how a rig can drive into a level's bay, and out again.")
@click.argument("level")
@click.option(
    "--vehicle", metavar="VEHICLE", help="A built-in rig or a vehicle file. [the level's]"
)
@click.option("--clearance", metavar="METRES", default="0", help="The room to keep all round. [0]")
@click.option("--effort", metavar="X", default="1", help="Scales how long it searches. [1]")
@click.option("--site", metavar="FILE", help="The level's ground: .dxf, .geojson or a site file.")
@drawing_options
@route_options
@click.option(
    "-o",
    "--output",
    "outputs",
    metavar="FILE",
    multiple=True,
    help="A run to watch (.toml), a sheet to scale (.pdf, .svg, .png), or .dxf or .geojson.",
)
@click.option("--json", "figures", metavar="FILE|-", help="The figures as JSON; - prints them.")
def command(
    level: str,
    vehicle: str | None,
    clearance: str,
    effort: str,
    site: str | None,
    kerbs: tuple[str, ...],
    ignore: tuple[str, ...],
    area: tuple[str, ...],
    unit: str | None,
    speed: str | None,
    paper: str,
    outputs: tuple[str, ...],
    figures: str | None,
) -> None:
    """Print the steps that park a rig on LEVEL, a built-in level or a level file."""
    from viewer.export.swept_path.sizes import paper_named
    from viewer.vehicles.formats.level_files import open_level
    from viewer.vehicles.formats.vehicle_files import VEHICLES
    from viewer.vehicles.parking.goals import known_ground, plan_in, plan_out, plan_route
    from viewer.vehicles.parking.visits import Visit
    from viewer.vehicles.planning.planner import EFFORTS, MOST_CLEARANCE

    room = bounded("--clearance", clearance, parse_number, 0, MOST_CLEARANCE)
    work = bounded("--effort", effort, parse_number, *EFFORTS)
    pace, size = speed_in(speed), paper_named(paper)
    paths = [Path(output) for output in outputs]
    for path in paths:
        _check_kind(path)
    check_outputs([*outputs, figures])
    document = open_level(level, site=site, unit=unit, kerbs=kerbs, ignore=ignore, area=area)
    yard = document.value
    driven = yard.vehicle if vehicle is None else VEHICLES.open(vehicle)

    rig, way_out = driven.value, None
    ground = replace(yard.site, area=known_ground(yard, rig))
    start = rig.start(position=yard.position, heading=yard.heading)
    with _progress("Finding the way in") as show:
        if yard.has_bay:
            way_in = plan_in(yard.bay, ground, rig, start, room, work, show, yard.via, pace)
        else:
            way_in = plan_route(yard, ground, rig, room, work, show, pace)
    if yard.exit:
        with _progress("Finding the way out") as show:
            way_out = plan_out(yard.bay, ground, rig, way_in, yard.exit, room, work, show, pace)
    visit = Visit(document, driven, way_in, way_out)
    report(visit.lines(), visit.figures(), figures)
    for path in paths:
        _write(path, visit, size)


def _check_kind(path: Path) -> None:
    if path.suffix.lower() != ".toml":
        from viewer.export.swept_path.files import SUFFIXES

        if path.suffix.lower() not in SUFFIXES:
            raise InputError(
                f"Cannot tell what to write to {path}. End its name in .toml for a run, "
                f"or for a drawing in one of {', '.join(SUFFIXES)}."
            )


@contextmanager
def _progress(title: str) -> Iterator[Callable[[float], None]]:
    with interrupts.deferred(), progress_bar() as bar:
        task = bar.add_task(title, total=1)
        compile_listeners.append(lambda: bar.update(task, description="Compiling, this once"))
        try:
            yield lambda share: bar.update(task, completed=share, description=title)
        finally:
            compile_listeners.pop()
        bar.update(task, completed=1, description=title)


def _write(path: Path, visit: "Visit", paper: str) -> None:
    if not visit.way_in.found:
        click.echo(printable(f"With no way in, {path} was not written."), err=True)
        return
    if path.suffix.lower() == ".toml":
        from viewer.export.planned_runs import run_of
        from viewer.runtime.scene_file import write_scene_file

        write_scene_file(path, run_of(visit))
        written = [path]
    else:
        from viewer.export.swept_path.files import write_study

        written = write_study(path, visit.study, visit.vehicle, paper)
    for each in written:
        click.echo(printable(f"Wrote {each}"), err=True)
