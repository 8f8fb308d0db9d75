"""Under random input the level stays one that opens, and every step can be undone and replayed.

Set EDITOR_SOAK_ROUNDS for a longer soak.
"""

import os
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
import shapely
from PIL import Image

import viewer
from scripts.manual import ROOT
from tests.scenes.vehicles.editor.user import User
from tests.support.scenes import bits
from viewer.draw.viewpoint import Viewpoint
from viewer.runtime.scene_file import write_scene_file
from viewer.scenes.vehicles.editor.input import KEYS
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.level_writing import level_text

ROUNDS = int(os.environ.get("EDITOR_SOAK_ROUNDS", 1))
STEPS = 40 if ROUNDS == 1 else 200
HIDDEN = ("message", "typed")
NAMES = sorted({*KEYS.values(), "up", "left", "press", "action"} - {"drive", "print"})
TEXTS = ("2.5", "0.001", "9999", "0", "45", 'é"', "a.png", "")
ELSEWHERE = ("open", "drive", "reopen", "type level", "print")


def act_at_random(user, random):
    def pick(choices):
        return choices[random.integers(len(choices))]

    def somewhere():
        left, bottom, right, top = user.screen.visible
        places = [complex(*random.uniform((left, bottom), (right, top)))] * 8 + [1e7 + 0j]
        if piece := user.session.piece:
            places += [*piece.shape.grips(user.screen).values(), piece.shape.centre]
            places += [each.tag for each in user.figures.values()]
        place = pick(places + list(user.session.points))
        return place if place.real < right - 250 * user.screen.point or place.real > right else 0j

    match random.integers(12):
        case 0 | 1 | 2:
            user.click(somewhere())
        case 3 | 4:
            user.drag(somewhere(), somewhere())
        case 5:
            user.tap(pick(NAMES))
        case 6:
            user.let_go(pick(sorted(user.held))) if user.held else user.hold(pick(NAMES))
        case 7 | 8:
            buttons = [w for w in user.widgets if w.command and not w.command.startswith(ELSEWHERE)]
            button = pick(buttons)
            user.click(user.screen.from_cards((button.low + button.high) / 2))
        case 9 | 10:
            for key in (*pick(TEXTS), pick(["ENTER"] * 4 + ["ESCAPE", "BACKSPACE", "CTRL+S"])):
                user.requests.offer(key)
            user.wait()
        case _:
            user.simulation.viewpoint = Viewpoint(zoom=pick([1, 1, 0.3, 5, 500]))
            if random.random() < 0.2:
                user.drop(Path("a.png"))
    if random.random() < 0.5:
        user.finish()
    user.look()


def open_at_random(seed):
    if seed % 3 == 0:
        return User(vehicle="car")
    if seed % 3 == 1:
        level = LEVELS.open("driveway").table
        del level["run"]  # which each save would play
        return User(level=level)
    user = User(level=shutil.copy(ROOT / "docs/examples/yard.dxf", "yard.dxf"))
    user.choose("layer kerb KERB")
    user.tap("route")
    user.click(20 + 5j)
    return user


def check_that_it_reopens(layout):
    """With every obstacle and waypoint in its place, measured from the start."""
    if abs(layout.pieces["start"].shape.position) > 1900 and "source" in layout.table:
        return  # it has left its drawing, and a save is refused
    saved = tomllib.loads(level_text(layout.whole_table, Path()))
    found = []
    for level in (LEVELS.open(table).value for table in (layout.whole_table, saved)):
        places = [(each.place.real, each.place.imag) for each in level.via] + [level.bay.centre]
        found.append([*shapely.get_coordinates(level.site.shapes), *places] - level.position)
    assert found[1] == pytest.approx(found[0], abs=1e-3)


def without_messages(scene):
    """A saved run hides the folders in them."""
    return {name: each.tobytes() for name, each in scene.state().items() if name not in HIDDEN}


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_random_input_breaks_nothing(seed):
    Image.new("RGB", (30, 20)).save("a.png")
    user, random, moments = open_at_random(seed), np.random.default_rng(seed), []
    seen = {user.session.undo: user.session.text}
    for step in range(STEPS):
        act_at_random(user, random)
        seen[user.session.undo] = user.session.text
        if step % 25 == 0:
            moments.append(bits(user.scene))
            check_that_it_reopens(user.session.layout)

    session = user.session
    assert len(seen) > 1
    while session.undo:
        session.step_back()
        assert session.text == seen.get(session.undo, session.text)
    assert session.is_saved or session.file

    write_scene_file(Path("run.toml"), user.playback.recording())
    assert without_messages(viewer.load("run.toml")) == without_messages(user.scene)
    for moment in moments[::-3]:
        user.playback.seek(moment[0])
        user.playback.catch_up()
        assert bits(user.scene) == moment
