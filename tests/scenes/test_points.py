"""The scene of points: its view, its colours, its legend, and what the pointer and the keys do."""

import json
import pickle
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.support import point_files as files
from tests.support.desktop import wait_for
from tests.support.point_files import dump_frame, write_las
from viewer.base import interrupts
from viewer.base.errors import InputError
from viewer.draw.picture import contents_of
from viewer.pointsets import progress, sources
from viewer.pointsets.arrays import LazyFrames, as_point_set
from viewer.pointsets.density import number_density
from viewer.pointsets.sources import BackgroundSource, Film, PointSource
from viewer.runtime.recording import Recording
from viewer.runtime.scene_file import write_scene_file
from viewer.scene.scene import simulation_of
from viewer.scenes.points import Points
from viewer.scenes.points.colouring import Scale
from viewer.scenes.points.legend import ticks_of

SIZE = (320, 200)
RED, BLUE = (255, 0, 0), (0, 0, 255)


def cloud(count, axes=3):
    return np.random.default_rng(0).uniform(-1, 1, (count, axes))


def terrain(count=20_000):
    x, y = 50 * cloud(count, 2).T
    return np.column_stack([x, y, 4 + 4 * np.sin(x / 12) * np.cos(y / 15)])


def render(data, attributes=None, **settings):
    return viewer.render(viewer.points(data, attributes, legend=False, **settings), size=SIZE)


def lit(pixels):
    return np.abs(pixels.astype(int) - pixels[0, 0]).max(axis=-1) > 20


def camera_of(scene, size=(1280, 720)):
    return simulation_of(scene).camera((0, 0, *size), 1)


def drawn(scene, size=(1280, 720)):
    """All that the scene puts in its picture."""
    picture = camera_of(scene, size).blank_picture()
    scene.draw(simulation_of(scene).state, picture)
    return contents_of(picture)


def words(scene):
    contents = drawn(scene)
    banner = [contents.banner[0]] if contents.banner else []
    return [each.text for each in contents.labels] + [text for text, _ in contents.notes] + banner


def particles(scene):
    return [each for layer in drawn(scene).layers for each in getattr(layer, "clouds", ())]


def colour_at(scene, position):
    """Of the pixel that a place in the world is drawn in."""
    camera = camera_of(scene, SIZE)
    x, y = camera.to_viewport(camera.projection.place(np.array(position, float))[0])
    return viewer.render(scene, size=SIZE)[int(SIZE[1] - y), int(x)].astype(int)


def at(scene, position, *held):
    """The pointer over a place in the world."""
    place = camera_of(scene).projection.place(np.array(position, float))[0]
    return viewer.Controls(pointer=place, held=held)


def click(scene, position):
    scene.step(at(scene, position, "press"))
    return [event.details["row"] for event in scene.step(viewer.Controls())]


# The view.


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize("count", [60, 300_000])
def test_any_cloud_is_framed_and_exposed(count, axes):
    pixels = render(1e-4 * cloud(count, axes))
    rows, columns = np.nonzero(lit(pixels))
    assert 0 < rows.min() < 55
    assert 145 < rows.max() < 199
    assert columns.mean() == pytest.approx(160, abs=12)
    assert pixels.max() > 150
    assert (pixels.min(axis=-1) > 240).mean() < 0.001


@pytest.mark.parametrize(("scale", "shift"), [(1, (4e5, 6e6, 90)), (3e26, 0), (1e-35, 0)])
def test_neither_the_place_nor_the_unit_changes_the_picture(scale, shift):
    plain, other = render(cloud(5000)), render(cloud(5000) * scale + shift)
    assert np.abs(plain.astype(int) - other).mean() < 0.05


