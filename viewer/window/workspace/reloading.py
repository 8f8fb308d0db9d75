"""Carrying a run over to the new version of its scene, each time its author saves."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from viewer.base.errors import InputError
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.runtime.scene_code import SceneCode
from viewer.scene.controls import STANDARD_INPUTS, Controls
from viewer.scene.scene import Scene
from viewer.scene.settings import Declaration, declarations, make_settings, values_of
from viewer.scene.simulation import Input


class Reloader:
    """Follows one tile's file. While `reopen` is set, no version of it has started yet."""

    def __init__(self, code: SceneCode, reopen: Callable[[], Recording] | None = None) -> None:
        self.code, self.reopen = code, reopen
        self._unreached = 0  # the tick of a replay that a faulty version cut short

    def reload(self, old: Playback, archive: Archive) -> Playback:
        """The same inputs under the new code, on their way to the same tick."""
        if self.reopen:
            playback = Playback.of(self.reopen(), archive)
            self.reopen = None
            return playback
        scene_class = self.code.load()
        try:
            recording = old.recording(whole=True)
        except InputError:  # its start is lost, so it begins again
            recording = Recording(type(old.scene), old.scene.seed, values_of(old.scene.settings))
        playback = Playback.of(carried_over(recording, scene_class), archive, revised=True)
        tick = old.scene.tick if old.seeking is None else old.seeking
        was_cut_short = old.fault and not old.has_arrived
        self._unreached = max(tick, self._unreached) if was_cut_short else tick
        playback.seek(self._unreached)
        return playback


def carried_over(recording: Recording, scene_class: type[Scene]) -> Recording:
    """What of `recording` the new class takes. A setting left at its default follows the file."""
    declared = declarations(scene_class.Settings)
    defaults = values_of(make_settings(recording.scene_class.Settings, {}))
    chosen = {name: each for name, each in recording.settings.items() if each != defaults[name]}
    known = Controls(held=[*STANDARD_INPUTS, *scene_class.keys.values()]).held
    live = {name: each for name, each in declared.items() if not each.restart}

    def carry(entry: Input) -> Input:
        controls = entry.controls
        if controls and not controls.held <= known:
            controls = Controls(
                pointer=controls.pointer, held=controls.held & known, ray=controls.ray
            )
        return entry._replace(controls=controls, changes=_taken(entry.changes or {}, live) or None)

    inputs = [carry(entry) for entry in recording.inputs]
    settings = _taken(chosen, declared)
    return replace(recording, scene_class=scene_class, settings=settings, inputs=inputs)


def _taken(values: dict[str, Any], declared: dict[str, Declaration]) -> dict[str, Any]:
    taken = {}
    for name, value in values.items():
        with suppress(KeyError, InputError):
            taken[name] = declared[name].parse(value)
    return taken
