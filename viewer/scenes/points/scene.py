"""The scene itself: which frame is on show, and what the keys and the pointer do."""

import warnings
from dataclasses import replace

import numpy as np

from viewer.base.errors import InputError, describe
from viewer.draw import palette
from viewer.draw.camera import Ray
from viewer.draw.orbit import Orbit
from viewer.draw.picture import Picture, Rectangle
from viewer.pointsets.frames import FileFrames
from viewer.pointsets.pointset import AXES, PointSet
from viewer.pointsets.sources import NO_POINTS, Film, PointSource
from viewer.scene.controls import Controls
from viewer.scene.scene import State
from viewer.scene.source import DataScene, Description, PlaceInFilm
from viewer.scenes.points import picking
from viewer.scenes.points.colouring import NONE, RAMPS, usual_colour
from viewer.scenes.points.drawing import Drawing
from viewer.scenes.points.selection import Cache, check_settings, slab_of
from viewer.scenes.points.settings import PointSettings

_REST = 10  # ticks that a film's last frame stays before it begins again
_REPEAT_AFTER = 10  # ticks that an arrow is held before it steps in every tick
_KEYS = ("action", "left", "right", "up", "down")
_FIRST_COLOURS = ("intensity", "classification", "z")  # of a scan, which has a dozen duller ones
_OFFERED_RAMPS = ("viridis", "magma", "turbo", "coolwarm", "gray", *RAMPS)
_END_ON = 0.95  # the cosine of an axis with the line of sight, past which no drag can follow it
_FLAT_REACH = 0.05  # radii, within which a click in a flat view takes the closest point
_RELEASED, _PRESSED, _DRAGGING = range(3)