def test_strays_and_gaps_change_neither_the_view_nor_the_colours_and_are_counted():
    strays = [(1000, 0, 4), (0, 0, -400), (np.nan, 0, 0), (0, np.inf, 0)]
    clean, spoilt = viewer.points(terrain()), viewer.points(np.vstack([terrain(), strays]))
    assert camera_of(spoilt).view == camera_of(clean).view
    assert drawn(spoilt).in_use["low"] == pytest.approx(drawn(clean).in_use["low"], abs=0.01)
    assert {"2 points outside the view", "2 points with no position"} < set(words(spoilt))


def test_a_frame_that_lies_far_from_the_others_does_not_set_the_view():
    film = np.tile(terrain(500) + np.array([4e5, 5e6, 0]), (50, 1, 1))
    view = camera_of(viewer.points(film)).view
    film[0] = terrain(500)
    assert camera_of(scene := viewer.points(film)).view == view
    assert "500 points outside the view" in words(scene)


@pytest.mark.parametrize("period", [3, 5])
def test_no_sample_falls_in_step_with_the_data(period):
    points = cloud(200_000 * period).astype("f4")
    points[period - 1 :: period, 0] += 30
    scene = viewer.points(points, points=20_000)
    assert camera_of(scene).centre[0] == pytest.approx(15, abs=0.1)
    assert (particles(scene)[0].positions[:, 0] > 15).mean() == pytest.approx(1 / period, abs=0.02)


@pytest.mark.parametrize(
    ("points", "message"), [([], "no points"), (np.full((4, 3), np.nan), "None of the 4 points")]
)
def test_having_nothing_to_draw_is_said(points, message):
    with pytest.warns(UserWarning, match=message):
        assert message in words(viewer.points(points))[-1]


def test_with_no_perspective_near_and_far_have_one_scale_and_can_be_picked():
    scene = viewer.points([(1, 1, 1), (1, 1, -1), (-1, -1, 0)], perspective=False)
    near, far = camera_of(scene).projection.place(np.array([(1, 1, 1), (1, 1, -1.0)]))[0]
    assert (near.tolist(), click(scene, (1, 1, -1))) == (far.tolist(), [0])


def test_one_place_draws_a_dot():
    assert lit(render([(7, 7, 7)] * 3))[100, 160]


def test_masked_points_are_skipped():
    masked = np.ma.masked_equal(np.vstack([cloud(50), [(0, -9, 0)]]), -9)
    assert (render(masked) == render(cloud(50))).all()


@pytest.mark.parametrize(
    ("name", "places", "up"),
    [
        ("a.las", cloud(40), (0, 0, 1)),
        ("a.pcd", cloud(40), (0, 0, 1)),
        ("a.pcd", cloud(40) + np.array([0, 0, 4]), (0, -1, 0)),  # as a depth camera sees
        ("a.csv", cloud(40) * (9, 9, 1), (0, 0, 1)),
        ("a.csv", cloud(40) * (9, 1, 9), (0, 1, 0)),
    ],
)
def test_a_file_opens_upright(tmp_path, name, places, up):
    path = tmp_path / name
    if name == "a.csv":
        np.savetxt(path, places, delimiter=",")
    else:
        write_las(path, places) if name == "a.las" else files.write_pcd(path, places=places)
    scene = viewer.points(path)
    letters = {each.text: each.position for each in drawn(scene).labels}
    highest = max("xyz", key=lambda letter: letters[letter][1] * sum(up))
    assert highest == "xyz"[np.flatnonzero(up)[0]]
    heights = particles(scene)[0].positions[:, "xyz".index(camera_of(scene).view.up)]
    assert np.corrcoef(heights, places @ up)[0, 1] == pytest.approx(1)


def test_degrees_are_drawn_to_the_scale_of_the_heights():
    scene = viewer.points({"lon": [10, 10.01, 10], "lat": [60, 60, 60.01], "alt": [0, 0, 100]})
    sides = np.ptp(particles(scene)[0].positions, axis=0)
    assert sides == pytest.approx([558, 1114, 100], abs=1)


# Colours.


