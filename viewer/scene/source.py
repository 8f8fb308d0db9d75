"""Scenes that show data, and what is known of any scene before it starts."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from viewer.scene.declared import count_declaration
from viewer.scene.scene import Scene, State
from viewer.scene.settings import Declaration, declarations

DataT = TypeVar("DataT")


@dataclass(frozen=True)
class Description:
    """How a scene is presented.

    `highest` and `choices` narrow, by a setting's name, what the panel, the keys and the stress
    test offer. Whether a value suits the data is still for `start` and `adapt` to say.
    """

    name: str
    summary: str
    hints: Sequence[tuple[str, str]] = ()
    highest: Mapping[str, float] = field(default_factory=dict)  # of a number
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of text


class PlaceInFilm(NamedTuple):
    number: int  # of the frame on show, from 1
    last: int
    is_held: bool  # by the scene's setting `frame`


class DataScene(Scene, Generic[DataT]):
    """A scene that is given something to show, such as a point cloud or a robot.

    The data is no part of the state. Every restart and copy of the scene shares it, and a saved
    run needs it again in order to play.
    """

    # A figure shows its data, and plays no game: it has no timeline of ticks, and a drag pans it.
    is_figure: ClassVar[bool] = False

    def __init__(self, data: DataT, /, *, seed: int = 0, **settings: object) -> None:
        self.data, description = data, self.describe(data)
        vars(self).update(name=description.name, hints=description.hints)
        super().__init__(seed=seed, **settings)

    @classmethod
    def describe(cls, data: DataT) -> Description:
        """The window's thread calls this in every frame, so it must read no file."""
        return _description_of(cls)

    def place_in_film(self, state: State) -> PlaceInFilm | None:
        """For data of several frames. The window's timeline then sets the setting `frame`."""
        return None


@dataclass(frozen=True, eq=False)
class Source:
    """What makes a scene: its class, and for a DataScene its data."""

    scene_class: type[Scene]
    data: Any = None

    @classmethod
    def of(cls, scene: Scene) -> "Source":
        return cls(type(scene), scene.data if isinstance(scene, DataScene) else None)

    def __eq__(self, other: object) -> bool:
        """Data is compared by identity, as it may be gigabytes."""
        is_alike = isinstance(other, Source) and self.scene_class is other.scene_class
        return is_alike and self.data is getattr(other, "data", None)

    def __hash__(self) -> int:
        return hash((self.scene_class, id(self.data)))

    @property
    def arguments(self) -> tuple[Any, ...]:
        """What the class is called with, ahead of the seed and the settings."""
        return (self.data,) if issubclass(self.scene_class, DataScene) else ()

    @property
    def description(self) -> Description:
        if issubclass(self.scene_class, DataScene):
            return self.scene_class.describe(self.data)
        return _description_of(self.scene_class)

    @property
    def name(self) -> str:
        return self.description.name

    @property
    def summary(self) -> str:
        return self.description.summary

    @property
    def is_built_in(self) -> bool:
        """Whether a saved run plays with nothing of the user's."""
        return self.scene_class.__module__.startswith("viewer.scenes.") and not self.arguments

    @property
    def offered(self) -> dict[str, Declaration]:
        """Its settings, with the ranges and the choices that its data leaves."""
        about = self.description
        return {
            name: each.narrowed(about.highest.get(name), about.choices.get(name, ()))
            for name, each in declarations(self.scene_class.Settings).items()
            if not each.is_old_rule
        }

    @property
    def offered_count(self) -> Declaration | None:
        declared = count_declaration(self.scene_class)
        return self.offered[declared.name] if declared else None


def _description_of(scene_class: type[Scene]) -> Description:
    summary = inspect.cleandoc(scene_class.__doc__ or "").partition("\n")[0]
    hints = scene_class.hints if isinstance(scene_class.hints, Sequence) else ()  # or a property
    return Description(scene_class.name, summary, hints)
