"""What the manual says of vehicles, and the script that it points to."""

import json
import re
import tomllib
from pathlib import Path

import pytest

import viewer
from tests.scenes.vehicles.driver import hold
from viewer.vehicles.formats.level_files import read_site
from viewer.vehicles.formats.vehicle_files import VEHICLES

DOCS = Path(__file__).parents[2] / "docs"


def test_the_table_of_radii_is_what_the_command_gives(kinetoscope):
    row = r"^\| `(\S+)`.*? \| ([\d.]+) \| [\d.]+ \| ([\d.]+) \|"
    rows = re.findall(row, (DOCS / "sweep.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert len(rows) == 10
    for name, radius, inside in rows:
        out = kinetoscope("sweep", name, "--turn", 180, "--radius", radius, "--json", "-").out
        assert json.loads(out)["inside_radius_m"] == pytest.approx(float(inside), abs=0.0051)


def test_the_commands_on_the_page_of_swept_paths_run(kinetoscope, tmp_path):
    (tmp_path / "docs").symlink_to(DOCS)
    (text,) = re.findall(
        r"```sh\n(.*?)```", (DOCS / "sweep.md").read_text(encoding="utf-8"), re.DOTALL
    )
    outcomes = [kinetoscope(*line.split()[1:]) for line in text.replace("\\\n", "").splitlines()]
    assert [each.status for each in outcomes] == [0, 0, 0]
    assert "Passes the EU's ring" in outcomes[1].out
    assert "the first hit is lamp post" in outcomes[2].out


def test_the_example_files_work(tmp_path):
    pages = (DOCS / f"{kind}-files.md" for kind in ("vehicle", "site", "level"))
    vehicle, site, level = (
        re.findall(r"```toml\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)[0]
        for page in pages
    )
    assert VEHICLES.open(tomllib.loads(vehicle)).value.trailers[0].length == 3
    (tmp_path / "site.toml").write_text(site)
    assert len(read_site(tmp_path / "site.toml").obstacles) == 2
    scene = viewer.create("park", level=tomllib.loads(level))
    (event,) = hold(scene, 170, "up") + hold(scene, 90)
    assert event.details["bumps"] == 0
