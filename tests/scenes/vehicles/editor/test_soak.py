"""Under random input the level stays one that opens, and every step can be undone and replayed.

Set EDITOR_SOAK_ROUNDS for a longer soak.
"""

import os
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.scenes.vehicles.editor.user import User
from tests.support.scenes import bits
from viewer.draw.viewpoint import Viewpoint
from viewer.runtime.scene_file import write_scene_file
from viewer.scenes.vehicles.editor.input import KEYS
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.level_writing import level_text

ROUNDS = int(os.environ.get("EDITOR_SOAK_ROUNDS", 1))
NAMES = sorted({*KEYS.values(), "up", "left", "press"} - {"drive"})
TEXTS = ("2.5", "0.001", "9999", "0", "45", 'é"', "a.png", "")
ELSEWHERE = ("open", "drive", "reopen", "type level")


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
            user.simulation.viewpoint = Viewpoint(zoom=pick([1, 1, 0.05, 5, 500]))
            if random.random() < 0.2:
                user.drop(Path("a.png"))
    user.look()


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_random_input_breaks_nothing(seed):
    Image.new("RGB", (30, 20)).save("a.png")
    level = LEVELS.open("driveway").table
    del level["run"]  # which each save would play
    user = User(level=level) if seed % 2 else User(vehicle="car")
    random, first, moments = np.random.default_rng(seed), user.table, []
    for step in range(150):
        act_at_random(user, random)
        if step % 25 == 0:
            moments.append(bits(user.scene))
            LEVELS.open(tomllib.loads(level_text(user.session.layout.whole_table, Path())))

    session = user.session
    assert session.undo or session.redo
    while session.undo:
        session.step_back()
    assert session.layout.table == first

    write_scene_file(Path("run.toml"), user.playback.recording())
    assert bits(viewer.load("run.toml")) == bits(user.scene)
    for moment in moments[::-3]:
        user.playback.seek(moment[0])
        user.playback.catch_up()
        assert bits(user.scene) == moment
