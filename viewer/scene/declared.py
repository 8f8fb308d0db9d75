"""Checks of what a scene declares: its keys, hints, rate and count setting."""

import numbers
import re
from collections.abc import Mapping
from typing import Any, Protocol

from viewer.base.errors import InputError, quoted
from viewer.base.values import choose
from viewer.scene.controls import STANDARD_INPUTS
from viewer.scene.settings import Declaration, declarations

_WINDOW_KEYS = (*"PRGCTHWASD", "CTRL+S", "CTRL+D", "CTRL+W")
_KEY_NAME = re.compile(r"(CTRL\+)?[A-Z]|[04-9]|DELETE|BACKSPACE|ENTER|SHIFT")
_RATES = (1, 10_000)  # ticks a second


class Declarer(Protocol):
    """A scene, or its class."""

    @property
    def Settings(self) -> type[Any]: ...  # noqa: N802 - it is a class
    @property
    def count_setting(self) -> str | None: ...
    @property
    def keys(self) -> Mapping[str, str]: ...


def count_declaration(scene: Declarer) -> Declaration | None:
    declared = declarations(scene.Settings).get(str(scene.count_setting))
    return declared if declared and declared.kind in ("integer", "number") else None


def check_held(scene: Declarer, held: frozenset[str]) -> None:
    """Refuse the name of an input that this scene does not have."""
    if unusual := held.difference(STANDARD_INPUTS):
        known = (*STANDARD_INPUTS, *scene.keys.values())
        for name in unusual.difference(known):
            choose(name, known, "input")


def checked_keys(owner: str, keys: object) -> dict[str, str]:
    """The keys in capitals, as the window names them."""
    if not (isinstance(keys, Mapping) and all(map(_are_two_texts, keys.items()))):
        raise InputError(f'{owner}.keys takes a dict of text. Write keys = {{"B": "boost"}}.')
    capitals = {key.upper(): held for key, held in keys.items()}
    for key in capitals:
        if not _KEY_NAME.fullmatch(key) or key in _WINDOW_KEYS:
            raise InputError(
                f"{owner}.keys names {quoted(key)}, which is not a spare key. "
                'Map a letter that the window does not use to a name, as in {"B": "boost"}.'
            )
    return capitals


def check_hints(owner: str, hints: object) -> None:
    if not (isinstance(hints, tuple | list) and all(map(_are_two_texts, hints))):
        raise InputError(f'{owner}.hints takes pairs of text. Write hints = [("Space", "jump")].')


def check_rate(owner: str, rate: Any) -> None:
    if not (isinstance(rate, numbers.Real) and _RATES[0] <= float(rate) <= _RATES[1]):
        raise InputError(f"{owner}.rate is {quoted(rate)}. It takes 1 to 10,000 ticks a second.")


def check_count_setting(owner: str, scene: Declarer) -> None:
    if scene.count_setting is not None and not count_declaration(scene):
        raise InputError(
            f"{owner}.count_setting is {quoted(scene.count_setting)}, which names no setting that "
            "takes a number. Declare one in its Settings, with viewer.setting."
        )


def _are_two_texts(pair: object) -> bool:
    return isinstance(pair, tuple | list) and [isinstance(each, str) for each in pair] == [True] * 2
