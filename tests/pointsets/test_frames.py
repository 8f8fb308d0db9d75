"""Trajectories, and files that are many, growing, rewritten or damaged."""

import gzip
import struct
import tracemalloc

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from scripts.soak_points import soak_file
from tests.support import point_files as files
from tests.support.point_files import PLACES, dump_frame
from viewer import load_points
from viewer.base.errors import InputError
from viewer.pointsets import progress
from viewer.pointsets.formats import lammps
from viewer.pointsets.frames import FileFrames


def test_several_files_are_frames_in_natural_order(tmp_path):
    paths = [tmp_path / f"dump.{step}.gz" for step in (100, 9, 10)]
    for path in paths:
        frame = dump_frame(0, "x y z", [int(path.suffixes[0][1:])], [0], [0])
        path.write_bytes(gzip.compress(2 * frame.encode()))
    frames = load_points(paths)
    assert [each.positions[0, 0] for each in frames] == [9, 9, 10, 10, 100, 100]
    assert [each.positions[0, 0] for each in frames[::-3]] == [100, 10]


def test_a_frame_costs_no_memory_for_the_rest_of_its_file(tmp_path):
    (tmp_path / "dump").write_text(dump_frame(0, "x y z", *np.tile(PLACES.T, 5)) * 400)  # 1.6 MB
    tracemalloc.start()
    frames = load_points(tmp_path / "dump")
    assert_allclose(frames[234].positions[-40:], PLACES)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(frames), peak < 600_000) == (400, True)


@pytest.mark.parametrize("lost", [9, 40, 700])
@pytest.mark.parametrize("name", files.TRAJECTORIES)
def test_a_cut_off_trajectory_keeps_its_whole_frames(tmp_path, name, lost):
    path = files.WRITERS[name](tmp_path / name)
    path.write_bytes(path.read_bytes()[: -lost - 4])
    with pytest.warns(UserWarning, match="Frame 3 is cut off"):
        frames = load_points(path)
    assert_allclose([each.positions for each in frames], [PLACES, PLACES + 1], atol=1e-9)


def test_a_frame_that_lost_only_its_last_digits_is_not_whole(tmp_path):
    frame = "3\n\nH 0.000 0.000 0.125\nH 0.000 1.000 0.125\nO 1.000 0.000 0.125\n"
    for lost, count in ((1, 2), (2, 1)):
        (tmp_path / "a.xyz").write_text((2 * frame)[:-lost])
        assert len(FileFrames([tmp_path / "a.xyz"])) == count


def test_a_run_that_was_killed_and_went_on_ends_before_its_broken_frame(tmp_path):
    frame = dump_frame(0, "x y z", *PLACES.T)
    (tmp_path / "dump").write_text(frame + frame[: frame.rindex("\n", 0, -300) + 1] + 2 * frame)
    assert len(FileFrames([tmp_path / "dump"])) == 1


def test_a_cut_off_gzip_stream_keeps_whole_frames_but_no_part_of_a_table(tmp_path):
    for name in ("a.xyz", "a.csv"):
        path = files.WRITERS[name](tmp_path / name)
        path.write_bytes(gzip.compress(path.read_bytes(), 0)[:-200])
    assert len(FileFrames([tmp_path / "a.xyz"])) == 2
    with pytest.raises(InputError, match="cut off"):
        load_points(tmp_path / "a.csv")


def test_a_gzipped_file_of_no_known_kind_is_not_unpacked(tmp_path, monkeypatch):
    (tmp_path / "a.gz").write_bytes(gzip.compress(bytes(10**6)))
    monkeypatch.delattr("tempfile.TemporaryFile")
    with pytest.raises(InputError, match="no known kind"):
        load_points(tmp_path / "a.gz")


