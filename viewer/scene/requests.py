"""Questions for the window, which a step puts with `controls.ask(name, request)`.

The answer is recorded like any other, so a replay gets it again and nothing is done twice. Only a
live tick in a window is answered. Anywhere else the answer is None, and no file is touched.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Text = Callable[[Path], str]  # a file's contents, given where it will lie


class Request:
    def __call__(self) -> None:
        """The answer where there is no window."""


@dataclass(frozen=True)
class Screen(Request):
    """What the user sees: `visible` and `point`, as the last Picture had them."""


@dataclass(frozen=True)
class Remember(Request):
    """The answer is `value`. A replay gets that, whatever a later release would work out."""

    value: object


@dataclass(frozen=True)
class Keys(Request):
    """The keys pressed since the last tick, or None. Ask in every tick that wants them.

    The scene takes those in `names`, such as "ESCAPE" or "CTRL+S", ahead of the window. With `text`
    it also takes each character that is typed. If that text is a `path`, the answer is
    {"path keys": keys}, and a saved run holds dots in place of the characters.
    """

    names: tuple[str, ...] = ()
    text: bool = False
    path: bool = False


@dataclass(frozen=True)
class Save(Request):
    """Write a file. The answer has an `error`, or else `path`, `written` and the file's `digest`.

    A file that exists is replaced only if its digest is `replaces`. Unless this window wrote that
    file, a copy of it is kept, whose name is the answer's `backup`.
    """

    path: str
    text: Text
    replaces: str = ""


@dataclass(frozen=True)
class PrintRoute(Request):
    """Write the sheet and the overlay of a level's route, under new names that begin with `stem`.

    Ask until the answer comes. It has an `error`, or else the names of the `files`.
    """

    level: Callable[[], object]  # gives its table
    stem: str  # a path, from the working folder
    paper: str


@dataclass(frozen=True)
class KeepDraft(Request):
    """Keep unsaved work in the user's data folder, or with no `text`, delete it from there.

    The answer has an `error`, or else the `name` to give next time.
    """

    name: str
    text: Text | None


@dataclass(frozen=True)
class FindDraft(Request):
    """The `name` of this scene's newest draft and `when` it was kept, or None if it has none."""


@dataclass(frozen=True)
class TakeDraft(Request):
    """Carry on with a draft that was found: an `error`, or else its `text` and its new `name`."""

    name: str
