"""The vehicle scenes."""

from viewer.runtime.recording import Recording
from viewer.scene.scene import Scene
from viewer.scenes.vehicles.drive import Drive
from viewer.scenes.vehicles.editor.scene import Editor
from viewer.scenes.vehicles.park import Park
from viewer.scenes.vehicles.turn import TurnScene

SCENES: tuple[type[Scene], ...] = (Drive, Park, Editor, TurnScene)


def upgrade(recording: Recording, version: int) -> None:
    """Make a run from a scene file of an older format play as it did."""
    if version < 2 and recording.scene_class is Park and (recording.inputs or recording.ticks):
        recording.settings.setdefault("auto_plan", False)  # a rig with no run to show stood still