def test_a_scan_has_its_own_colours():
    scene = viewer.points({"x": [0, 1], "y": [0, 1], "z": [0, 1], "rgb": [RED, BLUE]})
    assert colour_at(scene, (0, 0, 0)).tolist() == pytest.approx(RED, abs=60)
    assert colour_at(scene, (1, 1, 1)).tolist() == pytest.approx(BLUE, abs=60)


def test_the_colour_key_comes_soon_to_what_a_surveyor_wants(tmp_path):
    scene = viewer.points(write_las(tmp_path / "a.las", files.PLACES, files.COLOURS))
    offered = Points.describe(scene.data).choices["colour"]
    assert offered[:3] + offered[-1:] == ["intensity", "classification", "z", "rgb"]


def test_dark_colours_are_shown_on_a_light_background():
    assert render(np.eye(3), {"rgb": np.full((3, 3), 20)})[0, 0].min() > 200


@pytest.mark.parametrize(
    ("values", "settings", "shares"),
    [
        ([10.0, 20, 50], {}, [0, 0.25, 1]),
        ([1e9, 1e9 + 1, 1e9 + 4], {}, [0, 0.25, 1]),
        ([10.0, 20, 50], {"low": 0, "high": 40}, [0.25, 0.5, 1]),
        ([10.0, 20, 50], {"low": 50, "high": 10}, [1, 0.75, 0]),
        ([1.0, 10, 10_000], {"log": True}, [0, 0.25, 1]),
        ([0.0, 10, 1000], {"log": True, "low": 1, "high": 100}, [0, 0.5, 1]),
        ([(0, 0, 0), (0, 3, 4), (-10, 0, 0)], {}, [0, 0.5, 1]),
    ],
)
def test_a_number_takes_its_place_on_the_ramp(values, settings, shares):
    places = [(0, 0), (1, 0), (2, 0)]
    settings |= {"colour": "heat", "ramp": "red,blue", "look": "soft", "exposure": 100}
    scene = viewer.points(places, {"heat": values}, legend=False, **settings)
    colours = [colour_at(scene, (*place, 0)) for place in places]
    assert [blue / (red + blue) for red, _, blue in colours] == pytest.approx(shares, abs=0.03)


def test_outliers_cannot_move_the_ends_and_they_hold_still_through_a_film():
    heat = np.random.default_rng(0).uniform(0, 1, (5, 2000)) + np.arange(5)[:, np.newaxis]
    heat[:, :60] = -9999
    scene = viewer.points(np.tile(cloud(2000), (5, 1, 1)), {"heat": heat}, colour="heat")
    for _ in range(5):
        in_use = drawn(scene).in_use
        assert (in_use["low"], in_use["high"]) == pytest.approx((0.05, 4.95), abs=0.02)
        scene.step()


@pytest.mark.parametrize("values", [[-1e308, 0, 1e308], [np.inf, 1e-310, 0], [np.nan] * 3, [7] * 3])
@pytest.mark.parametrize("log", [False, True])
def test_any_numbers_get_a_scale(values, log):
    scene = viewer.points(np.eye(3), {"a": np.array(values, float)}, colour="a", log=log)
    assert -1e150 < drawn(scene).in_use["low"] < drawn(scene).in_use["high"] < 1e150
    on_ramp, *grey = particles(scene)
    assert np.isfinite(on_ramp.values).sum() + sum(map(len, grey)) == 3


def test_a_point_that_lacks_the_attribute_is_drawn_grey():
    scene = viewer.points(np.eye(3), {"a": [1, np.nan, 2]}, colour="a", ramp="red,blue")
    assert colour_at(scene, (0, 1, 0)).tolist() == pytest.approx([0x6C, 0x78, 0x92], abs=30)


def test_categories_have_distinct_colours_that_a_frame_without_one_does_not_change():
    names = [f"kind {number:02}" for number in range(30)]
    film = [{"positions": cloud(30), "name": names}, {"positions": cloud(2), "name": names[-2:]}]
    scene = viewer.points(film, colour="name")
    colours = particles(scene)[0].colour
    assert len(np.unique(colours, axis=0)) == 30
    assert {"name", "kind 00", "10 more"} < set(words(scene))
    scene.step()
    assert (particles(scene)[0].colour == colours[-2:]).all()


