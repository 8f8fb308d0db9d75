"""Where an editor's work goes: to its file, and until then to a draft.

All of it is done by requests to the window, so a replay writes nothing.
"""

import os
import re
import tomllib
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from viewer import requests
from viewer.base.documents import Document, Shelf, ValueT, read_table
from viewer.base.errors import InputError
from viewer.scene.controls import Controls
from viewer.scenes.editing.session import PATH_ENTRIES, EditSession

# The commands of the keys that an editor takes from the window.
TAKEN_KEYS = {"CTRL+S": "save", "ESCAPE": "cancel", "ENTER": "accept", "BACKSPACE": "delete"}

Writer = Callable[[Path, Path | None], str]  # the text for a path, in the form of an original
Drafter = Callable[[], str]


def begin(session: EditSession, controls: Controls, opened: Document[Any] | None) -> None:
    """For the first tick. A saved run embeds what was opened, so its path is recorded here."""
    find_draft(session, controls)
    known = {"stem": session.stem}
    if opened and opened.path:
        known |= {"path": str(opened.path), "digest": opened.digest}
    if source := controls.ask("source", requests.Remember(known)):
        session.stem, session.source = source["stem"], source.get("path", "")
        session.source_digest = source.get("digest", "")


def keys_wanted(session: EditSession, *, is_typing: bool, is_busy: bool) -> requests.Keys:
    """Esc is left to the window, which quits, once it would lose nothing unannounced."""
    if is_typing:
        return requests.Keys(tuple(TAKEN_KEYS), text=True, path=session.entry in PATH_ENTRIES)
    holds_on = is_busy or not (session.is_saved or session.is_warned)
    return requests.Keys(("CTRL+S", "ESCAPE") if holds_on else ("CTRL+S",))


def keys_pressed(controls: Controls, wanted: requests.Keys) -> list[str]:
    answer = controls.ask("keys", wanted) or []
    return answer["path keys"] if isinstance(answer, dict) else answer


# Files.


def suggested_file(session: EditSession, built_in: Container[str]) -> str:
    """The last one saved, the one opened, or else one called after the work."""
    stem = re.sub(r"[^\w.]+", "-", session.stem).strip("-.") or f"my-{session.noun}"
    fresh = f"my-{stem}.toml" if stem in built_in else f"{stem}.toml"
    return session.file or session.source or fresh


def question(session: EditSession) -> str:
    """For one of SAVING_ENTRIES."""
    if session.entry == "replace":
        return f"{session.typed} already exists. Replace it? A copy of it will be kept."
    return f"Save the {session.noun} as:"


def status(session: EditSession) -> str:
    if not session.is_saved:
        return "Not saved yet"
    return f"Saved as {PurePath(session.file).name}" if session.file else "No changes to save"


def save(
    session: EditSession, controls: Controls, name: str, write: Writer, title: object
) -> str | None:
    """The path from the working folder, or None if the user is now asked about a file.

    `title` is the `name` inside the file. Comments come from the session's own file, or else from
    the one that is replaced if that has the same title, as when a draft has been reopened.
    """
    if not (name := name.strip()):
        raise InputError("Type a name for the file.")
    path = name if name.lower().endswith(".toml") else f"{name}.toml"
    own, digest = session.file or session.source, session.file_digest or session.source_digest

    def text(file: Path) -> str:
        return write(file, Path(own) if own else file if _is_titled(file, title) else None)

    replaces = session.rival_digest if session.entry == "replace" else digest
    answer = controls.ask("save", requests.Save(path, text, replaces))
    if answer is None or "error" in answer:
        raise InputError(answer["error"] if answer else f"Only a window can save a {session.noun}.")
    session.let_go()
    if not answer["written"]:
        session.entry, session.typed = "replace", answer["path"]
        session.rival_digest = answer["digest"]
        return None
    session.file, session.file_digest = answer["path"], answer["digest"]
    session.saved = session.digest
    backup = f" The old file is now {answer['backup']}." if answer["backup"] else ""
    shown = session.file.removeprefix(f"{Path.cwd()}{os.sep}")
    session.say(f"Saved {shown}.{backup}", "good")
    return shown


def _is_titled(file: Path, title: object) -> bool:
    with suppress(InputError):
        return file.is_file() and read_table(file).get("name") == title
    return False


# Drafts.


def keep_draft(session: EditSession, controls: Controls, draft: Drafter) -> None:
    """Bring the draft up to date after an edit, or delete it once the work is saved."""
    wanted = "" if session.is_saved else session.digest
    if wanted != session.drafted:
        session.drafted = wanted
        answer = _write_draft(session, controls, "draft", draft if wanted else None)
        if "error" in answer:
            raise InputError(f"Save soon, as no draft can be kept. {answer['error']}")


def warn(session: EditSession, controls: Controls, draft: Drafter) -> None:
    """For the first Esc. The draft is written again, so that only one that exists is promised."""
    is_kept = "name" in _write_draft(session, controls, "last draft", draft)
    fate = "and keeps a draft" if is_kept else "and loses it, as no draft can be kept"
    session.is_warned = True
    news = f"This {session.noun} is not saved. Ctrl+S saves it. Esc again quits, {fate}."
    session.say(news, "bad")


def _write_draft(
    session: EditSession, controls: Controls, question: str, draft: Drafter | None
) -> dict[str, str]:
    request = requests.KeepDraft(session.draft, (lambda _: draft()) if draft else None)
    answer = controls.ask(question, request) or {}
    session.draft = answer.get("name", session.draft)
    return answer


def find_draft(session: EditSession, controls: Controls) -> None:
    answer = controls.ask("find draft", requests.FindDraft()) or {}
    name = answer.get("name", "")
    session.offer = "" if name == session.draft else name
    session.offer_time = answer.get("when", "")


def discard_offer(session: EditSession, controls: Controls) -> None:
    controls.ask("discard draft", requests.KeepDraft(session.offer, None))
    find_draft(session, controls)


def reopen_offer(
    session: EditSession,
    controls: Controls,
    shelf: Shelf[ValueT],
    start_on: Callable[[Document[ValueT]], None],
) -> None:
    """Any work that it takes the place of has a draft of its own, to be offered in its turn."""
    name, session.offer = session.offer, ""
    answer = controls.ask("take draft", requests.TakeDraft(name)) or {"error": "It is gone."}
    try:
        if "error" in answer:
            raise InputError(answer["error"])
        document = shelf.open(tomllib.loads(answer["text"]))
    except ValueError as error:
        raise InputError(f"The draft cannot be opened. {error}") from None
    start_on(document)
    session.stem = str(document.table.get("name", "")).lower()
    session.saved, session.draft, session.drafted = "", answer["name"], session.digest
    find_draft(session, controls)
