"""What a scene's class declares, read so that a slip in it is named and does no harm."""

import inspect
import numbers
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from viewer.base.errors import quoted
from viewer.base.values import choose
from viewer.scene.controls import STANDARD_INPUTS
from viewer.scene.settings import Declaration, declarations

if TYPE_CHECKING:
    from viewer.scene.scene import Scene

    Declarer = Scene | type[Scene]

WINDOW_LETTERS = "PRGCTHWASD"

_KEY_NAME = re.compile(r"(CTRL\+)?[A-Z]|[04-9]|DELETE|BACKSPACE|ENTER|SHIFT")
_RATES = (1, 10_000)  # ticks a second


def summary_of(scene_class: "type[Scene]") -> str:
    """The first line of a scene's docstring."""
    return inspect.cleandoc(scene_class.__doc__ or "").partition("\n")[0]


def is_built_in(scene_class: "type[Scene]") -> bool:
    return scene_class.__module__.startswith("viewer.scenes.")


def count_declaration(scene: "Declarer") -> Declaration | None:
    declared = declarations(scene.Settings).get(str(scene.count_setting))
    return declared if declared and declared.kind in ("integer", "number") else None


def keys_of(scene: "Declarer") -> dict[str, str]:
    """The scene's own keys in capitals, each with the name that it puts in `Controls.held`."""
    pairs = scene.keys.items() if isinstance(scene.keys, Mapping) else ()
    return {key.upper(): held for key, held in pairs if _are_two_texts((key, held))}


def hints_of(scene: "Declarer") -> list[tuple[str, str]]:
    hints: Any = scene.hints if isinstance(scene.hints, tuple | list) else ()
    return [tuple(hint) for hint in hints if _are_two_texts(hint)]


def rate_of(scene: "Scene") -> float:
    """Ticks a second."""
    rate: Any = scene.rate
    is_number: bool = isinstance(rate, numbers.Real)
    return max(_RATES[0], min(rate, _RATES[1])) if is_number else 60


def check_held(scene: "Declarer", held: frozenset[str]) -> None:
    """Refuse the name of an input that this scene does not have."""
    if unusual := held.difference(STANDARD_INPUTS):
        known = (*STANDARD_INPUTS, *keys_of(scene).values())
        for name in unusual.difference(known):
            choose(name, known, "input")


def slips_in(scene: "Scene", state: Mapping[str, Any]) -> Iterator[str]:
    """Mistakes that the scene can run with, each with its cure."""
    owner = type(scene).__name__
    if scene.count_setting is not None and not count_declaration(scene):
        yield (
            f"{owner}.count_setting is {quoted(scene.count_setting)}, which names no setting that "
            "takes a number. Declare one in its Settings, with viewer.setting."
        )
    if scene.hints and (not hints_of(scene) or len(hints_of(scene)) != len(scene.hints)):
        yield f'{owner}.hints takes pairs of text. Write hints = [("Space", "jump")].'
    keys = keys_of(scene)
    if scene.keys and (not keys or len(keys) != len(scene.keys)):
        yield f'{owner}.keys takes a dict of text. Write keys = {{"B": "boost"}}.'
    for key in keys:
        if not _KEY_NAME.fullmatch(key) or key in (*WINDOW_LETTERS, "CTRL+S", "CTRL+D", "CTRL+W"):
            yield (
                f"{owner}.keys names {quoted(key)}, which is not a spare key. "
                'Map a letter that the window does not use to a name, as in {"B": "boost"}.'
            )
    if rate_of(scene) != scene.rate:
        yield f"{owner}.rate is {quoted(scene.rate)}. It takes 1 to 10,000 ticks a second."
    for name, array in state.items():
        if array.dtype.hasobject:
            yield (
                f"{owner}'s state[{name!r}] holds Python objects, which are slow to rewind and "
                "cannot be saved. Keep numbers in arrays, an entry for each quantity."
            )


def _are_two_texts(pair: object) -> bool:
    return isinstance(pair, tuple | list) and [isinstance(each, str) for each in pair] == [True] * 2
