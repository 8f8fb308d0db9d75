"""Everything that is needed to play a run again: its start and its inputs."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from viewer.draw.viewpoint import Viewpoint
from viewer.scene.controls import Controls

if TYPE_CHECKING:
    from viewer.scene.scene import Scene

_USUAL_LENGTH = 240  # ticks after the last input, for a recording that has no length of its own


class Input(NamedTuple):
    """What changes just before the step that leaves `tick`."""

    tick: int
    controls: Controls | None  # in force from here on; None lets the scene play itself
    changes: dict[str, Any] | None = None  # checked values of settings that need no restart
    answers: dict[str, str] | None = None  # to what that step asks, as JSON


@dataclass
class Recording:
    scene_class: "type[Scene]"
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)  # checked values, at tick 0
    inputs: list[Input] = field(default_factory=list)  # in the order that they apply
    ticks: int | None = None  # its length, if it has one
    viewpoint: Viewpoint = field(default_factory=Viewpoint)

    def start(self) -> "Scene":
        return self.scene_class(seed=self.seed, **self.settings)

    @property
    def length(self) -> int:
        """The ticks to play where nobody is there to stop it."""
        if self.ticks is not None:
            return self.ticks
        return _USUAL_LENGTH + (self.inputs[-1].tick if self.inputs else 0)
