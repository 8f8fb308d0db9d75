"""What a new user meets: the hints, the gallery, the help and the timings."""

from itertools import pairwise

import numpy as np
import pytest

import viewer
from scripts.thumbnails import SIZE
from viewer.base.typeface import text_width
from viewer.draw.camera import Camera
from viewer.draw.frame import freeze
from viewer.draw.picture import Picture, contents_of
from viewer.draw.readouts import lay_out
from viewer.gl.surface import off_screen
from viewer.scene.source import Source
from viewer.scenes.catalogue import SCENES, presets
from viewer.window.painter import HEADROOM
from viewer.window.ui import hud, timeline
from viewer.window.ui.capacity_card import draw_search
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


def help_of(name, **options):
    tile, card = Workspace(viewer.create(name)).active, Picture((0, 0, 1280, 720), 1)
    draw_help(card, tile, **options)
    return dict(pairwise(texts_of(card)))


@pytest.mark.parametrize(
    ("name", "listed", "left_out"),
    [
        ("snow", {"Space", "C", "M", "F5", "+ −"}, {"G", "T", "Arrows, WASD", "Ctrl+W"}),
        ("drive", {"Arrows, WASD", "Space", "G", "C", "T", "V"}, {"Drag"}),
        ("frog", {"Space", "G"}, {"C", "T", "F5", "+ −", "Arrows, WASD"}),
        ("drag", {"G", "C", "+ −"}, {"Space", "T", "Drag"}),
    ],
)
def test_the_help_lists_only_keys_that_work(name, listed, left_out):
    rows = help_of(name)
    assert listed <= set(rows) and left_out.isdisjoint(rows)


def test_the_help_says_what_a_key_does_here():
    assert help_of("drive")["G"] == "guides: show where each unit will go"
    assert help_of("snow")["+ −"] == "double or halve the flakes"
    assert help_of("pose")["Ctrl+S"] == "save the skeleton"
    assert "Ctrl+W" in help_of("snow", tiles=2)
    assert "F5" not in help_of("snow", is_remote=True)


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_that_answers_space_or_an_arrow_says_so(name):
    def after(*held):
        scene = viewer.create(name, **({"stars": 100} if name == "galaxy" else {}))
        for _ in range(3):
            scene.step(viewer.Controls(held=held))
        return [each.tobytes() for each in scene.state().values()]

    keys, idle = " ".join(key for key, _ in SCENES[name].hints).lower(), after()
    assert "space" in keys or after("action") == idle
    assert "arrows" in keys or "up" in keys or after("up") == idle


@pytest.mark.parametrize("width", [500, 800, 1280])
def test_the_opening_hints_name_1_2_and_3(width):
    workspace = Workspace(viewer.create("snow"))
    hud.draw_tile(screen := Picture((0, 0, width, 600), 1), workspace, workspace.active, None)
    assert "1 2 3" in texts_of(screen)


def test_a_still_cloud_that_is_filling_in_is_no_cause_for_alarm():
    workspace = Workspace(viewer.create("snow"))
    tile = workspace.active
    tile.share_drawn, tile.is_refining, workspace.paused = 0.25, True, True
    hud.draw_tile(screen := Picture((0, 0, 1280, 720), 1), workspace, tile, None)
    assert "Showing a sample until all is drawn: 25%" in texts_of(screen)


def test_no_curve_can_cross_a_label_of_the_search():
    workspace = Workspace(viewer.create("snow"))
    workspace.toggle_search()
    workspace.search.counts.times |= {100: 0.017, 300: 0.02, 1000: 0.041, 10_000: 1.0}
    draw_search(screen := Picture((0, 0, 800, 600), 1), workspace.search, 90)
    *_, dots = contents_of(screen).layers
    (_, bottom), (right, top) = (f(dots.rows["start"] + dots.origin, 0) for f in (np.min, np.max))
    for label in contents_of(screen).labels:
        x, y = label.position
        assert x > right + 6 or not bottom - label.size < y < top + label.size, label.text


@pytest.mark.parametrize("size", [(640, 360), (570, 320)])
def test_in_a_small_tile_the_gauges_stay_above_the_track(size):
    scene, picture = viewer.create("drive"), Picture((-30, -17, 30, 17), 0.1)
    scene.draw(scene.state(), picture)
    lay_out(contents_of(picture), screen := Picture((0, 0, *size), 1), HEADROOM)
    assert_no_text_collides(screen)
    assert {"Hitch 1", "Hitch 2", "Hitch 3"} <= {*texts_of(screen)}
    _, *shapes = contents_of(screen).layers  # the first is the shade under the title
    lowest = min((it.rows["start"][:, 1] - it.rows["radius"] + it.origin[1]).min() for it in shapes)
    assert lowest > 0.9 * size[1]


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
