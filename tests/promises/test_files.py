"""Files as each release stored them. tests/vehicles/test_files.py reads the others here."""

import os
import shutil
from pathlib import Path

import pytest

import viewer
from tests.support.scenes import contest_of
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.scenes.catalogue import open_source
from viewer.stress.report import read_report
from viewer.window.workspace.scores import Scores

FOLDER = Path(__file__).parent


def test_a_saved_run_with_its_embedded_level_and_vehicle_still_parks():
    playback = Playback.of(open_source(str(FOLDER / "scene.toml")), Archive())
    events = [event for _ in range(playback.end) for event in playback.step()]
    assert [(event.name, event.details["level"]) for event in events] == [("parked", "Lane")]
    assert (playback.scene.tick, playback.scene.settings.guides) == (300, False)


def test_a_saved_stress_report_opens():
    report = read_report(FOLDER / "stress.json")
    (run,) = report.runs
    assert (report.size, report.settings["tint"]) == ((1280, 720), "#8fc2ff")
    assert (run.count, run.draw, run.frame_ms.p50) == (1000, "sprites", pytest.approx(4.686))


def test_a_saved_search_opens_with_its_range_and_warnings():
    report = read_report(FOLDER / "stress-search.json")
    assert (report.capacity, report.capacity_range) == ({"quads": 1350}, {"quads": (339, 1610)})
    assert (report.date[:10], len(report.warnings)) == ("2026-12-25", 2)
    assert min(run.draw_alone_ms for run in report.runs) == pytest.approx(6.3, abs=0.01)


def test_a_best_score_is_still_found_for_its_level():
    (data := Path(os.environ["XDG_DATA_HOME"], "kinetoscope")).mkdir()
    shutil.copy(FOLDER / "scores.toml", data)
    assert Scores().best(contest_of(viewer.create("park", level=FOLDER / "level.toml"))) == 977


def test_a_level_keeps_its_area_and_the_doubts_of_its_drawing():
    site = viewer.create("park", level=FOLDER / "level-3.toml").settings.level.value.site
    assert site.area.bounds == (-5, -4, 20, 4)
    assert [each.text for each in site.source.doubts] == ["gone.dxf names no unit."]


def test_a_level_keeps_its_waypoints():
    level = viewer.create("park", level=FOLDER / "level-3.toml").settings.level.value
    assert level.via == ((14, 0, 0), (5, None, -1))


def test_a_saved_report_of_the_three_methods_opens_with_its_uploads():
    runs = read_report(FOLDER / "stress-compute.json").runs
    uploads = {run.draw: run.uploaded_bytes for run in runs}
    assert uploads == {"sprites": 20_000, "compute": 20_000, "haze": 0}


def test_a_saved_view_of_points_keeps_its_filter_and_its_measurement():
    folder = FOLDER / "points-3"
    scene = viewer.load(folder / "view.toml", scene=viewer.points(folder / "grid.csv"))
    assert (scene.settings.where, scene.settings.high) == ("heat > 5", 30)
    assert scene.state()["picked"][:, 1].tolist() == [4, 5]
