"""Reading URDF files, and the meshes that they name."""

import contextlib
import itertools
import re

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose

from tests.chains.urdfs import ODD, joint, odd_poses, shift, urdf
from viewer.base.errors import InputError
from viewer.chains import load_robot
from viewer.chains.spatial.meshes import parts_of

HINGE = joint("hinge", "revolute", "a", "b", limits=(-1, 1))
HUGE = '<mimic joint="{}" multiplier="2000"/><axis'
GEARS = joint("j", "continuous", "b", "c").replace("<axis", HUGE.format("k"))
GEARS += joint("k", "continuous", "c", "d")


def test_every_kind_of_joint_is_read(robot_of):
    robot = robot_of(ODD)
    assert robot.joints == ("slide", "spin", "pinch") and robot.root == "base"
    assert robot.limits.tolist() == [[0.1, 0.6], [-np.inf, np.inf], [-0.5, 1]]
    assert robot.home.tolist() == [0.1, 0, 0]
    values = np.random.default_rng(0).uniform(-4, 4, (5, 3))
    expected = [list(odd_poses(*row).values()) for row in values]
    assert_allclose(robot.forward(values), expected, atol=1e-12)
    assert_allclose(robot.forward(values[0], "tip"), expected[0][0], atol=1e-12)
    assert robot.forward(values, "base").shape == (5, 4, 4)


def test_what_a_joint_leaves_out_has_its_default(robot_of):
    bare = '<parent link="a"/><child link="b"/><limit upper="2"/>'
    robot = robot_of(urdf("a b", f'<joint name="j" type="prismatic">{bare}</joint>'))
    assert robot.limits.tolist() == [[0, 2]]
    assert_allclose(robot.forward([1.5], "b"), shift(1.5, 0, 0), atol=1e-12)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it(tmp_path, encoding):
    text = "\n<!-- by a tool -->\n" + urdf("a b", HINGE.replace("hinge", "Gelenk ä"))
    (tmp_path / "r.urdf").write_text(text, encoding=encoding, newline="\r\n")
    assert load_robot(tmp_path / "r.urdf").joints == ("Gelenk ä",)


@pytest.mark.parametrize(
    ("mimic", "limits", "expected"),
    [('multiplier="-2" offset="1"', (0, 2), [-0.5, 0.5]), ('multiplier="-1"', (1, 2), [-1, 1])],
)
def test_a_mimics_limits_narrow_its_leaders_unless_they_would_lock_it(
    robot_of, mimic, limits, expected
):
    follower = joint(
        "f", "revolute", "b", "c", limits=limits, more=f'<mimic joint="hinge" {mimic}/>'
    )
    assert robot_of(urdf("a b c", HINGE, follower)).limits.tolist() == [expected]


