"""Every method racing for one target."""

import numpy as np

from viewer.base.arrays import Array
from viewer.chains import Solution, solve
from viewer.chains.planar.batches import METHODS
from viewer.chains.planar.checks import MOST_SEGMENTS
from viewer.chains.planar.poses import angles_of, joints_from
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import setting
from viewer.scenes.chains import arm, look, stage

_CELL = np.array([240.0, 190.0])
_CORNERS = _CELL * [(0, 1), (1, 1), (0, 0), (1, 0), (2, 0)]  # of the methods' cells
_CHART = _CELL * (2, 1)  # the corner of the cell that is left
_FOOT = np.array([_CELL[0] / 2, 27.0])  # a base, from its cell's corner
_BASES = _CORNERS + _FOOT
_CAPTION = np.array([106.0, 146.0])  # the right end of a cell's heading, from its base
_REACH = 145.0
_DECADES = 3  # from the reach down to the usual tolerance
_TICK_WORK_LIMIT = 40_000  # segments times iterations that one method may take in a tick
_LONGEST_RACE = 700  # ticks
_PAUSE = 100  # ticks between the end of the autopilot's race and its next


class Solvers(Scene):
    """Five methods race for the same target, one iteration at a time."""

    class Settings:
        segments: int = setting(
            8, low=1, high=MOST_SEGMENTS, restart=True, help="Segments in each arm."
        )
        limits: bool = setting(False, key="L", help="Limit the joints.")
        joint_limit: float = stage.joint_limit_setting()
        iterations: int = setting(
            40, low=1, high=100, help="Where the race ends. Long chains are given fewer."
        )
        guides: bool = setting(False, help="Show the starting pose, and the joints' ranges.")

    settings: Settings
    count_setting = "segments"
    hints = (("Pointer", "target"), ("Space", "race again"), ("L", "limits"))

    def start(self) -> State:
        """At the finish of a race, so that the first frame has something to compare."""
        target = np.array([78.0, 72.0])  # from each base
        state = self._race(target, self._laps())
        return state | {
            "joints": joints_from(_BASES, self._lengths(), state["goals"]),
            "angles": state["goals"].copy(),
            "speeds": np.zeros(len(METHODS)),
            "target": target,
            "clock": np.array(_LONGEST_RACE),  # ticks since the race began
            "rest": np.array(_PAUSE),  # ticks since it ended; the autopilot begins the next at once
            "was_asked": np.array(False),
        }

    def adapt(self, state: State, previous: Settings) -> None:
        state.update(self._race(state["target"], self._lap(int(state["clock"]))))

    def autopilot(self, state: State) -> Controls:
        if state["rest"] < _PAUSE:
            return Controls()
        bearing, distance = self.random().uniform((0.3, 0.5), (np.pi - 0.3, 0.92))
        offset = distance * _REACH * np.array([np.cos(bearing), np.sin(bearing)])
        offset[0] = np.clip(offset[0], -100, 100)
        return Controls(pointer=_BASES[0] + offset, held={"action"})

    def advance(self, state: State, controls: Controls) -> None:
        asked = not controls.held.isdisjoint(("action", "press"))
        target = state["target"]
        if controls.pointer:
            cell = np.abs((controls.pointer - _CORNERS) / _CELL - 0.5).max(axis=1).argmin()
            target = controls.pointer - _BASES[cell]
        clock = 0 if asked and not state["was_asked"] else int(state["clock"]) + 1
        lap = self._lap(clock)
        if lap != state["errors"].shape[1] - 1 or not np.array_equal(target, state["target"]):
            state.update(self._race(target, lap))
        state.update(target=target, clock=np.array(clock), was_asked=np.array(asked))
        is_over = lap == self._laps() or state["reached"].all()
        state["rest"] = (state["rest"] + 1) * is_over
        lengths, limited = self._lengths(), self._limits() is not None
        state["angles"], state["speeds"] = arm.glide(
            state["angles"], state["goals"], lengths, state["speeds"], limited=limited
        )
        state["joints"] = joints_from(_BASES, lengths, state["angles"])

    def view(self, state: State) -> Rectangle:
        return -8.0, -30.0, 3 * _CELL[0] + 8, 2 * _CELL[1] + 48  # the title goes above

    def draw(self, state: State, picture: Picture) -> None:
        limits, radii = self._limits(), look.taper(self.settings.segments, 8.5, 3.2)
        stage.draw_panels(picture, np.vstack([_CORNERS, _CHART]) + 4, _CELL - 8)
        for index, (method, colour) in enumerate(zip(METHODS, palette.SERIES, strict=True)):
            joints, base, reached = state["joints"][index], _BASES[index], state["reached"][index]
            if self.settings.guides:
                start = joints_from(base, self._lengths(), self._start_angles())
                picture.path(start, palette.faded(palette.MUTED, 0.5), width=1)
            look.draw_mount(picture, base, 0.85 * radii[0, 0])
            look.draw_chain(picture, joints, radii, colour)
            if self.settings.guides and limits is not None:
                look.draw_limits(picture, joints, state["angles"][index], limits)
            look.draw_target(picture, base + state["target"], reached=reached, size=5.5)
            count = int(state["finishes"][index])
            tally = "1 iteration" if count == 1 else f"{count} iterations"
            look.draw_label(picture, base + _CAPTION * (-1, 1), method, 12, colour, "left")
            ink = palette.TEXT if reached else palette.MUTED
            look.draw_label(picture, base + _CAPTION, tally, 9, ink, "right")
        _draw_chart(picture, state)

    def _lengths(self) -> Array:
        return np.full(self.settings.segments, _REACH / self.settings.segments)

    def _start_angles(self) -> Array:
        return arm.within(arm.arch(self.settings.segments, 1.45, -0.8), self._limits())

    def _limits(self) -> Array | None:
        if not self.settings.limits:
            return None
        return arm.upright_limits(self.settings.segments, self.settings.joint_limit)

    def _laps(self) -> int:
        return min(self.settings.iterations, _TICK_WORK_LIMIT // self.settings.segments)

    def _lap(self, clock: int) -> int:
        """The iteration on show. The first few, which do the most, are shown for longest."""
        seconds = clock / self.rate
        return min(int(2.5 * seconds + seconds**2), self._laps())

    def _race(self, target: Array, laps: int) -> State:
        """Run each method from the common start, noting its error after every iteration."""
        start, limits = joints_from((0, 0), self._lengths(), self._start_angles()), self._limits()
        errors = np.zeros((len(METHODS), laps + 1))
        ends: list[Solution] = []
        finishes = []
        for method, history in zip(METHODS, errors, strict=True):
            # The sweeping methods remember nothing but the pose, so they can carry on from it.
            resumes = method not in ("auto", "dls")
            joints = start
            for lap in range(laps + 1):
                budget = min(lap, 1) if resumes else lap
                end = solve(joints, target, method=method, limits=limits, max_iterations=budget)
                history[lap:] = end.error
                joints = end.joints if resumes else start
                if end.reached or end.iterations < budget:
                    break
            ends.append(end)
            finishes.append(lap if resumes else end.iterations)
        return {
            "goals": arm.within(angles_of(np.array([end.joints for end in ends])), limits),
            "errors": errors,
            "reached": np.array([end.reached for end in ends]),
            "finishes": np.array(finishes),
        }


def _draw_chart(picture: Picture, state: State) -> None:
    """Each method's error on a logarithmic scale, down to the tolerance, where its line ends."""
    left, bottom = _CHART + np.array([44, 36])
    width, height = _CELL - (62, 74)
    laps = max(int(state["finishes"].max()), 6)
    title = _CHART + _FOOT + _CAPTION * (-1, 1)
    look.draw_label(picture, title, "Error ÷ reach, by iteration", 9, palette.TEXT, "left")
    for decade in range(_DECADES + 1):
        y = bottom + height * (1 - decade / _DECADES)
        picture.lines((left, y), (left + width, y), palette.LINE, width=1)
        look.draw_label(picture, (left - 6, y), f"{10.0**-decade:g}", 8, palette.MUTED, "right")
    for lap in range(0, laps + 1, next(step for step in (1, 2, 5, 10, 20) if laps <= 8 * step)):
        place = (left + width * lap / laps, bottom - 13)
        look.draw_label(picture, place, str(lap), 8, palette.MUTED, "centre")
    levels = 1 + np.log10((state["errors"] / _REACH).clip(10.0**-_DECADES, 1)) / _DECADES
    for method, run, finish, colour in zip(
        METHODS, levels, state["finishes"], palette.SERIES, strict=True
    ):
        shares = np.column_stack([np.arange(finish + 1) / laps, run[: finish + 1]])
        points = shares * (width, height) + (left, bottom)
        weight = 1.5 if method == "auto" else 0.7  # dls often takes the same path, and lies on top
        picture.segments(points[:-1], points[1:], weight, colour)
        picture.discs(points[-1], 1.6 + weight, colour)
