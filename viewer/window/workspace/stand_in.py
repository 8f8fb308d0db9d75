"""An empty scene that holds a tile's place until the real one has started."""

from typing import ClassVar

from viewer.draw.picture import Picture
from viewer.runtime.recording import Recording
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import make_settings
from viewer.scene.simulation import Simulation

_BORROWED = ("Settings", "name", "count_setting", "count_doubles", "uses_pointer", "keys", "hints")


class StandIn(Scene):
    awaited: ClassVar[type[Scene]]

    def __init__(self, *, seed: int = 0, **settings: object) -> None:
        """As a Scene's, but the slips in what it has borrowed are for their owner to name."""
        self.seed, self.settings, self.tick = seed, make_settings(self.Settings, settings), 0
        Simulation(self).restart(self.settings)

    def start(self) -> State:
        return {}

    def advance(self, state: State, controls: Controls) -> None:
        pass

    def draw(self, state: State, picture: Picture) -> None:
        pass


def stand_in_for(recording: Recording) -> Recording:
    """It has the awaited scene's name, settings and keys, so the window can treat it as that."""
    awaited = recording.scene_class
    borrowed = {name: getattr(awaited, name) for name in _BORROWED}
    # A property is the author's code, which expects the author's scene.
    members = {name: each for name, each in borrowed.items() if not hasattr(each, "__get__")}
    settings = recording.settings
    try:
        make_settings(awaited.Settings, settings)
    except Exception:  # which the scene's own start will report
        members["Settings"], settings = Scene.Settings, {}
    stand_in = type(awaited.__name__, (StandIn,), members | {"awaited": awaited})
    return Recording(stand_in, recording.seed, settings, viewpoint=recording.viewpoint)


def unknown_scene(name: str) -> Recording:
    """For a file that has not been read yet, or cannot be."""
    return Recording(type("Unknown", (Scene,), {"name": name}))
