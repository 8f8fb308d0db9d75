"""kinetoscope list"""

import json
from typing import Any

import click

from viewer.base.errors import printable
from viewer.cli.options import showing_reads


@click.command("list")
@click.argument("scene", required=False)
@click.argument("more", nargs=-1, metavar="[FILE]...")
@click.option("--json", "as_json", is_flag=True, help="Print JSON for a program to read.")
def command(scene: str | None, more: tuple[str, ...], as_json: bool) -> None:
    """Show the scenes and presets, or the settings of SCENE, or what a file of points holds."""
    listing = _catalogue() if scene is None else _settings(scene, more)
    if as_json:
        click.echo(json.dumps(listing, indent=2))
        return
    formatter = click.HelpFormatter(max_width=100)
    if scene is None:
        for section, entries in listing.items():
            with formatter.section(section.capitalize()):
                formatter.write_dl([(entry["name"], entry["summary"]) for entry in entries])
    else:
        formatter.write_text(f"{listing['scene']}: {listing['summary']}")
        if "data" in listing:
            _write_data(formatter, listing["data"])
        with formatter.section("Settings"):
            formatter.write_dl([_describe(setting) for setting in listing["settings"]])
    click.echo(printable(formatter.getvalue()), nl=False)


def _catalogue() -> dict[str, Any]:
    from viewer.scenes.catalogue import FAMILIES, presets

    return {
        "scenes": [
            {"name": scene.name, "family": family.name, "key": key, "summary": scene.summary}
            for key, family in enumerate(FAMILIES, start=1)
            for scene in family.sources
        ],
        "presets": [
            {"name": name, "scene": preset.scene, "summary": preset.summary}
            for name, preset in presets().items()
        ],
    }


def _settings(source: str, more: tuple[str, ...]) -> dict[str, Any]:
    from viewer.pointsets.sources import PointSource
    from viewer.pointsets.summary import summarise
    from viewer.scenes.catalogue import open_source

    data = {}
    with showing_reads():
        recording = open_source(source, more=more)
        if isinstance(recording.data, PointSource):
            film = recording.data.latest
            data["data"] = {"frames": len(film), **summarise(film.frame(0))}
    settings = []
    for name, declared in recording.source.offered.items():
        value = recording.settings.get(name, declared.default)
        settings.append(
            {
                "name": name,
                "type": declared.kind,
                "default": declared.show(value) if declared.shelf else declared.store(value),
                "low": declared.low,
                "high": declared.high,
                "choices": declared.choices,
                "allowed": declared.allowed,
                "unit": declared.unit,
                "restart": declared.restart,
                "help": declared.help,
            }
        )
    about = recording.source.description
    return {"scene": about.name, "summary": about.summary, **data, "settings": settings}


def _write_data(formatter: click.HelpFormatter, data: dict[str, Any]) -> None:
    rows = [("count", f"{data['count']:,}")]
    if missing := data["rows"] - data["count"]:
        rows.append(("no position", f"{missing:,}"))
    for axis, low, high in zip("xyz", data["low"] or (), data["high"] or (), strict=False):
        rows.append((axis, f"{low} to {high}"))
    rows += [("drawn in", data["unit"])] if data["unit"] else []
    rows.append(("colours", "yes" if data["has_colours"] else "none"))
    with formatter.section("First frame" if data["frames"] > 1 else "Points"):
        formatter.write_dl(rows)
    if data["attributes"]:
        with formatter.section("Attributes"):
            formatter.write_dl([(name, _range(each)) for name, each in data["attributes"].items()])


def _range(about: dict[str, Any]) -> str:
    kind = f"{about['width']} × {about['type']}" if "width" in about else about["type"]
    if "counts" in about:
        listed = [f"{name} ({count:,})" for name, count in about["counts"].items()]
        if more := about["distinct"] - len(listed):
            listed.append(f"and {more:,} more")
        return f"{kind}: {', '.join(listed)}"
    if about["low"] is None:
        return f"{kind}, with no finite value"
    return f"{kind}, {'of length ' if 'width' in about else ''}{about['low']} to {about['high']}"


def _describe(setting: dict[str, Any]) -> tuple[str, str]:
    from viewer.scene.settings import Declaration

    restarts = "; restarts the scene" if setting["restart"] else ""
    assignment = f"{setting['name']}={Declaration.show(setting['default'])}"
    return assignment, f"{setting['help']} [{setting['allowed']}{restarts}]"
