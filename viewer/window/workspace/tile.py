"""One scene in the window: its playback, its clock, its camera and the input aimed at it.

`advance`, `tick` and `compose` run the scene's own code, so the window gives them to `jobs`.
"""

import math
import time
from collections import deque
from dataclasses import replace

from viewer.draw import palette
from viewer.draw.camera import Camera, Viewport
from viewer.draw.frame import Frame, freeze
from viewer.draw.viewpoint import Viewpoint
from viewer.runtime.clock import Clock
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.scene.controls import Controls, Event
from viewer.scene.scene import Scene
from viewer.scene.settings import Declaration, declarations
from viewer.scene.source import DataScene, PlaceInFilm, Source
from viewer.scenes.catalogue import family_of
from viewer.window.workspace.held_inputs import HeldInputs
from viewer.window.workspace.jobs import JobQueue
from viewer.window.workspace.placeholder import Placeholder, placeholder_for
from viewer.window.workspace.reloading import Reloader
from viewer.window.workspace.request_handler import RequestHandler


class Tile:
    def __init__(
        self, playback: Playback, reloader: Reloader | None = None, jobs: JobQueue | None = None
    ) -> None:
        self.set_playback(playback)
        self.reloader, self.jobs = reloader, JobQueue() if jobs is None else jobs
        self.family = family_of(self.source)
        self.frame = _blank((0, 0, 1, 1), 1)  # as last drawn
        self.share_drawn = 1.0  # of what the scene asked for
        self.is_refining = False  # whether drawing the same frame again would raise that share
        self.method = ""  # of drawing, as the renderer last reported it
        self.awaits_compile = False  # which the renderer needs in order to draw it
        self.tick_costs = deque([0.0], maxlen=2)  # seconds that the last ticks took
        self.step_cost = 0.0  # seconds that all the ticks of the last frame took
        self.compose_costs = deque([0.0], maxlen=2)
        self.is_live = False  # whether its last tick was new, and not a replay
        self._inputs = HeldInputs()
        self._pointing: Controls | None = None  # where the pointer has moved since the last tick
        self._is_blank = True
        self._early_pixel: tuple[float, float] | None = None  # pointed at while it was blank
        self._clock = Clock()

    @classmethod
    def awaiting(cls, recording: Recording, jobs: JobQueue | None = None) -> "Tile":
        """A tile that holds the place of `recording`, and takes its keys, until it has started."""
        return cls(Playback.of(placeholder_for(recording), Archive(0)), jobs=jobs)

    def set_playback(self, playback: Playback) -> None:
        self.requests = playback.tasks = RequestHandler(playback)
        self.playback = playback
        self.code_error: str | None = None  # why the last save of its file could not be taken up

    @property
    def has_started(self) -> bool:
        return not isinstance(self.scene, Placeholder)

    @property
    def is_on_show(self) -> bool:
        """False while it is blank and its picture is on the way."""
        return not (self.awaits_compile or (self._is_blank and self.jobs))

    @property
    def source(self) -> Source:
        """That of the scene, or of the one that it awaits."""
        scene = self.scene
        return scene.data if isinstance(scene, Placeholder) else Source.of(scene)

    @property
    def offered(self) -> dict[str, Declaration]:
        """The settings to show. A placeholder has none if the awaited scene's are faulty."""
        return self.source.offered if declarations(self.scene.Settings) else {}

    @property
    def scene(self) -> Scene:
        return self.playback.scene

    @property
    def camera(self) -> Camera:
        return self.frame.camera

    @property
    def usual_cost(self) -> float:
        """Seconds of a tick and its picture. One slow one proves nothing: it may have compiled."""
        return min(self.tick_costs) + min(self.compose_costs)

    @property
    def ink(self) -> palette.Colour:
        """For words that lie straight on its background."""
        is_light = palette.is_light(self.frame.background or palette.NIGHT)
        return palette.INK if is_light else palette.TEXT

    @property
    def is_figure(self) -> bool:
        return isinstance(self.scene, DataScene) and self.scene.is_figure

    @property
    def place_in_film(self) -> PlaceInFilm | None:
        """For data that has several frames, whose timeline counts those and not ticks."""
        playback = self.playback
        if not isinstance(playback.scene, DataScene):
            return None
        return playback.scene.place_in_film(playback.simulation.state)

    def in_use(self, name: str) -> object:
        """A setting's value, or where it is auto, what the scene last said that it uses."""
        value = getattr(self.scene.settings, name)
        return self.frame.in_use.get(name) if value is None else value

    @property
    def held(self) -> set[str]:
        return self._inputs.held

    def press(self, name: str) -> None:
        self._inputs.add(name)

    def point_at(self, pixel: tuple[float, float]) -> None:
        self._early_pixel = pixel if self._is_blank else None
        if self.scene.uses_pointer and not self._is_blank:
            camera = self._present_camera
            # Rounded far below a pixel, to keep saved files short.
            digits = 2 - math.floor(math.log10(camera.pixel))
            x, y = (round(each, digits) for each in camera.to_world(pixel))
            ray = None
            if camera.orbit:
                origin, direction = camera.ray_through((x, y))
                ray = (
                    [round(each, digits) for each in origin],
                    [round(each, 7) for each in direction],
                )
            self._pointing = Controls(pointer=(x, y), ray=ray)

    @property
    def is_behind(self) -> bool:
        """Whether a scene that is pointed at has yet to see a press or a release.

        Later events wait for it, so that a slow frame neither moves a click nor joins two.
        """
        playback = self.playback
        seen = playback.controls.held if playback.controls and not playback.replaying else set()
        is_unseen = self._inputs.down != seen
        return (is_unseen and self.scene.uses_pointer) or self.requests.has_command

    def forget_input(self) -> None:
        """Drop the presses and motion that no tick has seen."""
        self._inputs.forget()
        self._pointing = None

    def advance(self, seconds: float, speed: float, budget: float) -> list[Event]:
        """Run the ticks that `seconds` are worth, dropping those that overrun `budget` seconds."""
        began = time.perf_counter()
        events: list[Event] = []
        # With no budget, as for a film, it is the count of ticks that matters and not their beat.
        rate = max(1, self.scene.rate * speed)
        due = self._clock.ticks_due(seconds, rate, even=budget < math.inf)
        if self.place_in_film:  # which slows down to show each frame, and has read the next ahead
            due = min(due, math.ceil(speed))
        for _ in range(due):
            events += self.tick()
            if time.perf_counter() > began + budget:
                break
        self.step_cost = time.perf_counter() - began
        return events

    def tick(self) -> list[Event]:
        """One step, with the user's input. Returns its events."""
        # Swapped out in one move, as the window's thread may set it at any moment.
        pointing, self._pointing = self._pointing, None
        playback, held, began = self.playback, self._inputs.take(), time.perf_counter()
        # A recording gives way to a key or a click, but not to a nudge of the mouse.
        is_steered = playback.controls is not None or pointing is not None
        if not playback.fault and (held or (is_steered and not playback.replaying)):
            aim = pointing or playback.controls or Controls()
            playback.steer(Controls(pointer=aim.pointer, ray=aim.ray, held=held))
        self.is_live = not playback.replaying
        self.requests.camera = None if self._is_blank else self.camera
        events = playback.step()
        self.tick_costs.append(time.perf_counter() - began)
        return events

    def reset_view(self) -> None:
        self.playback.simulation.viewpoint = Viewpoint()

    def zoom_at(self, pixel: tuple[float, float], factor: float) -> None:
        self._move_to(self._present_camera.zoomed(pixel, factor))

    def pan_by(self, across: float, up: float) -> None:
        self._move_to(self._present_camera.panned(across, up))

    def turn_by(self, across: float, up: float) -> None:
        self._move_to(self._present_camera.turned(across, up))

    def _move_to(self, viewpoint: Viewpoint) -> None:
        if not self._is_blank:
            self.playback.simulation.viewpoint = viewpoint

    @property
    def _present_camera(self) -> Camera:
        """As last drawn, but for the moves that the user has made since."""
        return replace(self.camera, viewpoint=self.playback.simulation.viewpoint)

    @property
    def moment(self) -> tuple[object, ...]:
        """What the scene's picture depends on: it need not be composed again while this lasts."""
        return *self.state_moment, self.playback.simulation.viewpoint

    @property
    def state_moment(self) -> tuple[object, ...]:
        """What the scene's arrays depend on: they need not be uploaded again while this lasts."""
        playback, scene = self.playback, self.scene
        return playback.revision, scene.tick, scene.settings, playback.fault is None

    @property
    def workload(self) -> tuple[object, ...]:
        """What the time of its frames depends on."""
        return (
            self.scene.name,
            self.scene.settings,
            self.camera.viewport,
            self.camera.viewpoint.zoom,
        )

    def compose(self, viewport: Viewport, scale: float, headroom: float = 0.0) -> Frame | None:
        """What to draw in `viewport`. A scene that cannot say stops."""
        if not self.has_started:
            return None
        began, simulation = time.perf_counter(), self.playback.simulation
        try:
            return simulation.frame(simulation.camera(viewport, scale), headroom)
        except Exception as error:
            if not self.playback.fault:
                self.playback.fail(error)
            return None
        finally:
            self.compose_costs.append(time.perf_counter() - began)

    def set_frame(self, frame: Frame) -> None:
        self.frame, self._is_blank = frame, False
        if self._early_pixel:
            self.point_at(self._early_pixel)

    def go_blank(self, viewport: Viewport, scale: float) -> None:
        self.frame, self.share_drawn, self._is_blank = _blank(viewport, scale), 1.0, True
        self.is_refining = False


def _blank(viewport: Viewport, scale: float) -> Frame:
    camera = Camera.on_screen(viewport, scale)
    return freeze(camera.blank_picture(), camera)
