"""The `turn` scene."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from viewer.base.arrays import Array
from viewer.base.documents import Document
from viewer.base.lazy_shapely import shapely
from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.palette import faded, mix
from viewer.draw.picture import Align, Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import document_setting, setting
from viewer.scenes.vehicles import driver
from viewer.scenes.vehicles.backdrops import blank_backdrop, draw_grid, edges_of, triangles_of
from viewer.scenes.vehicles.painting import Working, paint_rig
from viewer.vehicles.control.driving import TICK
from viewer.vehicles.control.reversing import tightest_curvature
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.model.outlines import outline_of
from viewer.vehicles.model.rig import MOST_TRAILERS, Rig, configuration_of, poses_of
from viewer.vehicles.swept_path.envelopes import envelope
from viewer.vehicles.swept_path.following import follow
from viewer.vehicles.swept_path.reports import rows_of, title_of, warning_for
from viewer.vehicles.swept_path.routes import Turn, radius_at_lock, turn_route
from viewer.vehicles.swept_path.studies import Study
from viewer.vehicles.swept_path.sweep import Sweep

_CROSSING = 10.0  # seconds that the whole route takes at full speed
_EASING = 0.8  # seconds to reach that speed
_PAUSE = 120  # ticks at the end, before it starts again
_MOST_TRACKED = 6  # axles
_LABEL_SIZE = 15.0  # points


@dataclass(frozen=True)
class _Plan:
    """All that stays as it is while the rig moves."""

    backdrop: Picture
    view: Rectangle
    stations: Array  # at which the tracks are sampled
    tracks: Array  # (samples, axles, 2, 2)


class TurnScene(Scene):
    """The ground that a rig sweeps in a turn, with its wheel tracks and radii."""

    class Settings:
        vehicle: Document[Rig] = document_setting(
            "WB-62", VEHICLES, help=driver.VEHICLE_HELP, key="V"
        )
        trailers: int | None = setting(None, low=0, high=MOST_TRAILERS, help=driver.TRAILERS_HELP)
        angle: float = setting(180.0, low=5, high=360, unit="°", help="How far it turns.")
        radius: float | None = setting(
            None, low=1, high=200, unit="m", help="The front axle's radius; auto is the tightest."
        )
        side: Literal["left", "right"] = setting("left", help="Which way it turns.")
        guides: bool = setting(True, help="Show the radii.")

    settings: Settings
    name = "turn"
    count_setting = "trailers"
    uses_pointer = False
    hints = (("Up Down", "move along the turn"), ("V", "vehicle"), ("G", "radii"))

    @property
    def _study(self) -> Study:
        settings = self.settings
        rig = driver.lengthened(settings.vehicle.value, settings.trailers)
        angle = math.radians(settings.angle if settings.side == "left" else -settings.angle)
        return _study_of(settings.vehicle.name, rig, angle, settings.radius)

    def _count(self) -> int:
        return len(self._study.sweep.rig.trailers)

    def start(self) -> State:
        return self._placed(0.0, 0.0) | {"waited": np.array(0)}

    def adapt(self, state: State, previous: Settings) -> None:
        state.update(self._placed(float(state["progress"]), float(state["pace"])))

    def autopilot(self, state: State) -> Controls:
        state["waited"] = state["waited"] + (state["progress"] == 1)
        if state["waited"] > _PAUSE:
            state.update(self.start())
        return Controls(held={"up"})

    def advance(self, state: State, controls: Controls) -> None:
        progress, pace = float(state["progress"]), float(state["pace"])
        pedal, _ = driver.pedal_and_wheel(controls)
        pace += max(-TICK / _EASING, min(pedal - pace, TICK / _EASING))
        room = 1 - progress if pace > 0 else progress  # it brakes in time for either end
        pace = math.copysign(min(abs(pace), math.sqrt(2 * room * _CROSSING / _EASING)), pace)
        progress = min(max(progress + pace * TICK / _CROSSING, 0.0), 1.0)
        state.update(self._placed(progress, pace))

    def _placed(self, progress: float, pace: float) -> State:
        """The rig `progress` of the way along, at `pace` times its full speed."""
        swept = self._study.sweep
        stations = swept.stations
        length = stations[-1] - stations[0]
        station = stations[0] + progress * length
        place = float(np.interp(station, stations, np.arange(len(stations))))
        before, after = (
            np.append(configuration_of(swept.poses[sample]), swept.steers[sample])
            for sample in (math.floor(place), math.ceil(place))
        )
        blend = before + place % 1 * (after - before)
        steer = blend[-1]
        speed = pace * length / _CROSSING * math.cos(steer)
        numbers = {"progress": progress, "pace": pace, "station": station, "steer": steer}
        arrays = {name: np.array(value) for name, value in (numbers | {"speed": speed}).items()}
        return driver.pose_state(poses_of(swept.rig, blend[:-1])) | arrays

    def view(self, state: State) -> Rectangle:
        return _plan_of(self._study).view

    def draw(self, state: State, picture: Picture) -> None:
        picture.in_use(trailers=self._count())
        study, plan = self._study, _plan_of(self._study)
        picture.background(palette.ASPHALT)
        spacing = 10.0 ** math.ceil(math.log10(16 * picture.point))
        draw_grid(picture, spacing, palette.LINE, 0.25, 0.6)
        picture.include(plan.backdrop)
        laid = plan.tracks[: np.searchsorted(plan.stations, state["station"], side="right")]
        picture.lines(laid[:-1], laid[1:], _track_colours(plan.tracks), width=1.75)
        speed = float(state["speed"])
        working = Working(float(state["steer"]), float(speed == 0), speed < 0)
        paint_rig(picture, study.sweep.rig, driver.pose_in(state), working)
        if self.settings.guides:
            _draw_dimensions(picture, study)
        picture.note(title_of(study), colour=palette.TEXT)
        for name, value in rows_of(study):
            if not (self.settings.guides and name.endswith("radius")):
                picture.note(f"{name} {value}")
        if warning_for(study.sweep.rig):
            picture.note("Allow 0.2 m more inside a triple", colour=palette.WARNING)
        if study.sweep.problem:
            picture.banner(study.sweep.problem, colour=palette.DANGER)


@lru_cache(maxsize=4)
def _study_of(name: str, rig: Rig, angle: float, radius: float | None) -> Study:
    def take(metres: float) -> Sweep:
        return follow(rig, turn_route(rig, Turn(angle, metres)))

    swept = take(radius or radius_at_lock(rig))
    if swept.problem and not radius:  # a hitch folds at full lock, so take a circle that holds it
        swept = take(math.hypot(1 / tightest_curvature(rig, 0.9), rig.wheelbase))
    return Study(name, swept)


@lru_cache(maxsize=4)
def _plan_of(study: Study) -> _Plan:
    swept, backdrop = study.sweep, blank_backdrop()
    points = swept.route.points
    size = np.ptp(points, axis=0).max() + outline_of(swept.rig).length
    # About a quarter of a pixel, and coarser for a long train, whose hulls take seconds to unite.
    ground = envelope(swept, precision=size * (1 + len(swept.rig.trailers) / 20) / 4000)
    backdrop.triangles(triangles_of(ground), mix(palette.ROAD, palette.BLUE_INK, 0.14))
    backdrop.lines(*edges_of(ground), faded(palette.VEHICLES, 0.9), width=1.75)

    samples = swept.samples(size / 160)
    axles = np.unique(np.linspace(0, len(swept.rig.trailers) + 1, _MOST_TRACKED).astype(int))
    tracks = swept.wheel_tracks(samples)[:, axles]
    backdrop.lines(tracks[:-1], tracks[1:], faded(palette.ROAD_PAINT, 0.13), width=1)
    dashes = points[np.linspace(0, len(points) - 1, 240).astype(int)].reshape(-1, 3, 2)
    backdrop.path(dashes, faded(palette.ROAD_PAINT, 0.55), width=1.25)

    labels = [each.leader[1:] for each in study.dimensions]
    shown = np.concatenate([shapely.get_coordinates(ground), points, *labels])
    span = np.ptp(shown, axis=0).max()
    left, bottom = shown.min(axis=0) - span * np.array([0.3, 0.1])  # the notes go on the left
    right, top = shown.max(axis=0) + span * np.array([0.22, 0.08])
    return _Plan(backdrop, (left, bottom, right, top), swept.route.stations[samples], tracks)


def _track_colours(tracks: Array) -> Array:
    """From white at the front axle to the guides' colour at the last."""
    shares = np.linspace(0, 1, tracks.shape[1])[:, np.newaxis]
    return mix(faded(palette.TEXT, 0.6), palette.CHAINS, np.sqrt(shares))


def _draw_dimensions(picture: Picture, study: Study) -> None:
    for dimension in study.dimensions:
        centre, end = dimension.leader
        picture.lines(dimension.arc[:-1:2], dimension.arc[1::2], faded(palette.TEXT, 0.35), width=1)
        picture.lines(centre, end, faded(palette.TEXT, 0.7), width=1)
        picture.path(dimension.arrow, palette.TEXT)
        picture.discs([centre, dimension.found], 2.5 * picture.point, palette.TEXT)
        across, up = outward = end / np.hypot(*end)
        place = end + picture.point * outward * (8, 14)
        is_upright = abs(across) < 0.3 * abs(up)
        align: Align = "centre" if is_upright else "left" if across > 0 else "right"
        width = text_width(dimension.label, _LABEL_SIZE) * picture.point
        start = place[0] - width * {"left": 0, "centre": 0.5, "right": 1}[align]
        left, _, right, _ = picture.visible
        margin = 6 * picture.point
        inward = np.clip(start, left + margin, right - margin - width) - start
        if inward and left < end[0] < right:
            place += (inward, 12 * picture.point)  # and above its leader, which it would cross
        picture.text(place, dimension.label, align=align, size=_LABEL_SIZE)
