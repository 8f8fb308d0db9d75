"""A level is drawn, measured, saved and driven with a real mouse and keyboard."""

import tomllib

import pytest

SESSION = "type(scene).start.__globals__['Session'].of(simulation_of(scene).state)"


def test_a_yard_goes_from_the_mouse_to_a_file_and_to_park(launch, tmp_path):
    window = launch("editor", size="1000x640")

    def mouse_to(x, y):
        across, up = window.ask(f"workspace.active.camera.to_viewport(({x}, {y}))")
        return "mousemove", "--window", window.id, round(across), round(640 - up)

    def do(*command, until):
        window.xdotool(*command)
        window.wait(f"{SESSION}.{until}")
        window.wait(f"scene.tick > {window.ask('scene.tick') + 1}")

    do("key", "f", until="tool == 'wall'")
    window.wait_frames(3)
    do(*mouse_to(-4, 3), "click", 1, until="points")
    do(*mouse_to(0, 3), until="pointer.real > -1")
    do("type", "3.21", until="typed == '3.21'")  # 1, 2 and 3 are otherwise the window's
    do("key", "Return", "Escape", until="tool == 'move'")
    do("key", "o", until="tool == 'post'")
    do(*mouse_to(-2, 6), "click", 1, until="selected == 'post 0'")
    do("key", "ctrl+s", until="entry == 'file'")
    do("type", "my drive", until="typed == 'my drive'")
    window.keys("Return")
    window.wait(f"{SESSION}.file_digest")

    level = tomllib.loads((tmp_path / "my drive.toml").read_text())
    assert (level["box"][0]["length"], level["box"][0]["heading"]) == (3.21, 0)
    assert level["post"][0]["centre"] == pytest.approx([-2, 6], abs=0.11)
    window.keys("ctrl+r")
    window.wait("scene.name == 'park' and len(scene.settings.level.value.site) == 2")
    window.keys("2")
    window.wait(f"scene.name == 'editor' and {SESSION}.undo")

    do("key", "ctrl+z", until="draft")
    do("key", "Escape", until="is_warned")
    window.keys("Escape")
    assert window.process.wait(60) == 0
    assert "Unsaved work is kept in" in window._log.read_text()


def test_a_skeleton_file_is_edited_warned_of_and_saved(launch, tmp_path):
    (path := tmp_path / "mine.toml").write_text("# Mine\n[[bone]]\nlength = 1\n")
    window = launch(path)
    bones, session = "len(scene.skeleton.names) - 1", "simulation_of(scene).state"
    window.point(200, 400)
    for keys, count in (("b", 2), ("ctrl+z", 1), ("ctrl+shift+z", 2)):
        window.keys(keys)
        window.wait(f"{bones} == {count}")
    window.keys("Escape")
    window.wait(f"{session}['is_warned']")
    window.keys("ctrl+s", "Return")
    window.wait(f"{session}['file'].size")
    assert path.read_text().startswith("# Mine\n[[bone]]\nlength = 1\n\n[[bone]]\n")
    window.keys("Escape")
    assert window.ends_cleanly()
