"""A real window under a storm of random events, put in the queue that glfw's callbacks fill."""

import contextlib
import ctypes
import gc
import math
import random
import re
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import glfw
import moderngl
import numpy as np
import psutil

from viewer.base.errors import KinetoscopeError
from viewer.runtime.recording import Recording
from viewer.scene.scene import simulation_of
from viewer.scene.settings import Declaration, declarations
from viewer.scenes.catalogue import SCENES, SOURCES, presets
from viewer.window.application import Application
from viewer.window.glfw_window import GlfwWindow
from viewer.window.host import Button, Character, Drop, Focus, Key, Motion, Scroll
from viewer.window.keys import BY_KEY
from viewer.window.workspace.workspace import Workspace

_RARE_KEYS = ["ESCAPE", "F2", "F5", "F9", "F11", "F12", "CTRL+S"]
_KEYS = [key for key in BY_KEY if key not in _RARE_KEYS]
_LETTERS = list("BEFIJKLMNOQUVXYZ")  # those that scenes may take
_GL_TYPES = (moderngl.Buffer, moderngl.Texture, moderngl.Framebuffer, moderngl.VertexArray)
_UNFORESEEN = re.compile(r"\w+\.py, line \d+")  # in the account of an error that is not ours
_SLOW_FRAME = 0.15  # seconds; counts are then put back, or the soak would take days
_BURST = 4  # events to a frame
_SAMPLES = 21
_FIRST_USES = 10_000  # events, during which the driver is still compiling shaders and growing
_M_ARENA_MAX = -8


class Storm:
    def __init__(self, application: Application, seed: int) -> None:
        self._application, self._workspace = application, application.workspace
        self._random = random.Random(seed)
        self._send = application.host.events.append

    def blow(self) -> None:
        kinds = {self._key: 40, self._move: 25, self._click: 14, self._scroll: 4, self._set: 10}
        kinds |= {self._rewind: 3, self._resize: 2, self._drop: 1, self._lose_focus: 1}
        self._random.choices(list(kinds), list(kinds.values()))[0]()

    def _key(self) -> None:
        key = self._random.choice(_RARE_KEYS if self._random.random() < 0.02 else _KEYS + _LETTERS)
        if len(key) == 1 and not key.isalnum():
            self._send(Key(""))
            self._send(Character(key))
        elif key != "ESCAPE" or (
            self._application.interface.open and not self._application.host.events
        ):
            modifier, _, name = key.rpartition("+")
            pressed = Key(name, "press", frozenset(modifier.split()))
            self._send(pressed)
            if self._random.choice([False, True, True]):
                self._send(pressed._replace(action="release"))

    def _move(self) -> None:
        size = self._application.host.surface().size
        x, y = (self._random.uniform(-20, side + 20) for side in size)
        self._send(Motion((x, y)))

    def _click(self) -> None:
        button = self._random.choice([0, 0, 0, 1, 2])
        self._send(Button(button, True, (0, 0)))
        if self._random.random() < 0.5:
            self._move()
        self._send(Button(button, False, (0, 0)))

    def _scroll(self) -> None:
        self._send(Scroll(0, self._random.gauss(0, 4)))

    def _set(self) -> None:
        declared = self._random.choice(
            [*declarations(self._workspace.active.scene.Settings).values()]
        )
        with contextlib.suppress(KinetoscopeError):
            self._workspace.change({declared.name: self._value_for(declared)})

    def _value_for(self, declared: Declaration) -> object:
        if declared.low is None or declared.high is None or self._random.random() < 0.1:
            return self._random.choice(declared.choices or (True, False, "auto", "teal", -1))
        value = declared.low - 1 + (declared.high - declared.low + 1) ** self._random.random()
        return min(round(value), 50_000) if declared.kind == "integer" else value

    def _rewind(self) -> None:
        with contextlib.suppress(KinetoscopeError):
            self._workspace.seek(self._random.randint(0, self._workspace.active.playback.end))
        self._workspace.paused = False

    def _resize(self) -> None:
        size = (self._random.choice([1, 40, 333, 640, 801]) for _ in "xy")
        glfw.set_window_size(glfw.get_current_context(), *size)

    def _drop(self) -> None:
        files = [*(preset.path for preset in presets().values()), *sorted(Path().iterdir())]
        self._send(Drop([str(self._random.choice(files))]))

    def _lose_focus(self) -> None:
        self._send(Focus(is_gained=False))


def _check(application: Application) -> None:
    workspace, panel = application.workspace, application.interface.panel
    refusal = panel and panel._fields.refusal
    for message in (workspace.toast and workspace.toast.text, refusal and refusal[2]):
        if message and _UNFORESEEN.search(message):
            raise RuntimeError(message)
    if (error := application.host.renderer.context.error) != "GL_NO_ERROR":
        raise RuntimeError(error)
    for tile in workspace.shown:
        if tile.playback.fault:
            raise RuntimeError(f"{tile.playback.fault} Settings: {vars(tile.scene.settings)}")
        if not all(np.isfinite(array).all() for array in simulation_of(tile.scene).state.values()):
            raise RuntimeError(f"The state of {tile.scene.name} is not finite.")


