"""The loop's end of a watch: it starts the viewer's process, and sends it updates when it asks.

The viewer says "taken" when it has copied an update out of the shared memory, and "ready" when it
could show another. Nothing is written before both, so no frame is torn and none is queued.
"""

import math
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from viewer.base import background
from viewer.base.arrays import Array
from viewer.base.errors import InputError, printable
from viewer.live.channel import kill, start_process
from viewer.live.options import Options
from viewer.live.updates import HeldUpdate, Update

_QUIET_SECONDS = 0.1  # without a newer update, after which one that was held back is sent
_CLOSING_SECONDS = 5.0  # that a window has to finish its own film, before it is killed
_ALWAYS_COPIED = 128 * 1024  # bytes of each update, which take about 5 µs
# After a whole update has been copied, the next is due in this many seconds, or in this share of
# the run so far if that is less. But copying never takes more than its share of the loop's time.
_COPY_SECONDS, _COPY_RUN_SHARE, _COPYING_SHARE = 0.1, 0.1, 0.05


class Feed:
    def __init__(self, options: Options) -> None:
        self.on_picture: Callable[[Array], object] = lambda pixels: None
        self.on_end: Callable[[], object] = lambda: None
        self.has_ended = False
        self._process, self._channel = start_process("viewer.live.process")
        self._channel.send("open", (os.getpid(), options))
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._is_ready = self._is_taken = True
        # Updates that have not been sent: the newest, and the newest that was copied whole.
        self._held: HeldUpdate | None = None
        self._copied: HeldUpdate | None = None
        self._began = self._copy_due = time.monotonic()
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
            began = time.monotonic()
            if self._is_ready and self._is_taken:
                self._send(Update.of(number, positions, attributes))
            else:
                room = math.inf if began >= self._copy_due else _ALWAYS_COPIED
                self._held = HeldUpdate(number, positions, attributes, room)
                if self._held.is_copy:
                    self._copied = self._held
                if began < self._copy_due:
                    return
            rest = min(_COPY_SECONDS, _COPY_RUN_SHARE * (began - self._began))
            self._copy_due = began + max(rest, (time.monotonic() - began) / _COPYING_SHARE)

    def secure(self, *, warns: bool = True) -> None:
        """Copy an update that was held back, as the loop is over and its arrays may be reused."""
        with self._lock:
            held, self._held = self._held, None
            if held is None:
                return
            copied, self._copied = self._copied, None  # which stays so if `held` is refused
            self._copied = held if held.secured() else copied
            if warns and self._copied is not held:
                shown = copied.number if copied else self._last_sent
                warnings.warn(
                    f"Update {shown:,} is on show, as the arrays of update {held.number:,} changed "
                    "before they were copied. Call update after each step, and not before it.",
                    stacklevel=4,
                )

    def flush(self, seconds: float | None = None) -> None:
        """Send what `secure` has copied, though the viewer has not asked for it."""
        with self._changed:
            self._changed.wait_for(lambda: self._is_taken or not self._copied, seconds)
            if self._is_taken and (update := _as_update(self._copied)):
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

    def _send(self, update: Update) -> None:
        """Under the lock. If Ctrl+C stops the copy, the viewer has heard nothing of it."""
        self._channel.send("update", (update.number, update.facts), update.columns)
        self._is_ready = self._is_taken = False
        self._last_sent, self._copied = update.number, None
        if self._held and self._held.number <= update.number:
            self._held = None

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
            self.has_ended, self._held, self._copied = True, None, None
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
            with self._lock:
                newest = getattr(self._held or self._copied, "number", None)
                if newest == earlier != tried and self._is_ready and self._is_taken:
                    tried = newest
                    self._send_newest()
                earlier = newest

    def _send_newest(self) -> None:
        update = None
        if self._held and self._held.can_be_checked:
            update = _as_update(self._held)
        if update := update or _as_update(self._copied):
            self._send(update)


def _as_update(held: HeldUpdate | None) -> Update | None:
    """None if it has changed or is refused. `secure` says so, on the loop's own thread."""
    with suppress(InputError):
        return held.secured() if held else None
    return None
