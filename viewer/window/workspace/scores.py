"""Best scores, kept in the user's data folder."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import pydantic
import tomlkit

from viewer.base.documents import Number, Section, read_table, validate
from viewer.base.errors import InputError, KinetoscopeError, MachineError
from viewer.base.files import unused_path, write_text

SCORES_FORMAT = 2

_LOCK_TIMEOUT = 1.5  # seconds to wait for another window that is writing


class _Best(pydantic.BaseModel, extra="allow"):
    """Whatever else the event said, such as the level and the time taken, is kept beside these."""

    contest: str
    score: int | Number


class _Book(Section):
    best: tuple[_Best, ...] = ()


class Scores:
    def __init__(self) -> None:
        self._path = platformdirs.user_data_path("kinetoscope", appauthor=False) / "scores.toml"
        self._known: dict[str, _Best] | None = None

    def best(self, contest: str | None) -> float | None:
        if contest is not None and self._known is None:
            self._known = {}
            with suppress(OSError, KinetoscopeError):
                self._known = _read(self._path)
        best = (self._known or {}).get(contest or "")
        return best.score if best else None

    def record(self, details: Mapping[str, Any]) -> str:
        """Keep an event's score if it is the best of its contest, and say how it went."""
        from filelock import FileLock

        # A score may come as one of NumPy's numbers.
        plain = {key: np.asarray(value).tolist() for key, value in details.items()}
        run, folder = _Best(**plain), self._path.parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "scores.lock", _LOCK_TIMEOUT):
                return self._enter(run)
        except (OSError, KinetoscopeError):
            raise MachineError(
                f"Scored {run.score}, but cannot save it in {folder}. "
                "Check that the folder can be written to and that its disk has room."
            ) from None
        finally:
            self._known = None

    def _enter(self, run: _Best) -> str:
        path, aside = self._path, ""
        try:
            bests = _read(path)
        except InputError:
            kept = path.rename(unused_path(path.parent, "scores-unreadable", path.suffix))
            bests, aside = {}, f" The old scores could not be read, and are now in {kept}."
        if (best := bests.get(run.contest)) and best.score >= run.score:
            return f"Scored {run.score}. Your best is {best.score}."
        rows = [
            each.model_dump(exclude_none=True) for each in (bests | {run.contest: run}).values()
        ]
        write_text(path, tomlkit.dumps({"format": SCORES_FORMAT, "best": rows}))
        if best:
            return f"A new best: {run.score}, up from {best.score}."
        return f"Your first score here: {run.score}.{aside}"


def _read(path: Path) -> dict[str, _Best]:
    if not path.exists():
        return {}
    book = validate(_Book, read_table(path), str(path), SCORES_FORMAT)
    return {best.contest: best for best in book.best}