def _calm_down(workspace: Workspace) -> None:
    for tile in workspace.shown:
        declared = declarations(tile.scene.Settings).values()
        large = {each.name: each.default for each in declared if each.kind in ("integer", "number")}
        with contextlib.suppress(KinetoscopeError):
            workspace.change(large, tile)
        tile.reset_view()


def _draw_until_handled(application: Application) -> None:
    while True:
        began = time.perf_counter()
        application.frame()
        _check(application)
        if time.perf_counter() - began > _SLOW_FRAME:
            _calm_down(application.workspace)
        if not (application.interface.panel and application.interface.panel.settling):
            return


def _footprint(application: Application) -> tuple[float, int, float]:
    """Megabytes of arrays, OpenGL objects and resident megabytes, beyond what the scenes need.

    One picture needs fifty times the buffers of another. So each is drawn again with new passes,
    and what that takes is left out. Whatever has built up inside a live pass is still counted.
    """
    application.capture.finish_film()  # its encoder holds 100 MB while it runs
    renderer, surface = application.host.renderer, application.host.surface()

    def count() -> int:
        gc.collect()
        objects = sum(type(each) in _GL_TYPES for each in gc.get_objects())
        # These two stores have a fixed ceiling.
        bare = sum(key[0] == "bare" for key in renderer.device.programs._made)
        return objects - len(renderer._text._lines) - bare

    live = {name: slot.fitted.frame for name, slot in renderer._slots.items() if slot.fitted}
    before = count()
    for name, frame in live.items():
        renderer.draw(replace(frame, readouts=None), surface.framebuffer, ("again", name))
    needed = count() - before
    for name in live:
        renderer.discard(("again", name))
    _call_glibc("malloc_trim", 0)  # freed memory would otherwise stay resident
    workspace = application.workspace
    kept = workspace._archive.size + sum(tile.playback.simulation.size for tile in workspace.tiles)
    resident = psutil.Process().memory_info().rss
    return (array_bytes() - kept) / 1e6, before - needed, (resident - kept) / 1e6


def _call_glibc(name: str, *arguments: int) -> None:
    with contextlib.suppress(AttributeError, TypeError):  # other C libraries lack it
        getattr(ctypes.CDLL(None), name)(*arguments)


def array_bytes() -> int:
    """In all the NumPy arrays that Python can reach."""
    owners: dict[int, int] = {}
    found = gc.get_referents(*gc.get_objects())
    while found:
        kinds = np.ndarray, dict, tuple
        held = [each for each in found if type(each) in kinds and not gc.is_tracked(each)]
        arrays = [each for each in held if isinstance(each, np.ndarray)]
        owners |= {id(each): each.nbytes for each in arrays if each.flags.owndata}
        # The collector lists neither arrays, nor the dicts and tuples that hold only arrays.
        found = [*gc.get_referents(*held), *(each.base for each in arrays)]
    return sum(owners.values())


def steady_growth(series: Sequence[float]) -> float:
    """How much of the rise over `series` is a leak: both lasting, and spread over all of it.

    A single step is a high-water mark: after one huge crowd, llvmpipe keeps 300 MB for the next.
    """
    early, late = map(np.median, np.array_split(series, 2))
    usual_pace = np.median(np.subtract(series[3:], series[:-3])) / 3
    return float(min(2 * (late - early), usual_pace * len(series)))


def soak_window(events: int, seed: int) -> None:
    # Each thread's own heap would keep its high-water mark, which trimming does not give back.
    _call_glibc("mallopt", _M_ARENA_MAX, 1)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        GlfwWindow((640, 480), "Soak", vsync=False) as glfw_window,
    ):
        workspace = Workspace(Recording(SCENES["snow"], seed))
        application, samples = Application(glfw_window, workspace), []
        for source in SOURCES.values():  # what is loaded once is not growth
            workspace.show_scene(source)
            application.frame()
        storm = Storm(application, seed)
        for event in range(events):
            storm.blow()
            if event % _BURST == 0:
                _draw_until_handled(application)
            if event % max(events // _SAMPLES, 1) == 0:
                samples.append(_footprint(application))
        application.capture.finish_film()

    resident = 100 if events > _FIRST_USES else math.inf
    allowances = {"Arrays, MB": 30, "OpenGL objects": 15, "Resident memory, MB": resident}
    for (name, allowance), series in zip(allowances.items(), np.transpose(samples), strict=True):
        thirds = ", ".join(f"{np.median(third):.0f}" for third in np.array_split(series, 3))
        growth = steady_growth(series[len(series) // 3 :])
        print(f"{name}, by thirds of {events:,} events: {thirds}; steady growth {growth:.0f}")
        if growth > allowance:
            raise SystemExit(f"{name} did not level off.")
