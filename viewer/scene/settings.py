"""A setting is declared once; the panel, `--set`, scene files and the manual all read that."""

import copy
import inspect
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import pydantic
from PIL import ImageColor

from viewer.base.documents import Count, Document, Number, Shelf, read_table
from viewer.base.errors import InputError, quoted
from viewer.base.files import note_input
from viewer.base.values import choose, fold

AUTO = "auto"  # how None is written in files and on the command line

Kind = Literal["switch", "integer", "number", "choice", "text", "colour", "document"]
_KINDS: dict[object, Kind] = {bool: "switch", int: "integer", float: "number", str: "text"}
_CHECKED_TYPES = {"switch": bool, "integer": Count, "number": Number, "text": str, "colour": str}


@dataclass(eq=False)
class Declaration:
    """One setting. As a class attribute it gives the instance's value, and keeps it read-only."""

    default: Any
    low: float | None = None
    high: float | None = None
    unit: str = ""
    help: str = ""
    restart: bool = False
    key: str | None = None
    stress: tuple[Any, ...] = ()
    drop: tuple[str, ...] = ()
    shelf: Shelf[Any] | None = None
    is_old_rule: bool = False
    offered: tuple[str, ...] = ()  # for text, the names that a scene's data gives it
    name: str = field(init=False)
    owner: type = field(init=False)

    def __set_name__(self, owner: type, name: str) -> None:
        self.owner, self.name = owner, name

    def __get__(self, settings: object, owner: type) -> Any:
        return self if settings is None else vars(settings)[self.name]

    def __set__(self, settings: object, value: object) -> None:
        raise AttributeError(f"Settings are read-only. Call scene.change({self.name}=...).")

    @cached_property
    def _types(self) -> tuple[Any, ...]:
        """The members of the annotation, or the default's type where there is none."""
        annotation = inspect.get_annotations(self.owner).get(self.name, type(self.default))
        if isinstance(annotation, str):  # the owner's module postpones its annotations
            module = sys.modules.get(self.owner.__module__)
            annotation = eval(annotation, {"Literal": Literal, **getattr(module, "__dict__", {})})
        is_union = get_origin(annotation) in (Union, UnionType)
        members = get_args(annotation) if is_union else (annotation,)
        return tuple(sorted(members, key=lambda member: member is NoneType))

    @property
    def optional(self) -> bool:
        """Whether it may be None, which leaves the value to the scene."""
        return NoneType in self._types

    @cached_property
    def kind(self) -> Kind:
        if self.shelf:
            return "document"
        if get_origin(self._types[0]) is Literal:
            return "choice"
        if self._types[0] not in _KINDS:
            raise InputError(f"Annotate setting {self.name} as bool, int, float, str or a Literal.")
        return "colour" if self.unit == "colour" else _KINDS[self._types[0]]

    @property
    def choices(self) -> tuple[str, ...]:
        """The names to pick from; empty where the value is typed."""
        names = self.offered or (self.shelf.names if self.shelf else get_args(self._types[0]))
        return (AUTO, *names) if names and self.optional else names

    @property
    def allowed(self) -> str:
        """What it accepts, in words."""
        if self.choices:
            return ", ".join(self.choices) + (", or a file" if self.shelf else "")
        if self.kind not in ("integer", "number"):
            return {"switch": "true, false", "colour": "#rrggbb or a name"}.get(self.kind, "text")
        low, high = self.show(self.low), self.show(self.high)
        span = {
            (True, True): f"{low} to {high}",
            (True, False): f"{low} or more",
            (False, True): f"{high} or less",
            (False, False): "any number",
        }[self.low is not None, self.high is not None]
        return f"{span} {self.unit}".strip() + (f", or {AUTO}" if self.optional else "")

    @cached_property
    def _checker(self) -> pydantic.TypeAdapter[Any]:
        bounds = pydantic.Field(ge=self.low, le=self.high)
        bounded: Any = Annotated[_CHECKED_TYPES[self.kind], bounds]
        return pydantic.TypeAdapter(bounded)

    def parse(self, value: object, folder: Path = Path()) -> Any:
        """The checked value of what was typed, stored or passed. Paths start from `folder`."""
        if self.optional and (value is None or (isinstance(value, str) and fold(value) == AUTO)):
            return None
        if self.shelf:
            return self.shelf.open(value, folder)
        if self.kind == "choice":
            return choose(value, self.choices, self.name)
        try:
            checked = self._checker.validate_python(value)
            if self.kind == "colour":
                return "#" + bytes(ImageColor.getrgb(checked.strip())[:3]).hex()
        except ValueError:
            whole = "a whole number, " if self.kind == "integer" else ""
            raise InputError(
                f"{self.name} cannot be {quoted(value)}. It takes {whole}{self.allowed}."
            ) from None
        if self.drop and self.kind == "text" and checked:
            note_input(folder / checked)
        return checked

    def narrowed(self, high: float | None, offered: Sequence[str]) -> "Declaration":
        """With a lower top to its range, or with names to pick from."""
        if high is None and not offered:
            return self
        narrow = replace(self, high=self.high if high is None else high, offered=tuple(offered))
        narrow.owner, narrow.name = self.owner, self.name
        return narrow

    def takes(self, dropped: Path) -> bool:
        """Whether a file is for this setting. A scene file never is, though it is TOML too."""
        is_its_kind = dropped.suffix.lower() in map(str.lower, self.drop)
        return is_its_kind and not (self.shelf and "scene" in read_table(dropped))

    @staticmethod
    def store(value: Any) -> Any:
        """A value as TOML holds it, which `parse` reads back exactly."""
        if isinstance(value, Document):
            return value.table
        return AUTO if value is None else value

    @staticmethod
    def show(value: Any) -> str:
        """A value as a person would type it."""
        if isinstance(value, Document):
            return value.name
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, int | float):
            return f"{value:,}" if isinstance(value, int) else f"{value:g}"
        return AUTO if value is None else str(value)


