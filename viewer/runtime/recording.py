"""Everything that is needed to play a run again: its start and its inputs."""

import inspect
from dataclasses import dataclass, field
from typing import Any

from viewer.base.errors import InputError
from viewer.draw.viewpoint import Viewpoint
from viewer.scene.scene import Scene, simulation_of
from viewer.scene.settings import values_of
from viewer.scene.simulation import Input
from viewer.scene.source import Source

_USUAL_LENGTH = 240  # ticks after the last input, for a recording that has no length of its own


@dataclass
class Recording:
    scene_class: type[Scene]
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)  # checked values, at tick 0
    inputs: list[Input] = field(default_factory=list)  # in the order that they apply
    ticks: int | None = None  # its length, if it has one
    viewpoint: Viewpoint = field(default_factory=Viewpoint)
    data: Any = field(default=None, compare=False)  # of a DataScene
    old_change: bool = False  # as `Simulation` has it

    @classmethod
    def afresh(cls, scene: Scene) -> "Recording":
        """A new run of `scene`, with its present settings and camera."""
        source, settings = Source.of(scene), values_of(scene.settings)
        try:
            inspect.signature(type(scene)).bind(*source.arguments, seed=0, **settings)
        except TypeError:
            raise InputError(
                f"A file cannot hold the arguments of {type(scene).__name__}.__init__. "
                "Make them settings."
            ) from None
        viewpoint = simulation_of(scene).viewpoint
        return cls(type(scene), scene.seed, settings, viewpoint=viewpoint, data=source.data)

    @classmethod
    def of(cls, scene: Scene) -> "Recording":
        """The run of `scene` so far."""
        recording, simulation = cls.afresh(scene), simulation_of(scene)
        recording.settings, recording.inputs = simulation.first_settings, list(simulation.log)
        recording.ticks, recording.old_change = scene.tick, simulation.old_change
        return recording

    @property
    def source(self) -> Source:
        return Source(self.scene_class, self.data)

    def start(self) -> Scene:
        scene = self.scene_class(*self.source.arguments, seed=self.seed, **self.settings)
        simulation = simulation_of(scene)
        simulation.viewpoint, simulation.old_change = self.viewpoint, self.old_change
        return scene

    @property
    def length(self) -> int:
        """The ticks to play where nobody is there to stop it."""
        if self.ticks is not None:
            return self.ticks
        return _USUAL_LENGTH + (self.inputs[-1].tick if self.inputs else 0)
