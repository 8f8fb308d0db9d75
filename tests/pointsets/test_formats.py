"""Each format gives the numbers that were written in it."""

import gzip

import h5py
import laspy
import numpy as np
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.support import point_files as files
from tests.support.point_files import COLOURS, HEAT, PLACES, dump_frame, text_of, write_las
from viewer import load_points
from viewer.base.errors import InputError
from viewer.pointsets.formats import hdf5, las, rows, table
from viewer.pointsets.formats.decimals import parse_decimals


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_points(tmp_path / name)[0]

    return read


@pytest.mark.parametrize("disguise", ["", "renamed", "gzipped"])
@pytest.mark.parametrize("name", files.WRITERS)
def test_a_file_is_known_by_its_content(tmp_path, name, disguise):
    path = files.WRITERS[name](tmp_path / name)
    if disguise:
        data, path = path.read_bytes(), tmp_path / "data.out"
        path.write_bytes(gzip.compress(data) if disguise == "gzipped" else data)
    frames = load_points(path)
    assert len(frames) == (3 if name in (*files.TRAJECTORIES, "a.npy") else 1)
    assert_allclose(frames[-1].positions, PLACES + len(frames) - 1, atol=1e-6)
    assert_array_equal(frames[0].colours, COLOURS if name in files.COLOURED else None)
    assert not frames[0].stored.flags.writeable


@pytest.mark.parametrize("spread", [1, 100_000])
def test_las_positions_keep_every_digit(tmp_path, spread):
    path = write_las(tmp_path / "a.laz", PLACES * spread + (650_000.123, 5_300_000.456, 200))
    points, scan = load_points(path)[0], laspy.read(path)
    assert_array_equal(points.positions, scan.xyz)
    assert points.stored.dtype == (np.float32 if spread == 1 else np.float64)
    assert points.colours is None  # they are all zero


def test_las_colours_may_prove_to_have_sixteen_bits_late_in_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(las, "_POINTS_AT_ONCE", 8)
    levels = np.where(np.arange(40)[:, np.newaxis] < 20, COLOURS, COLOURS.astype("u2") * 257)
    colours = load_points(write_las(tmp_path / "a.las", PLACES, levels))[0].colours
    assert_array_equal(colours, levels >> 8)


@pytest.mark.parametrize(
    ("crs", "centre", "unit", "stretch"),
    [
        ("EPSG:4326", (10, 60, 0), "m", (55_800, 111_412, 1)),
        ("EPSG:4326", (5e5, 5e6, 0), "", (1, 1, 1)),  # which cannot be degrees
        ("EPSG:32610+6360", (5e5, 5e6, 0), "m", (1, 1, 1200 / 3937)),
        ("EPSG:2992+5703", (5e5, 5e5, 0), "ft", (1, 1, 1 / 0.3048)),
    ],
)
def test_las_axes_are_brought_to_one_unit(tmp_path, crs, centre, unit, stretch):
    places = PLACES * (0.001, 0.001, 1) + centre
    path = write_las(tmp_path / "a.las", places, scales=(1e-6, 1e-6, 1e-2), crs=pyproj.CRS(crs))
    points = load_points(path)[0]
    assert (points.unit, points.stretch) == (unit, pytest.approx(stretch, rel=1e-4))
    assert_allclose(np.ptp(points.stored, axis=0), np.ptp(places, axis=0) * stretch, rtol=1e-3)
    assert_array_equal(points.positions, laspy.read(path).xyz)


def test_an_empty_coordinate_system_is_none(tmp_path):
    scan = laspy.read(write_las(tmp_path / "a.las"))
    scan.header.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr("''"))
    scan.write(tmp_path / "a.las")
    assert_allclose(load_points(tmp_path / "a.las")[0].positions, PLACES)


def test_a_large_scans_rarer_attributes_are_read_when_they_are_used(tmp_path, monkeypatch):
    monkeypatch.setattr(las, "_SMALL", 10)
    usual = dict.fromkeys(las._USUAL, np.arange(40) % 7)
    points = load_points(write_las(tmp_path / "a.laz", PLACES, COLOURS, gps_time=HEAT, **usual))[0]
    assert_array_equal([points.attributes[name] for name in usual], list(usual.values()))
    assert_array_equal(points.colours, COLOURS)
    assert points.attributes.row(17)["gps_time"] == HEAT[17]
    assert_array_equal(points.attributes["gps_time"], HEAT)
    assert_allclose(points.positions, PLACES)


