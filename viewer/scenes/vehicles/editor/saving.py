"""Where the work goes: to a level file, to a draft until then, and to `park`."""

import re
import shlex
import tomllib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePath

import numpy as np

from viewer.base.documents import Table
from viewer.base.errors import InputError
from viewer.scene import requests
from viewer.scene.controls import Controls
from viewer.scenes.editing.screen import xy
from viewer.scenes.vehicles.editor import opening
from viewer.scenes.vehicles.editor.layout import MARKS, Layout, layout_in
from viewer.scenes.vehicles.editor.session import Session
from viewer.scenes.vehicles.park import Park
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.level_writing import is_far_from_drawing, level_text

_COSMETIC = ("name", "hint", "view", "picture", "exit")
_LONGEST_RUN = 36_000  # ticks that are played to see whether a demonstration still wins
_SETTLING = 120  # ticks after its last key
_VIEW_MARGIN = 1.0  # metres


def finished(session: Session) -> Layout:
    """The level as others get it: in view, and with its demonstration only if that still wins."""
    layout = session.layout
    opened = layout_in(session.opened, layout.origin, layout.ground)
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


def save(session: Session, controls: Controls, name: str, replaces: str) -> None:
    """Where a file stands in the way, the user is asked about it."""
    if not (name := name.strip()):
        raise InputError("Type a name for the file.")
    path = name if name.lower().endswith(".toml") else f"{name}.toml"
    layout = finished(session)

    def text(file: Path) -> str:
        LEVELS.open(layout.whole_table)  # never write what would not open
        return level_text(layout.whole_table, file.parent)

    answer = controls.ask("save", requests.Save(path, text, replaces))
    if answer is None or "error" in answer:
        raise InputError(answer["error"] if answer else "Only a window can save a level.")
    session.let_go()
    if not answer["written"]:
        session.entry, session.typed = "replace", answer["path"]
        session.rival_digest = answer["digest"]
        return
    session.file, session.file_digest = answer["path"], answer["digest"]
    session.saved = session.layout.digest
    typed = answer["path"] if path.startswith("~") else path  # a shell leaves a quoted ~ alone
    news = [f"Saved {session.file}."]
    if answer["backup"]:
        news.append(f"The old file is now {answer['backup']}.")
    if is_far_from_drawing(layout.whole_table, Path(session.file).parent):
        news.append("Its drawing is too far away to link, so it holds a copy of the obstacles.")
    if "run" in session.layout.table.keys() - layout.table.keys():
        news.append("Its demonstration no longer wins, and is left out.")
    session.say(" ".join([*news, f"For directions: kinetoscope plan {shlex.quote(typed)}"]), "good")


def suggested_file(session: Session) -> str:
    """The last one saved, or else one called after the level."""
    if session.file_digest:
        return session.file
    stem = re.sub(r"[^\w.]+", "-", session.file).strip("-.") or "my-yard"
    return f"my-{stem}.toml" if stem in LEVELS.names else f"{stem}.toml"


def file_name(session: Session) -> str:
    return PurePath(session.file).name if session.file_digest else ""


def drive(session: Session, controls: Controls) -> None:
    table = finished(session).with_keys(picture=None).whole_table
    note = "Press 2 to go back to the editor."
    controls.emit("open", scene=Park.name, settings={"level": table}, note=note)


def keep_draft(session: Session, controls: Controls) -> None:
    """Bring the draft up to date after an edit, or delete it once the work is saved."""
    layout, wanted = session.layout, "" if session.is_saved else session.layout.digest
    if wanted == session.drafted:
        return

    def text(file: Path) -> str:
        return layout.ground.lines + level_text(layout.table, None)

    session.drafted = wanted
    request = requests.KeepDraft(session.draft, text if wanted else None)
    answer = controls.ask("draft", request) or {}
    session.draft = answer.get("name", session.draft)
    if "error" in answer:
        raise InputError(f"Save soon, as no draft can be kept. {answer['error']}")


def find_draft(session: Session, controls: Controls) -> None:
    answer = controls.ask("find draft", requests.FindDraft()) or {}
    name = answer.get("name", "")
    session.offer, session.offer_time = name * (name != session.draft), answer.get("when", "")


def discard_offer(session: Session, controls: Controls) -> None:
    controls.ask("discard draft", requests.KeepDraft(session.offer, None))
    find_draft(session, controls)


def reopen_offer(session: Session, controls: Controls) -> None:
    """Any work that it takes the place of has a draft of its own, to be offered in its turn."""
    name, session.offer = session.offer, ""
    answer = controls.ask("take draft", requests.TakeDraft(name)) or {"error": "It is gone."}
    try:
        if "error" in answer:
            raise InputError(answer["error"])
        level = LEVELS.open(tomllib.loads(answer["text"]))
    except ValueError as error:
        raise InputError(f"The draft cannot be opened. {error}") from None
    fresh = opening.on_level(replace(level, name=level.name.lower()))
    fresh.saved, fresh.draft, fresh.drafted = "", answer["name"], fresh.layout.digest
    fresh.opened = fresh.layout.with_keys(start=None).text  # its run and its view are in doubt
    session.become(fresh)
    find_draft(session, controls)
