import errno

import pytest

from viewer.base.errors import InputError, MachineError
from viewer.base.files import read_text, replacing, unused_path, write_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (path := tmp_path / "a").write_bytes("é\r\n雪\r\n".encode(encoding))
    assert read_text(path) == "é\n雪\n"


def test_bytes_that_are_not_text_are_placed_by_line(tmp_path):
    (path := tmp_path / "a").write_bytes(b"one\ntwo\n\xe9")
    with pytest.raises(InputError, match="line 3"):
        read_text(path)


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(OSError(errno.ENOSPC, "No space"), MachineError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, failure, seen):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(seen), replacing(path) as draft:
        draft.write_text("half of the n")
        raise failure
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a.txt", "old")]


def test_a_write_keeps_a_link_and_the_files_mode(tmp_path):
    (target := tmp_path / "target").touch(mode=0o600)
    (link := tmp_path / "link").symlink_to(target)
    write_text(link, "new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_unused_paths_differ_within_one_second(tmp_path):
    for _ in range(5):
        unused_path(tmp_path, "shot", ".png").touch()
    assert len(list(tmp_path.iterdir())) == 5
