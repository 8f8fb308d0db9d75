"""Reading text as editors save it, and writing files so that no input or old file is lost."""

import codecs
import errno
import hashlib
import itertools
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from viewer.base import interrupts
from viewer.base.errors import InputError, KinetoscopeError, MachineError

LARGEST_FILE = 64 * 2**20  # bytes
_DEVICE_FAILURES = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO}
_OPEN_FILES_ARE_HELD = os.name == "nt"
_PAUSES = (0, 0.02, 0.1, 0.4)  # seconds before each try at a file that is held


class _Rehearsal(Exception):  # noqa: N818 - it reports no error
    """Abandons a draft that was made only to see whether it could be."""


# The device and inode, which all names and links of a file share. None where there is no file.
FileId = tuple[int, int] | None


@dataclass
class _Record:
    """The files that one command has read, and the existing ones that it was told to replace."""

    inputs: dict[FileId, Path] = field(default_factory=dict)
    outputs: dict[FileId, Path] = field(default_factory=dict)

    def check(self, file: FileId) -> None:
        if file in self.inputs and file in self.outputs:
            output, read = self.outputs[file], self.inputs[file]
            other_name = "" if output.name == read.name else f", as {read}"
            raise InputError(
                f"Cannot write {output}: this command reads that file{other_name}. "
                "Give the output another name."
            )


_records: list[_Record] = []  # one while a command runs, and otherwise none


@contextmanager
def recording_inputs() -> Iterator[None]:
    """Within the block, no file may be both read and passed to `claim_output`."""
    _hook_open()
    _records.append(_Record())
    try:
        yield
    finally:
        _records.pop()


def note_input(path: Path) -> Path:
    """Record that the command depends on `path`, and return it.

    Whatever Python opens is recorded unasked. This is for a file that a library opens in compiled
    code, and for one that an input names but that may be opened late or never.
    """
    for record in _records:
        if file := _id_of(path):
            record.inputs.setdefault(file, path)
            record.check(file)
    return path


def claim_output(path: Path) -> None:
    """Refuse `path` if it cannot be written or has been read, and refuse to read it from now on."""
    for record in _records:
        if file := _id_of(path):
            record.outputs[file] = path
    check_writable(path)


@cache
def _hook_open() -> None:
    """The audit event sees what libraries and a user's own scene open, as well as what we do."""

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and _records:
            name, _, flags = arguments
            if not isinstance(name, int) and not flags & (os.O_WRONLY | os.O_TRUNC):
                note_input(Path(os.fsdecode(name)))

    sys.addaudithook(on_event)


def _id_of(path: Path) -> FileId:
    try:
        facts = path.stat()
    except (OSError, ValueError):
        return None
    return facts.st_dev, facts.st_ino


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, or of a UTF-16 one with a byte-order mark, with \\n line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {path}: {reason}. Check the path.") from None
    if len(data) > LARGEST_FILE:
        raise InputError(f"{path} is over the limit of 64 MB a file. Shorten or split it.")
    encoding = "utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not Unicode text. Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block ends well.

    The draft is created on entry, so a bad path is refused before any long work. It has the same
    suffix as `path`, for writers that choose a format by it.
    """
    target = Path(os.path.realpath(path))  # write through a link, and leave the link in place
    draft = target.parent / f".draft-{secrets.token_hex(6)}{path.suffix}"
    with interrupts.deferred():
        try:
            _check_replaceable(path, target)
            draft.touch(exist_ok=False)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            interrupts.check()
            _check_unread(target)
            for record in _records:
                record.outputs.pop(_id_of(target), None)  # a new file may be given its inode
            _put_in_place(draft, target)
        except OSError as error:
            raise _write_failure(path, error) from None
        finally:
            with suppress(OSError):
                draft.unlink()


def check_writable(path: Path) -> None:
    """Refuse now a path that `replacing` would refuse later."""
    with suppress(_Rehearsal), replacing(path):
        raise _Rehearsal


def write_text(path: Path, text: str) -> None:
    """Replace `path` with UTF-8 text, whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace", newline="\n")


def digest_of(path: Path) -> str:
    """Enough to tell whether a file has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def unused_path(folder: Path, stem: str, suffix: str) -> Path:
    """A name in `folder` that holds the time and that no file has."""
    stamped = f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}"
    names = (stamped if number == 1 else f"{stamped}-{number}" for number in itertools.count(1))
    paths = (folder / f"{name}{suffix}" for name in names)
    return next(path for path in paths if not os.path.lexists(path))


def _check_unread(target: Path) -> None:
    """A reader may have caught the refusal that `note_input` raised, so writers ask again."""
    for record in _records:
        record.check(_id_of(target))


def _check_replaceable(path: Path, target: Path) -> None:
    _check_unread(target)
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not a plain file. Give a file's name.")
    if not target.exists():
        return
    try:
        os.close(os.open(target, os.O_WRONLY))  # os.access knows nothing of Windows's access lists
    except PermissionError:
        held = " or open in another program" if _OPEN_FILES_ARE_HELD else ""
        raise InputError(
            f"Cannot write {path}: the file is read-only{held}. Free it, or give another name."
        ) from None
    if _OPEN_FILES_ARE_HELD and not _moves(target, target):
        raise InputError(
            f"Cannot write {path}: another program has it open. Close it, or give another name."
        )


def _put_in_place(draft: Path, target: Path) -> None:
    """A finished draft may be hours of work, so it is kept even if its place has been taken."""
    if not _moves(draft, target):
        spare = unused_path(target.parent, target.stem, target.suffix)
        draft.replace(spare)
        raise MachineError(
            f"Cannot replace {target}: another program has it open. The new file is {spare.name}."
        )


def _moves(source: Path, target: Path) -> bool:
    """Windows replaces no file that is open. A virus scanner lets go of one within a moment."""
    for pause in _PAUSES:
        time.sleep(pause)
        try:
            source.replace(target)
        except PermissionError:
            if not _OPEN_FILES_ARE_HELD:
                raise
        else:
            return True
    return False


def _write_failure(path: Path, error: OSError) -> KinetoscopeError:
    cause = f"Cannot write {path}: {error.strerror or error}."
    if error.errno in _DEVICE_FAILURES:
        return MachineError(f"{cause} Free some space, or choose another disk.")
    return InputError(f"{cause} Choose a folder that exists and that you can write to.")