def test_atoms_have_their_elements_colours_and_sizes_and_their_box(tmp_path):
    (tmp_path / "a.xyz").write_text('2\nLattice="4 0 0 0 4 0 0 0 4"\nO 1 2 2\nH 3 2 2\n')
    scene = viewer.points(tmp_path / "a.xyz")
    red, green, blue = colour_at(scene, (1, 2, 2))
    assert (red > 2 * green, red > 2 * blue, min(colour_at(scene, (3, 2, 2))) > 170) == (1, 1, 1)
    assert particles(scene)[0].size.tolist() == pytest.approx([1.32, 0.74])
    assert colour_at(scene, (2, 0, 0)).sum() > 100 > colour_at(scene, (2, 0, 0.6)).sum()
    assert {"species", "O", "H", "2 Å"} < set(words(scene))


def test_crowding_is_estimated_where_a_snapshot_states_no_density(tmp_path):
    points = np.vstack([cloud(8000) * 4, cloud(8000) / 2 + 1])
    densities = number_density(points)
    assert np.median(densities[:8000]) == pytest.approx(8000 / 512, rel=0.3)
    assert np.median(densities[8000:]) == pytest.approx(8000, rel=0.5)
    scene = viewer.points(files.write_snapshot(tmp_path / "a.hdf5"))
    assert drawn(scene).in_use["colour"] == "NumberDensity"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"colour": "heta"}, "Did you mean 'heat'"),
        ({"colour": "rgb"}, "no colours of their own"),
        ({"ramp": "virdis"}, "viridis"),
        ({"where": "heat <"}, "should come next"),
        ({"where": "kind == c"}, "Choose from: a, b"),
        ({"low": 1, "high": 1}, "the same"),
        ({"log": True, "low": 0}, "above zero"),
        ({"frame": 2}, "1 to 1"),
    ],
)
def test_a_setting_that_cannot_be_drawn_is_refused_and_changes_nothing(settings, message):
    scene = viewer.points(np.eye(3), {"heat": [1, 2, 3], "kind": ["a", "b", "a"]})
    before = words(scene)
    with pytest.raises(InputError, match=message):
        scene.change(**settings)
    assert words(scene) == before


# The legend.


@pytest.mark.parametrize("size", [(320, 200), (1280, 720), (600, 1200), (5000, 3000)])
def test_the_legend_is_true_and_inside_the_picture_at_any_size(size):
    scene = viewer.points(terrain(900), {"heat": np.linspace(0, 80, 900)}, colour="heat")
    camera, contents = camera_of(scene, size), drawn(scene, size)
    places = {
        each.text: np.array(camera.to_viewport(each.position[:2])) for each in contents.labels
    }
    assert {"heat", "x", "y", "z"} < places.keys()
    assert all(((place > 4) & (place < np.subtract(size, 4))).all() for place in places.values())
    bar = next(each for each in contents.layers if hasattr(each, "pixels"))
    tick, *_, length = (each for each in contents.labels if each.text.isdecimal())
    share = (tick.position[1] - bar.origin[1]) / bar.size[1] + 0.5
    low, high = contents.in_use["low"], contents.in_use["high"]
    assert low + share * (high - low) == pytest.approx(float(tick.text))
    ends = contents.layers[-1].rows["start"][:, 0]
    assert np.ptp(ends) == pytest.approx(float(length.text), rel=1e-4)


@pytest.mark.parametrize(("background", "ink"), [("black", 237), ("white", 35)])
def test_the_legend_stands_out_from_the_background(background, ink):
    pixels = viewer.render(viewer.points(cloud(9), background=background), size=(800, 450))
    corner = pixels[340:, 600:, 1].astype(int)
    assert corner.flat[np.abs(corner - corner[0, 0]).argmax()] == pytest.approx(ink, abs=25)


