"""What has not changed is not sent again, and what has is never drawn stale."""

import gc
import weakref
from contextlib import contextmanager

import numpy as np
import pytest

import viewer
from tests.gl.pictures import (
    AHEAD,
    ball,
    every_card_method,
    every_method,
    on_black,
    scene_of,
    shot,
)
from viewer.draw.buffers import frozen
from viewer.gl import driver
from viewer.gl.particles import columns
from viewer.gl.surface import off_screen

SMALL = (96, 64)
FAR = np.array([6e6, 5e5, 300])


def renderer():
    with off_screen(SMALL) as surface:
        return surface.renderer


def bytes_sent(scene, **camera):
    before = renderer().device.uploaded_bytes
    viewer.render(scene, size=SMALL, camera=camera)
    return renderer().device.uploaded_bytes - before


@contextmanager
def store_with(monkeypatch, **limits):
    """The column store, emptied and given lower limits."""

    def empty():
        with off_screen(SMALL) as surface:
            for slot in list(surface.renderer._slots):
                surface.renderer.discard(slot)

    empty()
    with monkeypatch.context() as patch:
        for name, value in limits.items():
            patch.setattr(renderer()._store, name, value)
        yield renderer()._store
    empty()


@every_method
@pytest.mark.parametrize("kind", ["f4", "f8", "i4"])
def test_an_immutable_cloud_is_sent_once_however_the_camera_moves(draw, kind):
    points, shades = (
        frozen((100 * ball(9000) + FAR).astype(kind)),
        frozen(np.arange(9000, dtype="u2")),
    )
    view = viewer.Orbit(FAR, 100, up="z")
    scene = scene_of(points, 1, "viridis", shades, look="solid", draw=draw, view=view)
    assert bytes_sent(scene) == (0 if draw == "haze" else 16 * 9000)
    assert bytes_sent(scene, yaw=1, pitch=0.5) == bytes_sent(scene, zoom=3, x=40) == 0


def test_the_sprites_among_a_haze_are_sent_once_too():
    points, sizes = frozen(ball(9000)), frozen(np.resize([0.001, 0.2], 9000))
    scene = scene_of(points, sizes, "white", opacity=0.01, draw="haze")
    assert (bytes_sent(scene), bytes_sent(scene, yaw=1)) == (16 * 9000, 0)


@every_card_method
def test_a_new_ramp_span_slab_or_size_sends_nothing(draw):
    points = frozen(ball(9000))
    assert bytes_sent(scene_of(points, 0.01, "viridis", points[:, 0], draw=draw)) == 16 * 9000
    style = {"span": (-1, 2), "slab": ((0, 0, 1), 0, 1), "draw": draw, "look": "glow"}
    assert bytes_sent(scene_of(points, 0.02, "magma", points[:, 0], **style)) == 0


def test_shapes_and_meshes_are_sent_once_while_only_the_camera_moves():
    points, pixels = ball(300), frozen(np.zeros((8, 8, 3), "u1"))

    def paint(picture):
        picture.discs(points, 0.02, "red")
        picture.discs(points[:, :2], 0.02, "red")
        picture.boxes(points, (0.1, 0.1, 0.1), "red")
        picture.mesh(points, np.arange(300).reshape(-1, 3), (1, 1, 1, 0.5))
        picture.image(pixels, (0, 0), (1, 1))

    assert bytes_sent(scene := on_black(paint)) > 300 * 3 * 60
    assert bytes_sent(scene, yaw=1, zoom=2, x=0.3) == 0


def writable():
    return (points := ball(500)), points


def read_only_view():
    view = (points := ball(500))[:]
    view.flags.writeable = False
    return view, points


def shared():
    memory = bytearray(ball(500).tobytes())
    view = np.frombuffer(memory, "f4")
    view.flags.writeable = False
    return view.reshape(-1, 3), np.frombuffer(memory, "f4").reshape(-1, 3)


@every_card_method
@pytest.mark.parametrize("arrays", [writable, read_only_view, shared])
def test_one_changed_row_of_an_array_that_can_change_is_drawn(draw, arrays):
    shown, written = arrays()
    scene = scene_of(shown, 0.05, "white", draw=draw)
    for row in range(3):
        viewer.render(scene, size=SMALL)
        written[7 * row] = (1.2, 0.3 * row, 0)
        assert (
            viewer.render(scene, size=SMALL)
            == shot(shown.copy(), 0.05, "white", draw=draw, size=SMALL)
        ).all()


