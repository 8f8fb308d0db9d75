"""What the window holds and what its keys do, apart from any window system."""

import math
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from viewer.base.errors import InputError, describe
from viewer.base.files import check_writable, unused_path
from viewer.base.kernels import is_compiling
from viewer.base.values import choose
from viewer.draw import palette
from viewer.draw.palette import Colour
from viewer.draw.viewpoint import Viewpoint
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.runtime.scene_code import CodeError, SceneCode, code_of
from viewer.runtime.scene_file import write_scene_file
from viewer.scene.controls import Event
from viewer.scene.scene import Scene
from viewer.scene.settings import declarations, parse_settings
from viewer.scene.source import PlaceInFilm, Source
from viewer.scenes.catalogue import FAMILIES, OWN, SCENES, Family, are_frames, open_path
from viewer.scenes.points import open_points
from viewer.window.workspace.capacity import LiveSearch
from viewer.window.workspace.jobs import SAVING, STEPPING, JobQueue
from viewer.window.workspace.placeholder import unread_file
from viewer.window.workspace.reloading import Reloader, carried_over
from viewer.window.workspace.scores import Scores
from viewer.window.workspace.setting_keys import step_choice, step_count
from viewer.window.workspace.tile import Tile

MOST_TILES = 4
SLOWEST, FASTEST = 1 / 64, 8.0  # the slowest is held at one tick a second

_TICK_BUDGET = 1 / 30  # seconds of a frame; past this the scene slows, and the window does not
_SAVE_TIMEOUT = 20.0  # seconds
_CHANGING, _RELOADING = "Changing a setting", "Reloading"

Opener = Callable[[], Recording]


@dataclass(frozen=True)
class Toast:
    text: str
    colour: Colour
    until: float  # on the monotonic clock


