"""What any editor remembers from one tick to the next, and its passage to and from arrays."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np

from viewer.base.arrays import Array
from viewer.base.errors import InputError
from viewer.scene.scene import State
from viewer.scenes.editing import history

SAVING_ENTRIES = ("file", "replace")  # a file's name, and whether to replace a file
OPENING_ENTRIES = ("level", "vehicle", "picture")  # the path of such a file
PATH_ENTRIES = (*SAVING_ENTRIES, *OPENING_ENTRIES)


@dataclass(kw_only=True)
class EditSession(ABC):
    """The work is one ASCII text, so that a step of undo is a stretch of it."""

    noun: ClassVar[str]  # for the work, in messages

    undo: str = ""
    redo: str = ""

    entry: str = ""  # what is being typed
    typed: str = ""
    is_suggested: bool = False  # so the first key replaces it
    message: str = ""
    tone: str = ""  # of the message: "good", "bad" or neither

    saved: str = ""  # the digest of the work that is safe
    stem: str = ""  # of the name that is suggested for its first file
    source: str = ""  # the user's file that it was opened from
    source_digest: str = ""
    file: str = ""  # that it was last saved to
    file_digest: str = ""
    rival_digest: str = ""  # of a file that stands in the way of a save
    draft: str = ""
    drafted: str = ""  # the digest of the work in it
    is_warned: bool = False  # that the next Esc quits
    offer: str = ""  # an earlier draft
    offer_time: str = ""

    @property
    @abstractmethod
    def text(self) -> str: ...

    @abstractmethod
    def set_text(self, text: str) -> None: ...

    @classmethod
    def of(cls, state: State) -> Self:
        return cls(**{each.name: _value(state[each.name], each.default) for each in fields(cls)})

    def arrays(self) -> State:
        return {name: _array(value) for name, value in vars(self).items()}

    @property
    def digest(self) -> str:
        """Of what a file would hold."""
        return digest_of(self.text)

    @property
    def is_saved(self) -> bool:
        return self.saved == self.digest

    # Undo and redo.

    def record(self, text: str) -> None:
        """Make an edit."""
        if text != self.text:
            self.undo, self.redo = history.recorded(self.undo, self.text, text), ""
            self.set_text(text)
            self.is_warned = False

    def step_back(self) -> None:
        if self.undo:
            self.undo, earlier = history.retraced(self.undo, self.text)
            self.redo = history.recorded(self.redo, self.text, earlier)
            self.return_to(earlier)

    def step_on(self) -> None:
        if self.redo:
            self.redo, later = history.retraced(self.redo, self.text)
            self.undo = history.recorded(self.undo, self.text, later)
            self.return_to(later)

    def return_to(self, text: str) -> None:
        self.set_text(text)
        self.let_go()

    def let_go(self) -> None:
        """Abandon whatever is half done."""
        self.entry = self.typed = ""

    # Messages and typing.

    def say(self, message: str, tone: str = "") -> None:
        self.message, self.tone = message, tone

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show a refusal, and carry on."""
        try:
            yield
        except InputError as error:
            self.say(str(error), "bad")

    def begin_entry(self, entry: str, suggestion: str) -> None:
        self.entry, self.typed, self.is_suggested = entry, suggestion, True

    def type_character(self, character: str, longest: int = 1000) -> None:
        if self.entry not in ("", "replace") and character.isprintable():
            self.typed = (("" if self.is_suggested else self.typed) + character)[:longest]
            self.is_suggested = False

    def backspace(self) -> None:
        if self.entry != "replace":
            self.typed, self.is_suggested = self.typed[:-1], False


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _array(value: Any) -> Array:
    if isinstance(value, str):
        return np.frombuffer(value.encode(errors="surrogatepass"), np.uint8)
    return np.asarray(value)


def _value(array: Array, default: object) -> Any:
    if isinstance(default, str):
        return array.tobytes().decode(errors="surrogatepass")
    if isinstance(default, tuple):
        return tuple(array.tolist())
    return array if array.ndim else array.item()
