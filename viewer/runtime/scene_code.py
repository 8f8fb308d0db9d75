"""A scene in a user's Python file: running the file, and noticing when it has been saved."""

import os
import re
import sys
import traceback
import weakref
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType

from viewer.base.errors import InputError, describe
from viewer.base.files import note_input, read_text
from viewer.base.values import choose
from viewer.scene.scene import Scene

is_loading = ContextVar("is_loading", default=False)  # `show` then leaves the window to us

_SPELLING = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE | re.DOTALL)
_homes: "weakref.WeakKeyDictionary[type[Scene], SceneCode]" = weakref.WeakKeyDictionary()


class CodeError(InputError):
    """The file failed when it ran, which its author's next save may mend."""

    def __init__(self, code: "SceneCode", cause: BaseException) -> None:
        super().__init__(describe(cause))
        self.code = code


class SceneCode:
    def __init__(self, path: Path, class_name: str | None = None) -> None:
        self.path, self._class_name = path.absolute(), class_name
        self._neighbours: dict[str, Path] = {}  # the modules that it imported from its own folder
        self._stamps = self._present_stamps()

    @classmethod
    def named(cls, source: str) -> "SceneCode | None":
        """What `FILE.py` or `FILE.py:Class` names, or None for any other text."""
        match = _SPELLING.fullmatch(source)
        return cls(Path(os.path.expanduser(match[1])), match[2]) if match else None  # noqa: PTH111

    @property
    def has_changed(self) -> bool:
        """A file that is missing has not: some editors save by deleting it first."""
        stamps = self._present_stamps()
        return self.path in stamps and stamps != self._stamps

    def load(self) -> type[Scene]:
        """Run the file afresh, and return its scene."""
        scenes = self.load_all()
        if len(scenes) > 1:
            raise InputError(
                f"{self.path.name} has several scenes: {', '.join(s.__name__ for s in scenes)}. "
                f"Name one, as in {self.path.name}:{scenes[0].__name__}"
            )
        return scenes[0]

    def load_all(self) -> list[type[Scene]]:
        """The scene that was named, or else all but those that are only bases of others."""
        module = self._run()
        found = {
            name: value
            for name, value in vars(module).items()
            if isinstance(value, type) and issubclass(value, Scene) and value is not Scene
        }
        if self._class_name:
            scenes = [found[choose(self._class_name, found, "scene class")]]
        else:
            own = [*dict.fromkeys(s for s in found.values() if s.__module__ == module.__name__)]
            scenes = [scene for scene in own if sum(issubclass(s, scene) for s in own) == 1]
        if not scenes:
            raise InputError(f"{self.path.name} has no scene. Add a subclass of viewer.Scene.")
        for scene in scenes:
            code = self if len(scenes) == 1 else SceneCode(self.path, scene.__name__)
            code._neighbours, code._stamps = self._neighbours, self._stamps  # noqa: SLF001
            _homes[scene] = code
        return scenes

    def _run(self) -> ModuleType:
        self._stamps = self._present_stamps()
        text, folder = read_text(self.path), self.path.parent
        # Under a name of its own, so that a file called random.py replaces nothing.
        module = ModuleType(f"kinetoscope_scene_{self.path.stem}")
        sys.modules[module.__name__] = module
        module.__file__ = str(self.path)
        if str(folder) not in sys.path:
            sys.path.append(str(folder))
        for neighbour in self._neighbours:
            sys.modules.pop(neighbour, None)
        known, token = set(sys.modules), is_loading.set(True)
        # Python's cache of bytecode cannot tell apart two saves in one second.
        was_unwritten, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            exec(compile(text, self.path, "exec"), vars(module))
        except (Exception, SystemExit) as error:
            self._note_neighbour_that_failed(error)
            raise CodeError(self, error) from error
        finally:
            is_loading.reset(token)
            sys.dont_write_bytecode = was_unwritten
            for added in sys.modules.keys() - known:
                path = Path(getattr(sys.modules[added], "__file__", None) or "")
                if path.is_relative_to(folder / added.partition(".")[0]) or path.parent == folder:
                    self._neighbours[added] = path
            self._stamps = self._present_stamps() | self._stamps
        for path in self._neighbours.values():
            note_input(path)  # Python may have read only its bytecode
        return module

    def _note_neighbour_that_failed(self, error: BaseException) -> None:
        """A module that fails to import is not in `sys.modules`, yet its mending must be seen."""
        files = [call.filename for call in traceback.extract_tb(error.__traceback__)]
        for path in map(Path, [*files, getattr(error, "filename", None) or ""]):
            if path.parent == self.path.parent and path.suffix == ".py" and path != self.path:
                self._neighbours[path.stem] = path

    def _present_stamps(self) -> dict[Path, tuple[int, int]]:
        stamps = {}
        for path in (self.path, *self._neighbours.values()):
            with suppress(OSError):
                facts = path.stat()
                stamps[path] = facts.st_mtime_ns, facts.st_size
        return stamps


def code_of(scene_class: type[Scene]) -> SceneCode | None:
    """The file that a scene was loaded from, if it was."""
    return _homes.get(scene_class)