# Filters, the slab and picking.


def test_where_changes_neither_the_view_nor_the_size_nor_the_scale():
    scene = viewer.points(terrain())
    view, in_use, whole = camera_of(scene).view, drawn(scene).in_use, particles(scene)[0]
    scene.change(where="z < 3 and x > 0")
    kept = terrain()[(terrain()[:, 2] < 3) & (terrain()[:, 0] > 0)]
    part = particles(scene)[0]
    assert (part.positions == kept).all()
    assert (camera_of(scene).view, drawn(scene).in_use) == (view, in_use)
    assert (part.size, part.opacity) == (whole.size, whole.opacity)
    assert f"{len(kept):,} of 20,000 where z < 3 and x > 0" in words(scene)


def test_the_slab_shows_a_slice_and_follows_a_drag():
    scene = viewer.points(np.linspace((0, 0, 0), (100, 50, 20), 101), slab="x", legend=False)
    assert colour_at(scene, (52, 26, 10.4)).sum() > 100 > colour_at(scene, (70, 35, 14)).sum()
    for x in (50, 60, 70):
        scene.step(at(scene, (x, 25, 10), "press"))
    assert not scene.step(viewer.Controls())
    assert scene.settings.slab_at == pytest.approx(70, abs=0.01)
    assert colour_at(scene, (52, 26, 10.4)).sum() < 100 < colour_at(scene, (70, 35, 14)).sum()


def test_no_array_is_made_again_for_a_new_ramp_ends_or_slab(tmp_path):
    scene = viewer.points(write_las(tmp_path / "a.laz", terrain()))
    before = particles(scene)[0]
    scene.change(ramp="magma", low=2, high=3, slab="z", slab_at=20)
    after = particles(scene)[0]
    assert after.positions is before.positions
    assert np.shares_memory(after.values, before.values)
    assert not (after.positions.flags.writeable or after.values.flags.writeable)


def test_a_click_reads_the_nearest_point_that_is_shown():
    places = [(0, 0, -1), (0, 0, 1), (0, 0, 0), (1, 1, 0), (-1, -1, 0)]
    scene = viewer.points(places, {"heat": [5.5, 6.5, 7.5, 0, 0]})
    assert click(scene, (0, 0, 0)) == [1]
    assert {"heat", "6.5"} < set(words(scene))
    scene.change(where="heat != 6.5")
    assert click(scene, (0.02, 0, 0)) == [2]
    scene.change(slab="z", slab_at=0)
    assert click(scene, (0, 0, 0)) == [0]
    assert (click(scene, (1, -1, 0)), "heat" in words(scene)) == ([], False)


def test_two_clicks_measure_in_the_files_unit_and_a_saved_run_repeats_them(tmp_path):
    places = np.array([(0, 0, 0), (3, 4, 12), (9, -5, 2)]) + np.array([650_000.123, 5e6, 100])
    path = write_las(tmp_path / "a.laz", places, crs=files.UTM)
    scene = viewer.points(path)
    assert [click(scene, each) for each in particles(scene)[0].positions[:2]] == [[0], [1]]
    assert {"13.000 m", "5.000 m", "650,003.123", "3.000,  4.000,  12.000"} < set(words(scene))
    write_scene_file(tmp_path / "run.toml", Recording.of(scene))
    assert words(viewer.load(tmp_path / "run.toml", scene=viewer.points(path))) == words(scene)


def test_a_picked_atom_is_followed_by_its_id(tmp_path):
    frames = [([7, 8], [-5, 5]), ([8, 7], [4, -4])]
    text = "".join(dump_frame(0, "id x y z", ids, x, x, x) for ids, x in frames)
    (tmp_path / "dump").write_text(text)
    scene = viewer.points(tmp_path / "dump", frame=1)
    assert click(scene, (5, 5, 5)) == [1]
    scene.change(frame=2)
    assert words(scene).count("4.000") == 3


# Films, and data that change.


