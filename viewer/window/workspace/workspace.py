"""What the window holds and what its keys do, apart from any window system."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from viewer.base.errors import InputError
from viewer.base.files import check_writable, unused_path
from viewer.base.kernels import is_compiling
from viewer.base.values import choose
from viewer.draw import palette
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.runtime.scene_file import write_scene_file
from viewer.scene.controls import Event
from viewer.scene.scene import Scene
from viewer.scene.settings import declarations, parse_settings
from viewer.scenes.catalogue import SCENES
from viewer.window.workspace.capacity import CapacitySearch
from viewer.window.workspace.jobs import SAVING, STEPPING
from viewer.window.workspace.opening import Opening
from viewer.window.workspace.scores import Scores
from viewer.window.workspace.setting_keys import step_choice, step_count
from viewer.window.workspace.tile import Tile

SLOWEST, FASTEST = 1 / 64, 8.0  # the slowest is held at one tick a second

_TICK_BUDGET = 1 / 30  # seconds of a frame; past this the scene slows, and the window does not
_CHANGING = "Changing a setting"
_LONGEST_SAVE = 20.0  # seconds


class Workspace(Opening):
    def __init__(self, source: Recording | Scene | None, timeout: float = math.inf) -> None:
        """With no `source`, call `read` next."""
        super().__init__(timeout)
        self.speed = 1.0
        self.scores = Scores()
        self.search: CapacitySearch | None = None  # under way, or over and still on show
        self._seed = source.seed if source else 0
        if isinstance(source, Scene):
            self._show(Tile(Playback(source, self._archive)))
        elif source:
            self.play(source)

    def open_file(self, path: Path) -> None:
        """Give a dropped file to the setting that takes its kind, or else play it."""
        for declared in declarations(self.active.scene.Settings).values():
            if declared.takes(path):
                self.change({declared.name: str(path)})
                return
        self.read_file(path)

    # Changing a scene.

    def change(self, values: Mapping[str, object], tile: Tile | None = None) -> None:
        changed = tile or self.active
        self._do(changed, _CHANGING, lambda: changed.playback.change(values))

    def change_count(self, direction: int) -> None:
        self._do(self.active, _CHANGING, partial(step_count, self.active, direction))

    def cycle(self, name: str, values: tuple[object, ...] = ()) -> None:
        """Flip a switch or step through choices, on the active tile or else the vehicle's."""
        for tile in (self.active, *self.driven):
            if name in declarations(tile.scene.Settings):
                self._do(tile, _CHANGING, partial(step_choice, tile, name, values), self.say)
                return
        raise InputError(f"{self.active.scene.name} has no {name} setting.")

    def restart(self) -> None:
        (tile := self.active).jobs.cancel_if_stuck()
        tile.forget_input()
        self._do(tile, f"Starting {tile.scene.name}", lambda: tile.playback.restart())

    def hand_back(self) -> None:
        """Let the active scene play itself again."""
        (tile := self.active).forget_input()
        self._do(tile, _CHANGING, lambda: tile.playback.steer(None))

    @property
    def is_searching(self) -> bool:
        return self.search is not None and not self.search.is_over

    def toggle_search(self) -> None:
        """Start finding the most that this machine holds of the active scene, or give that up."""
        if self.is_searching:
            self.end_search()
        else:
            self.search, self.paused = CapacitySearch(self.active), False

    def end_search(self) -> None:
        search, self.search = self.search, None
        if search:
            search.abandon()

    # Time.

    def advance(self, seconds: float, *, drop_late_ticks: bool = True) -> None:
        """Move on every shown scene that is ready, by a frame that lasted `seconds`."""
        if self.search and (self.search.tile not in self.shown or self.search.tile.playback.fault):
            self.end_search()
        if self.reading and not self.active.has_started:  # frames of nothing would only slow it
            with self.reporting():
                self.reading[0].collect(self.timeout)
        share = _TICK_BUDGET / len(self.shown)
        budget = share if drop_late_ticks else math.inf
        for tile in list(self.shown):
            if tile.jobs or tile.awaits_compile or not tile.has_started:
                continue
            if tile.playback.seeking is not None:
                tile.jobs.add(STEPPING, partial(tile.playback.catch_up, 3 * share))
            elif not self.paused:
                work = partial(tile.advance, seconds, self.speed, budget)
                tile.jobs.add(STEPPING, work, partial(self._act_on, tile))
            self.wait_for(tile)

    def wait_for(self, tile: Tile) -> None:
        """Give its work a little time to end, unless it is slow and would hold other tiles back."""
        is_slow = max(tile.usual_cost, tile.jobs.current[1]) > self.timeout
        with self.reporting():
            tile.jobs.collect(0 if is_slow and len(self.shown) > 1 else self.timeout)

    @property
    def is_working(self) -> bool:
        """Whether what is on screen is behind what has been asked for."""
        return any(tile.jobs or tile.awaits_compile for tile in self.shown)

    @property
    def at_rest(self) -> bool:
        """Whether no scene will change until the user does something."""
        return not self.busy_queues and all(
            (self.paused or tile.playback.fault or not tile.has_started)
            and tile.playback.seeking is None
            and not tile.awaits_compile
            for tile in self.shown
        )

    def toggle_pause(self) -> None:
        self.paused = not self.paused

    def change_speed(self, factor: float) -> None:
        self.speed = max(SLOWEST, min(self.speed * factor, FASTEST))

    def step_forward(self) -> None:
        def step() -> list[Event]:
            if tile.playback.seeking is None:
                return tile.tick()
            _seek(tile, tile.playback.seeking + 1)
            return []

        tile, self.paused = self.active, True
        self._do(tile, STEPPING, step, partial(self._act_on, tile))

    def step_back(self) -> None:
        self.seek(None)

    def seek(self, tick: int | None) -> None:
        """Pause at a tick of the timeline, or with None, at the one before the present."""
        if self.active.playback.can_rewind or (tick or 0) > self.active.scene.tick:
            self.paused = True
        self._do(self.active, STEPPING, partial(_seek, self.active, tick))

    def _act_on(self, tile: Tile, events: list[Event]) -> None:
        """Keep a score or open a scene. What a replay reports is old news."""
        for name, details in events:
            with self.reporting():
                if {"contest", "score"} <= details.keys():
                    if tile.playback.first_hand:
                        self.say(self.scores.record(details), palette.GOOD)
                    else:
                        self.say("A rewound or replayed run earns no score. R starts afresh.")
                elif name == "open" and tile.is_live:
                    scene_class = SCENES[choose(details["scene"], SCENES, "scene")]
                    settings = parse_settings(scene_class.Settings, details.get("settings", {}))
                    self.play(Recording(scene_class, self._seed, settings))
                    if "note" in details:
                        self.say(str(details["note"]))

    # Keeping things.

    def save(self) -> None:
        def write() -> Path:
            if not tile.has_started:
                raise InputError(f"{tile.scene.name} has not started, so there is no run to save.")
            path = self.new_path(".toml", tile.scene.name)
            write_scene_file(path, tile.playback.recording())
            return path

        self._do(tile := self.active, SAVING, write, self.announce)

    def finish_saving(self) -> None:
        """Before the window goes: all other work may be left undone."""
        for jobs in self.busy_queues:
            if SAVING in jobs:
                with self.reporting():
                    jobs.collect(_LONGEST_SAVE)

    def finish_work(self) -> None:
        """A program must not get its scene back in the middle of a step, nor end in a compile."""
        for jobs in self.busy_queues:
            jobs.wait()
        while is_compiling():
            time.sleep(0.05)

    def new_path(self, suffix: str, name: str | None = None) -> Path:
        """In the working folder, or in the home folder if that is gone or cannot be written."""
        stem = "kinetoscope-" + re.sub(r"\W+", "-", name or self.active.scene.name)
        suffix = "." + re.sub(r"\W+", "", suffix)
        with suppress(OSError, InputError):
            check_writable(path := unused_path(Path.cwd(), stem, suffix))
            return path
        return unused_path(Path.home(), stem, suffix)

    def announce(self, path: Path) -> None:
        self.say(f"Saved {path}", palette.GOOD)


def _seek(tile: Tile, tick: int | None) -> None:
    playback = tile.playback
    present = tile.scene.tick if playback.seeking is None else playback.seeking
    playback.seek(present - 1 if tick is None else tick)
    playback.catch_up(_TICK_BUDGET)
    tile.forget_input()