def changed(old, new):
    return urdf("a b", HINGE.replace(old, new))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid XML"),
        (urdf("a b", HINGE)[:-10], "not valid XML.*line 5"),
        ('<!DOCTYPE robot [<!ENTITY a "b">]><robot><link name="&a;"/></robot>', "DOCTYPE"),
        ("<sdf/>", "<sdf>: A URDF"),
        (urdf(""), "0 links"),
        (urdf(" ".join(map(str, range(2001)))), "2,001 links"),
        (urdf("a", "<xacro:arm/>"), "xacro FILE > robot.urdf"),
        (changed('"-1"', '"${-pi}"'), "xacro FILE > robot.urdf"),
        (urdf("a a"), "line 4, <link> 'a': Another link"),
        (urdf("a b", HINGE, HINGE), "Another joint"),
        (urdf("a b"), "<link> 'b'.*one root"),
        (urdf("a", HINGE), "<child> of <joint> 'hinge': There is no link 'b'"),
        (urdf("a b", HINGE, joint("back", "fixed", "b", "a")), "on a loop"),
        (urdf("a b", HINGE, joint("twin", "fixed", "a", "b")), "'twin'.*same child"),
        (changed("revolute", "floating"), "'hinge': The type 'floating'"),
        (changed("<limit ", "<limits "), "'hinge': It has no <limit>"),
        (changed('"-1"', '"2"'), "<limit> of <joint> 'hinge': It runs from 2 to 1"),
        (changed('"-1"', '"nan"'), "lower is 'nan'"),
        (changed("0 0 1", "0 0 0"), "line 5, <axis> of <joint> 'hinge': It is zero"),
        (changed('xyz="0 0 0"', 'xyz="0,5 0 0"'), "<origin>.*xyz is '0,5 0 0'"),
        (changed('rpy="0 0 0"', 'rpy="0 0"'), "Give 3 numbers"),
        (changed("rpy", "quat_xyzw"), "'quat_xyzw' is not read"),
        (changed("<axis", "<origin/><axis"), "has one already"),
        (changed("<axis", '<mimic joint="gone"/><axis'), "no moving joint 'gone'"),
        (changed("<axis", '<mimic joint="hinge"/><axis'), "circle"),
        (urdf("a b c d", HINGE.replace("<axis", HUGE.format("j")), GEARS), "passes ±1,000,000"),
        (urdf("", f'<link name="a">{"<visual/>" * 10_001}</link>'), "10,001 visuals"),
        (urdf("a", "<a>" * 200_000), "over 200,000 elements"),
        (urdf("", '<link name="a"><visual><geometry><box/></geometry></visual></link>'), "no size"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_file_is_refused_by_its_element(robot_of, text, message):
    with pytest.raises(ValueError, match=message):
        robot_of(text)


def test_with_any_part_left_out_or_any_number_wild_a_file_is_read_or_refused(robot_of, recwarn):
    parts = [(each, "") for each in re.finditer(r'<\w+ [^<>]*/>| \w+="[^"]*"', ODD)]
    wild = itertools.cycle(["nan", "-inf", "1e308", "1e-320", "0", "-999999", "9" * 400])
    parts += zip(re.finditer(r'(?<=[" ])-?[\d.]+', ODD), wild, strict=False)
    read = 0
    for part, new in parts:
        with contextlib.suppress(InputError):
            robot = robot_of(ODD[: part.start()] + new + ODD[part.end() :])
            assert np.isfinite(robot.forward(robot.home)).all()
            read += 1
    assert 50 < read < len(parts) - 50


def test_a_xacro_file_is_refused_with_the_cure(robot_of):
    with pytest.raises(ValueError, match="Expand it first"):
        robot_of(urdf("a"), "arm.urdf.xacro")


def test_limits_in_degrees_get_a_warning(robot_of):
    with pytest.warns(UserWarning, match="look like degrees"):
        robot_of(urdf("a b", joint("j", "revolute", "a", "b", limits=(-90, 135))))


def test_limits_that_a_cad_program_left_at_zero_get_a_warning(robot_of):
    with pytest.warns(UserWarning, match="'j' of .* is locked by limits of 0 and 0"):
        robot_of(urdf("a b", joint("j", "revolute", "a", "b", limits=(0, 0))))


def shown(name, shape, more=""):
    return f'<link name="{name}"><visual><geometry>{shape}</geometry>{more}</visual></link>'


def volume_of(part):
    return np.linalg.det(part.vertices[part.faces].astype(float)).sum() / 6


@pytest.mark.parametrize(
    ("shape", "extent", "volume"),
    [
        ('<box size="1 2 3"/>', (1, 3, 2), 6),
        ('<cylinder radius="1" length="3"/>', (2, 3, 2), 3 * np.pi),
        ('<sphere radius="2"/>', (4, 4, 4), 32 / 3 * np.pi),
    ],
)
def test_simple_shapes_have_their_size_place_and_colour(robot_of, shape, extent, volume):
    more = '<origin xyz="5 0 0" rpy="1.5707963 0 0"/><material name="red"/>'
    red = '<material name="red"><color rgba="1 0 0 1"/></material>'
    (part,) = parts_of(robot_of(urdf("", shown("a", shape, more), red)).description)
    assert_allclose(part.vertices.max(axis=0), np.add(np.divide(extent, 2), (5, 0, 0)), atol=1e-5)
    assert volume_of(part) == pytest.approx(volume, rel=0.01) and part.colour == (1, 0, 0, 1)
    assert ((part.vertices - (5, 0, 0)) * part.normals).sum(axis=1).min() > 0.49


@pytest.mark.parametrize(
    ("folder", "suffix"),
    [
        ("package://arm/meshes", "STL"),
        ("package://renamed/meshes", "obj"),
        ("../meshes", "dae"),
        ("meshes", "stl"),
        ("file:///elsewhere/install/share/arm/meshes", "stl"),
        ("C:\\Users\\me\\arm\\meshes", "stl"),
    ],
)
def test_a_mesh_is_found_above_the_file_and_may_be_mirrored(robot_of, tmp_path, suffix, folder):
    (tmp_path / "arm/meshes").mkdir(parents=True)
    trimesh.creation.box((100, 200, 300)).export(tmp_path / f"arm/meshes/box.{suffix}")
    mesh = f'<mesh filename="{folder}/box.{suffix}" scale="0.01 -0.01 0.01"/>'
    (part,) = parts_of(robot_of(urdf("", shown("a", mesh)), "arm/urdf/arm.urdf").description)
    assert volume_of(part) == pytest.approx(6) and len(part.vertices) == 24
    assert_allclose(np.unique((part.vertices * part.normals).sum(axis=1).round(5)), [0.5, 1, 1.5])


def test_a_robot_of_too_many_triangles_is_refused(robot_of, monkeypatch):
    monkeypatch.setattr("viewer.chains.spatial.meshes.MOST_FACES", 23)
    boxes = '<visual><geometry><box size="1 1 1"/></geometry></visual>' * 2
    with pytest.raises(ValueError, match="with 24 triangles, and the most is 23"):
        parts_of(robot_of(urdf("", f'<link name="a">{boxes}</link>')).description)


def test_a_dae_file_has_its_own_unit_and_colour(robot_of, tmp_path):
    box = trimesh.creation.box((1000, 1000, 2000))
    material = trimesh.visual.material.PBRMaterial(baseColorFactor=(0, 255, 0, 255))
    box.visual = trimesh.visual.TextureVisuals(uv=np.zeros((8, 2)), material=material)
    text = box.export(file_type="dae").decode()
    (tmp_path / "a.dae").write_text(
        text.replace("<up_axis>", '<unit name="mm" meter="0.001"/><up_axis>')
    )
    (part,) = parts_of(robot_of(urdf("", shown("a", '<mesh filename="a.dae"/>'))).description)
    assert volume_of(part) == pytest.approx(2) and part.colour == (0, 1, 0, 1)


@pytest.mark.parametrize(
    "name", ["gone.stl", "damaged.dae", "damaged.stl", "flat.obj", "other.mesh"]
)
def test_a_mesh_that_cannot_be_read_is_named_once_and_drawn_as_a_rod(robot_of, tmp_path, name):
    for damaged in ("damaged.dae", "damaged.stl"):
        (tmp_path / damaged).write_text("<COLLADA")
    (tmp_path / "flat.obj").write_text("v 0 0\nv 1 0\nv 0 1\nf 1 2 3\n")
    links = (shown(link, f'<mesh filename="{name}"/>') for link in "ab")
    robot = robot_of(urdf("", *links, joint("j", "continuous", "a", "b", "0 0 1")))
    with pytest.warns(UserWarning) as said:
        parts, _ = parts_of(robot.description), parts_of(robot.description)
    assert "".join(str(each.message) for each in said).count(name) == 1
    assert [part.link for part in parts] == ["a", "b"]
    assert np.ptp(parts[0].vertices[:, 2]) == pytest.approx(1, abs=0.07)
