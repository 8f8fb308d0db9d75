"""Saving loses nothing and surprises nobody, and unsaved work comes back."""

import json
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
import shapely
import tomlkit
from PIL import Image

import viewer
from tests.scenes.vehicles.editor.user import User
from tests.support.scenes import bits
from viewer.base.toml_writing import lines_of
from viewer.runtime.scene_file import write_scene_file
from viewer.scenes.catalogue import open_source
from viewer.scenes.vehicles.editor import cards, dimensions
from viewer.scenes.vehicles.editor.session import Session
from viewer.vehicles.formats.level_files import LEVEL_FORMAT, LEVELS
from viewer.vehicles.formats.level_writing import level_text

FEET = """
Name = 'Sam "Q" ✓'
unit = "FT"
vehicle = { wheelbase = 3.1, width = 2, front_overhang = 1, rear_overhang = 1, max_steer = 35 }
hint = "Mind the kerb"
polygon = [{ name = "bed", kerb = true, points = [[20000.1234567, 30], [20010, 30], [20010, 40]] }]
post = [{ name = "gate", look = "Cone", centre = ["20005", 10], radius = 1 }]
line = [{ points = [[19990, -20], [20040, -20]], kerb = true }]
start = { position = [20000, 0] }
bay = { centre = [20030, 0], length = 20, width = 10, tolerance = 2, holds = "ALL" }
exit = { position = [19990, 0], heading = 180 }
"""


def add_post(user, place=1 + 1j):
    user.tap("post")
    user.click(place)


def drafts():
    return User().session.offer


@pytest.mark.parametrize("name", LEVELS.names)
def test_a_built_in_level_is_written_as_it_was_read(name):
    level = LEVELS.open(name)
    again = LEVELS.open(tomllib.loads(level_text(level.table, Path())))
    assert again.table == level.table | {"format": LEVEL_FORMAT}


def test_an_edit_changes_only_its_own_keys_in_the_files_own_unit():
    Path("feet.toml").write_text(FEET, encoding="utf-8")
    user = User(level="feet.toml")
    user.drag(0.3048 * (5 + 10j), 0.3048 * (7 + 10j))
    user.push("Width")
    user.enter("3")
    expected = LEVELS.open("feet.toml").table | {"format": LEVEL_FORMAT}
    expected["post"][0] |= {"centre": [20007, 10], "radius": 1.5}
    assert user.save("out.toml") == expected


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_demonstration_is_kept_only_while_it_wins(is_kept):
    user = User(level="first-bay")
    add_post(user, -8 + 10j if is_kept else complex(*user.table["bay"]["centre"]))
    assert len(user.table["post"]) == len(LEVELS.open("first-bay").table["post"]) + 1
    assert ("run" in user.save("a.toml")) == is_kept
    assert ("no longer wins" in user.words) != is_kept


def test_a_drawing_stays_the_ground_and_new_pieces_land_on_its_map():
    ring = [[8.0001, 50.0001], [8.0002, 50.0001], [8.0002, 50.0002], [8.0001, 50.0001]]
    shed = {"type": "Polygon", "coordinates": [ring]}
    Path("map.geojson").write_text(
        json.dumps({"type": "Feature", "properties": {"name": "shed"}, "geometry": shed})
    )
    Path("mapped.toml").write_text(
        "format = 2\nsite = 'map.geojson'\nvehicle = 'car'\nstart = { position = [8, 50] }\n"
        "bay = { centre = [8.0002, 50], length = 6, width = 3 }"
    )
    user = User(level="mapped.toml")
    add_post(user, 5 + 4j)
    Path("levels").mkdir()
    saved = user.save("levels/a.toml")
    assert (saved["site"], saved["start"]) == ({"file": "../map.geojson"}, {"position": [8, 50]})
    assert saved["post"][0]["centre"] == pytest.approx([8 + 5 / 71_696, 50 + 4 / 111_229], abs=2e-8)

    before = LEVELS.open("levels/a.toml").value.site
    Path("map.geojson").unlink()
    after = LEVELS.open(user.save("b.toml")).value.site
    assert [each.name for each in after] == ["post 1", "shed"]
    assert shapely.hausdorff_distance(before.shapes, after.shapes).max() < 1e-4