class Workspace:
    """Up to four scenes are on screen, each in a tile. Scenes keep their state while hidden.

    A request waits `timeout` seconds for its work. If that ends in time, a refusal is raised to
    the caller. If not, the work goes on, and `collect` shows the refusal as a toast.
    """

    active: Tile  # the one last chosen or pointed at

    def __init__(self, source: Recording | Scene | None, timeout: float = math.inf) -> None:
        """With no `source`, call `read` next."""
        self.timeout = timeout
        self.shown: list[Tile] = []
        self.paused, self.speed = False, 1.0
        self.toast: Toast | None = None
        self.failure: BaseException | None = None  # of the first scene, so that none is left
        self.reading: list[JobQueue] = []  # files, each on the thread that its scene will have
        self.scores = Scores()
        self.search: LiveSearch | None = None  # under way, or over and still on show
        self._hidden: dict[Source, Tile] = {}
        self._latest: dict[str, Source] = {}  # of each family, by its name
        self._archive = Archive()
        self._seed = source.seed if source else 0
        if isinstance(source, Scene):
            self._show(Tile(Playback(source, self._archive)))
        elif source:
            self.play(source)

    # Tiles.

    @property
    def tiles(self) -> list[Tile]:
        return [*self.shown, *self._hidden.values()]

    @property
    def own(self) -> tuple[Source, ...]:
        """The user's own scenes and data that are open."""
        return tuple(dict.fromkeys(tile.source for tile in self.tiles if tile.family is OWN))

    @property
    def menu(self) -> list[tuple[Family, tuple[Source, ...]]]:
        """Every scene that can be shown, by family."""
        built_in = [(family, family.sources) for family in FAMILIES]
        return [*built_in, (OWN, self.own)] if self.own else built_in

    @property
    def driven(self) -> list[Tile]:
        """Where the driving keys go: to every vehicle on screen, or else to the active tile."""
        return [tile for tile in self.shown if tile.family.name == "vehicles"] or [self.active]

    def close(self, tile: Tile | None = None) -> None:
        """Hide a tile, unless it is the only one."""
        tile = tile or self.active
        if len(self.shown) > 1:
            self.shown = [each for each in self.shown if each is not tile]
            self._hidden[tile.source] = tile
            self.active = self.active if self.active in self.shown else self.shown[0]

    def release_all(self) -> None:
        for tile in self.tiles:
            tile.held.clear()

    def release(self, name: str) -> None:
        for tile in self.tiles:
            tile.held.discard(name)

    def _show(self, tile: Tile, beside: bool = False) -> Tile | None:
        """Unless it goes `beside`, `tile` displaces one of its family, or else the active one."""
        shown, displaced = list(self.shown), None
        if beside and len(shown) >= MOST_TILES:
            raise InputError(f"{MOST_TILES} scenes fill the window. Ctrl+W takes one away.")
        self._unhide(tile)
        if beside or not shown:
            shown.append(tile)
        else:
            kin = [each for each in (self.active, *shown) if each.family is tile.family]
            displaced = kin[0] if kin else self.active
            shown[shown.index(displaced)], self._hidden[displaced.source] = tile, displaced
        self.shown = sorted(shown, key=lambda each: [*FAMILIES, OWN].index(each.family))
        self.active, self._latest[tile.family.name] = tile, tile.source
        tile.forget_input()
        return displaced

    def _withdraw(self, tile: Tile, displaced: Tile | None) -> bool:
        """Undo `_show`, and say if that could be done: the window cannot be left empty."""
        if tile in self.shown and displaced and displaced not in self.shown:
            self.shown.remove(tile)
            self._show(displaced, beside=True)
        elif tile in self.shown:
            self.close(tile)
        self._unhide(tile)
        return tile not in self.shown

    def _unhide(self, tile: Tile | None) -> None:
        self._hidden = {key: each for key, each in self._hidden.items() if each is not tile}

    def _forget_namesakes(self, tile: Tile) -> None:
        """Drop the hidden runs that `tile` supersedes."""
        self._hidden = {
            key: each
            for key, each in self._hidden.items()
            if each is tile or (each.scene.name, each.family) != (tile.scene.name, tile.family)
        }

    # Telling the user.

    def say(self, text: str, colour: Colour = palette.TEXT) -> None:
        self.toast = Toast(text, colour, time.monotonic() + 2 + len(text) / 20)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show whatever the block raises, a user's scene included, and carry on."""
        try:
            yield
        except Exception as error:
            self.say(describe(error), palette.DANGER)

    # Work in the background.

    @property
    def busy_queues(self) -> list[JobQueue]:
        return [jobs for jobs in (*self.reading, *(tile.jobs for tile in self.tiles)) if jobs]

    def collect(self) -> None:
        """Act on all the work that has ended since it was asked for."""
        for jobs in self.busy_queues:
            with self.reporting():
                jobs.collect()
        for playback in (tile.playback for tile in self.shown if tile.playback.warning):
            self.say(playback.warning, palette.WARNING)
            playback.warning = ""

    def _do(
        self,
        tile: Tile,
        doing: str,
        work: Callable[[], object],
        then: Callable[..., object] = lambda result: None,
    ) -> None:
        """Work that is behind other work is not waited for."""
        was_idle = not tile.jobs
        tile.jobs.add(doing, work, then)
        if was_idle:
            tile.jobs.collect(self.timeout)

    # Choosing scenes.

    def play(self, recording: Recording, *, beside: bool = False) -> None:
        self.paused = False
        self._start(Tile.awaiting(recording), recording, beside)

    def _start(self, tile: Tile, recording: Recording, beside: bool = False) -> None:
        displaced, code = self._show(tile, beside), code_of(recording.scene_class)

        def start() -> None:
            tile.set_playback(Playback.of(recording, self._archive))

        def started(_: object) -> None:
            tile.reloader = Reloader(code) if code else None
            self._forget_namesakes(tile)

        def failed(error: BaseException) -> None:
            if code and isinstance(error, Exception):
                self._forget_namesakes(tile)
                tile.reloader = Reloader(code, lambda: carried_over(recording, code.load()))
                tile.code_error, self.toast = describe(error), None
            else:
                self._give_up(tile, displaced, error)

        tile.jobs.add(f"Starting {tile.scene.name}", start, started, failed)
        tile.jobs.collect(self.timeout)

    def _give_up(self, tile: Tile | None, displaced: Tile | None, error: BaseException) -> None:
        if tile and not self._withdraw(tile, displaced):
            self.failure = error
        raise error

    def read(self, opener: Opener, name: str, timeout: float | None = None) -> None:
        """Play what `opener` returns. What is on screen carries on until then."""
        jobs, self.paused = JobQueue(), False
        first = None if self.shown else Tile.awaiting(unread_file(name))
        if first:
            self._show(first)

        def make_way(tile: Tile) -> None:
            if first in self.shown:
                self.shown.remove(first)
                self.active = self.shown[0] if self.shown else tile
            self._unhide(first)

        def opened(recording: Recording) -> None:
            self.reading.remove(jobs)
            self._seed = recording.seed if first else self._seed
            tile = Tile.awaiting(recording, jobs)
            make_way(tile)
            if not first:
                self.say(f"Playing {name}")
            self._start(tile, recording)

        def failed(error: BaseException) -> None:
            self.reading.remove(jobs)
            if not isinstance(error, CodeError):
                return self._give_up(first, None, error)
            tile = Tile.awaiting(unread_file(error.code.path.stem), jobs)
            make_way(tile)
            tile.reloader = Reloader(error.code, opener)
            tile.code_error, self.toast = str(error), None
            self._show(tile)
            return self._forget_namesakes(tile)

        self.reading.append(jobs)
        jobs.add(f"Reading {name}", opener, opened, failed)
        jobs.collect(self.timeout if timeout is None else timeout)

    def open_files(self, paths: list[Path]) -> None:
        """Several files of one kind are the frames of a film, unless a scene has a use for them."""
        if are_frames(paths) and not self._setting_that_takes(paths[0]):
            self.read(partial(open_points, paths, in_background=True), f"{len(paths):,} files")
        else:
            for path in paths:
                self.open_file(path)

    def open_file(self, path: Path) -> None:
        """Give a dropped file to the setting that takes its kind, or else play it."""
        if name := self._setting_that_takes(path):
            self.change({name: str(path)})
        else:
            self.read_file(path)

    def _setting_that_takes(self, path: Path) -> str | None:
        declared = declarations(self.active.scene.Settings).values()
        return next((each.name for each in declared if each.takes(path)), None)

    def read_file(self, path: Path) -> None:
        if path.suffix.lower() == ".py":
            code = SceneCode(path)
            self.read(lambda: Recording(code.load(), self._seed), path.name)
        else:
            self.read(partial(open_path, path, self.own, in_background=True), path.name)

    def show_scene(self, source: Source, *, beside: bool = False) -> None:
        on_screen = [tile for tile in self.shown if tile.source == source]
        if on_screen and not beside:
            self.active = on_screen[0]
        elif source in self._hidden:
            self._show(self._hidden[source], beside)
        else:
            recording = Recording(source.scene_class, self._seed, data=source.data)
            self._start(Tile.awaiting(recording), recording, beside)

    def show_family(self, index: int) -> None:
        """Bring a family forward, or go on to its next scene if it already is."""
        family, sources = FAMILIES[index], FAMILIES[index].sources
        source = self._latest.get(family.name, sources[0])
        if family is self.active.family:
            source = sources[(sources.index(self.active.source) + 1) % len(sources)]
        self.show_scene(source)

    def toggle_family(self, index: int) -> None:
        family = FAMILIES[index]
        members = [tile for tile in self.shown if tile.family is family]
        if not members:
            self.show_scene(self._latest.get(family.name, family.sources[0]), beside=True)
        for tile in members:
            self.close(tile)

    def duplicate(self) -> None:
        """Start the active scene afresh beside itself, with the same settings."""
        source, recording = self.active.source, Recording.afresh(self.active.scene)
        recording.scene_class, recording.data = source.scene_class, source.data
        recording.viewpoint = Viewpoint()
        self.play(recording, beside=True)

    # Following an author's saves.

    def reload_changed(self) -> bool:
        """Take up each scene on screen whose file has been saved, and say if there was one."""
        reloaders = [(tile, each) for tile in self.shown if (each := tile.reloader)]
        changed = [
            (tile, each)
            for tile, each in reloaders
            if _RELOADING not in tile.jobs and each.code.has_changed
        ]
        for tile, reloader in changed:
            tile.jobs.cancel_if_stuck()
            work = partial(self._reload, tile, reloader)
            self._do(tile, _RELOADING, work, partial(self._reloaded, tile, reloader))
        return bool(changed)

    def _reload(self, tile: Tile, reloader: Reloader) -> None:
        try:
            tile.set_playback(reloader.reload(tile.playback, self._archive))
        except Exception as error:
            tile.code_error = describe(error)

    def _reloaded(self, tile: Tile, reloader: Reloader, _: object) -> None:
        if not tile.code_error:
            self.say(f"Reloaded {reloader.code.path.name}", palette.GOOD)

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
        tile = self.active
        tile.jobs.cancel_if_stuck()
        tile.forget_input()
        self._do(tile, f"Starting {tile.scene.name}", lambda: tile.playback.restart())

    def hand_back(self) -> None:
        """Let the active scene play itself again."""
        tile = self.active
        tile.forget_input()
        self._do(tile, _CHANGING, lambda: tile.playback.steer(None))

    @property
    def is_searching(self) -> bool:
        return self.search is not None and not self.search.is_over

    def toggle_search(self) -> None:
        """Start finding the most that this machine holds of the active scene, or give that up."""
        if self.is_searching:
            self.end_search()
        else:
            self.search, self.paused = LiveSearch(self.active), False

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
        if (place := self._place_in_film) and not self.paused:
            self.hold_frame(None if place.is_held else place.number)
        else:
            self.paused = not self.paused

    @property
    def _place_in_film(self) -> PlaceInFilm | None:
        """A film of points is held at a frame, and not paused, so that clicks still reach it."""
        place = self.active.place_in_film
        return place if place and len(self.shown) == 1 else None

    def hold_frame(self, number: int | None) -> None:
        """Show one frame of a film of points, counting from 1, or with None play on."""
        if place := self.active.place_in_film:
            self.change({"frame": None if number is None else max(1, min(number, place.last))})

    def change_speed(self, factor: float) -> None:
        self.speed = max(SLOWEST, min(self.speed * factor, FASTEST))

    def step_forward(self) -> None:
        def step() -> list[Event]:
            if tile.playback.seeking is None:
                return tile.tick()
            _seek(tile, tile.playback.seeking + 1)
            return []

        if place := self.active.place_in_film:
            self.hold_frame(place.number + 1)
            return
        tile, self.paused = self.active, True
        self._do(tile, STEPPING, step, partial(self._act_on, tile))

    def step_back(self) -> None:
        if place := self.active.place_in_film:
            self.hold_frame(place.number - 1)
        else:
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

        tile = self.active
        self._do(tile, SAVING, write, self.announce)

    def finish_saving(self) -> None:
        """Before the window goes: all other work may be left undone."""
        for jobs in self.busy_queues:
            if SAVING in jobs:
                with self.reporting():
                    jobs.collect(_SAVE_TIMEOUT)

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
            path = unused_path(Path.cwd(), stem, suffix)
            check_writable(path)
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
