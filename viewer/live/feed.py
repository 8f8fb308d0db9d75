"""The loop's end of a watch: it starts the viewer's process, and sends it updates when it asks.

The viewer says "taken" when it has copied an update out of the shared memory, and "ready" when it
could show another. Nothing is written before both, so no frame is torn and none is queued.
"""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from viewer.base import background
from viewer.base.arrays import Array
from viewer.base.errors import InputError, printable
from viewer.live.channel import kill, start_process
from viewer.live.options import Options
from viewer.live.updates import Update
from viewer.pointsets.arrays import as_columns, collected
from viewer.pointsets.columns import axes_among

_QUIET_SECONDS = 0.1  # without a newer update, after which one that was held back is sent
_CLOSING_SECONDS = 5.0  # that a window has to finish its own film, before it is killed
_OVERWRITTEN = (
    "The arrays of the last update changed before the viewer could take them, so an earlier update "
    "is on show. Call update after each step, or pass it copies."
)


class _Checked(NamedTuple):
    """An update as the viewer takes it."""

    number: int
    columns: Mapping[str, Array]
    facts: Mapping[str, Any]

    @classmethod
    def of(cls, number: int, positions: Any, attributes: Mapping[str, Any]) -> "_Checked":
        columns, facts = as_columns(positions, attributes)
        if not axes_among(columns):
            collected(columns, facts)  # which says what is missing
        return cls(number, columns, facts)

    def copy(self) -> "_Checked":
        return self._replace(columns={name: each.copy() for name, each in self.columns.items()})


class Feed:
    def __init__(self, options: Options) -> None:
        self.on_picture: Callable[[Array], object] = lambda pixels: None
        self.on_end: Callable[[], object] = lambda: None
        self.has_ended = False
        self._process, self._channel = start_process("viewer.live.process")
        self._channel.send("open", (os.getpid(), options))
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        self._is_ready = self._is_taken = True
        self._held: Update | _Checked | None = None  # the newest, if it has not been sent
        self._last_sent = 0
        self._last_picture: Array | None = None
        self._has_answered = False  # until then it is starting up, and has nothing to finish
        self._is_closing = False
        self._listening = background.start(self._listen)
        background.start(self._send_late)

    def offer(self, number: int, positions: Any, attributes: dict[str, Any]) -> None:
        if self.has_ended:
            return
        with self._lock:
            is_wanted = self._is_ready and self._is_taken
            self._held = None if is_wanted else Update(number, positions, attributes)
        if is_wanted:
            self._send(_Checked.of(number, positions, attributes))

    def secure(self, *, warns: bool = True) -> None:
        """Copy an update that was held back, as the loop is over and its arrays may be reused."""
        with self._changed:
            if isinstance(update := self._held, Update):
                self._held = None
                if not update.has_changed:
                    checked = _Checked.of(update.number, update.positions, update.attributes)
                    self._held = checked.copy()
                elif warns:
                    warnings.warn(_OVERWRITTEN, stacklevel=4)

    def flush(self, seconds: float | None = None) -> None:
        """Send what `secure` has copied, though the viewer has not asked for it."""
        with self._changed:
            self._changed.wait_for(lambda: self._is_taken or self._held is None, seconds)
            if isinstance(self._held, _Checked) and self._is_taken:
                update, self._held = self._held, None
                self._send(update)

    def post(self, event: Mapping[str, Any]) -> None:
        """Pass on an event from a notebook's cell."""
        self._channel.send("event", event)

    def last_picture(self, seconds: float) -> Array | None:
        """Have all that was sent drawn, whether or not a browser is there to ask for it."""
        with self._changed:
            self._last_picture = None
            self._channel.send("draw", self._last_sent)
            self._changed.wait_for(
                lambda: self._last_picture is not None or self.has_ended, seconds
            )
            return self._last_picture

    def wait_until_closed(self) -> None:
        self._channel.send("finished")
        while not self._listening.wait(0.25):  # Windows sees Ctrl+C only between waits
            pass

    def close(self) -> None:
        self._is_closing = True
        self._channel.send("close")
        if not self._listening.wait(_CLOSING_SECONDS if self._has_answered else 0):
            kill(self._process)
            self._listening.wait()

    def _send(self, update: _Checked) -> None:
        self._is_ready = self._is_taken = False
        try:
            self._channel.send("update", (update.number, update.facts), update.columns)
        except BaseException:  # such as Ctrl+C, during the copy
            self._is_ready = self._is_taken = True
            raise
        self._last_sent = update.number

    def _listen(self) -> None:
        failure = ""
        for kind, value, arrays in self._channel.messages():
            self._has_answered = True
            if kind == "picture":
                self.on_picture(arrays.pop("pixels").copy())
                continue
            with self._changed:
                if kind == "taken":
                    self._is_taken = True
                elif kind == "ready":
                    self._is_ready = True
                elif kind == "last picture":
                    self._last_picture = value
                elif kind == "failure":
                    failure = value
                self._changed.notify_all()
        status = self._process.wait()
        with self._changed:
            self.has_ended, self._held = True, None
            self._changed.notify_all()
        if status and not self._is_closing:
            cause = failure or f"It ended with status {status}."
            print(printable(f"The viewer stopped, and the loop runs on. {cause}"), file=sys.stderr)
        self.on_end()

    def _send_late(self) -> None:
        """A step may take a minute, and the update before it must be on show meanwhile."""
        earlier = tried = None  # numbers of updates
        while not self.has_ended:
            time.sleep(_QUIET_SECONDS)
            held = self._held
            is_quiet, earlier = held and held.number == earlier, held and held.number
            if held and is_quiet and held.number != tried and self._is_ready and self._is_taken:
                tried, update = held.number, _copy_if_unchanged(held)
                with self._changed:
                    is_claimed = self._held is held and self._is_taken
                    if update and is_claimed:
                        self._held, self._is_taken, self._last_sent = None, False, update.number
                if update and is_claimed:
                    self._send(update)
            held = update = None  # the loop may want their memory


def _copy_if_unchanged(held: Update | _Checked) -> _Checked | None:
    """The loop is running, so its arrays are checked both before and after the copy."""
    if isinstance(held, _Checked):
        return held
    if not held.can_be_checked or held.has_changed:
        return None
    try:
        update = _Checked.of(held.number, held.positions, held.attributes)
    except InputError:
        return None  # `secure` raises it, on the loop's own thread
    copy = update.copy()
    is_same = (
        each.tobytes() == copy.columns[name].tobytes() for name, each in update.columns.items()
    )
    return copy if all(is_same) and not held.has_changed else None
