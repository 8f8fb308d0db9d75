"""Compiling every built-in scene's kernels into the disk cache while the first scene plays.

It is a process of its own at the lowest priority: Numba compiles mostly in Python, so a thread
would take the interpreter's lock from the window, and could not be stopped at once.
"""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from viewer.base import background
from viewer.export.stills import render
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene
from viewer.scene.settings import declarations
from viewer.scenes.catalogue import FAMILIES, create, presets
from viewer.scenes.points import points

QUIET_FRAMES = 90  # that the first scene has to itself

_PACKAGE = Path(__file__).parents[1]
_MOST_CHOICES = 6  # of one setting; a longer list is of data, such as vehicles, and not of code


class Precompiler:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._frames = 0

    def count_frame(self, *, is_quiet: bool) -> None:
        """Start once enough frames in a row have had no compile of their own."""
        self._frames = self._frames + 1 if is_quiet else 0
        if self._process is None and self._frames >= QUIET_FRAMES:
            with suppress(OSError):
                self._process = subprocess.Popen(
                    [sys.executable, "-m", __name__],
                    cwd=_PACKAGE.parent,  # and not the user's folder, whose files it might import
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                with suppress(psutil.Error):
                    idle = getattr(psutil, "IDLE_PRIORITY_CLASS", 19)
                    psutil.Process(self._process.pid).nice(idle)

    def stop(self) -> None:
        """What it has compiled is kept, and a later start goes on from there."""
        self._frames = 0
        if self._process and self._process.poll() is None:
            with self._process:
                self._process.kill()
            self._process = None


def exercise(scene: Scene, *, thoroughly: bool) -> None:
    """Reach a scene's kernels as a user would, so that a new one needs no entry on any list."""

    def play(*held: str) -> None:
        with suppress(Exception):  # a refusal, or no OpenGL: the window will say so if it matters
            for controls in (None, Controls(pointer=(0.1, 0.2), held=held), Controls()):
                scene.step(controls)
            render(scene, size=(160, 90))

    play()
    if not thoroughly:
        return
    for held in ("press", "action", "down", *scene.keys.values()):
        play(held)
    for name, declared in declarations(scene.Settings).items():
        values = (False, True) if declared.kind == "switch" else declared.choices[:_MOST_CHOICES]
        for value in (*values, getattr(scene.settings, name)) if values else ():
            with suppress(Exception):
                scene.change(**{name: value})
                play("down")


def _rounds() -> Iterator[tuple[str, bool]]:
    """What a key can bring up at once comes first: the head of each family, then the rest."""
    heads = [family.scenes[0].name for family in FAMILIES]
    scenes = [scene.name for family in FAMILIES for scene in family.scenes]
    yield from ((name, False) for name in dict.fromkeys([*heads, *scenes, *presets()]))
    yield from ((name, True) for name in scenes)


def _end_with_the_window() -> None:
    os.read(0, 1)  # which returns when the window's process has gone, however it went
    os._exit(0)


def main() -> None:
    background.start(_end_with_the_window)
    import numba

    from viewer.base.compiler import cache_folder

    # The note that all is done lies in the cache, so it goes when the cache does.
    sources = b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))
    digest = hashlib.sha256(sources + f"{sys.version} {numba.__version__}".encode()).hexdigest()
    note = cache_folder() / "warmed"
    if not (note.exists() and note.read_text() == digest):
        for name, thoroughly in _rounds():
            with suppress(Exception):
                exercise(create(name), thoroughly=thoroughly)
        with suppress(Exception):
            exercise(points({"x": [0, 1], "y": [0, 1], "z": [0, 1]}), thoroughly=True)
        note.write_text(digest)


if __name__ == "__main__":
    main()
