"""Until the user begins, a pointer finishes the `driveway` level with the editor's own tools."""

from functools import cache

from viewer.scene.controls import Controls
from viewer.scenes.vehicles.editor import commands, gestures, opening
from viewer.scenes.vehicles.editor.session import Session
from viewer.vehicles.formats.level_files import LEVELS

_REACHING, _DRAGGING, _PAUSING = 45, 60, 50  # ticks
_STROKE = _REACHING + _DRAGGING + _PAUSING

# A tool, where the button goes down, and where it comes up.
_STROKES = (
    ("move", 0.8 + 6.5j, 0.8 + 7.7j),
    ("wall", 2.4 + 13j, 2.4 + 4j),
    ("post", -2.5 + 3.5j, -2.3 + 3.5j),
    ("tree", 7.5 + 9.5j, 9.8 + 9.5j),
    ("building", -19 + 12j, -14.5 + 8.5j),
    ("tape", -2.8 + 8j, 2.25 + 8j),
    ("move", -13 - 5j, -7 - 3.5j),
)


@cache
def _unfinished() -> Session:
    table = LEVELS.open("driveway").table
    table["polygon"] = [each for each in table["polygon"] if each["name"] != "the fence"]
    table["post"] = [
        each for each in table["post"] if each["centre"] not in ([-2.5, 3.4], [7.3, 9.5])
    ]
    table["start"]["position"] = [-14, -5]
    table["bay"] |= {"centre": [0, 8]}
    table["view"] = [[-22, -10.5], [14, 18]]
    del table["run"]
    session = opening.on_level(LEVELS.open(table | {"name": "A narrow drive"}))
    session.selected, session.pointer, session.shown_for = "bay", 7 + 1j, 0
    return session


def begin() -> Session:
    return Session(**vars(_unfinished()))


def end(session: Session) -> None:
    if session.is_demonstration:
        session.become(opening.on_blank_yard())


def play_on(session: Session) -> None:
    stroke, tick = divmod(session.shown_for, _STROKE)
    if stroke > len(_STROKES):
        session.become(begin())
        return
    session.shown_for += 1
    if stroke == len(_STROKES):
        return
    tool, down, up = _STROKES[stroke]
    if tick == _REACHING // 3:
        commands.carry_out(tool, session, Controls())
    if tick < _REACHING:
        session.pointer += (down - session.pointer) * min(1, 4 / (_REACHING - tick))
    elif tick == _REACHING:
        session.held = "press"
        gestures.press(session, *gestures.under_pointer(session, session.screen))
    elif (share := (tick - _REACHING) / _DRAGGING) <= 1:
        session.pointer = down + (up - down) * share**2 * (3 - 2 * share)
        gestures.drag(session)
        if share == 1:
            session.held = ""
            gestures.release(session)