def test_a_film_plays_rests_loops_and_is_held_and_stepped_by_the_keys():
    scene, shown = viewer.points([[(x, 0)] for x in range(4)]), []
    for held in [""] * 15 + ["action", "", "right", "", "left", "", "action", ""]:
        scene.step(viewer.Controls(held=held.split()))
        shown.append(particles(scene)[0].positions[0, 0])
    assert shown == [1, 2, *[3] * 11, 0, 1, 2, 2, 3, 3, 2, 2, 2, 3]


def test_the_next_frame_is_read_while_one_is_on_show():
    reads = []
    film = Film(LazyFrames(9, lambda number: reads.append(number) or as_point_set([(number, 0)])))
    assert [film.frame(number).positions[0, 0] for number in (4, 5)] == [4, 5]
    wait_for(lambda: reads == [4, 5, 6], lambda: reads)
    assert film.frame(6).positions[0, 0] == 6
    assert reads.count(6) == 1


def test_a_file_that_is_saved_over_is_shown_anew_and_half_of_one_does_no_harm(tmp_path):
    np.save(path := tmp_path / "a.npy", cloud(500))
    scene = viewer.points(path, legend=False)
    viewer.render(scene, size=SIZE)
    path.write_bytes(path.read_bytes()[:999])
    with pytest.warns(UserWarning, match="cut off"):
        assert len(particles(scene)[0]) == 500
    np.save(path, terrain(900))
    assert (viewer.render(scene, size=SIZE) == render(terrain(900))).all()


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_long_read_shows_what_it_has_and_can_be_stopped(tmp_path, monkeypatch, is_stopped):
    go_on, ended, read = threading.Event(), threading.Event(), sources._read_film

    def read_slowly(*given):
        try:
            progress.report(0.02, lambda: as_point_set(cloud(7)))
            go_on.wait()
            interrupts.check()
            return read(*given)
        finally:
            ended.set()

    monkeypatch.setattr(sources, "_read_film", read_slowly)
    scene = Points(BackgroundSource("a", [files.write_ply(tmp_path / "a.ply")]))
    assert len(particles(scene)[0]) == 7
    assert "Reading a.ply: 2%. Backspace stops it." in words(scene)
    scene.step(viewer.Controls(held=["stop"] if is_stopped else []))
    go_on.set()
    ended.wait()
    if is_stopped:
        with pytest.warns(UserWarning, match="stopped"):
            assert len(particles(scene)[0]) == 7
    else:
        wait_for(lambda: len(particles(scene)[0]) == 40, lambda: words(scene))


def test_a_live_view_and_scale_hold_still_until_the_points_outgrow_them():
    scene, seen = Points(source := PointSource("loop", is_live=True), colour="heat"), []
    assert not words(scene)
    for size in (1, 0.9, 1.01, 2):
        source.frames = [as_point_set(size * cloud(99), {"heat": np.linspace(0, size, 99)})]
        seen.append((camera_of(scene).view, drawn(scene).in_use["high"]))
    assert seen[0] == seen[1] == seen[2]
    assert (seen[3][0].radius, seen[3][1]) > (2 * 3**0.5 * 0.9, 2)


def test_a_live_attribute_may_turn_from_codes_to_names():
    scene = Points(source := PointSource("loop", is_live=True), colour="type")
    for values in ([1, 2, 2], ["ice", "steam", "ice"]):
        source.frames = [as_point_set(np.eye(3), {"type": values})]
        assert set(map(str, values)) < set(words(scene))


# The commands.


def test_several_files_are_the_frames_of_a_film(kinetoscope):
    for number in (10, 9, 11):
        np.save(f"step{number}.npy", [(number, 0)])
    columns = []
    for choice in ("--ticks=0", "--set=frame=2", "--seed=0"):
        options = (choice, "--set", "legend=false", "--size", "320x200", "-o", "a.png")
        assert kinetoscope("render", *Path().glob("step*.npy"), *options).status == 0
        columns.append(np.nonzero(lit(np.array(Image.open("a.png"))))[1].mean())
    assert columns == pytest.approx(159.5 + np.arange(-1, 2) * 160 / 1.08, abs=0.6)


