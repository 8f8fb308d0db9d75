"""The viewer's process: it takes what the loop sends, and ends when the loop's process does."""

import os
import sys
import time
import warnings
from contextlib import suppress
from typing import NoReturn

import psutil

from viewer.base import background
from viewer.base.errors import describe, printable
from viewer.live.channel import Channel, connect

_PARENT_CHECK_SECONDS = 0.25
_GRACE_SECONDS = 4.0  # that the window has to close by itself, and finish a film


def main() -> NoReturn:
    channel = connect()
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {printable(str(message))}\n"
    try:
        _serve(channel)
    except Exception as error:
        channel.send("failure", describe(error))
        _exit(1)
    _exit(0)


def _serve(channel: Channel) -> None:
    from viewer.live.window import Viewer

    messages = channel.messages()
    if (opening := next(messages, None)) is None:
        return
    parent, options = opening.value
    viewer = Viewer(channel, options)

    def end() -> None:
        viewer.close()
        time.sleep(_GRACE_SECONDS if viewer.is_open else 0)
        _exit(0)

    def receive() -> None:
        try:
            for message in messages:
                if message.kind == "close":
                    break
                viewer.take(message)
        except Exception as error:
            channel.send("failure", describe(error))
            _exit(1)
        end()

    def outlive() -> None:
        """The pipe alone would not tell: a worker that the loop has forked holds it open too."""
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_PARENT_CHECK_SECONDS)
        end()

    background.start(receive)
    background.start(outlive)
    viewer.run()


def _exit(status: int) -> NoReturn:
    """Other threads are reading or compiling, and the interpreter must not be taken apart."""
    with suppress(OSError, ValueError):
        sys.stderr.flush()
    os._exit(status)
