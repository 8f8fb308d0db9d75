"""What a new user meets: the hints, the gallery, the help and the timings."""

import numpy as np
import pytest

import viewer
from scripts.thumbnails import SIZE
from viewer.base.typeface import text_width
from viewer.draw.camera import Camera
from viewer.draw.frame import freeze
from viewer.draw.picture import contents_of
from viewer.gl.surface import off_screen
from viewer.scene.source import Source
from viewer.scenes.catalogue import SCENES, presets
from viewer.window.ui import hud, timeline
from viewer.window.ui.gallery import Gallery
from viewer.window.ui.gallery_items import sections
from viewer.window.ui.help import draw_help
from viewer.window.ui.timings import Timings
from viewer.window.workspace.workspace import Workspace

ITEMS = [item for items in sections().values() for item in items]


def texts_of(picture):
    return [label.text for label in contents_of(picture).labels]


def assert_no_text_collides(picture):
    boxes = []
    for label in contents_of(picture).labels:
        (x, y), width = label.position, text_width(label.text, label.size)
        left = x - width * {"left": 0, "centre": 0.5, "right": 1}[label.align]
        box = np.array([left, y - label.size / 2, left + width, y + label.size / 2])
        assert box[0] >= 0 and box[2] <= picture.visible[2], label.text
        for other, text in boxes:
            assert not width or (box[:2] >= other[2:]).any() or (box[2:] <= other[:2]).any(), text
        boxes.append((box, label.text))


def test_every_scene_and_preset_has_a_line_and_a_picture():
    assert sorted(item.name for item in ITEMS) == sorted([*SCENES, *presets()])
    for item in ITEMS:
        assert item.picture is not None, f"Run: python -m scripts.thumbnails {item.name}"
        assert item.picture.shape[1::-1] == SIZE
        assert item.summary and np.ptp(item.picture) > 60, item.name


@pytest.mark.parametrize("size", [(800, 600), (1280, 720)])
def test_the_keys_bring_every_card_into_view_with_its_whole_line(size):
    gallery = Gallery()
    gallery.pictures(size, 1)
    gallery.key("HOME")
    for item in ITEMS:
        page, _ = gallery.pictures(size, 1)[0]
        seen = [each.text for each in contents_of(page).labels if 0 < each.position[1] < size[1]]
        assert f"{item.name} {item.summary}" in " ".join(seen)
        assert gallery.key("ENTER") == item
        gallery.key("RIGHT")
    assert_no_text_collides(page)


@pytest.mark.parametrize("name", SCENES)
def test_at_800_by_600_beside_the_panel_no_words_collide(name):
    workspace = Workspace(viewer.create(name))
    workspace.step_forward()
    camera, tile = Camera.on_screen((0, 0, 500, 600), 500 / 640), workspace.active
    hud.draw_tile(screen := camera.blank_picture(), workspace, tile, 60)
    timeline.draw(screen, tile)
    assert_no_text_collides(screen)
    assert {"F2", "H"} <= {*texts_of(screen)}

    draw_help(card := Camera.on_screen((0, 0, 800, 600), 1).blank_picture(), tile)
    assert_no_text_collides(card)
    assert " ".join(texts_of(card)).startswith(f"{name} {Source(SCENES[name]).summary}")


def test_the_shade_behind_the_words_is_even():
    workspace, camera = Workspace(viewer.create("drag")), Camera.on_screen((0, 0, 400, 300), 1)
    hud.draw_tile(screen := camera.blank_picture(), workspace, workspace.active, None)
    screen.background("#ffffff")
    contents_of(screen).labels.clear()
    with off_screen((400, 300)) as surface:
        surface.renderer.draw(freeze(screen, camera), surface.framebuffer)
        levels = surface.read()[..., 0].astype(int)
    assert np.ptp(levels[245:260], axis=1).max() <= 1  # along the bottom, above the keys' caps
    corner = levels[40:200, :390]
    assert corner[0, 0] < 80
    for axis in (0, 1):  # it only fades, but for rounding
        assert (np.maximum.accumulate(corner, axis) - corner).max() <= 1


def test_timings_start_again_when_the_work_changes():
    workspace, timings = Workspace(viewer.create("drag")), Timings()

    def frames(count, seconds):
        for _ in range(count):
            timings.watch([workspace.active.workload])
            timings.add(seconds, seconds, seconds)

    frames(100, 0.001)
    workspace.change_count(1)
    frames(1, 0.01)
    assert timings.figures.tolist() == pytest.approx([10, 10, 10, 30, 30, 30])


def test_a_new_user_finds_the_gallery_and_the_limit_in_the_real_window(launch):
    window = launch()
    hints = window.ask("sys.modules['viewer.window.ui.hud'].hints_for(workspace.active, True, 680)")
    assert ["F2", "gallery"] in hints and ["+ −", "flakes"] in hints
    window.keys("F5")
    window.wait("workspace.search and len(workspace.search.counts.times) > 1")
    window.keys("Escape")
    window.wait("not workspace.search and scene.settings.flakes == 4000")

    window.keys("F2", "Home", "Right", "Return")
    window.wait(f"scene.name == {ITEMS[1].name!r} and not app.interface.open")
    window.keys("F2")
    window.wait("app.interface.gallery")
    window.point(100, 100)
    window.xdotool("keydown", "shift", "click", 1, "keyup", "shift")
    window.wait(f"scene.name == {ITEMS[0].name!r} and len(workspace.shown) == 2")
    window.keys("F2", "End", "Return")
    window.wait(f"scene.name == {ITEMS[-1].scene!r}")