def test_list_gives_the_counts_bounds_and_attributes(kinetoscope):
    write_las(Path("a.laz"), classification=[2] * 30 + [6] * 10, intensity=range(40))
    data = json.loads(kinetoscope("list", "a.laz", "--json").out)["data"]
    assert (data["count"], data["low"]) == (40, files.PLACES.min(axis=0).tolist())
    text = kinetoscope("list", "a.laz").out
    assert all(each in text for each in ("2 ground (30), 6 building (10)", "uint16, 0 to 39"))


def test_stress_measures_a_file_at_the_counts_asked_for(kinetoscope):
    files.write_ply(Path("a.ply"))
    outcome = kinetoscope("stress", "a.ply", "--counts", "9", "--frames", "1", "--json", "-")
    assert {run["count"] for run in json.loads(outcome.out)["runs"]} == {9}


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("a.npy", lambda file: np.save(file, np.array([Trap()])), "numpy.save"),
        ("a.npy", lambda file: pickle.dump(Trap(), file), "numpy.save"),
        ("a.npz", lambda file: np.savez(file, positions=np.array([Trap()])), "No array"),
        ("a.npy", lambda file: np.save(file, np.zeros((3, 40))), ".T"),
        ("a.npy", lambda file: np.save(file, np.zeros((4, 3), "U1")), "real numbers"),
        ("a.e57", lambda file: file.write(b"ASTM-E57\0\1"), "LAS, LAZ, PLY, PCD, HDF5"),
    ],
)
def test_a_file_that_is_not_points_is_refused_unread(kinetoscope, tmp_path, name, write, message):
    with (tmp_path / name).open("wb") as file:
        write(file)
    status, _, err = kinetoscope("render", name, "-o", "a.png")
    assert (status, message in err) == (2, True)
    assert [each.name for each in tmp_path.iterdir()] == [name]


def test_a_view_saved_on_few_points_shows_all_of_many(kinetoscope):
    np.save("a.npy", cloud(500))
    write_scene_file(Path("view.toml"), Recording.of(scene := viewer.points("a.npy", size=2)))
    np.save("b.npy", cloud(20_000))
    options = ("--scene", "b.npy", "--size", "320x200", "-o", "a.png")
    assert kinetoscope("render", "view.toml", *options).status == 0
    scene = viewer.points(cloud(20_000), size=2)
    assert (np.array(Image.open("a.png")) == viewer.render(scene, size=SIZE)).all()


def test_a_run_that_release_2_saved_looks_as_it_did(kinetoscope, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "promises/points-2", tmp_path, dirs_exist_ok=True)
    options = ("--scene", "film.npy", "--size", "160x100", "-o", "now.png")
    assert kinetoscope("render", "film.toml", *options).status == 0
    then, now = (np.array(Image.open(name), int) for name in ("film.png", "now.png"))
    assert np.abs(now - then).max() < 24


@pytest.mark.parametrize("size", [1e-42, 1e-20, 1e-6, 1e-3, 1, 1e6, 1e30])
@pytest.mark.parametrize("middle", [0, 1e6, 3e15])
def test_a_colour_bar_s_figures_are_short_distinct_and_true_at_any_scale(size, middle):
    ticks = ticks_of(Scale((middle - 2.2) * size, (middle + 2.2) * size, False), 6)
    texts = [text for _, text in ticks]
    assert len(set(texts)) == len(texts) and (middle > 1e6 or len(texts) >= 3)
    for value, text in ticks:
        assert float(text.replace("−", "-").replace(",", "")) == pytest.approx(value, 1e-14, 0)
        assert len(text) <= (21 if middle else 10)


def test_values_given_as_the_colour_are_told_where_they_go():
    with pytest.raises(InputError, match="attributes="):
        viewer.points(np.eye(3), colour=np.arange(3))