@every_card_method
def test_neither_a_lifted_flag_nor_a_reused_address_is_drawn_stale(draw):
    def is_right(points):
        given, copied = (
            shot(each, 0.05, "white", draw=draw, size=SMALL) for each in (points, points.copy())
        )
        shot(points, 0.05, "white", draw=draw, size=SMALL)
        return (given == copied).all()

    assert all(is_right(frozen(ball(500, seed))) for seed in range(4))
    points = frozen(ball(500))
    assert is_right(points)
    points.flags.writeable = True
    points += 0.3
    points.flags.writeable = False
    assert is_right(points)


def test_an_image_behind_a_read_only_view_is_never_stale():
    view = (pixels := np.zeros((2, 2, 3), "u1"))[:]
    view.flags.writeable = False
    scene = on_black(lambda picture: picture.image(view, (0, 0), (9, 9)))
    viewer.render(scene, size=SMALL)
    pixels += 200
    assert viewer.render(scene, size=SMALL).min() == 200


@every_method
def test_the_renderer_keeps_no_array_alive(draw):
    held = weakref.ref(points := frozen(ball(9000).astype("i2")))
    shot(points, 0.3, "white", draw=draw, size=SMALL)
    del points
    gc.collect()
    assert held() is None


@every_card_method
def test_float64_is_sent_again_about_a_new_origin_before_it_would_lose_precision(draw):
    points = frozen(np.concatenate([ball(200) * 0.01, ball(200) * 0.01 + FAR]))
    pictures = [
        shot(points, 4e-4, "white", draw=draw, view=viewer.Orbit(at, 0.01)) for at in (0 * FAR, FAR)
    ]
    assert pictures[0].any()
    assert np.abs(np.subtract(*pictures)).max() <= 2


def test_a_turntable_sends_the_state_once(tmp_path):
    scene, before = (
        viewer.create("galaxy", stars=9000, draw="sprites"),
        renderer().device.uploaded_bytes,
    )
    viewer.film(scene, tmp_path / "a.gif", ticks=0, size=SMALL, turntable=0.2)
    assert renderer().device.uploaded_bytes - before == 16 * 9000


@every_card_method
@pytest.mark.parametrize("look", ["soft", "solid"])
@pytest.mark.parametrize("room", [np.inf, 70_000, 0])
def test_a_cloud_that_is_split_or_streamed_gives_the_same_picture(draw, look, room, monkeypatch):
    points = frozen(ball(9000))
    style = (0.03, "viridis", points[:, 0], 0.5, look, draw)
    whole = shot(points, *style, size=SMALL)
    with store_with(monkeypatch, chunk_length=1000, room=room) as store:
        assert np.abs(shot(points, *style, size=SMALL) - whole).max() <= 1
        on_card = sum(column.size for column in store._columns)
        assert min(room, 16 * 9000) - 12_000 < on_card <= room
        assert bytes_sent(scene_of(points, *style)) == 16 * 9000 - on_card


@every_card_method
def test_a_card_that_runs_out_of_memory_streams_the_rest(draw, monkeypatch):
    def reserve(buffer, size, given=[]):  # noqa: B006
        if not buffer.dynamic and len(given) >= 3:
            raise driver.OutOfMemoryError
        given.append(buffer.orphan(size))

    whole = shot(points := ball(9000), 0.03, "white", draw=draw, size=SMALL)
    with store_with(monkeypatch, chunk_length=1000, room=np.inf) as store:
        monkeypatch.setattr(columns, "reserve", reserve)
        assert np.abs(shot(points, 0.03, "white", draw=draw, size=SMALL) - whole).max() <= 1
        assert store.room < 3 * 12_000


@every_card_method
def test_frames_that_threads_write_through_a_mapping_each_arrive_whole(draw):
    points = np.full((450_000, 3), 99, "f4")  # out of sight, apart from a few
    scene = scene_of(points, 0.1, "white", look="solid", draw=draw, view=AHEAD)
    for frame in range(3):
        marks = ball(9, frame)
        points[frame::50_000], points[frame - 1 :: 50_000] = marks, 99
        expected = shot(marks, 0.1, "white", look="solid", draw=draw, size=SMALL)
        assert (viewer.render(scene, size=SMALL) == expected).all()
