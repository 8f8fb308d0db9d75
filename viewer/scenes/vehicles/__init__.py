"""The vehicle scenes."""

from viewer.runtime.recording import Recording
from viewer.scene.scene import Scene
from viewer.scenes.vehicles.drive import Drive
from viewer.scenes.vehicles.editor.opening import picture_question
from viewer.scenes.vehicles.editor.scene import Editor
from viewer.scenes.vehicles.park import Park
from viewer.scenes.vehicles.turn import TurnScene

SCENES: tuple[type[Scene], ...] = (Drive, Park, Editor, TurnScene)


def upgrade(recording: Recording, version: int) -> None:
    """Make a run from a scene file of an older format play as it did."""
    if version < 2 and recording.scene_class is Park and (recording.inputs or recording.ticks):
        recording.settings.setdefault("auto_plan", False)  # a rig with no run to show stood still
    if recording.scene_class is Editor:
        for answers in (entry.answers for entry in recording.inputs if entry.answers):
            for name in [name for name in answers if name.startswith("picture ")]:
                # Format 2 named the picture by its whole path.
                answers[picture_question(name.removeprefix("picture "))] = answers.pop(name)
