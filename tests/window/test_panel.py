"""The panel, in a real window."""

from viewer.scene.source import Source
from viewer.scenes.catalogue import SCENES


def test_typed_values_apply_trigger_no_hotkey_and_can_be_refused(launch):
    window = launch()
    window.keys("Tab")
    window.click("slider 2")  # the middle of focus, which runs from −1 to 1
    window.wait("abs(scene.settings.focus) < 0.05")
    window.enter("flakes", "1.2k")  # 1, 2 and the full stop are all hotkeys
    window.wait("scene.settings.flakes == 1200")
    window.enter("tint", "purple")
    window.wait("scene.settings.tint == '#800080'")
    assert window.ask("scene.name, workspace.paused") == ["snow", False]

    window.enter("flakes", "3000M")
    window.wait("app.interface.panel._fields.refusal")
    assert "1 to 2,000,000,000" in window.ask("app.interface.panel._fields.refusal[2]")
    window.wait(f"scene.tick > {window.ask('scene.tick')} and scene.settings.flakes == 1200")

    window.click("blur")
    window.keys("Escape")  # leaves the field, and closes nothing
    window.click("##preset")
    window.click("pick snow-rigid")
    window.wait("scene.settings.rules == 'rigid'")
    window.keys("p")
    window.wait("workspace.paused")


def test_every_scene_can_be_picked_and_shows_every_setting(launch):
    window = launch()
    window.keys("Tab")
    for name, scene_class in SCENES.items():
        window.click("##scene")
        window.click(f"pick {name}")
        window.wait(f"scene.name == {name!r}")
        window.ask("places.clear()")
        window.wait(f"places.keys() >= {set(Source(scene_class).offered)}")
        assert window.ask("workspace.active.playback.fault is None"), name


def test_on_azerty_shortcuts_go_by_the_letter_typed(launch, desktop):
    q_key, w_key = "24", "25"  # X's codes for the keys that type A and Z there
    desktop.run("setxkbmap", "fr")
    try:
        window = launch("drag")
        window.keys("Tab")
        window.click("segments")
        window.keys("End", "shift+13")  # adds a 4 to what is there
        window.keys(f"ctrl+{q_key}", "shift+16", "Return")  # replaces all of it with a 7
        window.wait("scene.settings.segments == 7")
        window.click("segments")
        window.keys("End", "shift+13", f"ctrl+{w_key}", "shift+14", "Return")  # 4, undone, then 5
        window.wait("scene.settings.segments != 7")
        assert window.ask("scene.settings.segments") == 75
    finally:
        desktop.run("setxkbmap", "us")
