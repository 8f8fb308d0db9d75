"""Every built-in scene and preset, and what a SOURCE on the command line means."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from viewer.base.documents import locate, read_table
from viewer.base.errors import InputError, quoted
from viewer.base.files import read_text
from viewer.base.values import choose
from viewer.chains.spatial import ROBOT_SUFFIXES
from viewer.draw import palette
from viewer.draw.palette import Colour
from viewer.pointsets.formats import UnknownKindError
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.runtime.scene_code import SceneCode
from viewer.runtime.scene_file import read_scene_file
from viewer.scene.scene import Scene
from viewer.scene.settings import parse_settings
from viewer.scene.source import DataScene, Source
from viewer.scenes.points import open_points

T = TypeVar("T")


@dataclass(frozen=True)
class Family:
    """Its scenes are imported at their first use, since all of them take half a second."""

    name: str
    accent: Colour
    scene_names: tuple[str, ...]

    @cached_property
    def scenes(self) -> tuple[type[Scene], ...]:
        match self.name:
            case "chains":
                from viewer.scenes import chains

                return chains.SCENES
            case "vehicles":
                from viewer.scenes import sway, vehicles

                return vehicles.SCENES + sway.SCENES
            case "snow":
                from viewer.scenes import snow

                return snow.SCENES
        return ()

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(map(Source, self.scenes))


_CHAINS = ("drag", "reach", "chase", "juggle", "solvers", "crowd", "frog", "walk", "pose", "robot")
# In the order of their keys: 1, 2, 3.
FAMILIES = (
    Family("chains", palette.CHAINS, _CHAINS),
    Family("vehicles", palette.VEHICLES, ("drive", "park", "editor", "turn", "sway")),
    Family("snow", palette.SNOW, ("snow", "galaxy")),
)
OWN = Family("your own", palette.TEXT, ())
_HOMES = {name: family for family in FAMILIES for name in family.scene_names}


class _ByName(Mapping[str, T]):
    """Something of each built-in scene. Only looking one up imports its family."""

    def __init__(self, of_scene: Callable[[type[Scene]], T]) -> None:
        self._of_scene = of_scene

    def __getitem__(self, name: str) -> T:
        family = _HOMES[name]
        return self._of_scene(family.scenes[family.scene_names.index(name)])

    def __iter__(self) -> Iterator[str]:
        return iter(_HOMES)

    def __len__(self) -> int:
        return len(_HOMES)


def family_of(source: Source) -> Family:
    return _HOMES.get(source.name, OWN) if source.is_built_in else OWN


SCENES: Mapping[str, type[Scene]] = _ByName(lambda scene: scene)
SOURCES: Mapping[str, Source] = _ByName(Source)
FIRST_SCENE = "snow"

_PRESET_FOLDER = Path(__file__).parent / "presets"
# Other TOML files: the key that tells each kind, and the scene and setting that take it.
_DOCUMENTS = {
    "bay": ("park", "level"),
    "start": ("editor", "level"),
    "bone": ("pose", "skeleton"),
    "wheelbase": ("drive", "vehicle"),
}
_RUN_KEYS = ("scene", "settings", "input")
_DRAWINGS = (".dxf", ".dwg", ".geojson", ".json")  # which open in the editor


@dataclass(frozen=True)
class Preset:
    """A scene file that ships with the program. Its first line is a comment that sums it up."""

    path: Path

    @property
    def summary(self) -> str:
        return read_text(self.path).partition("\n")[0].lstrip("# ")

    @property
    def scene(self) -> str:
        return read_table(self.path)["scene"]

    def read(self) -> Recording:
        return read_scene_file(self.path, SOURCES)


def presets() -> dict[str, Preset]:
    return {path.stem: Preset(path) for path in sorted(_PRESET_FOLDER.glob("*.toml"))}


def create(name: str, /, *, seed: int = 0, **settings: Any) -> Scene:
    """The built-in scene or preset called `name`, at tick 0."""
    recording = open_source(choose(name, (*SCENES, *presets()), "scene"))
    chosen = parse_settings(recording.scene_class.Settings, settings)
    return recording.scene_class(seed=seed, **recording.settings | chosen)


def load(
    path: str | os.PathLike[str], *, scene: type[Scene] | DataScene[Any] | None = None
) -> Scene:
    """The scene at the end of a saved run.

    `scene` is its class, if that is your own, or for a scene with data, any scene of the same data.
    """
    if isinstance(scene, DataScene):
        own = [Source.of(scene)]
    elif scene is None or (isinstance(scene, type) and issubclass(scene, Scene)):
        own = [Source(scene)] if scene else []
    else:
        raise InputError(f"scene takes your subclass of viewer.Scene, not {quoted(scene)}.")
    recording = open_scene_file(Path(path), own, only_own=scene is not None)
    playback = Playback.of(recording, Archive(0))
    playback.run_to(recording.length)
    return playback.scene


def open_source(
    source: str,
    scene_code: str | None = None,
    more: Sequence[str] = (),
    *,
    in_background: bool = False,
) -> Recording:
    """What to play for the name of a scene or a preset, or the path of a file.

    `scene_code` names the file that holds a saved run's scene, or its data. `more` files are
    further frames of points. A window reads points `in_background`.
    """
    if scene_code is not None:
        if Path(source).suffix.lower() != ".toml":
            raise InputError("--scene goes with a saved run. Name the code or the data alone.")
        if not more and (code := SceneCode.named(scene_code)):
            return open_scene_file(Path(source), map(Source, code.load_all()), only_own=True)
        data = open_points([scene_code, *more]) if more else open_path(Path(scene_code))
        if data.data is None:
            raise InputError(f"--scene takes a file of code or of data, and not {scene_code}.")
        return open_scene_file(Path(source), [data.source], only_own=True)
    if more:
        if source in SCENES or Path(source).suffix.lower() in (".py", ".toml"):
            raise InputError(f"{quoted(more[0])} is one too many. Only points take several files.")
        return open_points([source, *more], in_background=in_background)
    if code := SceneCode.named(source):
        return Recording(code.load())
    found = locate(source, (*SCENES, *presets()), "scene")
    if isinstance(found, Path):
        return open_path(found, in_background=in_background)
    return Recording(SCENES[found]) if found in SCENES else presets()[found].read()


def open_path(path: Path, own: Iterable[Source] = (), *, in_background: bool = False) -> Recording:
    """What to play for any file but code, named on the command line or dropped on the window."""
    if path.suffix.lower() in ROBOT_SUFFIXES:
        return _given_to("robot", "robot", path)
    if path.suffix.lower() in _DRAWINGS:
        return _given_to("editor", "level", path)
    if path.suffix.lower() != ".toml":
        try:
            return open_points([path], in_background=in_background)
        except UnknownKindError:
            if not _is_a_document(path):
                raise
    try:
        return open_scene_file(path, own)
    except InputError:
        table = read_table(path)
        if not table.keys().isdisjoint(_RUN_KEYS):
            raise
    for key, (name, setting) in _DOCUMENTS.items():
        if key in table:
            return _given_to(name, setting, path)
    raise InputError(
        f"{path} has no scene, start, wheelbase or bone, so it is not a saved run, a level, a "
        "vehicle or a skeleton. If it is a site, give it to sweep or plan with --site."
    )


def are_frames(paths: Sequence[Path]) -> bool:
    """Whether several files could be the frames of one film of points, as dump.1 and dump.2 are."""
    first, *others = (path.suffix.lower().rstrip("0123456789") for path in paths)
    return set(others) == {first} and first not in (".py", ".toml", *ROBOT_SUFFIXES, *_DRAWINGS)


def _given_to(name: str, setting: str, path: Path) -> Recording:
    scene = SCENES[name]
    return Recording(scene, settings=parse_settings(scene.Settings, {setting: path}))


def _is_a_document(path: Path) -> bool:
    """Whether it is one of our TOML files, under another suffix."""
    try:
        return not read_table(path).keys().isdisjoint({"scene", *_DOCUMENTS})
    except InputError:
        return False


def open_scene_file(path: Path, own: Iterable[Source] = (), *, only_own: bool = False) -> Recording:
    """A scene file of any format, for a built-in scene or one of the user's `own`."""
    from viewer.scenes.migrations import migrate  # which imports the scenes that have changed

    scenes = {source.name: source for source in own}
    return read_scene_file(path, scenes if only_own else {**SOURCES, **scenes}, migrate)
