import math
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import viewer
from viewer.base.errors import InputError
from viewer.vehicles import Rig, Trailer
from viewer.vehicles.formats.level_files import LEVELS, read_site
from viewer.vehicles.formats.path_files import read_path
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.swept_path.following import follow
from viewer.vehicles.swept_path.paths import path_route
from viewer.vehicles.swept_path.reports import figures_of
from viewer.vehicles.swept_path.routes import Turn, turn_route
from viewer.vehicles.swept_path.studies import study_of

PINNED = Path(__file__).parents[1] / "promises"
FOOT = 0.3048
POINTS = [(0, 0), (10, 0), (20, 1.25), (30, 4.5), (40, 9.75), (50, 15)]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(PINNED, tmp_path / "files")


def edited(folder, name, old, new):
    text = (PINNED / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1))
    return folder / name


def test_the_pinned_vehicle():
    boat = Trailer(
        5 * FOOT,
        15 * FOOT,
        width=7 * FOOT,
        rear_overhang=6 * FOOT,
        body_front=10 * FOOT,
        max_hitch=math.radians(70),
        mass=1500,
        look="boat",
    )
    assert VEHICLES.open(PINNED / "vehicle.toml").value == Rig(
        10 * FOOT,
        trailers=[boat],
        width=6 * FOOT,
        front_overhang=3 * FOOT,
        rear_overhang=4 * FOOT,
        max_steer=math.radians(30),
        steer_rate=math.radians(45),
        mass=2200,
    )


def test_the_pinned_site():
    site = read_site(PINNED / "site.toml")
    assert [
        (each.name, each.look, np.round(each.shape.bounds, 9).tolist()) for each in site.obstacles
    ] == [
        ("shed", "building", [16, -5, 22, 5]),
        ("van", "truck", [-1, 17, 1, 23]),
        ("lamp", "post", [-0.5, -0.5, 0.5, 0.5]),
    ]
    assert site.lines[0].tolist() == [[-10, 0], [10, 0]]


def test_the_pinned_level():
    level = LEVELS.open(PINNED / "level.toml").value
    assert (level.name, level.hint) == ("Lane", "Straight ahead.")
    assert level.vehicle.value.wheelbase == 10 * FOOT
    assert [*level.bay.centre, *level.bay.size] == pytest.approx(np.multiply((20, 0, 55, 10), FOOT))
    assert (level.bay.tolerance, level.bay.whole_rig) == (math.radians(3), True)
    assert level.view.ravel() == pytest.approx(np.multiply((-40, -30, 90, 30), FOOT))
    assert [level.run.keys_at(tick) for tick in (0, 149, 150)] == [{"up"}, {"up"}, set()]


def test_the_pinned_path():
    assert read_path(PINNED / "path.csv").points == pytest.approx(np.array(POINTS))


def test_a_turning_circle_is_drawn_by_the_outer_front_wheel(folder):
    rig = VEHICLES.open(
        edited(folder, "vehicle.toml", "max_steer = 30", "turning_circle = 52")
    ).value
    rear_radius = 10 / math.tan(rig.max_steer)
    assert 2 * math.hypot(rear_radius + 3, 10) == pytest.approx(52)


def test_aashto_s_own_spelling_names_its_vehicle():
    assert VEHICLES.open("P/T").name == "P-T"


