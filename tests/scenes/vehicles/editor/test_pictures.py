"""The picture under the yard."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.scenes.vehicles.editor.user import User
from tests.support.scenes import bits
from viewer.base.errors import InputError
from viewer.runtime.scene_file import write_scene_file
from viewer.scenes.vehicles.editor.pictures import pixels_of

BLUE = [22, 40, 74]


def plan(name="plan.png", **options):
    """200 by 100 pixels, red in its top left quarter."""
    pixels = np.zeros((100, 200, 3), np.uint8)
    pixels[:50, :100, 0] = 255
    Image.fromarray(pixels).save(name, **options)
    return Path(name)


def test_two_clicks_and_a_distance_scale_it_and_the_level_remembers(user):
    user.drop(plan())
    box = user.session.layout.box("picture")
    user.click(box.at(-0.5), box.at(0.5))
    user.enter("12 m")
    saved = user.save("a.toml")["picture"]
    assert (saved["length"], saved["width"]) == pytest.approx((24, 12), abs=0.002)
    assert saved["file"] == "plan.png"

    again = User(level="a.toml", opacity=1, guides=False)
    pixels, box = viewer.render(again.scene), again.session.layout.box("picture")
    for share, red in ((-0.5 + 0.5j, 255), (0.1 + 0.5j, 0)):
        x, y = again.camera.to_viewport((box.at(share).real, box.at(share).imag))
        assert pixels[720 - round(y), round(x)].tolist() == [red, 0, 0]


def test_it_can_be_removed_and_dropped_again_and_a_replay_does_not_need_it(user):
    user.drop(path := plan())
    user.push("Picture")
    user.push("Remove")
    assert "picture" not in user.table
    user.drop(path)
    assert "picture" in user.table
    write_scene_file(Path("run.toml"), user.playback.recording())
    path.unlink()
    assert bits(viewer.load("run.toml")) == bits(user.scene)
    assert any("Cannot find the picture" in label.text for label in user.look().labels)


@pytest.mark.parametrize(("tag", "corner"), [(3, (-1, -1)), (6, (0, -1)), (8, (-1, 0))])
def test_a_photograph_is_turned_as_its_camera_says(tag, corner):
    (exif := Image.Exif())[0x0112] = tag
    pixels = pixels_of(plan("photo.JPG", exif=exif))
    assert pixels.shape[:2] == ((100, 200) if tag == 3 else (200, 100))
    assert pixels[corner][0] > 240


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (np.array([0, 30_000, 60_000], "u2"), [[0] * 3, [127] * 3, [255] * 3]),
        (np.array([(0, 0), (0, 0), (0, 255)], "u1"), [BLUE, BLUE, [255] * 3]),
        (np.array([(250,) * 3] * 2 + [(120, 0, 0)], "u1"), [BLUE, BLUE, [255, 135, 135]]),
    ],
    ids=["16 bits", "ink on nothing", "red ink on paper"],
)
def test_a_photograph_keeps_its_tones_and_a_plan_is_light_on_dark(given, shown, tmp_path):
    Image.fromarray(given[np.newaxis]).save(path := tmp_path / "a.png")
    assert pixels_of(path)[0].tolist() == shown


def test_undoing_a_wild_scale_brings_the_view_back(user):
    user.drop(plan())
    view = user.session.view
    user.click(0j, 1 + 0j)
    user.enter("500")
    user.tap("undo")
    assert user.session.view == pytest.approx(view)


def test_a_picture_that_is_too_large_or_is_none_is_refused_and_changes_nothing(user):
    Image.new("1", (8001, 8000)).save("vast.png")
    Path("plan.pdf").write_text("%PDF")
    for name, said in (("vast.png", "64 megapixels"), ("plan.pdf", "PNG or a JPEG")):
        user.drop(Path(name))
        assert (said in user.words, user.session.undo) == (True, "")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF"])
def test_a_damaged_picture_gives_pixels_or_a_short_error(kind, tmp_path):
    random = np.random.default_rng(3)
    Image.fromarray(random.integers(256, size=(9, 9, 3), dtype="u1")).save(
        file := io.BytesIO(), kind
    )
    for number in range(25):
        data = np.frombuffer(file.getvalue(), "u1").copy()
        data[random.integers(len(data), size=2)] = random.integers(256, size=2)
        (path := tmp_path / f"{number}.png").write_bytes(data[: len(data) - number % 2 * number])
        try:
            assert pixels_of(path).shape[2] == 3
        except InputError as error:
            assert len(str(error)) < 100
