"""kinetoscope sweep"""

import gc
import math
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from viewer.base.errors import InputError, printable, quoted
from viewer.base.values import bounded, parse_number
from viewer.cli.options import drawing_options, route_options, speed_in
from viewer.cli.outputs import check_outputs, report

if TYPE_CHECKING:
    from viewer.base.documents import Document
    from viewer.export.swept_path.journeys import Journey
    from viewer.vehicles.model.rig import Rig
    from viewer.vehicles.model.sites import Site
    from viewer.vehicles.swept_path.paths import GivenPath
    from viewer.vehicles.swept_path.studies import Study
    from viewer.vehicles.swept_path.sweep import Sweep

_MOST_PRINTED = 200  # conflicts


@dataclass(frozen=True)
class _Request:
    vehicle: str | None
    turn: str | None
    radius: str | None
    outer_radius: str | None
    path: str | None
    follow: str | None
    layer: str | None
    run: str | None
    route: str | None
    site: str | None
    kerbs: tuple[str, ...]
    ignore: tuple[str, ...]
    area: tuple[str, ...]
    unit: str | None
    speed: str | None
    margin: str

    def __post_init__(self) -> None:
        routes = sum(each is not None for each in (self.turn, self.path, self.run, self.route))
        radii = sum(each is not None for each in (self.radius, self.outer_radius))
        if routes != 1 or radii != (self.turn is not None):
            raise InputError(
                "Give either --turn DEGREES with one of --radius and --outer-radius, or "
                "--path FILE, or --route LEVEL.toml, or --run RUN.toml."
            )
        if self.run is not None and self.vehicle is not None:
            raise InputError("A run holds its own vehicle. Leave VEHICLE out.")
        if self.run is None and self.route is None and self.vehicle is None:
            raise InputError("Give a VEHICLE: a built-in rig such as WB-62, or a vehicle file.")
        if self.follow is not None and self.path is None:
            raise InputError("--follow names the axle that follows a --path. Leave it out.")


@click.command("sweep", short_help="Find the room that a rig needs for a turn, a path or a run.")
@click.argument("vehicle", required=False)
@click.option("--turn", metavar="DEGREES", help="The turn's angle: positive left, negative right.")
@click.option("--radius", metavar="METRES", help="Of the arc that the front axle's centre follows.")
@click.option("--outer-radius", metavar="METRES", help="Or that of the outermost corner's arc.")
@click.option("--path", metavar="FILE", help="Or a path to follow: .csv, .dxf or .geojson.")
@click.option("--follow", metavar="front|rear|last", help="The axle on the path. [front]")
@click.option("--layer", metavar="NAME", help="The layer that holds the path, and is no obstacle.")
@click.option("--route", metavar="LEVEL.toml", help="Or the route that was drawn in a level.")
@click.option("--run", metavar="RUN.toml", help="Or a saved run or plan, with its own vehicle.")
@click.option("--site", metavar="FILE", help="Obstacles: .dxf, .geojson, or a site or level file.")
@drawing_options
@route_options
@click.option("--margin", metavar="METRES", default="0", help="The clearance that is needed. [0]")
@click.option(
    "-o",
    "--output",
    "outputs",
    metavar="FILE",
    multiple=True,
    help="A sheet to scale (.pdf, .svg, .png), or layers for CAD or GIS (.dxf, .geojson).",
)
@click.option("--json", "figures", metavar="FILE|-", help="The figures as JSON; - prints them.")
def command(outputs: tuple[str, ...], figures: str | None, paper: str, **options: Any) -> None:
    """Find the room that VEHICLE, a built-in rig or a vehicle file, needs, and what it hits."""
    request = _Request(**options)
    from viewer.export.swept_path.files import check_study_path, write_study
    from viewer.export.swept_path.sizes import paper_named
    from viewer.vehicles.formats.feature_files import uncollected
    from viewer.vehicles.swept_path.reports import figures_of

    size = paper_named(paper)
    for output in outputs:
        check_study_path(Path(output))
    check_outputs([*outputs, figures])
    with uncollected() if request.run is None else nullcontext():  # a replay makes much garbage
        study, vehicle = _study_for(request)
        gc.freeze()  # or the collector would search a large site again and again
    report(_lines_of(study), figures_of(study), figures)
    for note in (*study.doubts, *study.notes) if figures == "-" else ():
        click.echo(printable(note), err=True)
    for output in outputs:
        for written in write_study(Path(output), study, vehicle, size):
            click.echo(printable(f"Wrote {written}"), err=True)
    if study.sweep.problem:
        raise InputError(f"{study.vehicle} cannot follow it. {study.sweep.problem}")