def setting(
    default: Any,
    *,
    low: float | None = None,
    high: float | None = None,
    unit: str = "",
    help: str = "",  # noqa: A002 - the name that argparse and click have taught
    restart: bool = False,
    key: str | None = None,
    stress: Sequence[Any] = (),
    drop: Sequence[str] = (),
) -> Any:
    """Declare a setting in a scene's `Settings` class.

    Its annotation gives the type: bool, int, float, str or a Literal of names, with `| None` to
    allow "auto". A str whose unit is "colour" takes a colour. `restart` says that a change starts
    the scene again. `key` is a letter that flips a bool or steps through a Literal in the window.
    `stress` lists the values that a stress test measures in turn. `drop` lists suffixes, such as
    ".png": dropping such a file on the window sets the setting to its path.
    """
    return Declaration(default, low, high, unit, help, restart, key, tuple(stress), tuple(drop))


def document_setting(
    default: str | None,
    shelf: Shelf[Any],
    *,
    help: str,  # noqa: A002
    key: str | None = None,
    restart: bool = True,
    drop: Sequence[str] = (),
) -> Any:
    """Declare a setting whose value is a Document, such as a vehicle."""
    return Declaration(default, help=help, restart=restart, key=key, drop=(*drop,), shelf=shelf)


def old_rule(help: str) -> Any:  # noqa: A002
    """Declare a switch that a migration turns on, so that an older run plays as it did.

    Being a setting, it is kept when that run is saved again. It is not offered to the user.
    """
    return Declaration(False, help=help, restart=True, is_old_rule=True)


def declarations(settings_class: type) -> dict[str, Declaration]:
    """A class's settings by name, those that it inherits first."""
    members = (
        member for base in reversed(settings_class.__mro__) for member in vars(base).values()
    )
    return {member.name: member for member in members if isinstance(member, Declaration)}


def parse_settings(
    settings_class: type, values: Mapping[str, object], folder: Path = Path()
) -> dict[str, Any]:
    """Checked values under their declared names."""
    declared = declarations(settings_class)
    named = {choose(name, declared, "setting"): value for name, value in values.items()}
    return {name: declared[name].parse(value, folder) for name, value in named.items()}


def make_settings(settings_class: type, values: Mapping[str, object]) -> Any:
    """An instance that holds `values`, and defaults for the rest."""
    defaults = {name: each.default for name, each in declarations(settings_class).items()}
    given = parse_settings(settings_class, values)
    missing = {name: default for name, default in defaults.items() if name not in given}
    return with_values(
        object.__new__(settings_class), parse_settings(settings_class, missing) | given
    )


def with_values(settings: Any, checked: Mapping[str, object]) -> Any:
    """A copy of `settings` with some values, already checked, replaced."""
    changed = copy.copy(settings)
    vars(changed).update(checked)
    return changed


def values_of(settings: Any) -> dict[str, Any]:
    """Every value of `settings`, in the order of declaration."""
    return {name: getattr(settings, name) for name in declarations(type(settings))}


def needs_restart(settings: Any, checked: Mapping[str, object]) -> bool:
    """Whether giving `settings` these values starts the scene again."""
    declared, current = declarations(type(settings)), values_of(settings)
    return any(declared[name].restart and value != current[name] for name, value in checked.items())
