"""What is made in `pose` is saved as it was made, and is never lost."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import viewer
from tests.support.editing import EditorUser
from tests.support.scenes import bits, run
from viewer.chains import load_skeleton
from viewer.runtime.recording import Recording
from viewer.runtime.scene_file import write_scene_file
from viewer.scenes.catalogue import open_source
from viewer.scenes.chains.pose import cards
from viewer.scenes.chains.pose.scene import Pose
from viewer.scenes.chains.pose.session import Session

MINE = """\
# Measured on the bench.
format = 1
name = "gripper"

[[bone]]
name = "arm"
length = 0.40  # to the pin
angle = 90
limits = [20, 160]

# The short one
[[bone]]
name = "hand"
length = 0.2
"""


class User(EditorUser):
    def __init__(self, source="mine.toml"):
        super().__init__(open_source(source))

    @property
    def state(self):
        return self.simulation.state

    @property
    def widgets(self):
        return cards.lay_out(Session.of(self.state), self.state, self.screen)

    def joint(self, name):
        return complex(*self.state["joints"][self.scene.skeleton.names.index(name)])

    def type_in(self, column, bone, text):
        (cell,) = [each for each in self.widgets if each.command == f"type {column} {bone}"]
        self.click(self.screen.from_cards((cell.low + cell.high) / 2))
        self.enter(text)

    def leave_alone(self, ticks):
        self.playback.steer(None)
        self.playback.run_to(self.scene.tick + ticks)


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text(MINE)
    return User()


def test_typed_figures_are_saved_over_the_file_with_its_name_and_comments(user):
    user.type_in("name", 2, "claw")
    user.type_in("length", 1, "0,45")
    user.type_in("high", 1, "80°")
    user.key("CTRL+S", "ENTER")
    expected = MINE.replace("0.40", "0.45").replace("= 90", "= 80").replace("160", "80")
    expected = expected.replace("hand", "claw")
    assert Path("mine.toml").read_text() == expected
    user.type_in("angle", 2, "-30")
    user.key("CTRL+S")
    assert np.degrees(load_skeleton("mine.toml").angles[2]) == pytest.approx(-30)
    assert [path.read_text() for path in Path().glob("*before*")] == [MINE]


@pytest.mark.parametrize(
    ("column", "text", "words"),
    [
        ("name", "HAND", "is taken"),
        ("name", " ", "1 to 60"),
        ("length", "0", "a millionth"),
        ("length", "4 cm", "not a length"),
        ("angle", "10", "outside"),
        ("low", "170", "cannot pass"),
        ("low", "-300", "one turn"),
    ],
)
def test_a_refused_figure_stays_to_be_mended(user, column, text, words):
    user.type_in(column, 1, text)
    session = Session.of(user.state)
    assert (words in user.words, session.typed, session.is_saved) == (True, text, True)


def test_a_length_in_another_unit_is_kept_exactly_and_stays_on_the_stage(user):
    user.type_in("length", 1, "400")
    user.type_in("length", 2, "200")
    assert_allclose(user.scene.skeleton.joints, [(0, 0), (0, 400), (0, 600)], atol=1e-9)
    assert 0 < user.joint("hand").imag < 400


def test_the_sway_is_never_saved_and_the_pose_comes_back(user):
    user.type_in("angle", 2, "25")
    made = user.scene.state()["joints"]
    user.leave_alone(200)
    assert np.abs(user.state["joints"] - made).max() > 10
    assert_allclose(np.degrees(user.scene.skeleton.angles), [0, 90, 25])
    user.key("CTRL+S", "ENTER")
    assert_allclose(np.degrees(load_skeleton("mine.toml").angles), [0, 90, 25])
    user.wait(30)
    assert_array_equal(user.state["joints"], made)


def test_a_click_changes_nothing_so_esc_quits_at_once(user):
    user.click(user.joint("arm"), user.joint("hand"), 0j)
    user.tap("action")
    assert not user.requests.offer("ESCAPE")


def test_edits_survive_esc_a_restart_and_a_crash(user):
    user.drag(user.joint("hand"), user.joint("hand") + 40)
    user.type_in("name", 2, "claw")
    made = user.scene.skeleton
    user.key("ESCAPE")
    assert "keeps a draft" in user.words
    assert not user.requests.offer("ESCAPE")
    user.playback.restart()
    user.wait()
    assert "unsaved work" in user.words
    (later := User("pose")).push("Reopen it")
    assert (later.scene.skeleton.name, later.scene.skeleton.names) == ("gripper", made.names)
    assert_allclose(later.scene.skeleton.joints, made.joints, atol=1e-9)
    later.key("CTRL+S", *"mine", "ENTER", "ENTER")
    assert Path("mine.toml").read_text().startswith("# Measured")
    assert "unsaved work" not in User().words


def test_undo_and_redo_pass_through_the_same_skeletons(user):
    def present():
        return user.scene.skeleton.names, user.state["joints"].tolist()

    steps = [present()]
    for edit in ("add_bone", "remove", "add_bone"):
        user.point(user.joint("arm") + 50 + 9 * len(steps))
        user.tap(edit)
        steps.append(present())
    user.type_in("name", 3, "thumb")
    last = present()
    for step in reversed(steps):
        user.tap("undo")
        assert present() == step
    for step in (*steps[1:], last):
        user.push("Redo")
        assert present() == step


@pytest.mark.parametrize("handle", ["root", "left hip"])
def test_with_its_ankles_pinned_the_figure_crouches(user, handle):
    user = User("pose-figure")
    ankles = [user.joint(f"{side} shin") for side in ("left", "right")]
    for ankle in ankles:
        user.point(ankle)
        user.tap("action")
    start = user.joint(handle)
    user.point(start)
    user.hold("press")
    user.point(start - 30j)
    user.wait(30)
    assert abs(user.joint(handle) - (start - 30j)) < 0.1
    assert_allclose([user.joint("left shin"), user.joint("right shin")], ankles, atol=0.03)


def test_a_session_replays_to_the_same_bits_and_writes_nothing(user):
    user.leave_alone(20)
    user.type_in("length", 2, "0.3")
    user.key("CTRL+S", "ENTER")
    user.tap("obstacle")
    write_scene_file(Path("run.toml"), user.playback.recording())
    Path("mine.toml").unlink()
    assert bits(viewer.load("run.toml")) == bits(user.scene)
    assert not Path("mine.toml").exists()


def test_an_older_run_keeps_its_rules_when_saved_again_and_drops_them_at_a_restart(user):
    write_scene_file(path := Path("run.toml"), Recording.of(run(Pose(), 40)))
    path.write_text(path.read_text().replace("format = 3", "format = 2").replace("old_edits", "#"))
    old = User("run.toml")
    write_scene_file(path, old.playback.recording())
    assert viewer.load(path).settings.old_edits
    old.playback.restart()
    assert not old.scene.settings.old_edits