def _study_for(request: _Request) -> "tuple[Study, Document[Rig]]":
    from viewer.vehicles.formats.sweep_inputs import area_file, read_inputs, with_areas
    from viewer.vehicles.formats.vehicle_files import VEHICLES
    from viewer.vehicles.swept_path.studies import LARGEST_MARGIN, doubt_about_unit, study_of
    from viewer.vehicles.swept_path.sweep import at_speed

    margin = bounded("--margin", request.margin, parse_number, 0, LARGEST_MARGIN)
    speed = speed_in(request.speed)
    if request.route is not None:
        return _study_of_route(request, request.route, margin, speed)
    journey = None if request.run is None else _journey_in(Path(request.run))
    path, file = (None if name is None else Path(name) for name in (request.path, request.site))
    if journey and journey.level and not file and area_file(request.area):
        study = _study_of_run(journey, None, margin, speed)
        assert study.site is not None
        bounded_site = with_areas(study.site, request.area, request.unit)
        return replace(study, site=bounded_site), journey.vehicle
    file = file or area_file(request.area)
    given, site = read_inputs(
        path, file, request.layer, request.kerbs, request.ignore, request.unit
    )
    if site is not None:
        site = with_areas(site, request.area, request.unit, file)
    elif request.area:
        raise InputError("--area names a layer of the --site, or a DXF or GeoJSON file.")
    vehicle = journey.vehicle if journey else VEHICLES.open(request.vehicle)
    if site is not None and (doubt := doubt_about_unit(site, vehicle.value)):
        raise InputError(f"{doubt} Give the unit that it was drawn in with --unit.")
    if journey:
        return _study_of_run(journey, site, margin, speed), vehicle
    if given:
        swept = _sweep_path(vehicle.value, given, request, speed)
    else:
        swept = _sweep_turn(vehicle.value, site, request)
    return study_of(vehicle.name, at_speed(swept, speed), site, margin), vehicle


def _study_of_run(journey: "Journey", site: "Site | None", margin: float, speed: float) -> "Study":
    from viewer.export.swept_path.journeys import study_of_journey
    from viewer.vehicles.swept_path.sweep import at_speed

    study = study_of_journey(journey, site, margin)
    return replace(study, sweep=at_speed(study.sweep, speed))


def _study_of_route(
    request: _Request, name: str, margin: float, speed: float
) -> "tuple[Study, Document[Rig]]":
    from viewer.vehicles.formats.level_files import open_level
    from viewer.vehicles.formats.sweep_inputs import area_file, with_areas
    from viewer.vehicles.formats.vehicle_files import VEHICLES
    from viewer.vehicles.parking.goals import study_as_drawn

    file = area_file(request.area)
    layers = {
        "kerbs": request.kerbs,
        "ignore": request.ignore,
        "area": None if file else request.area,
    }
    level = open_level(name, site=request.site, unit=request.unit, **layers).value
    if file:
        level = replace(
            level, site=with_areas(level.site, request.area, request.unit), has_area=True
        )
    vehicle = level.vehicle if request.vehicle is None else VEHICLES.open(request.vehicle)
    return study_as_drawn(level, vehicle.name, vehicle.value, margin, speed), vehicle


def _sweep_path(rig: "Rig", given: "GivenPath", request: _Request, speed: float) -> "Sweep":
    from viewer.vehicles.swept_path.following import follow
    from viewer.vehicles.swept_path.paths import path_route
    from viewer.vehicles.swept_path.routes import axle_named

    axle = (given.axle or "front") if request.follow is None else axle_named(request.follow)
    return follow(rig, path_route(rig, given, axle), speed)


def _sweep_turn(rig: "Rig", site: "Site | None", request: _Request) -> "Sweep":
    from viewer.vehicles.swept_path.following import follow
    from viewer.vehicles.swept_path.routes import LARGEST_RADIUS, LARGEST_TURN, Turn, turn_route
    from viewer.vehicles.swept_path.turns import sweep_within

    degrees = bounded("--turn", request.turn, parse_number, -LARGEST_TURN, LARGEST_TURN)
    if abs(degrees) < 1:
        raise InputError(
            f"--turn cannot be {quoted(request.turn)}. Turn a degree or more, either way."
        )
    if request.radius is None:
        outer = bounded("--outer-radius", request.outer_radius, parse_number, 0.05, LARGEST_RADIUS)
        swept = sweep_within(rig, math.radians(degrees), outer)
    else:
        radius = bounded("--radius", request.radius, parse_number, 0.05, LARGEST_RADIUS)
        swept = follow(rig, turn_route(rig, Turn(math.radians(degrees), radius)))
    if site is None:
        return swept
    notes = ("The turn is about the middle of the site.",) if site.coordinates.projection else ()
    return replace(swept, route=replace(swept.route, coordinates=site.coordinates, notes=notes))


def _journey_in(run: Path) -> "Journey":
    from viewer.export.swept_path.journeys import journey_in
    from viewer.scenes.catalogue import open_scene_file

    return journey_in(open_scene_file(run))


def _lines_of(study: "Study") -> Iterator[str | None]:
    from viewer.vehicles.model.sites import one_line
    from viewer.vehicles.swept_path import reports

    yield reports.title_of(study)
    yield from (f"  {name:<24}{value}" for name, value in reports.rows_of(study))
    yield from (reports.ring_verdict_of(study), reports.verdict_of(study))
    yield from reports.doubt_lines(study.doubts)
    for number, (conflict, *_) in enumerate(study.encounters[:_MOST_PRINTED], 1):
        place = f"{one_line(conflict.obstacle)} at {study.coordinates.describe(conflict.point)}"
        yield f"{number:>3}. {place}: {reports.account_of(conflict, study.sweep.rig)}"
    if (rest := len(study.encounters) - _MOST_PRINTED) > 0:
        yield f"     and {rest:,} more, which --json lists"
    yield reports.warning_for(study.sweep.rig)
    yield from study.notes