class Points(DataScene[PointSource]):
    """Your points, framed and coloured."""

    Settings = PointSettings
    settings: PointSettings
    count_setting = "points"
    count_doubles = True
    is_figure = True
    keys = {"BACKSPACE": "stop"}  # noqa: RUF012
    rate = 30

    def __init__(self, data: PointSource, /, *, seed: int = 0, **settings: object) -> None:
        self._cache = Cache()
        super().__init__(data, seed=seed, **settings)

    @classmethod
    def describe(cls, data: PointSource) -> Description:
        film = data.latest
        typical, frames, count = film.typical, len(film), film.most_points
        summary = f"{count:,} points in {frames:,} frames" if frames > 1 else f"{count:,} points"
        hints = [("Drag", "pan" if typical.is_flat else "orbit"), ("Click", "measure")]
        hints += [("← →", "frame")] if frames > 1 and not data.is_live else []
        hints += [("K", "colour"), ("Shift drag", "slab"), ("L", "look")]
        usual = usual_colour(typical, typical.up or "z")  # last, so that K always changes something
        firsts = filter(typical.has, _FIRST_COLOURS) if typical.kind == "scan" else ()
        offered = [*map(typical.named, firsts), *typical.quantities[3:], *AXES[::-1], NONE]
        others = [each for each in dict.fromkeys(offered) if each != usual]
        choices = {"colour": [*others, usual], "ramp": _OFFERED_RAMPS}
        highest = {"points": max(count, 1), "frame": frames}
        return Description(data.name, summary, hints, highest, choices)

    def start(self) -> State:
        film = self.data.film()
        check_settings(film, self.settings, is_complete=self.data.is_complete)
        first = (self.settings.frame or 1) - 1
        return {
            "frame": np.array(first),
            "clock": np.array(first),  # ticks into the loop of the film
            "held": np.zeros(len(_KEYS), int),  # ticks for which each key has been
            "button": np.array(_RELEASED),
            "pressed_at": np.zeros((3, 3)),  # the ray then; and the pointer, and the slab's place
            "picked": np.zeros((0, 2), int),  # each point's id, and its row when it was picked
        }

    def adapt(self, state: State, previous: PointSettings) -> None:
        settings, source = self.settings, self.data
        is_checked = source.is_complete and any(
            getattr(settings, name) != getattr(previous, name)
            for name in ("colour", "where", "frame")
        )
        check_settings(source.latest, settings, is_complete=is_checked)
        if settings.frame is not None:
            state["frame"] = np.array(settings.frame - 1)
            state["clock"] = state["frame"].copy()

    @np.errstate(all="ignore")
    def advance(self, state: State, controls: Controls) -> None:
        count = len(self.data.latest)
        if self.settings.frame is None and count > 1:
            state["clock"][...] = (state["clock"] + 1) % (count + _REST)
            state["frame"][...] = min(int(state["clock"]), count - 1)
        if "stop" in controls.held:
            self.data.cancel()
        if controls.held or state["held"].any() or state["button"] != _RELEASED:
            self._follow_pointer(state, controls)
            self._follow_keys(state, controls)

    def place_in_film(self, state: State) -> PlaceInFilm | None:
        count, is_held = len(self.data.latest), self.settings.frame is not None
        if count < 2:
            return None
        return PlaceInFilm(self.frame_number(state) + 1, count, is_held)

    def frame_number(self, state: State) -> int:
        """Of the frame on show, from 0."""
        last = len(self.data.latest) - 1
        if self.settings.frame is not None:
            return min(self.settings.frame - 1, last)
        return last if self.data.is_live else min(int(state["frame"]), last)

    # Input.

    def _follow_keys(self, state: State, controls: Controls) -> None:
        held = state["held"]
        held[:] = np.where([key in controls.held for key in _KEYS], held + 1, 0)
        space, left, right, up, down = ((held == 1) | (held > _REPEAT_AFTER)).astype(int).tolist()
        settings, frame, count = self.settings, self.frame_number(state) + 1, len(self.data.latest)
        if count > 1 and left != right:
            self.change(frame=max(1, min(frame + right - left, count)))
        elif count > 1 and space and held[0] == 1:
            self.change(frame=frame if settings.frame is None else None)
        if settings.slab != "none" and up != down:
            self._move_slab_to(settings.slab_at + (up - down) * min(settings.slab_width / 4, 2))

    def _follow_pointer(self, state: State, controls: Controls) -> None:
        """A press that is let go where it began picks a point. One that moves drags the slab."""
        button, pressed_at = state["button"], state["pressed_at"]
        if "press" not in controls.held or controls.pointer is None or controls.ray is None:
            if button == _PRESSED:
                self._pick(state, controls, (tuple(pressed_at[0]), tuple(pressed_at[1])))
            button[...] = _RELEASED
        elif button == _RELEASED:
            button[...] = _PRESSED
            pressed_at[:] = (*controls.ray, (*controls.pointer, self.settings.slab_at))
        elif button == _DRAGGING or controls.pointer != tuple(pressed_at[2, :2]):
            button[...] = _DRAGGING
            self._drag_slab(pressed_at, controls.pointer, controls.ray)

    def _drag_slab(self, pressed_at: np.ndarray, pointer: tuple[float, float], ray: Ray) -> None:
        framing = self._cache.framing(self.data.latest, self.settings)
        if self.settings.slab == "none":
            self.change(slab="z" if framing.up == "z" else "y")
        axis = AXES.index(self.settings.slab)
        side = (framing.high - framing.low)[axis] or framing.radius

        def along(origin: np.ndarray, direction: np.ndarray) -> float:
            """Where the axis through the middle of the cloud comes closest to a ray."""
            direction = direction / np.linalg.norm(direction)
            offset, cosine = origin - framing.centre, direction[axis]
            return float(offset[axis] - cosine * (offset @ direction)) / max(1 - cosine**2, 1e-3)

        if abs(pressed_at[1, axis]) > _END_ON * np.linalg.norm(pressed_at[1]):
            moved = (pointer[1] - pressed_at[2, 1]) / (2 * framing.radius)
        else:
            moved = (along(*np.array(ray)) - along(*pressed_at[:2])) / side
            moved *= np.sign(framing.world.factors[axis])
        self._move_slab_to(pressed_at[2, 2] + 100 * moved)

    def _move_slab_to(self, place: float) -> None:
        self.change(slab_at=round(max(0.0, min(float(place), 100.0)), 3))

    def _pick(self, state: State, controls: Controls, ray: Ray) -> None:
        """A second point is measured from the first. A third begins again, and a miss clears."""
        film, cache, settings = self.data.latest, self._cache, self.settings
        whole, _ = self._frame(film, state)
        framing, selection = cache.framing(film, settings), cache.selection(whole, settings)
        slab, known = slab_of(framing, settings), cache.diameters(selection.points, framing)
        diameters = framing.atom_size if known is None else known
        row = picking.pick(
            cache.positions(selection.points, framing),
            ray,
            radii=0.0 if settings.size else diameters / 2,
            spacing=framing.usual_density**-0.5,
            has_perspective=settings.perspective,
            is_shown=slab.holds if slab else None,
            flat_reach=_FLAT_REACH * framing.radius if framing.is_flat else 0.0,
        )
        if row is None:
            state["picked"] = state["picked"][:0]
            return
        row = row if selection.rows is None else int(selection.rows[row])
        earlier = state["picked"] if len(state["picked"]) == 1 else state["picked"][:0]
        identifier = picking.identifier_of(whole, row) if len(film) > 1 else row
        state["picked"] = np.vstack([earlier, [identifier, row]])
        controls.emit("picked", row=row, position=whole.positions_of(np.array([row]))[0].tolist())

    # Showing it.

    def _frame(self, film: Film, state: State) -> tuple[PointSet, str]:
        """The frame on show, or no points and the reason."""
        try:
            return film.frame(min(self.frame_number(state), len(film) - 1)), ""
        except InputError as error:
            return NO_POINTS, describe(error)

    @np.errstate(all="ignore")
    def view(self, state: State) -> Rectangle | Orbit:
        view = self._cache.framing(self.data.film(), self.settings).view
        if isinstance(view, Orbit) and not self.settings.perspective:
            return replace(view, field_of_view=0)
        return view

    @np.errstate(all="ignore")  # the data may hold any numbers
    def draw(self, state: State, picture: Picture) -> None:
        film = self.data.latest
        whole, problem = self._frame(film, state)
        drawing = Drawing(picture, film, whole, self.settings, self._cache)
        picked = state["picked"].tolist()
        if len(film) > 1:
            rows = [picking.row_of(whole, *each) for each in picked]
        else:
            rows = [row for _, row in picked if row < len(whole)]
        drawing.draw([row for row in rows if row is not None])

        number = self.frame_number(state) + 1
        picture.in_use(frame=number)
        self._draw_messages(drawing, number, problem)

    def _draw_messages(self, drawing: Drawing, number: int, problem: str) -> None:
        """The notes in the corner, and a banner for the first problem."""
        source, film, picture = self.data, drawing.film, drawing.picture
        whole = drawing.selection.whole
        place = f"frame {number:,} of {len(film):,}" if len(film) > 1 and not source.is_live else ""
        lines = [source.status]
        if self.settings.legend and not drawing.framing.is_empty:
            lines += [
                "  ·  ".join(filter(None, (place, whole.caption))),
                *drawing.notes(),
                *whole.notes,
            ]
            lines += film.frames.notes[:2] if isinstance(film.frames, FileFrames) else []
        for line in filter(None, lines):
            picture.note(line, colour=drawing.legend.faint_ink)
        problems = [source.problem, problem, *drawing.problems]
        if drawing.framing.is_empty and (source.is_complete or len(whole)):
            lack = f"None of the {len(whole):,} points has a finite position"
            problems.append(
                f"{lack if len(whole) else 'There are no points'}, so nothing is drawn."
            )
        if message := next(filter(None, problems), None):
            picture.banner(message, colour=palette.WARNING)
            self._cache.get("warning", lambda: warnings.warn(message, stacklevel=1), message)
