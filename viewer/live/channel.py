"""The link between a watched loop's process and its viewer's: a pipe and a shared file each way.

Small messages are pickled down the pipe. Arrays are copied into the shared file, and the message
says where they lie. The files have no names, so the system frees them when both processes have
gone, however they went.
"""

import mmap
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO, Any, NamedTuple

import numpy as np

from viewer.base.arrays import Array

_ALIGNMENT = 64  # bytes
_ROOM_TO_GROW = 1.25  # so that a count which creeps up does not map the file again each time


class Message(NamedTuple):
    kind: str
    value: Any
    # Views of the shared file. The sender must be told before it may write there again.
    arrays: dict[str, Array]


class _SharedFile:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._mapped: mmap.mmap | bytes = b""

    def mapped(self, length: int) -> Any:
        """At least that many bytes of it. An earlier mapping lasts as long as its views do."""
        if len(self._mapped) < length:
            if os.fstat(self.descriptor).st_size < length:
                length = int(length * _ROOM_TO_GROW)
                if sys.platform != "win32":  # where mapping a file is what makes it grow
                    os.ftruncate(self.descriptor, length)
            self._mapped = mmap.mmap(self.descriptor, length)
        return self._mapped

    def close(self) -> None:
        self._mapped = b""
        os.close(self.descriptor)


class Channel:
    """One end. Any thread may send, and one thread reads `messages`."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], files: list[int]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._file_in, self._file_out = map(_SharedFile, files)
        self._lock = threading.RLock()

    def send(self, kind: str, value: Any = None, arrays: Mapping[str, Array] | None = None) -> None:
        """If the other process has gone, this does nothing: `messages` ends, which says so."""
        with self._lock:
            if self._outgoing.closed:
                return
            places, length = {}, 0
            for name, array in (arrays or {}).items():
                places[name] = array.shape, array.dtype.str, length
                length += (array.nbytes // _ALIGNMENT + 1) * _ALIGNMENT
            for name, view in _views(self._file_out, places, length).items():
                np.copyto(view, (arrays or {})[name])
            with suppress(OSError):
                self._outgoing.write(pickle.dumps((kind, value, places, length)))
                self._outgoing.flush()

    def messages(self) -> Iterator[Message]:
        """Until the other process has gone. Then all that this end holds is let go."""
        try:
            while True:
                try:
                    kind, value, places, length = pickle.load(self._incoming)
                except (EOFError, OSError, pickle.UnpicklingError):
                    return
                yield Message(kind, value, _views(self._file_in, places, length))
        finally:
            with self._lock:
                for each in (self._outgoing, self._incoming, self._file_in, self._file_out):
                    with suppress(OSError):
                        each.close()


def _views(file: _SharedFile, places: dict[str, Any], length: int) -> dict[str, Array]:
    memory = file.mapped(length)
    return {
        name: np.ndarray(shape, dtype, memory, offset)
        for name, (shape, dtype, offset) in places.items()
    }


def start_process(module: str) -> tuple["subprocess.Popen[bytes]", Channel]:
    """Run `main` of one of our modules in a new interpreter. It calls `connect` for its end.

    The user's script is not imported, so it needs no `__main__` guard. Its folders come last in the
    search path, so a file of theirs called random.py replaces nothing.
    """
    files = [_nameless_file(), _nameless_file()]
    inherited: dict[str, Any]
    if sys.platform == "win32":
        import msvcrt

        handles = [msvcrt.get_osfhandle(each) for each in files]
        for handle in handles:
            os.set_handle_inheritable(handle, True)
        inherited = {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP,
        }
    else:
        # In a session of its own, so that Ctrl+C reaches the loop and not its viewer.
        handles, inherited = files, {"pass_fds": files, "start_new_session": True}
    code = f"import sys; sys.path += sys.argv[3:]; from {module} import main; main()"
    # That switch is for debugging the user's kernels, and ours cannot run without compiling.
    environment = {name: each for name, each in os.environ.items() if name != "NUMBA_DISABLE_JIT"}
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", code, *map(str, [*handles, *sys.path])],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        **inherited,
    )
    assert process.stdin and process.stdout
    return process, Channel(process.stdout, process.stdin, files)


def kill(process: "subprocess.Popen[bytes]") -> None:
    """With any helper that a library has started for it, which would complain of being left."""
    if sys.platform == "win32":
        process.kill()
    elif process.poll() is None:
        with suppress(ProcessLookupError, PermissionError):  # it has just ended
            os.killpg(process.pid, signal.SIGKILL)


def connect() -> Channel:
    """The new process's end. From here on, what it prints goes to standard error."""
    files = [int(each) for each in reversed(sys.argv[1:3])]
    if sys.platform == "win32":
        import msvcrt

        files = [msvcrt.open_osfhandle(each, os.O_RDWR) for each in files]
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), files)
    os.dup2(2, 1)
    return channel


def _nameless_file() -> int:
    """Linux's lives in memory, and is not held to the small /dev/shm of a container."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("kinetoscope")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
