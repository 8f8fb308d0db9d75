"""The Jupyter kernel that this process is, and a way to hear from widgets while a cell is busy.

A kernel takes the browser's messages one at a time, so a drag waits behind a running cell.
`ShellTap` takes those for our widgets off the kernel's shell channel as they arrive, ahead of that
queue. From version 7, ipykernel reads the channel on a thread of its own. Version 6 reads it on the
thread that runs the cell, which must then call `poll` now and again.
"""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

Message = dict[str, Any]

_POLL_INTERVAL = 0.01  # seconds


def shell() -> Any:
    """IPython's, or None. It is never imported for the asking."""
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def in_notebook() -> bool:
    """Spyder's console is a kernel too, but it has a desktop and no widgets."""
    return hasattr(shell(), "kernel") and "spyder_kernels" not in sys.modules


def running_cell() -> tuple[str | None, str | None]:
    """The id of the cell, where the front end gives one, and the id of this run of it."""
    request = shell().kernel.get_parent()
    return request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")


class ShellTap:
    def __init__(self, kernel: Any) -> None:
        self.handlers: dict[str, Callable[[Message], object]] = {}  # by the id of a widget's comm
        self._kernel, self._stream = kernel, kernel.shell_stream
        self._has_thread = getattr(kernel, "shell_channel_thread", None) is not None
        self._next_poll = 0.0
        self._status_lock = threading.Lock()
        self._request: Message | None = kernel.get_parent()  # of the cell that is running
        shell().events.register("pre_run_cell", lambda _: self._set_request(kernel.get_parent()))
        shell().events.register("post_run_cell", lambda _: self._set_request(None))
        self._pass_on = self._stream._recv_callback
        if self._has_thread:  # a socket belongs to one thread
            self._stream.io_loop.add_callback(self._stream.on_recv, self._receive, copy=False)
        else:
            self._stream.on_recv(self._receive, copy=False)

    def poll(self) -> None:
        if self._has_thread or time.monotonic() < self._next_poll:
            return
        if threading.current_thread() is threading.main_thread():
            self._stream.flush()
            self._next_poll = time.monotonic() + _POLL_INTERVAL

    def _set_request(self, request: Message | None) -> None:
        with self._status_lock:
            self._request = request

    def _receive(self, frames: list[Any]) -> Any:
        session, handler = self._kernel.session, None
        with suppress(ValueError, LookupError, TypeError):  # the kernel will report a bad message
            parts = session.feed_identities(frames, copy=False)[1]
            if session.unpack(parts[1].bytes)["msg_type"] == "comm_msg":
                ours = self.handlers[session.unpack(parts[4].bytes)["comm_id"]]
                message = session.deserialize(parts, copy=False)  # which checks its signature
                handler = ours
        if handler is None:
            return self._pass_on(frames)
        handler(message)
        with self._status_lock:
            # A widget sends no further change until it hears that the kernel is done with the last.
            self._publish("idle", message)
            if self._request:
                self._publish("busy", self._request)
        return None

    def _publish(self, state: str, parent: Message) -> None:
        kernel = self._kernel
        kernel.session.send(kernel.iopub_socket, "status", {"execution_state": state}, parent)


@cache
def shell_tap() -> ShellTap | None:
    """None in a kernel other than ipykernel, where a picture moves only between cells."""
    kernel = shell().kernel
    is_known = hasattr(getattr(kernel, "shell_stream", None), "_recv_callback")
    return ShellTap(kernel) if is_known else None