def test_a_file_is_replaced_only_when_the_user_says_so_and_a_copy_is_kept(user):
    (theirs := Path("my-yard.toml")).write_text("# precious")
    add_post(user)
    user.key("CTRL+S", "ENTER")
    assert "already exists" in user.words
    user.key("ESCAPE")
    assert (theirs.read_text(), user.session.is_saved) == ("# precious", False)
    user.key("CTRL+S", "ENTER")
    user.push("Replace")
    assert [path.read_text() for path in Path().glob("*before*")] == ["# precious"]
    assert "kinetoscope plan" in user.words

    add_post(user, 2 + 2j)
    user.key("CTRL+S")
    assert len(LEVELS.open(theirs).value.site) == 2
    theirs.write_text("# edited elsewhere")
    user.key("CTRL+S")
    assert ("already exists" in user.words, theirs.read_text()) == (True, "# edited elsewhere")


COMMENTED = """\
# Measured with a tape, 3 May.
format = 1
Name = "Home"  # ours
vehicle = "car"
post = [
    # the gate
    { name = "left", centre = [0, 3], radius = 0.1 },  # leans
    { centre = [4, 4], radius = 0.5 },
    { name = "right", centre = [0, -3], radius = 0.10 },  # new
]

# From the road
[start]
position = [-8, 0]

[bay]  # by the door
centre = [8, 0]
length = 6
width = 3
"""


@pytest.mark.parametrize("by_way_of_a_draft", [False, True])
def test_a_level_saved_over_itself_keeps_its_name_and_comments(by_way_of_a_draft):
    Path("levels").mkdir()
    (path := Path("levels/a.toml")).write_text(COMMENTED)
    user = User(level=path)
    user.click(4 + 4j)
    user.tap("delete")
    user.drag(3j, 1 + 3j)
    if by_way_of_a_draft:
        (user := User()).push("Reopen it")
        user.key("CTRL+S", *str(path), "ENTER", "ENTER")
    else:
        user.key("CTRL+S", "ENTER")
    expected = COMMENTED.replace("    { centre = [4, 4], radius = 0.5 },\n", "")
    expected = expected.replace("[0, 3]", "[1, 3]").replace(
        "format = 1", f"format = {LEVEL_FORMAT}"
    )
    assert path.read_text() == expected


@pytest.mark.parametrize("has_home", [True, False])
def test_esc_promises_a_draft_only_if_it_has_written_one(has_home, user, monkeypatch):
    if not has_home:
        Path("a file").touch()
        for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            monkeypatch.setenv(name, str(Path("a file").absolute()))
    add_post(user)
    user.key("ESCAPE", "ESCAPE")
    assert ("keeps a draft" in user.words, "loses it" in user.words) == (has_home, not has_home)


def test_a_failed_save_says_why_and_keeps_the_name_to_mend(user):
    add_post(user)
    user.key("CTRL+S")
    user.enter("nowhere/a")
    assert "Choose a folder" in user.words
    assert (user.session.typed, user.session.is_saved) == ("nowhere/a", False)


def test_unsaved_work_is_offered_again_until_it_is_saved(user):
    add_post(user)
    work = user.table
    user.key("ESCAPE", "ESCAPE")
    assert "not saved" in user.words
    assert not user.requests.offer("ESCAPE")
    user.playback.restart()
    user.wait()
    assert user.table != work
    user.push("Reopen it")
    assert (user.table, user.session.is_saved) == (work | {"format": LEVEL_FORMAT}, False)
    assert drafts()
    user.save("a.toml")
    assert not drafts()


def test_work_that_a_draft_displaces_is_offered_in_its_turn(user):
    add_post(user)
    add_post(later := User(), 3 + 3j)
    for centre in ([1, 1], [3, 3]):
        later.push("Reopen it")
        assert later.table["post"][0]["centre"] == centre


def test_a_draft_goes_when_it_is_deleted_or_the_work_is_undone(user):
    add_post(user)
    user.tap("undo")
    assert not drafts()
    user.tap("redo")
    User().push("Delete it")
    assert not drafts()


def test_one_click_asks_for_the_level_in_park(user):
    add_post(user)
    user.push("Can I get in? Try it")
    ((name, details),) = user.events
    park = viewer.create(details["scene"], **details["settings"])
    assert (name, park.name) == ("open", "park")
    assert np.mean(park.settings.level.value.site[0].shape.bounds) == pytest.approx(1)


def test_a_vehicle_file_of_ones_own_goes_into_the_level(user):
    van = tomllib.loads(FEET)["vehicle"]
    Path("van.toml").write_text(lines_of(van))
    user.push("Vehicle")
    user.push("Your own vehicle file…")
    user.enter("van.toml")
    user.finish()
    assert user.save("a.toml")["vehicle"] == van


def test_the_next_level_keeps_its_own_vehicle(user):
    user.playback.change({"level": "dock"})
    assert user.session.layout.rig == LEVELS.open("dock").value.vehicle.value


