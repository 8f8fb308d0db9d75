"""The vehicle scenes."""

from viewer.scene.scene import Scene
from viewer.scenes.vehicles.drive import Drive
from viewer.scenes.vehicles.editor.scene import Editor
from viewer.scenes.vehicles.park import Park
from viewer.scenes.vehicles.turn import TurnScene

SCENES: tuple[type[Scene], ...] = (Drive, Park, Editor, TurnScene)