def test_a_growing_trajectory_is_indexed_from_where_it_had_reached(tmp_path, monkeypatch):
    path = files.write_dump(tmp_path / "dump", 20)
    earlier, skipped, skip = load_points(path), [], lammps._skip_frame
    with path.open("a") as file:
        file.write(dump_frame(0, "x y z", [7], [8], [9]))
    assert_allclose(earlier[19].positions, PLACES + 19)
    monkeypatch.setattr(lammps, "_skip_frame", lambda *given: skipped.append(skip(*given)))
    frames = FileFrames([path], earlier)
    assert (len(frames), len(skipped), frames[20].positions.tolist()) == (21, 2, [[7, 8, 9]])


def test_a_rewritten_file_is_read_again(tmp_path):
    frames = load_points(files.write_npy(tmp_path / "a.npy"))
    shown = frames[2]
    np.save(tmp_path / "a.npy", np.ones((2, 3), "f4"))
    with pytest.raises(InputError, match="changed"):
        frames[2]
    assert (len(frames), frames[0].positions.tolist()) == (1, [[1, 1, 1]] * 2)
    assert_allclose(shown.positions, PLACES + 2)


def test_a_long_read_reports_its_progress_with_previews_and_can_be_cancelled(tmp_path):
    np.save(tmp_path / "a.npy", np.arange(1_200_000, dtype=float).reshape(-1, 3))
    seen = []

    def listen(share, preview):
        seen.append((share, len(preview())))
        if share > 0.4:
            raise KeyboardInterrupt

    with progress.reporting_to(listen), pytest.raises(KeyboardInterrupt):
        load_points(tmp_path / "a.npy")[0]
    assert [count / share for share, count in seen] == pytest.approx([400_000] * 2)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("little.ply", b"vertex 40", b"vertex 2000000000"),
        ("text.ply", b"vertex 40", b"vertex 2000000000"),
        ("binary.pcd", b"POINTS 40", b"POINTS 2000000000"),
        ("text.pcd", b"POINTS 40", b"POINTS 2000000000"),
        ("packed.pcd", b"POINTS 40", b"POINTS 2000000000"),
        ("a.las", struct.pack("<Q", 40), struct.pack("<Q", 2 * 10**9)),
        ("a.laz", struct.pack("<Q", 40), struct.pack("<Q", 2 * 10**9)),
        ("a.npy", b"(3, 40, 3), }      ", b"(2000000000, 3), } "),
        ("a.xyz", b"40\n", b"2000000000\n"),
        ("a.lammpstrj", b"\n40\n", b"\n2000000000\n"),
    ],
)
def test_a_header_that_claims_too_much_is_refused_before_any_allocation(tmp_path, name, old, new):
    path = files.WRITERS[name](tmp_path / name)
    load_points(path)  # which imports its library
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    tracemalloc.start()
    with pytest.raises(InputError, match="promises 2,000,000,000 points"):
        load_points(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6


@pytest.mark.parametrize("layout", range(6, 11))
def test_a_chunk_of_laz_that_claims_too_much_is_refused(tmp_path, layout):
    path = files.write_las(tmp_path / "a.laz", layout=layout)
    assert_allclose(load_points(path)[0].positions, PLACES)
    data = bytearray(path.read_bytes())
    start, record = struct.unpack_from("<I", data, 96)[0], struct.unpack_from("<H", data, 105)[0]
    struct.pack_into("<I", data, start + 8 + record + 4, 2**32 - 1)
    path.write_bytes(data)
    with pytest.raises(InputError, match="A chunk names more"):
        load_points(path)


@pytest.mark.parametrize("chunks", [None, (1000, 3)])
def test_a_dataset_that_was_never_written_is_refused(tmp_path, chunks):
    with h5py.File(tmp_path / "a.h5", "w") as root:
        root.create_dataset("PartType1/Coordinates", (2 * 10**9, 3), "f8", chunks=chunks)
    with pytest.raises(InputError, match="promises 2,000,000,000 points"):
        load_points(tmp_path / "a.h5")


@pytest.mark.parametrize("name", files.WRITERS)
def test_a_damaged_file_gives_points_or_a_short_error(tmp_path, name):
    outcomes = soak_file(files.WRITERS[name](tmp_path / name), copies=12, seed=0)
    assert outcomes["refused"] > 0
    assert outcomes.keys() <= {"refused", "read"}