def test_a_splat_has_its_colour_and_lists_among_the_vertices_are_passed(read):
    names = "".join(
        f"property float {each}\n" for each in ["x", "y", "z", "f_dc_0", "f_dc_1", "f_dc_2"]
    )
    head = f"ply\nformat ascii 1.0\nelement vertex 1\nproperty list uchar int seen\n{names}"
    points = read(f"{head}end_header\n2 8 9 1 2 3 -9 0 0.709\n")
    assert (points.positions.tolist(), points.colours.tolist()) == ([[1, 2, 3]], [[0, 128, 179]])


@pytest.mark.parametrize("data", ["ascii", "binary", "binary_compressed"])
def test_pcd_keeps_rows_of_nan_and_fields_of_several_numbers(tmp_path, data):
    places = np.where(np.arange(40)[:, np.newaxis] % 3, PLACES, np.nan)
    points = load_points(files.write_pcd(tmp_path / "a.pcd", data, places))[0]
    assert_allclose(points.positions, places, atol=1e-6)
    assert list(points.attributes) == ["pair"]
    assert_allclose(points.attributes["pair"], np.column_stack([HEAT, -HEAT]), atol=1e-6)


CLEAN = "x,y,z,heat\n" + text_of(*PLACES.T, HEAT, separator=",")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " ").replace(".", ","),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , ").encode("utf-8-sig"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n,,,\n\n", 5),
        CLEAN.replace("-", "−"),
        "Survey of 3 May 2024,,,\n\n" + CLEAN,
        "//" + CLEAN.replace(",", " "),
        "# made by hand\n# " + CLEAN.replace(",", "  "),
        '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
        CLEAN.replace("x,y,z", "Easting (m),Northing (m),Elevation (m)"),
        CLEAN.replace("x,y,z", "Points:0,Points:1,Points:2"),
        CLEAN.replace("x,y,z", "pos_x,pos_y,pos_z"),
        CLEAN.replace("heat\n", "heat\nm,m,m,K\n"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    points = read(text)
    assert_array_equal(points.positions, PLACES)
    assert (list(points.attributes), points.notes) == (["heat"], ())
    assert_array_equal(points.attributes["heat"], HEAT)


def test_names_and_blanks_in_a_table(read):
    points = read('code,x,y,z,depth\n"oak, old",1,2,3,\nkerb #2,4,5,6,0.5\n')
    assert points.attributes["code"].tolist() == ["oak, old", "kerb #2"]
    assert_array_equal(points.attributes["depth"], [np.nan, 0.5])


@pytest.mark.parametrize("error", ["#DIV/0!", "#N/A", "#NAME?", "#WERT!"])
@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("row", [0, 1, 2])
def test_a_row_that_starts_with_a_spreadsheets_error_is_no_comment(read, error, separator, row):
    lines = [f"{error if place == row else 0.5} {place}.5 2.5 3.5" for place in range(3)]
    text = "\n".join(["ratio x y z", *lines]).replace(" ", separator)
    points = read(f"{text}\n#NOTE! this is one\n")
    assert points.positions[:, 0].tolist() == [0.5, 1.5, 2.5]
    assert_array_equal(points.attributes["ratio"], np.where(np.arange(3) == row, np.nan, 0.5))


def test_points_part_the_thousands_where_commas_are_decimal(read):
    points = read("x;y;z;level\n1.194.506,86;2,5;3;25.856\n")
    assert (points.positions[0, 0], points.attributes["level"][0]) == (1194506.86, 25856)


def test_headings_give_the_units(read):
    assert read("X (m),Y (m),Z (ft)\n1,2,3\n").stretch == (1, 1, 0.3048)
    points = read("lat,lon,alt\n60,10,5\n")
    assert points.positions.tolist() == [[10, 60, 5]]
    assert points.stretch == pytest.approx((55_800, 111_412, 1), rel=1e-4)


GREYS = np.clip(COLOURS[:, :1] + np.array([0, 3, 6]), 0, 255)
NORMALS = (PLACES / np.linalg.norm(PLACES, axis=1, keepdims=True)).T


@pytest.mark.parametrize(
    ("name", "extra", "colours", "has_doubt"),
    [
        ("a.xyz", [*COLOURS.T, [255] * 40], COLOURS, False),
        ("a.xyz", [-1000 * HEAT, *COLOURS.T], COLOURS, False),
        ("a.xyz", [HEAT, *COLOURS.T], COLOURS, False),
        ("a.xyz", [*COLOURS.T, HEAT], COLOURS, False),
        ("a.xyz", [COLOURS[:, 1], *GREYS.T], GREYS, True),
        ("a.xyz", [*GREYS.T, COLOURS[:, 1]], GREYS, True),
        ("a.pts", [COLOURS[:, 0], *COLOURS.T], COLOURS, False),
        ("a.xyz", [*(COLOURS.T / 255)], COLOURS, False),
        ("a.xyz", [*NORMALS], None, False),
        ("a.xyz", [*NORMALS, *COLOURS.T], COLOURS, False),
        ("a.xyz", [COLOURS[:, 0], COLOURS[:, 1] % 3, COLOURS[:, 2] % 7], None, False),
    ],
)
def test_bare_columns_are_told_apart_by_what_they_hold(read, name, extra, colours, has_doubt):
    points = read(text_of(*PLACES.T, *extra), name)
    assert_array_equal(points.positions, PLACES)
    assert_array_equal(points.colours, colours)
    assert bool(points.notes) == has_doubt


def test_a_first_column_that_numbers_the_rows_is_no_axis(read):
    points = read(text_of(range(101, 141), *PLACES.T, ["TREE"] * 40, separator=","))
    assert_array_equal(points.positions, PLACES)
    assert "column 2" in points.notes[0]


@pytest.mark.parametrize("heading", ["", "Point,Easting,Northing,Elevation,Code\n"])
@pytest.mark.parametrize(
    ("row", "line", "point", "code"),
    [
        (0, "9001,{},CP", "9001", "CP"),  # which does not count up to the next
        (0, "0,{}", "0", ""),
        (7, "7,{}", "7", ""),
        (0, '0,{},"two\nlines"', "0", "twolines"),
        (3, "CP3,{},1", "CP3", "1"),
        (350, "CP3,{},TREE", "CP3", "TREE"),
    ],
)
def test_a_surveys_numbers_and_codes_may_be_irregular(read, heading, row, line, point, code):
    places = np.tile(PLACES, (10, 1))
    triples = text_of(*places.T, separator=",").split()
    lines = [f"{n},{each},{'KERB' if row < 9 else 5}" for n, each in enumerate(triples)]
    lines[row] = line.format(triples[row])
    points = read(heading + "\n".join(lines) + "\n")
    assert_array_equal(points.positions, places)
    assert [str(each[row]) for each in points.attributes.values()] == [point, code]


def test_each_scan_of_a_pts_has_a_count_that_must_hold(read):
    scan = "40\n" + text_of(*PLACES.T, HEAT)
    assert_array_equal(read(2 * scan, "a.pts").positions, np.tile(PLACES, (2, 1)))
    with pytest.raises(InputError, match="promises 80 points, but it holds 79"):
        read(scan + scan[: scan.rindex("\n", 0, -1)], "a.pts")


def test_a_long_table_may_outgrow_the_types_of_its_first_rows(read, monkeypatch):
    monkeypatch.setattr(table, "BLOCK", 64)
    levels = [*[1] * 20, *[300] * 10, *[-0.5] * 10]
    assert read("x y z a\n" + text_of(*PLACES.T, levels)).attributes["a"].tolist() == levels


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN + "1,2\n", "Line 42 has 2 values"),
        (CLEAN + "1,oops,3,4\n", "Line 42 has 'oops'"),
        (text_of(*PLACES.T) + "1 oops 3\n", "'oops'"),
        (text_of(*PLACES.T, HEAT) + "1 oops 3 4\n", "Column 2 has 'oops'"),
        (text_of(*PLACES.T, HEAT) + "oops 2 3 4\n", "Column 1 has 'oops'"),
        ("x,y,z,code\n1,2,3,oak,old\n" + 3 * "4,5,6,ash\n", "Line 2 has 5 values"),
        ("x,y,z,code\n" + 3 * "4,5,67,ash\n" + "4,5,6", "Line 5 has 3 values"),
        ("v 1 2 3\nv 4 5 6\nv 7 8 9\nf 1 2 3\n", "LAMMPS dumps"),
        ("NCOLS 3\nNROWS 40\ncellsize 1\n" + text_of(*PLACES.T), "no known kind"),
        ("DSAA\n3 40\n0 9\n0 9\n0 9\n" + text_of(*PLACES.T), "no known kind"),
        ("8\n5\n" + 4 * "1 0 0\n" + 4 * "1 0 0 0\n" + text_of(*PLACES.T, HEAT), "no known kind"),
        ("Si\n1.0\n" + 3 * "9 0 0\n" + "Si\n40\nDirect\n" + text_of(*PLACES.T), "no known kind"),
        ("Dear diary,\nnothing.\n", "LAS, LAZ, PLY"),
        (bytes(range(256)), "no known kind"),
        ("", "empty"),
    ],
)
def test_text_that_is_not_points_is_refused_with_its_cause(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


PARTS = ["", "-", "+"], ["", "0", "73", "9007199254740993"], ["", ".", ".1", ".30000001"]
FIELDS = st.tuples(*map(st.sampled_from, (*PARTS, ["", "", "e", "e-", "E-7", "e22", "e23"]))).map(
    "".join
)


@given(st.lists(FIELDS, min_size=2, max_size=3), st.sampled_from([None, ",", "\t"]))
def test_the_kernel_gives_pythons_own_floats_or_leaves_the_text_alone(fields, separator):
    line = f"{separator or ''} ".join(fields)
    if columns := parse_decimals(f"\n1{separator or ' '}2\r\n{line}", 2, separator):
        row = [float(each) for each in line.rstrip(", \t").split(separator) if line.strip(", \t")]
        assert np.transpose(columns).tolist() == ([[1, 2], row] if row else [[1, 2]])


def test_a_large_table_is_parsed_by_the_kernel_and_its_odd_rows_without(read, monkeypatch):
    monkeypatch.setattr(table, "BLOCK", 256)
    monkeypatch.setattr(rows, "_WORTH_A_KERNEL", 0)
    assert_array_equal(parse_decimals(CLEAN.partition("\n")[2], 4, ","), [*PLACES.T, HEAT])
    assert_array_equal(read(CLEAN + "1e-300,nan,3,\n").positions, [*PLACES, (1e-300, np.nan, 3)])


def test_extended_xyz_has_its_box_and_its_typed_attributes(tmp_path):
    points = load_points(files.write_xyz(tmp_path / "a.xyz"))[0]
    assert points.attributes["species"].tolist() == ["O", "H"] * 20
    assert points.attributes["fixed"].tolist() == [True, False] * 20
    assert_allclose(points.values("force"), np.linalg.norm(PLACES, axis=1))
    assert_array_equal(points.values("force.y"), PLACES[:, 1])
    assert (points.box.corners[7].tolist(), points.unit) == ([10, 8, 7], "Å")


def test_xyz_may_have_a_blank_comment_atomic_numbers_and_fortrans_exponents(read):
    points = read("2\n\n8 0 0 1.5D+00\n1 0 1 0", "a.xyz")
    assert points.positions.tolist() == [[0, 0, 1.5], [0, 1, 0]]
    assert points.labels["species"][points.attributes["species"][0]] == "O"


def test_a_proteins_alpha_carbon_is_not_calcium(tmp_path):
    points = load_points(files.write_pdb(tmp_path / "a.pdb"))[2]  # whose cell came before the first
    assert points.attributes["element"][:2].tolist() == ["Ca", "C"]
    assert_allclose(points.box.edges, [[20, 0, 0], [15, 675**0.5, 0], [0, 0, 40]], atol=1e-9)


@pytest.mark.parametrize("start", ["ATOM 100007", "ATOM  *****", "ATOM" + 6 * "\xa0" + "7"])
def test_no_atom_is_passed_over_for_the_way_that_its_line_begins(read, tmp_path, start):
    text = files.write_pdb(tmp_path / "a.pdb", 1).read_text()
    assert_allclose(read(text.replace("ATOM      7", start)).positions, PLACES)
    assert_allclose(read(text.replace("ATOM      7", " " + start)).positions, PLACES)
    coloured = f"\x1b[01;31m\x1b[K{start}\x1b[m\x1b[K"
    assert_allclose(read(text.replace("ATOM      7", coloured)).positions, PLACES)


@pytest.mark.parametrize(
    "other", [{"velocities": 2 * PLACES}, {"v": 2 * PLACES}, {"cells": np.ones((99, 3), int)}]
)
def test_velocities_and_faces_are_not_taken_for_positions(tmp_path, other):
    np.savez(tmp_path / "a.npz", **other, q=PLACES)
    assert_array_equal(load_points(tmp_path / "a.npz")[0].positions, PLACES)


def test_charges_and_radii_are_not_taken_for_occupancies(read, tmp_path):
    lines = files.write_pdb(tmp_path / "a.pdb", 1).read_text().splitlines()
    points = read("\n".join(x + " -0.3000 1.8500" if x[0] == "A" else x for x in lines))
    assert_allclose(points.positions, PLACES)
    assert "occupancy" not in points.attributes and "occupancy" in points.notes[0]


@pytest.mark.parametrize(
    ("columns", "doubt"),
    [
        ([np.arange(40) / 100, *PLACES.T], "as a time"),
        (np.random.default_rng(0).normal(size=(30, 40)), "30 columns"),
        ([np.arange(40) / 100, *PLACES.T[1:]], None),
        ([np.sort(np.random.default_rng(0).normal(size=40)), *PLACES.T], None),
    ],
)
def test_bare_columns_that_may_not_be_the_axes_are_in_doubt(read, columns, doubt):
    notes = read(text_of(*columns)).notes
    assert [doubt in each for each in notes] == ([True] if doubt else [])


@pytest.mark.parametrize("names", ["xs ys zs", "xsu ysu zsu", "xs y zs", "xu yu zu"])
@pytest.mark.parametrize(
    "bounds",
    [
        "xy xz yz pp pp pp\n-1 14 3\n2 23 -2\n3 33 1",
        "abc origin pp pp pp\n10 0 0 1\n3 20 0 2\n-2 1 30 3",
    ],
)
def test_scaled_coordinates_take_the_boxs_origin_and_tilt(read, names, bounds):
    shares = np.abs(PLACES) / 9
    places = np.array([1, 2, 3]) + shares @ [[10, 0, 0], [3, 20, 0], [-2, 1, 30]]
    columns = [(shares if "s" in each else places)[:, n] for n, each in enumerate(names.split())]
    assert_allclose(read(dump_frame(0, names, *columns, bounds=bounds)).positions, places)


def test_a_dumps_count_and_columns_may_change(tmp_path):
    first = dump_frame(0, "id element z y x", [9, 2], ["Cu", "O"], [1, 2], [3, 4], [5, 6])
    second = dump_frame(5, "x y vx vy vz", [1], [2], [2], [3], [6])
    (tmp_path / "dump").write_text(first + dump_frame(2, "x y z", []) + second)
    first, empty, second = load_points(tmp_path / "dump")
    assert first.positions.tolist() == [[5, 3, 1], [6, 4, 2]]
    assert [each.tolist() for each in first.attributes.values()] == [[9, 2], ["Cu", "O"]]
    assert (len(empty), second.positions.tolist(), second.caption) == (0, [[1, 2, 0]], "step 5")
    assert second.values("velocity").tolist() == [7]


def test_a_snapshot_has_every_type_of_particle(tmp_path):
    points = load_points(files.write_snapshot(tmp_path / "a.hdf5"))[0]
    assert points.attributes["type"].tolist() == [0] * 30 + [1] * 10
    assert_array_equal(points.attributes["Density"], [*HEAT[:30], *[np.nan] * 10])
    assert_array_equal(points.attributes["Masses"], [*HEAT[:30], *[5] * 10])
    assert_array_equal(points.attributes["Velocities"], PLACES)


def write_split_snapshot(folder, time):
    """The first part has only gas, the second both types, and the third nothing."""
    for part, (gas, dark) in enumerate(
        [(slice(20), None), (slice(20, 30), slice(30, 40)), [None] * 2]
    ):
        with h5py.File(folder / f"snap_{time}.{part}.hdf5", "w") as root:
            root.create_group("Header").attrs.update(NumFilesPerSnapshot=3, Time=time)
            if gas:
                root["PartType0/Coordinates"] = PLACES[gas] + time
                root["PartType0/Density"] = HEAT[gas]
            if dark:
                root["PartType1/Coordinates"] = PLACES[dark] + time


@pytest.mark.parametrize(("names", "count"), [("snap_1.1.*", 1), ("snap_1.2.*", 1), ("snap_*", 2)])
def test_a_snapshot_that_is_split_over_files_is_one_frame(tmp_path, names, count):
    for time in (0, 1):
        write_split_snapshot(tmp_path, time)
    frames = load_points(tmp_path.glob(names))
    assert len(frames) == count
    assert_array_equal(frames[-1].positions, PLACES + 1)
    assert_array_equal(frames[-1].attributes["Density"], [*HEAT[:30], *[np.nan] * 10])


def test_parts_that_are_missing_foreign_or_too_large_are_left_out_aloud(tmp_path, monkeypatch):
    for time in (0, 1):
        write_split_snapshot(tmp_path, time)
    (tmp_path / "snap_1.1.hdf5").replace(tmp_path / "snap_0.1.hdf5")
    with pytest.warns(UserWarning, match="Only 2 of its snapshot's 3 files"):
        assert_array_equal(load_points(tmp_path / "snap_0.0.hdf5")[0].positions, PLACES[:20])
    write_split_snapshot(tmp_path, 0)
    monkeypatch.setattr(hdf5, "free_memory", lambda: 1000)
    with pytest.warns(UserWarning, match="do not fit in memory"):
        assert_array_equal(load_points(tmp_path / "snap_0.1.hdf5")[0].positions, PLACES[20:])


def test_h5md_follows_each_quantitys_own_steps(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as root:
        atoms, places = root.create_group("particles/atoms"), np.stack([PLACES] * 3)
        places[2, 30:] = np.nan
        atoms["position/value"], atoms["position/step"] = places, [0, 10, 20]
        atoms["heat/value"], atoms["heat/step"] = [HEAT, -HEAT], [0, 20]
        atoms["species"], atoms["box/edges"] = [29] * 40, [1.0, 2, 3]
    frames = load_points(tmp_path / "a.h5")
    assert_array_equal(frames[1].attributes["heat"], HEAT)
    assert_array_equal(frames[2].attributes["heat"], -HEAT[:30])
    assert (frames[2].labels["species"][29], frames[2].box.corners[7].tolist()) == ("Cu", [1, 2, 3])


@pytest.mark.parametrize(
    ("layout", "frames"),
    [
        ({"run/cloud": PLACES, "run/heat": HEAT, "settings/turn": np.eye(3)}, 1),
        ({"cloud": [PLACES + 1, PLACES], "heat": HEAT}, 2),
        (
            {
                f"Step#{n}/{k}": v
                for n in (9, 10)
                for k, v in [*zip("xyz", PLACES.T + 10 - n, strict=True), ("heat", HEAT)]
            },
            2,
        ),
    ],
)
def test_plain_hdf5_gives_the_datasets_that_hold_points(tmp_path, layout, frames):
    with h5py.File(tmp_path / "a.h5", "w") as root:
        root.update(layout)
    found = load_points(tmp_path / "a.h5")
    assert len(found) == frames
    assert_allclose(found[-1].positions, PLACES, atol=1e-12)
    assert_array_equal(found[-1].attributes["heat"], HEAT)


@pytest.mark.parametrize(
    "array",
    [
        np.column_stack([PLACES, HEAT]).astype(">f8"),
        np.asfortranarray(np.column_stack([PLACES, HEAT])),
        np.rec.fromarrays([HEAT, *PLACES.T], names="column4,X,Y,Z"),
        np.array(list(zip(PLACES, HEAT, strict=True)), [("pos", "f8", 3), ("column4", "f8")]),
    ],
)
def test_npy_may_have_more_columns_or_named_ones(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    points = load_points(tmp_path / "a.npy")[0]
    assert_array_equal(points.positions, PLACES)
    assert_array_equal(points.attributes["column4"], HEAT)
