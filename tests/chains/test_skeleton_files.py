from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from viewer.base.errors import InputError
from viewer.chains import load_skeleton, solve_tree
from viewer.chains.planar.skeleton_files import SKELETONS

SAMPLE = Path(__file__).parents[1] / "promises/skeleton.toml"


def test_format_1_opens_and_is_saved_as_it_was(tmp_path):
    load_skeleton(SAMPLE).save(copy := tmp_path / "copy.toml")
    for skeleton in map(load_skeleton, (SAMPLE, copy)):
        assert skeleton.names == ("root", "trunk", "left", "right")
        assert_allclose(skeleton.joints, [(1, 2), (1, 4), (0, 4), (1.5, 4)], atol=1e-12)
        assert_allclose(
            np.degrees(skeleton.limits[1:]), [(-np.inf, np.inf), (30, 120), (-120, -90)]
        )
        assert_allclose(skeleton.obstacles, [(3, 3, 0.25)])


def test_a_range_of_a_full_turn_is_a_free_joint(tmp_path):
    (path := tmp_path / "a.toml").write_text("[[bone]]\nlength = 2\nangle = 270\nlimits = [0, 360]")
    assert_allclose(load_skeleton(path).joints[1], (0, -2), atol=1e-12)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('parent = "trunk"', 'parent = "trunc"', r"bone\[3\].*trunk"),
        ('name = "right"', 'name = "Left"', "'Left' is taken"),
        ("[30, 120]", "[120, 30]", "low, then high"),
        ("[30, 120]", "[0, 45]", "90° is outside its limits"),
        ("length = 2", "length = 0", r"bone\[1\].length"),
        ("format = 1", 'scene = "pose"', "is a scene file"),
        ("format = 1", "format = 2", "newer"),
        ("[[obstacle]]", "[[bone]]\nlength = 1\n" * 100 + "[[obstacle]]", "at most 100"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    (path := tmp_path / "a.toml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_skeleton(path)


def test_a_damaged_file_is_refused_or_can_be_solved(tmp_path):
    random, opened = np.random.default_rng(0), 0
    for _ in range(300):
        words = SAMPLE.read_text().replace("\n", " \n ").split(" ")
        words[random.integers(len(words))] = random.choice(
            ["", "0", "-1", "nan", "1e308", '"a"', "[]"]
        )
        (path := tmp_path / "a.toml").write_text(" ".join(words))
        skeleton = None
        with suppress(InputError):
            skeleton = load_skeleton(path)
        if skeleton:
            assert solve_tree(skeleton.joints, skeleton.parents, {}, limits=skeleton.limits).reached
            opened += 1
    assert 0 < opened < 300


def test_limits_in_radians_get_a_warning_and_small_ones_in_degrees_do_not(tmp_path, recwarn):
    (path := tmp_path / "arm.toml").write_text("[[bone]]\nlength = 1\nlimits = [-2.5, 3]")
    load_skeleton(path)
    assert not recwarn
    path.write_text("[[bone]]\nlength = 1\nlimits = [-1.57, 1.57]")
    with pytest.warns(UserWarning, match="look like radians"):
        load_skeleton(path)


@pytest.mark.parametrize("name", SKELETONS.names)
def test_a_file_that_is_loaded_and_saved_is_unchanged(name, tmp_path):
    text = (SKELETONS.folder / f"{name}.toml").read_text()
    (path := tmp_path / "a.toml").write_text(text)
    load_skeleton(path).save(path)
    assert path.read_text() == text


def test_a_change_writes_out_only_the_defaults_that_no_longer_fit(tmp_path):
    text = "# Mine\n[[bone]]\nlength = 1  # m\n\n[[bone]]\nlength = 2\n\n[[bone]]\nlength = 3\n"
    (path := tmp_path / "a.toml").write_text(text)
    skeleton = load_skeleton(path)
    skeleton.lengths[1], skeleton.parents[3] = 1.5, 1
    skeleton.save(path)
    assert path.read_text() == text.replace("= 1 ", "= 1.5 ") + 'parent = "bone 1"\n'
