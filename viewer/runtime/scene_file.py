"""Scene files: a Recording as TOML."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import pydantic
import tomlkit

from viewer.base.documents import (
    Count,
    Number,
    Section,
    Table,
    read_table,
    validate,
    version_of,
)
from viewer.base.errors import InputError, quoted
from viewer.base.files import LARGEST_FILE, write_text
from viewer.base.links import kept_in, link_to, taken_from, without_folders
from viewer.base.toml_writing import inline
from viewer.base.values import choose
from viewer.draw.viewpoint import Viewpoint
from viewer.runtime.recording import Recording
from viewer.scene.controls import Controls
from viewer.scene.declared import check_held
from viewer.scene.scene import Scene, parse_seed
from viewer.scene.settings import Declaration, declarations, parse_settings
from viewer.scene.simulation import PENDING, Input
from viewer.scene.source import Source

SCENE_FORMAT = 3
MOST_TICKS = 10**9  # half a year

_HAS_LINK = re.compile(r'"(file|path|path keys|error)":|file = ')
_Tick = Annotated[Count, pydantic.Field(ge=0, le=MOST_TICKS)]

Upgrade = Callable[[Recording, int], None]  # brings a recording up from an older format, in place


def _checked_answer(text: str) -> str:
    try:
        if text != PENDING:
            json.loads(text)
    except (ValueError, RecursionError):
        raise InputError("an answer is JSON that a run saved; remove this damaged one") from None
    return text


class _AnswerTable(Section):
    to: str
    value: Annotated[str, pydantic.AfterValidator(_checked_answer)] = PENDING


class _InputTable(Section):
    tick: _Tick
    held: list[str] | None = None
    pointer: list[Number] | None = None
    ray: list[list[Number]] | None = None
    set: Table = pydantic.Field(default_factory=dict)
    auto: bool | None = None
    answer: _AnswerTable | None = None


class _SceneTable(Section):
    scene: str
    built_in: bool | None = None
    old_change: bool = False
    seed: Annotated[int, pydantic.BeforeValidator(parse_seed)] = 0
    ticks: _Tick | None = None
    settings: Table = pydantic.Field(default_factory=dict)
    camera: Table = pydantic.Field(default_factory=dict)
    input: list[_InputTable] = pydantic.Field(default_factory=list)


def read_scene_file(
    path: Path, scenes: Mapping[str, Source], upgrade: Upgrade | None = None
) -> Recording:
    """Read and check a whole file, whose `scene` is one of `scenes`."""
    contents = read_table(path)
    table = validate(_SceneTable, contents, str(path), SCENE_FORMAT)
    key = "scene"
    try:
        source = _scene_named(table, scenes)
        scene_class = source.scene_class
        key = "settings"
        links = _Links(source, path.parent)
        settings = links.take_settings(table.settings)
        recording = Recording(scene_class, table.seed, settings, ticks=table.ticks)
        recording.data, recording.old_change = source.data, table.old_change
        key = "camera"
        recording.viewpoint = Viewpoint().with_table(table.camera)
        controls, playing_itself = Controls(), True
        for index, entry in sorted(enumerate(table.input), key=lambda item: item[1].tick):
            key = f"input[{index + 1}]"
            controls = Controls(
                pointer=controls.pointer if entry.pointer is None else entry.pointer or None,
                held=controls.held if entry.held is None else entry.held,
                ray=entry.ray or (controls.ray if entry.pointer is None else None),
            )
            check_held(scene_class, controls.held)
            if entry.auto is not None:
                playing_itself = entry.auto
            elif entry.held is not None or entry.pointer is not None or entry.ray:
                playing_itself = False
            changes = _live_changes(scene_class, links.take_settings(entry.set))
            answer = entry.answer
            answers = {answer.to: links.take_answer(answer.value)} if answer else None
            in_force = None if playing_itself else controls
            recording.inputs.append(Input(entry.tick, in_force, changes, answers))
    except InputError as error:
        raise InputError(f"{path}, key {key}: {error}") from None
    if upgrade:
        upgrade(recording, version_of(contents, str(path), SCENE_FORMAT))
    return recording


def _scene_named(table: _SceneTable, scenes: Mapping[str, Source]) -> Source:
    cure = "If it is your own, name its file with --scene FILE."
    own = {name: each for name, each in scenes.items() if not each.is_built_in}
    if table.built_in is False and not own:
        raise InputError(f"{quoted(table.scene)} is not a built-in scene. {cure}")
    if (
        table.built_in is False
        and len(scenes) == 1
        and (only := next(iter(own.values()))).arguments
    ):
        return only  # a view may be put on other data, or on the same under another name
    choices = own if table.built_in is False else scenes
    try:
        return choices[choose(table.scene, choices, "scene")]
    except InputError as error:
        raise InputError(str(error) if own else f"{error} {cure}") from None


def _live_changes(scene_class: type[Scene], changes: Table) -> Table | None:
    for name in changes:
        if declarations(scene_class.Settings)[name].restart:
            raise InputError(f"{name} restarts the scene, so set cannot change it. Use [settings].")
    return changes or None


def write_scene_file(path: Path, recording: Recording) -> None:
    """Write a file that stands alone: vehicles and levels are embedded."""
    head: Table = {
        "format": SCENE_FORMAT,
        "scene": recording.source.name,
        "seed": recording.seed,
    }
    if not recording.source.is_built_in:
        head["built_in"] = False
    if recording.old_change:
        head["old_change"] = True
    if recording.ticks is not None:
        head["ticks"] = recording.ticks
    if camera := recording.viewpoint.table():
        head["camera"] = camera
    links = _Links(recording.source, path.parent)
    settings = links.keep_settings(recording.settings)
    parts = [tomlkit.dumps(head | {"settings": settings})]
    previous = None
    for entry in recording.inputs:
        parts.append(f"\n[[input]]\n{_input_lines(entry, previous, links)}")
        previous = entry.controls
    text = "".join(parts)
    if len(text.encode(errors="replace")) > LARGEST_FILE:
        raise InputError("This run is past the limit of 64 MB a file. Rewind it, then save again.")
    write_text(path, text)


def _input_lines(entry: Input, previous: Controls | None, links: "_Links") -> str:
    """Only what differs from `previous`, a line to a key."""
    lines = [f"tick = {entry.tick}"]
    if entry.controls is None and previous is not None:
        lines.append("auto = true")
    if (controls := entry.controls) is not None:
        if previous is None or controls.held != previous.held:
            lines.append(f"held = {inline(sorted(controls.held))}")
        if previous is None or (controls.pointer, controls.ray) != (previous.pointer, previous.ray):
            lines.append(f"pointer = [{', '.join(map(repr, controls.pointer or ()))}]")
            if controls.ray:
                lines.append(f"ray = {[list(part) for part in controls.ray]}")
    if entry.changes:
        lines.append(f"set = {inline(links.keep_settings(entry.changes))}")
    for name, answer in (entry.answers or {}).items():
        value = "" if answer == PENDING else f", value = {inline(links.keep_answer(answer))}"
        lines.append(f"answer = {{ to = {inline(name)}{value} }}")
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class _Links:
    """Turns the paths in a run's settings and answers into links from `folder`, and back.

    The text and the answers of a user's own scene mean what its author chose, so they are left.
    """

    source: Source
    folder: Path

    def keep_settings(self, values: Mapping[str, Any]) -> Table:
        stored = {
            name: kept_in(self.folder, Declaration.store(each)) for name, each in values.items()
        }
        for name in self._path_settings(stored):
            whole = os.path.abspath(os.path.expanduser(stored[name]))  # noqa: PTH100, PTH111
            stored[name] = link_to(self.folder, Path(whole))
        return stored

    def take_settings(self, values: Table) -> Table:
        settings = parse_settings(self.source.scene_class.Settings, values, self.folder)
        for name in self._path_settings(settings):
            settings[name] = str(self.folder.absolute() / settings[name])
        return settings

    def keep_answer(self, text: str) -> str:
        return self._converted(text, lambda folder, tree: kept_in(folder, without_folders(tree)))

    def take_answer(self, text: str) -> str:
        return self._converted(text, taken_from)

    def _path_settings(self, values: Table) -> list[str]:
        if not self.source.is_built_in:
            return []
        declared = declarations(self.source.scene_class.Settings).items()
        return [
            name for name, each in declared if each.drop and not each.shelf and values.get(name)
        ]

    def _converted(self, text: str, convert: Callable[[Path, Any], Any]) -> str:
        if not (self.source.is_built_in and _HAS_LINK.search(text)):
            return text
        return json.dumps(convert(self.folder, json.loads(text)), separators=(",", ":"))