def test_a_replay_ends_in_the_same_bits_and_writes_nothing(user, kinetoscope, tmp_path):
    add_post(user)
    user.playback.change({"vehicle": "boat-trailer"})
    user.save("a.toml")
    add_post(user, 2 + 2j)
    write_scene_file(Path("run.toml"), user.playback.recording())
    Path("a.toml").unlink()
    User().push("Delete it")

    assert bits(viewer.load("run.toml")) == bits(user.scene)
    assert kinetoscope("render", "run.toml", "-o", "a.png", "--size", "64x36").status == 0
    User(open_source("run.toml")).wait(user.scene.tick + 5)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "run.toml"]
    assert not drafts()


def test_the_stored_level_with_a_picture_opens_as_it_was_saved():
    path = Path(__file__).parents[3] / "promises/level-2-picture.toml"
    layout = User(level=path).session.layout
    assert (layout.box("picture").length, layout.box("picture").centre) == (30, 1 + 2j)
    stored = path.read_text().replace("format = 2", "format = 3")
    assert level_text(layout.whole_table, path.parent) == stored


def test_the_manuals_commands_work(kinetoscope):
    Path("docs").symlink_to(Path(__file__).parents[4] / "docs")
    page = Path("docs/editor.md").read_text(encoding="utf-8")
    for line in page.split("```")[1].splitlines()[1:]:
        arguments = line.partition("#")[0].split()[1:]
        assert kinetoscope("render", *arguments, "-o", "a.png", "--size", "64x36").status == 0


def test_a_run_replays_though_its_buttons_and_labels_have_moved(user, monkeypatch):
    user.push("Vehicle")
    user.push("car")
    user.push("Car")
    user.click(3 + 0j)
    user.click(user.figures["length"].tag)
    user.enter("6")
    assert user.table["box"][0]["length"] == 6
    write_scene_file(Path("run.toml"), user.playback.recording())

    monkeypatch.setattr(cards, "MARGIN", 90.0)
    monkeypatch.setattr(dimensions, "_OFFSET", 90.0)
    dimensions.dimensions_of.cache_clear()
    assert bits(viewer.load("run.toml")) == bits(user.scene)
    dimensions.dimensions_of.cache_clear()


def test_a_saved_run_names_no_folder_that_was_typed_and_still_replays(user, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (secret := tmp_path / "Ωmega jobs").mkdir()
    (secret / "van.toml").write_text(lines_of(tomllib.loads(FEET)["vehicle"]))
    Image.new("RGB", (30, 20)).save(secret / "plan.png")
    for buttons, path in (
        (["Vehicle", "Your own vehicle file…"], secret / "gone.toml"),
        (["Vehicle", "Your own vehicle file…"], secret / "van.toml"),
        (["Picture"], secret / "gone.png"),
        (["Picture"], "'~/Ωmega jobs/plan.png'"),
        (["Open", "A file…"], secret / "level.toml"),
        (["Save as"], secret / "nowhere/a"),
        (["Cancel", "Save as"], secret / "a"),
    ):
        for name in buttons:
            user.push(name)
        user.enter(str(path))
        user.finish()
    add_post(user)
    assert (user.table["vehicle"]["wheelbase"], "picture" in user.table) == (3.1, True)

    (run := tmp_path / "out/run.toml").parent.mkdir()
    write_scene_file(run, user.playback.recording())
    assert not re.search(f"Ω|u03a9|jobs|{tmp_path.name}", run.read_text(encoding="utf-8"))
    again, expected = Session.of(viewer.load(run).state()), user.table
    assert again.layout.table == expected | {
        "picture": expected["picture"] | {"file": str(run.with_name("plan.png"))}
    }


def test_a_run_of_format_2_finds_the_vehicle_whose_whole_path_was_typed():
    def answer(tick, name, value):
        return {"tick": tick, "answer": {"to": name, "value": json.dumps(value)}}

    inputs = [
        {"tick": 1, "pointer": [0, 0], "held": ["press"]},
        answer(1, "target", ["card", "type vehicle"]),
        answer(2, "keys", [*"/old/van.toml", "ENTER"]),
        answer(3, "vehicle /old/van.toml", {"table": tomllib.loads(FEET)["vehicle"]}),
    ]
    inputs.insert(3, {"tick": 2, "answer": {"to": "vehicle /old/van.toml"}})
    run = {"format": 2, "scene": "editor", "ticks": 5, "input": inputs}
    Path("run.toml").write_text(tomlkit.dumps(run))
    assert Session.of(viewer.load("run.toml").state()).layout.rig.wheelbase == 3.1
