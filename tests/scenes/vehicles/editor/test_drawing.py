"""Drawing, moving, turning, sizing and deleting, checked in the level's own figures."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import viewer
from tests.scenes.vehicles.editor.user import User
from tests.support.scenes import run
from viewer.base.errors import InputError
from viewer.scenes.editing import history
from viewer.scenes.vehicles.editor.lengths import parse_length
from viewer.scenes.vehicles.editor.session import Session
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.vehicle_files import VEHICLES


def box(centre, length, width, heading=0, look="wall"):
    return {"look": look, "centre": centre, "length": length, "width": width, "heading": heading}


def test_a_wall_snaps_to_the_grid_and_stays_level(user):
    user.push("Wall")
    user.drag(-4.02 + 1.03j, 2.01 + 1.2j)
    assert user.table["box"] == [box([-1, 1], 6, 0.2)]
    assert (user.session.tool, user.session.selected) == ("move", "box 0")


def test_shift_and_the_guides_switch_each_stop_the_snapping(user):
    user.hold("free")
    user.tap("post")
    user.click(1.03 + 2.04j)
    user.let_go("free")
    user.playback.change({"guides": False})
    user.tap("post")
    user.click(3.03 + 2.04j)
    assert [each["centre"] for each in user.table["post"]] == [[1.03, 2.04], [3.03, 2.04]]


def test_walls_are_chained_with_typed_lengths_and_taken_back_one_at_a_time(user):
    user.tap("wall")
    user.click(-6 + 0j)
    user.point(-3 + 0.1j)
    user.enter("4,25")
    user.point(-1.7 + 3j)
    user.enter("200 cm")
    user.click(3 + 5j)
    user.tap("undo")
    user.key("ESCAPE")
    assert user.table["box"] == [box([-3.875, 0], 4.25, 0.2), box([-1.75, 1], 2, 0.2, 90)]


def test_an_area_is_dragged_out_or_clicked_round_and_may_not_cross_itself(user):
    user.tap("building")
    user.drag(-8 + 6j, -3 + 2j)
    user.tap("lawn")
    user.click(0j, 3 + 0j, 3j, 3 + 3j, 0j)
    assert "crosses itself" in user.words
    user.click(0j)
    assert user.table["box"] == [box([-5.5, 4], 5, 4, look="building")]
    assert user.table["polygon"] == [{"look": "grass", "points": [[0, 0], [3, 0], [0, 3]]}]


def test_a_box_is_moved_sized_from_its_far_corner_turned_copied_and_deleted(user):
    user.tap("building")
    user.drag(-8 + 0j, -4 + 2j)
    user.drag(-6 + 1j, -5 + 3j)
    user.drag(user.grip("edge 0"), -1 + 5j)
    assert user.table["box"] == [box([-4, 3.5], 6, 3, look="building")]
    user.drag(user.grip("turn"), -4.1 + 8j)
    assert user.table["box"][0]["heading"] == 90
    user.push("Copy")
    user.push("water")
    user.click(-5 + 6j)
    user.tap("delete")
    assert [each["look"] for each in user.table["box"]] == ["water"]


def test_a_corner_is_added_moved_and_removed_and_a_typed_side_keeps_a_rectangle_square(user):
    user.tap("lawn")
    user.click(-8 + 0j, -2 + 0j, -2 + 4j, -8 + 4j, -8 + 0j)
    user.click(user.figures["side 0"].tag)
    user.enter("7")
    square = [[-8, 0], [-1, 0], [-1, 4], [-8, 4]]
    assert user.table["polygon"][0]["points"] == square
    user.drag(user.grip("side 2"), -5 + 6j)
    assert user.table["polygon"][0]["points"] == [*square[:3], [-5, 6], square[3]]
    user.click(-5 + 6j)
    user.tap("delete")
    user.drag(-8 + 0j, 2 + 2j)
    assert user.table["polygon"][0]["points"] == square
    assert "crosses itself" in user.words


def test_the_gap_between_gateposts_is_shown_live_and_can_be_typed(user):
    for place in (-5 + 3j, -1 + 3j):
        user.tap("post")
        user.click(place)
    user.hold("press")
    user.point(-2 + 3j)
    assert user.figures["gap 0"].metres == pytest.approx(2.8)
    assert "2.8 m" in [label.text for label in user.look().labels]
    user.let_go("press")
    user.click(user.figures["gap 0"].tag)
    user.enter("8 ft 6")
    assert user.table["post"][1]["centre"] == pytest.approx([-4.8 + 2.5908, 3], abs=1e-3)


def test_the_tape_hooks_onto_edges():
    user = User(level="driveway")
    user.tap("tape")
    user.click(-2.5 + 12j, 2.38 + 12j)
    assert "4.8 m" in [label.text for label in user.look().labels]


def test_the_start_the_bay_and_the_exit_are_placed_and_aimed(user):
    user.tap("bay")
    user.drag(2 + 3j, -2 + 3.1j)
    user.tap("start")
    user.drag(-6 + 1j, -6 + 5j)
    user.tap("exit")
    user.click(-2 + 0j)
    level = LEVELS.open(user.save("a.toml")).value
    assert (*level.bay.centre, level.bay.heading) == pytest.approx((2, 3, math.pi))
    assert (level.position[0], level.heading) == pytest.approx((-6, math.pi / 2))
    assert level.exit.position - level.position == pytest.approx([4, -1])
    user.click(2 + 3j)
    user.tap("delete")
    assert "bay" in user.table


def test_a_blocked_start_and_a_small_bay_are_named(user):
    user.tap("tree")
    user.click(complex(*user.table["start"]["position"]))
    assert "At the start, the rig touches the tree." in user.words
    user.push("Vehicle")
    user.push("WB-40")
    assert "too small" in user.words
    user.click(complex(*user.table["bay"]["centre"]), complex(*user.table["bay"]["centre"]))
    user.push("Fit")
    assert "too small" not in user.words


@pytest.mark.parametrize("vehicle", ["car", "bucket-car", "WB-100T", "baggage-train"])
def test_a_blank_yard_suits_its_vehicle(user, vehicle):
    user.playback.change({"vehicle": vehicle})
    level = LEVELS.open(user.session.layout.whole_table).value
    assert level.vehicle == VEHICLES.open(vehicle)
    assert level.bay.has_room_for(level.vehicle.value)
    left, bottom, right, top = user.session.view
    for name in ("start", "bay"):
        x, y, far_x, far_y = user.session.layout.pieces[name].shape.geometry.bounds
        assert left < x < far_x < right and bottom < y < far_y < top


def test_a_held_arrow_is_one_step_to_undo_and_undoing_it_all_leaves_nothing_to_save(user):
    before = user.table
    user.tap("post")
    user.click(1 + 1j)
    user.hold("right")
    user.wait(27)
    user.let_go("right")
    assert user.table["post"][0]["centre"] == [1.2, 1]
    user.tap("undo")
    assert user.table["post"][0]["centre"] == [1, 1]
    user.push("Undo")
    assert (user.table, user.session.is_saved) == (before, True)
    user.tap("redo", "redo")
    assert user.table["post"][0]["centre"] == [1.2, 1]


@given(st.lists(st.text('ab\\"', max_size=6), min_size=1, max_size=6))
def test_the_history_retraces_any_texts(texts):
    steps = ""
    for before, after in zip(texts, texts[1:], strict=False):  # noqa: RUF007
        steps = history.recorded(steps, before, after)
    text = texts[-1]
    for earlier in reversed(texts[:-1]):
        steps, text = history.retraced(steps, text)
        assert text == earlier


@pytest.mark.parametrize(
    ("text", "metres"),
    [("4.5", 4.5), ("4,5 M", 4.5), (".5", 0.5), ("450cm", 4.5), ("10'", 3.048), ("1' 6\"", 0.4572)],
)
def test_lengths_are_read_as_people_type_them(text, metres):
    assert parse_length(text, "m") == pytest.approx(metres)


@pytest.mark.parametrize(
    "text", ["", "0", "-3", "1,200", "4 5", "1e9", "nan", "3 cubits", "9" * 999]
)
def test_a_doubtful_length_is_refused(text):
    with pytest.raises(InputError):
        parse_length(text, "m")


def test_the_demonstration_draws_a_level_and_gives_way_to_a_blank_yard():
    scene = run(viewer.create("editor"), 1100)
    shown = Session.of(scene.state())
    assert shown.layout.table["box"][1] == box([2.4, 8.5], 9, 0.2, -90)
    assert shown.is_saved
    scene.step(viewer.Controls(held="wall"))
    mine = Session.of(run(scene, 300).state())
    assert (mine.layout.is_blank, mine.tool, mine.undo) == (True, "wall", "")
