"""What makes a run from a scene file of an older format end where it did.

Each function changes a Recording in place. They run in the order of this file.
"""

from collections.abc import Callable

from viewer.runtime.recording import Recording
from viewer.scene.scene import Scene
from viewer.scenes.chains.pose.scene import Pose
from viewer.scenes.chains.reach import Reach
from viewer.scenes.points import Points
from viewer.scenes.sway.scene import Sway
from viewer.scenes.vehicles.editor.opening import question_about
from viewer.scenes.vehicles.editor.scene import Editor
from viewer.scenes.vehicles.park import Park

Migration = Callable[[Recording], None]

_MIGRATIONS: list[tuple[int, type[Scene], Migration]] = []


def migrate(recording: Recording, version: int) -> None:
    """Bring a recording that was read from a file of format `version` up to date."""
    if version < 3 and _is_a_run(recording) and not recording.source.is_built_in:
        recording.old_change = True
    for first_without, scene_class, migration in _MIGRATIONS:
        if version < first_without and recording.scene_class is scene_class:
            migration(recording)


def _before(version: int, scene_class: type[Scene]) -> Callable[[Migration], None]:
    """Apply a function to that scene's runs in formats below `version`."""
    return lambda migration: _MIGRATIONS.append((version, scene_class, migration))


def _is_a_run(recording: Recording) -> bool:
    """A file with neither inputs nor a length only chooses settings, and gets today's rules."""
    return bool(recording.inputs or recording.ticks)


@_before(2, Reach)
def _keep_the_old_mouse(recording: Recording) -> None:
    if any(each.controls and each.controls.pointer for each in recording.inputs):
        recording.settings.setdefault("old_mouse", True)


@_before(2, Park)
def _stand_still_with_no_run_to_show(recording: Recording) -> None:
    if _is_a_run(recording):
        recording.settings.setdefault("auto_plan", False)


@_before(3, Pose)
def _keep_the_old_edits(recording: Recording) -> None:
    if _is_a_run(recording):
        recording.settings.setdefault("old_edits", True)


@_before(3, Sway)
def _keep_the_air_still(recording: Recording) -> None:
    if _is_a_run(recording):
        recording.settings.setdefault("old_calm", True)


@_before(3, Editor)
def _name_files_without_their_folders(recording: Recording) -> None:
    for answers in (entry.answers for entry in recording.inputs if entry.answers):
        for name in [name for name in answers if name.startswith(("picture ", "vehicle "))]:
            answers[question_about(*name.split(" ", 1))] = answers.pop(name)


@_before(3, Points)
def _keep_the_look_of_a_bare_array(recording: Recording) -> None:
    """It had no legend, and took no notice of the keys or the pointer."""
    usual = {"look": "soft", "colour": "z", "up": "y", "legend": False, "old_view": True}
    recording.settings = usual | recording.settings
    recording.inputs = [each._replace(controls=None) for each in recording.inputs]
