"""The one table of keys. The help screen and the manual are made from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from viewer.scene.scene import Scene
from viewer.scene.settings import declarations

Command = tuple[Any, ...]  # a name that the application knows, and its arguments
# "scene" is for keys that each scene gives its own meaning, or none, and so describes by itself.
Need = Literal["nothing", "scene", "count", "time", "orbit", "tiles"]


@dataclass(frozen=True)
class Binding:
    """A row of the help, with what each of its keys does.

    A key is glfw's name for a position on the keyboard, with any modifier in front, or else the
    one symbol that it types, since symbols are in different places on different layouts.
    """

    shown: str
    does: str
    commands: Mapping[str, Command] = field(default_factory=dict)
    holds: Mapping[str, str] = field(default_factory=dict)  # key: its name in `Controls.held`
    repeats: bool = False
    needs: Need = "nothing"  # the help leaves it out where that is lacking


def _for_each_family(prefix: str, command: str) -> dict[str, Command]:
    return {
        f"{prefix}{pad}{index + 1}": (command, index) for index in range(3) for pad in ("", "KP_")
    }


DRIVING = {"UP": "up", "DOWN": "down", "LEFT": "left", "RIGHT": "right"}
DRIVING |= {"W": "up", "S": "down", "A": "left", "D": "right"}

BINDINGS = (
    Binding("F2", "gallery of every scene and preset", {"F2": ("toggle", "gallery")}),
    Binding("1 2 3", "chains, vehicles, snow; again for more", _for_each_family("", "family")),
    Binding(
        "Shift+1 2 3",
        "tile that family, or take it away",
        _for_each_family("SHIFT+", "family beside"),
    ),
    Binding("Ctrl+D", "tile a copy of the scene", {"CTRL+D": ("duplicate",)}),
    Binding("Ctrl+W", "close a tile", {"CTRL+W": ("close",)}, needs="tiles"),
    Binding(
        "+ −",
        "raise or lower the count",
        {"+": ("count", 1), "=": ("count", 1), "-": ("count", -1)},
        repeats=True,
        needs="scene",
    ),
    Binding("F5", "find the most that this machine holds", {"F5": ("limit",)}, needs="count"),
    Binding("Arrows, WASD", "drive", holds=DRIVING, needs="scene"),
    Binding("Space", "the scene's action", holds={"SPACE": "action"}, needs="scene"),
    Binding("P", "pause", {"P": ("pause",)}, needs="time"),
    Binding(
        ", .",
        "one tick back, one tick on",
        {",": ("step back",), ".": ("step on",)},
        repeats=True,
        needs="time",
    ),
    Binding("[ ]", "slower, faster", {"[": ("speed", 0.5), "]": ("speed", 2)}, needs="time"),
    Binding("R", "restart", {"R": ("restart",)}),
    Binding("G", "guides", {"G": ("cycle", "guides")}, needs="scene"),
    Binding("C", "classic rules", {"C": ("cycle", "rules", ("classic", "default"))}, needs="scene"),
    Binding("T", "reversing assist", {"T": ("cycle", "assist")}, needs="scene"),
    Binding("Drag", "orbit a 3D scene, unless Shift is held", needs="orbit"),
    Binding("Wheel, right drag", "zoom, pan"),
    Binding("Home", "reset the view", {"HOME": ("reset view",)}),
    Binding("Tab", "panel: scenes, presets and settings", {"TAB": ("toggle", "panel")}),
    Binding("F1, H", "help", {"F1": ("toggle", "help"), "H": ("toggle", "help")}),
    Binding("F3", "frame timings", {"F3": ("toggle", "timings")}),
    Binding("F12", "screenshot", {"F12": ("screenshot",)}),
    Binding("F9", "start or end a film", {"F9": ("film",)}),
    Binding("Ctrl+S", "save the run as a scene file", {"CTRL+S": ("save",)}),
    Binding("F11", "full screen", {"F11": ("full screen",)}),
    Binding("Esc", "close what is open, or quit", {"ESCAPE": ("escape",)}),
)
BY_KEY = {key: binding for binding in BINDINGS for key in (*binding.commands, *binding.holds)}


def setting_keys(scene: Scene | type[Scene]) -> dict[str, str]:
    """The letters that step through a scene's settings, with those settings' names."""
    declared = declarations(scene.Settings).values()
    return {each.key.upper(): each.name for each in declared if each.key}


def scene_help(scene: Scene | type[Scene]) -> list[tuple[str, str]]:
    """A scene's own inputs: its hints, and then any of its keys that they leave out."""
    hints = scene.hints
    hinted = {word.upper() for shown, _ in hints for word in shown.replace(",", " ").split()}
    keys = {**scene.keys, **setting_keys(scene)}
    rest: dict[str, list[str]] = {}
    for key, name in keys.items():
        if key not in hinted:
            rest.setdefault(name.replace("_", " "), []).append(key.title())
    return [*hints, *((", ".join(shown), does) for does, shown in rest.items())]
