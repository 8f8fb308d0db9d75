import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import viewer
from tests.chains.oracle import lengths_of
from tests.scenes.chains.playing import play, pointing
from viewer.base import threads
from viewer.draw.layers import Chains
from viewer.draw.picture import Picture, contents_of

LURE = np.array([180.0, 230.0])


def leaning(joints):
    """For each tentacle near the lure, the cosine between its span and the way to the lure."""
    spans, ways = joints[:, -1] - joints[:, 0], LURE - joints[:, 0]
    sizes, distances = np.linalg.norm([spans, ways], axis=-1)
    return ((spans * ways).sum(axis=1) / sizes / distances)[(distances > 10) & (distances < 80)]


def test_tentacles_reach_for_the_pointer_and_shrink_from_a_press():
    scene = viewer.create("crowd")
    assert leaning(play(scene, 40, pointing(*LURE))["joints"][-1]).min() > 0.8
    assert leaning(play(scene, 40, pointing(*LURE, "press"))["joints"][-1]).max() < -0.8


@pytest.mark.parametrize("pointer", [(275, 200), (1e9, -1e9)])
def test_roots_and_lengths_hold_and_the_field_never_rests(pointer):
    joints = play(viewer.create("crowd", chains=50), 300, pointing(*pointer))["joints"]
    assert_array_equal(joints[-1, :, 0], joints[0, :, 0])
    assert_allclose(lengths_of(joints[-1]), lengths_of(joints[0]), rtol=1e-10)
    assert np.median(np.linalg.norm(joints[-1] - joints[-20], axis=-1)) > 1


def test_the_thread_count_changes_no_bit(monkeypatch):
    runs = []
    for count in (1, 3):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        runs.append(play(viewer.create("crowd"), 5)["joints"])
    assert_array_equal(*runs)


def test_the_whole_field_is_one_layer():
    scene, picture = viewer.create("crowd"), Picture((0, 0, 550, 400), 1)
    scene.draw(scene.state(), picture)
    strands = [
        layer.joints.shape for layer in contents_of(picture).layers if isinstance(layer, Chains)
    ]
    assert strands == [(2000, 6, 2)]


def test_a_tentacle_may_be_as_long_as_any_chain():
    assert viewer.create("crowd", chains=3, segments=10_000).state()["joints"].shape == (
        3,
        10_001,
        2,
    )


def test_more_than_five_million_segments_are_refused_and_change_nothing():
    scene = viewer.create("crowd", chains=1000, segments=3)
    with pytest.raises(ValueError, match="at most 5,000,000 segments, not 1,000 chains of 5,001"):
        scene.change(segments=5001)
    scene.step()
    assert scene.state()["joints"].shape == (1000, 4, 2)
