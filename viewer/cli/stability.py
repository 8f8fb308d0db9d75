"""kinetoscope stability"""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from viewer.base.errors import printable
from viewer.cli.outputs import check_outputs, report

if TYPE_CHECKING:
    from viewer.vehicles.dynamics.report import Report


@click.command("stability", short_help="Find the speed at which a rig starts to sway.")
@click.argument("vehicle")
@click.option("--json", "figures", metavar="FILE|-", help="The figures as JSON; - prints them.")
@click.option("--plot", metavar="FILE", help="Damping against speed: .png, .svg or .pdf.")
def command(vehicle: str, figures: str | None, plot: str | None) -> None:
    """Find the speed above which VEHICLE, a built-in rig or a vehicle file, sways or spins."""
    from viewer.export.charts import check_figure_path
    from viewer.vehicles.dynamics.chassis import CAUTION
    from viewer.vehicles.dynamics.report import Report
    from viewer.vehicles.formats.vehicle_files import VEHICLES, has_masses

    if plot is not None:
        check_figure_path(Path(plot))
    check_outputs([figures, plot])
    document = VEHICLES.open(vehicle)
    found = Report.of(document.name, document.value, has_masses(document.table))

    rows = (f"  {name:<16}{value}" for name, value in found.rows())
    remarks = (textwrap.fill(each, 80) for each in (*found.warnings, CAUTION))
    report([found.name, *rows, *remarks], found.figures(), figures)
    if plot is not None:
        _write_plot(Path(plot), found)
        click.echo(f"Wrote {printable(plot)}", err=True)


def _write_plot(path: Path, found: "Report") -> None:
    from viewer.base.units import KM_H
    from viewer.draw import palette
    from viewer.export.charts import Curve, Rule, write_chart
    from viewer.vehicles.dynamics.chassis import CAUTION
    from viewer.vehicles.dynamics.report import road_speed

    speeds, damping = found.damping()
    rules = [Rule("y", 0, "Below this line a disturbance grows")]
    if found.onset:
        label = f"{found.onset.kind} from {road_speed(found.onset.speed)}".capitalize()
        rules.append(Rule("x", KM_H * found.onset.speed, label))
    write_chart(
        path,
        [Curve("The least damped mode", palette.VEHICLES, KM_H * speeds, 100 * damping)],
        titles=(f"{printable(found.name)}: damping against speed", CAUTION),
        axes=("Speed, km/h", "Damping ratio, %"),
        rules=rules,
    )
