"""The keys and the pointer, in a real window."""

import numpy as np
import pytest

from tests.support.desktop import wait_for
from viewer.draw import palette


def test_number_keys_switch_scenes_which_keep_their_state(launch):
    window = launch()
    assert window.title == "snow - Kinetoscope"
    window.keys("plus")
    window.wait("scene.settings.flakes == 8000")
    window.keys("1")
    window.wait("scene.name == 'drag'")
    segments = window.ask("simulation_of(scene).count()")
    window.keys("equal", "equal", "minus")
    window.wait(f"simulation_of(scene).count() == {segments + 1}")
    window.keys("1")
    window.wait("scene.name == 'reach'")
    window.keys("2")
    window.wait("scene.name == 'drive'")
    assert window.title == "drive - Kinetoscope"
    window.keys("3", "minus", "minus")
    window.wait("scene.name == 'snow' and scene.settings.flakes == 2000")
    window.keys("1")
    window.wait("scene.name == 'reach'")
    window.keys("h")
    window.wait("app.interface.open == {'help'}")
    window.keys("Escape")
    window.wait("not app.interface.open")
    window.keys("Escape")
    assert window.ends_cleanly()


def test_pause_steps_both_ways_and_idles(launch):
    window = launch("drag")
    window.wait("scene.tick > 30")
    window.keys("p")
    window.wait("workspace.paused")
    tick, joints = window.ask("scene.tick, simulation_of(scene).state['joints']")
    window.keys("period", "period", "period")
    window.wait(f"scene.tick == {tick + 3}")
    assert window.ask("simulation_of(scene).state['joints']") != joints
    window.keys("comma", "comma", "comma")
    window.wait(f"scene.tick == {tick} and workspace.at_rest")
    assert window.ask("simulation_of(scene).state['joints']") == joints

    window.wait("sleeps >= 3")

    window.point(20, 600 - 58)  # the timeline's left end
    window.xdotool("click", 1)
    window.wait("scene.tick == 0")
    window.keys("bracketleft", "bracketleft", "bracketright", "g", "c")
    window.wait("scene.settings.rules == 'classic'")
    assert window.ask("workspace.speed, scene.settings.guides") == [0.5, True]


def test_the_chain_follows_the_pointer_through_zoom_pan_and_resize(launch):
    window = launch("drag")

    def tip_comes_under(x, y):
        window.point(x - 1, y)
        window.point(x, y)
        tip = "workspace.active.camera.to_viewport(simulation_of(scene).state['joints'][-1])"
        height = "workspace.active.camera.viewport[3]"
        window.wait(f"abs({tip}[0] - {x}) < 2 and abs({height} - {tip}[1] - {y}) < 2")

    tip_comes_under(500, 200)
    size = window.ask("workspace.active.camera.pixel")
    window.xdotool("click", 4)
    window.wait(f"workspace.active.camera.pixel < {size}")
    assert window.ask("workspace.active.camera.pixel") == pytest.approx(size / 1.15)
    window.xdotool("mousedown", 3, "mousemove_relative", 60, 40, "mouseup", 3)
    tip_comes_under(300, 400)
    window.keys("Home")
    window.wait(f"workspace.active.camera.pixel == {size}")
    assert window.ask("workspace.active.camera.viewpoint.table()") == {}
    window.xdotool("windowsize", window.id, 1000, 500)
    window.wait("workspace.active.camera.viewport == (0, 0, 1000, 500)")
    tip_comes_under(700, 300)
    window.keys("F11")
    window.wait("workspace.active.camera.viewport == (0, 0, 1800, 1300)")
    window.keys("Escape")
    window.wait("workspace.active.camera.viewport == (0, 0, 1000, 500)")


def test_driving_reaches_the_vehicle_beside_other_tiles_and_stops_with_the_focus(launch):
    window = launch()
    window.keys("shift+1", "shift+2")
    window.wait("[tile.scene.name for tile in workspace.shown] == ['drag', 'drive', 'snow']")
    window.point(100, 300)
    window.point(110, 300)
    window.wait("scene.name == 'drag'")
    window.xdotool("keydown", "Down")
    try:
        window.wait("simulation_of(workspace.driven[0].scene).state['speed'] < 0")
        window.xdotool("windowminimize", "--sync", window.id)
        window.wait("not workspace.driven[0].held and app.host.hidden")
    finally:
        window.xdotool("keyup", "Down")
    window.wait("sleeps >= 3")
    window.focus()
    window.keys("shift+1")
    window.wait("[tile.scene.name for tile in workspace.shown] == ['drive', 'snow']")


def test_a_dense_screen_is_drawn_whole_at_twice_the_scale(launch, desktop):
    desktop.set_density(192)
    try:
        window = launch()
    finally:
        desktop.set_density(96)
    window.wait("workspace.active.camera.viewport == (0, 0, 1600, 1200)")
    assert window.ask("workspace.active.camera.scale") == 2
    window.keys("Tab")
    window.enter("flakes", "100")
    window.wait("scene.settings.flakes == 100")
    ground = window.ask("list(workspace.active.frame.background[:3])")

    def panel_is_600_pixels_wide():
        row = window.pixels()[5, 995:1005] / 255
        return np.allclose(row, [ground] * 5 + [palette.SURFACE[:3]] * 5, atol=0.01)

    wait_for(panel_is_600_pixels_wide, lambda: window.pixels()[5, 995:1005])


def test_in_slow_motion_the_windows_keys_do_not_wait_for_a_tick(launch):
    window = launch("drag")
    window.keys(*["bracketleft"] * 6)
    window.wait("workspace.speed == 1 / 64")
    window.ask("setattr(workspace.active, 'advance', lambda *_: [])")  # the tick never comes
    window.keys("space", "space", "p")
    window.wait("workspace.paused")
