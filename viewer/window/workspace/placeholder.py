"""An empty scene that holds a tile's place until the real one has started."""

from viewer.draw.picture import Picture
from viewer.runtime.recording import Recording
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import make_settings
from viewer.scene.source import DataScene, Description, Source


class _Empty(Scene):
    def start(self) -> State:
        return {}

    def advance(self, state: State, controls: Controls) -> None:
        pass

    def draw(self, state: State, picture: Picture) -> None:
        pass


class Placeholder(_Empty, DataScene[Source]):
    """It has the awaited scene's name, settings and keys, so the window can treat it as that."""

    def __init__(self, awaited: Source, /, *, seed: int = 0, **settings: object) -> None:
        super().__init__(awaited, seed=seed)
        try:
            self.settings = make_settings(awaited.scene_class.Settings, settings)
        except Exception:  # which the scene's own start will report
            return
        for name in ("Settings", "count_setting", "count_doubles", "uses_pointer", "keys"):
            member = getattr(awaited.scene_class, name)
            if not isinstance(member, property):  # the author's code expects the author's scene
                vars(self)[name] = member

    @classmethod
    def describe(cls, data: Source) -> Description:
        return data.description


class _Unread(_Empty, DataScene[str]):
    @classmethod
    def describe(cls, data: str) -> Description:
        return Description(data, "")


def placeholder_for(recording: Recording) -> Recording:
    seed, settings, viewpoint = recording.seed, recording.settings, recording.viewpoint
    return Recording(Placeholder, seed, settings, viewpoint=viewpoint, data=recording.source)


def unread_file(name: str) -> Recording:
    """For a file that has not been read yet, or cannot be."""
    return Recording(_Unread, data=name)