READERS = {"vehicle.toml": VEHICLES.open, "site.toml": read_site, "level.toml": LEVELS.open}


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("vehicle.toml", "wheelbase", "weelbase", "Did you mean 'wheelbase'"),
        ("vehicle.toml", "wheelbase = 10", "wheelbase = 2700", "key wheelbase"),
        ("vehicle.toml", "length = 15", "length = nan", r"trailer\[1\].length"),
        ("vehicle.toml", "max_steer = 30", "", "either max_steer or turning_circle"),
        ("vehicle.toml", "max_steer = 30", "turning_circle = 18", "not the radius"),
        ("vehicle.toml", "format = 1", "format = 99", "Upgrade"),
        ("site.toml", "[22, -5], [22, 5]", "[22, 5], [22, -5]", "crosses itself"),
        ("site.toml", "radius = 0.5", "radius = 0", r"post\[1\].radius"),
        ("site.toml", "[[post]]", "[post]", r"key post: .*\[\[double"),
        ("site.toml", "[0, 20]", "[0, 20, 1]", "centre: it has too many entries; give at most 2"),
        ("site.toml", ", [22, 5], [16, 5]", "", "points: it has too few entries; give at least 3"),
        ("site.toml", "[0, 20]", '"0, 20"', "centre: found '0, 20'; write its numbers in brackets"),
        ("site.toml", "yard", "y" * 201, "name: it is too long; give at most 200 characters"),
        ("level.toml", "false", '"perhaps"', "assist: found 'perhaps'; write true or false"),
        ("level.toml", "vehicle.toml", "missing.toml", "key vehicle: Cannot read"),
        ("level.toml", '"up"', '"forward"', "Unknown input 'forward'"),
        ("level.toml", "[90, 30]", "[90, -30]", "opposite corners"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(folder, name, old, new, words):
    with pytest.raises(InputError, match=f"{name}.*{words}"):
        READERS[name](edited(folder, name, old, new))


def test_an_empty_site_is_refused(tmp_path):
    (path := tmp_path / "site.toml").touch()
    with pytest.raises(InputError, match="no obstacles"):
        read_site(path)


def rows(form, points=POINTS):
    return "".join(form.format(x=x, y=y, n=n) + "\n" for n, (x, y) in enumerate(points, 1))


@pytest.mark.parametrize(
    "text",
    [
        rows("{x},{y}"),
        rows("{x} {y}"),
        "\ufeffX\tY\n" + rows("{x}\t{y}\r"),
        "Access road, 2024\n\nx,y\n" + rows("{x}, {y},\n,,"),
        "x;y\n" + rows("{x};{y}").replace(".", ","),
        "x,y\n" + rows('"{x}","{y}"').replace(".", ","),
        "Point,Northing,Easting,Level\n" + rows("{n},{y},{x},12.5"),
        "# x y\n" + rows("{x:.6e} {y:.6e}"),
        rows("{x},{y}\n{x},{y}"),
        "x,y\n" + rows("{x},{y}", POINTS[:3]) + "x,y\n" + rows("{x},{y}", POINTS[3:]),
        "x,y\ncm,cm\n" + rows("{x},{y}", np.multiply(POINTS, 100)),
        "x (mm),y (mm)\n" + rows("{x},{y}", np.multiply(POINTS, 1000)),
    ],
    ids=lambda text: repr(text[:16]),
)
def test_a_path_as_people_save_it(tmp_path, text):
    (path := tmp_path / "path.csv").write_text(text, encoding="utf-8", newline="")
    assert np.unique(read_path(path).points, axis=0) == pytest.approx(np.array(POINTS), abs=1e-12)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "has no points"),
        ("1,2\n1,2\n", "only one distinct point"),
        ("0,5,1,5\n2,5,3,5\n", "line 1: it is ambiguous which of 4 numbers"),
        ("x;y\n1.250;2.000\n3.500;4.000\n", "line 2: '1.250' is ambiguous"),
        ("x;y\n1,5;2\n3.5;4\n", "line 3: '3.5' has another decimal mark"),
        ("0,0\n1,n/a\n2,2\n", "line 2: 'n/a' is not a number"),
        ("x,y\n0,\n1,1\n2,2\n", "line 2: it is ambiguous whether this is a title"),
        ("n/a,0\n1,1\n2,2\n", "line 1: it is ambiguous whether this is a title"),
        ("0,0\n#DIV/0!,1\n2,2\n", "line 2: '#DIV/0!' is not a number"),
        ("id,x,y\n1,0,0\n2,5,1\nTotal,5,1\n", "line 4: this looks like a total"),
        ("0,0\n1\n2,2\n", "line 2: expected 2 values"),
        ("lat,lon\n51.5,0.1\n51.6,0.2\n", "longitudes and latitudes"),
        ("0,0\n1e300,1\n", "line 2: '1e300' is past the limit"),
    ],
)
def test_a_doubtful_path_is_refused(tmp_path, text, words):
    (path := tmp_path / "path.csv").write_text(text)
    with pytest.raises(InputError, match=re.escape(words)):
        read_path(path)


def use_vehicle(path):
    for name in ("drive", "turn"):
        viewer.create(name, vehicle=path).step()


def use_site(path):
    figures_of(
        study_of("car", follow(Rig(2.7), turn_route(Rig(2.7), Turn(0.3, 8))), read_site(path))
    )


def use_level(path):
    scene = viewer.create("park", level=path)
    scene.step(viewer.Controls(held={"up"}))
    scene.draw(scene.state(), viewer.Picture(scene.view(scene.state()), 0.05))


def use_path(path):
    figures_of(study_of("car", follow(Rig(2.7), path_route(Rig(2.7), read_path(path))), None))


SCRAPS = st.one_of(
    st.sampled_from(
        [b"0", b"-1", b"0.05", b"299", b"9e7", b"1e400", b"nan", b"true", b'""', b"[]"]
    ),
    st.sampled_from([b"", b"{}", b"[[1]]", b"\n", b",", b";", b'"', b"\0", b"9" * 5000]),
    st.binary(max_size=4),
)


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("vehicle.toml", use_vehicle),
        ("site.toml", use_site),
        ("level.toml", use_level),
        ("path.csv", use_path),
    ],
)
@settings(max_examples=30)
@given(data=st.data())
def test_a_damaged_file_gives_a_clear_error_or_a_usable_result(folder, name, use, data):
    pieces = re.split(rb"(-?[\d.]+|\"\w+\")", (PINNED / name).read_bytes())
    values = st.sampled_from(range(1, len(pieces), 2))
    for place in data.draw(
        st.lists(values | st.integers(0, len(pieces) - 1), min_size=1, max_size=2)
    ):
        pieces[place] = data.draw(SCRAPS)
    (folder / name).write_bytes(b"".join(pieces))
    try:
        use(folder / name)
    except InputError as error:
        assert 10 < len(str(error).replace(str(folder), "")) < 400
