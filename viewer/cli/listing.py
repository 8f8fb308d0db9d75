"""kinetoscope list"""

import json
from typing import Any

import click


@click.command("list")
@click.argument("scene", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON for a program to read.")
def command(scene: str | None, as_json: bool) -> None:
    """Show the scenes and presets, or the settings of SCENE."""
    listing = _catalogue() if scene is None else _settings(scene)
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
        with formatter.section("Settings"):
            formatter.write_dl([_describe(setting) for setting in listing["settings"]])
    click.echo(formatter.getvalue(), nl=False)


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


def _settings(source: str) -> dict[str, Any]:
    from viewer.scenes.catalogue import open_source

    recording = open_source(source)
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
    return {"scene": about.name, "summary": about.summary, "settings": settings}


def _describe(setting: dict[str, Any]) -> tuple[str, str]:
    from viewer.scene.settings import Declaration

    restarts = "; restarts the scene" if setting["restart"] else ""
    assignment = f"{setting['name']}={Declaration.show(setting['default'])}"
    return assignment, f"{setting['help']} [{setting['allowed']}{restarts}]"
