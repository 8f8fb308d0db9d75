"""Unsaved work, kept in the user's data folder so that no restart, quit or crash can lose it."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from viewer.base.errors import InputError, printable
from viewer.base.files import read_text, unused_path, write_text
from viewer.scene.requests import Text


def _folder() -> Path:
    return platformdirs.user_data_path("kinetoscope", appauthor=False) / "drafts"


def _kept(scene: str = "*") -> dict[Path, float]:
    """Each draft, with the time of its last change."""
    return {path: path.stat().st_mtime for path in _folder().glob(f"{scene}-*.draft")}


class Drafts:
    """One scene's. It touches only files that it has named itself, whatever a replay has said."""

    def __init__(self, scene: str) -> None:
        self._scene = "".join(filter(str.isalnum, scene))
        self._known: dict[str, Path] = {}

    def keep(self, name: str, text: Text | None) -> dict[str, str]:
        if text is None:
            if name in self._known:
                self._known.pop(name).unlink(missing_ok=True)
            return {"name": ""}
        path = self._known.get(name) or self._new_path()
        write_text(path, text(path))
        return {"name": path.name}

    def find(self) -> dict[str, str] | None:
        if not (kept := _kept(self._scene)):
            return None
        path = max(kept, key=lambda each: kept[each])
        self._known[path.name] = path
        when = time.strftime("%d %b, %H:%M", time.localtime(kept[path])).lstrip("0")
        return {"name": path.name, "when": when}

    def take(self, name: str) -> dict[str, str]:
        """Under a new name, as another window may still be writing to the old one."""
        if name not in self._known:
            raise InputError("That draft is gone.")
        text = read_text(self._known[name])
        return {"text": text, "name": self._known[name].rename(self._new_path()).name}

    def _new_path(self) -> Path:
        _folder().mkdir(parents=True, exist_ok=True)
        path = unused_path(_folder(), self._scene, ".draft")
        self._known[path.name] = path
        return path


@contextmanager
def naming_new_drafts() -> Iterator[None]:
    """As the window closes, say what it has left unsaved."""
    before = _kept()
    try:
        yield
    finally:
        for path, _ in sorted(_kept().items() - before.items()):
            scene = path.name.partition("-")[0]
            note = f"Unsaved work is kept in {path}. The {scene} scene will offer to reopen it."
            print(printable(note), file=sys.stderr)
