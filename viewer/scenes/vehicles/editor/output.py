"""Where the work goes: to a level file, to a draft until then, and to `park`."""

import shlex
import tomllib
from functools import lru_cache
from pathlib import Path

import numpy as np

from viewer.base.documents import Document, Table
from viewer.base.errors import InputError
from viewer.base.toml_writing import in_form_of
from viewer.scene.controls import Controls
from viewer.scene.requests import PrintRoute
from viewer.scenes.editing import saving
from viewer.scenes.editing.screen import xy
from viewer.scenes.vehicles.editor import opening
from viewer.scenes.vehicles.editor.layout import MARKS, Layout, layout_in
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.park import Park
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.level_writing import is_far_from_drawing, level_text
from viewer.vehicles.parking.levels import Level

_COSMETIC = ("name", "hint", "view", "picture", "exit", "via", "area")
_LONGEST_RUN = 36_000  # ticks that are played to see whether a demonstration still wins
_SETTLING = 120  # ticks after its last key
_VIEW_MARGIN = 1.0  # metres


def finished(session: Session) -> Layout:
    """The level as others get it: in view, and with its demonstration only if that still wins."""
    layout = session.layout
    opened = layout_in(session.opened, layout.origin, session.first_ground)
    if "run" in layout.table and _rules(layout) != _rules(opened) and not _is_won(layout):
        layout = layout.with_keys(run=None)
    has_moved = any(layout.table.get(name) != opened.table.get(name) for name in MARKS)
    if "view" in layout.table and has_moved:
        marks = xy(opening.marks_in(layout))
        corners = xy([layout.units.place(corner) for corner in layout.table["view"]])
        points = np.concatenate([corners, marks - _VIEW_MARGIN, marks + _VIEW_MARGIN])
        bounds = (points.min(axis=0), points.max(axis=0))
        layout = layout.with_keys(view=[layout.units.pair(complex(*each)) for each in bounds])
    return layout


def _rules(layout: Layout) -> Table:
    return {key: value for key, value in layout.table.items() if key not in _COSMETIC}


@lru_cache(maxsize=4)
def _is_won(layout: Layout) -> bool:
    """Whether its run parks in the game itself, without a bump."""
    level = LEVELS.open(layout.whole_table)
    if not (run := level.value.run):
        return False
    park = Park(level=level, assist=run.assist)
    for tick in range(min(int(run.ends[-1]) + _SETTLING, _LONGEST_RUN)):
        for name, details in park.step(Controls(held=run.keys_at(tick))):
            if name == "parked":
                return not details["bumps"]
        if tick % park.rate == 0 and park.state()["bumps"]:
            break
    return False


def save(session: Session, controls: Controls, name: str) -> None:
    layout = finished(session)

    def write(file: Path, original: Path | None) -> str:
        text = level_text(layout.whole_table, file.parent)
        try:
            LEVELS.open(tomllib.loads(text), file.parent)
        except InputError as error:
            cause = str(error).partition(": ")[2]
            raise InputError(f"It is not saved, as it would not open again. {cause}") from None
        return in_form_of(original, text)

    if not (typed := saving.save(session, controls, name, write, layout.table.get("name"))):
        return
    news = [session.message]
    if is_far_from_drawing(layout.whole_table, Path(session.file).parent):
        news.append("Its drawing is too far away to link, so it holds a copy of the obstacles.")
    if "run" in session.layout.table.keys() - layout.table.keys():
        news.append("Its demonstration no longer wins, and is left out.")
    command = "For directions: kinetoscope plan"
    if "bay" not in layout.table:
        command = "To check it again: kinetoscope sweep --route"
    session.say(" ".join([*news, f"{command} {shlex.quote(typed)}"]), "good")


def begin_printing(session: Session) -> None:
    if not session.layout.waypoints:
        raise InputError("There is no route to print. Choose Route, and click where it goes.")
    session.printing = True
    session.tool = "move"


def print_route(session: Session, controls: Controls) -> None:
    """Beside the level's file, or else in the working folder."""
    if not session.printing:
        return
    layout, file = finished(session), session.file or session.source
    stem = str(Path(file).with_suffix("")) if file else session.stem
    if answer := controls.ask("sheet", PrintRoute(lambda: layout.whole_table, stem, session.paper)):
        session.printing = False
        if "error" in answer:
            raise InputError(answer["error"])
        session.say(f"Wrote {' and '.join(answer['files'])}.", "good")


def drive(session: Session, controls: Controls) -> None:
    table = finished(session).with_keys(picture=None).whole_table
    note = "Press 2 to go back to the editor."
    controls.emit("open", scene=Park.name, settings={"level": table}, note=note)


def draft_text(session: Session) -> str:
    return session.layout.ground.lines + level_text(session.layout.table, None)


def keep_draft(session: Session, controls: Controls) -> None:
    saving.keep_draft(session, controls, lambda: draft_text(session))


def reopen_offer(session: Session, controls: Controls) -> None:
    def start_on(level: Document[Level]) -> None:
        fresh = opening.on_level(level)
        fresh.opened = fresh.layout.with_keys(start=None).text  # its run and its view are in doubt
        session.become(fresh)

    saving.reopen_offer(session, controls, LEVELS, start_on)
