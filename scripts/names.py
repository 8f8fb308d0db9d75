"""Rewrites the list of public names, tests/promises/names.txt, from the program as it is."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

import viewer
import viewer.chains
import viewer.requests
import viewer.vehicles
from viewer.cli import main, window
from viewer.scene.settings import declarations
from viewer.scenes.catalogue import SCENES, presets

LIST = Path(__file__).parents[1] / "tests" / "promises" / "names.txt"

# Some attributes exist only on an instance.
_INSTANCES: dict[object, Callable[[], object]] = {
    viewer.Scene: lambda: type("Empty", (viewer.Scene,), {"start": lambda self: {}})(),
    viewer.Picture: lambda: viewer.Picture((0, 0, 1, 1), 0.01),
}


def public_names() -> list[str]:
    """A line for each Python name with its parameters, each flag, each preset and each setting."""
    return sorted({*_python_names(), *_command_names(), *_scene_names()})


def _parameters(function: Callable[..., Any]) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return str(bare).replace(type(Path()).__name__, "Path")  # the same on every system


def _python_names() -> Iterator[str]:
    for module in (viewer, viewer.chains, viewer.requests, viewer.vehicles):
        for name in vars(module)["__all__"]:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            yield f"{path}{_parameters(thing)}"
            members = dict(vars(thing)) if inspect.isclass(thing) else {}
            if dataclasses.is_dataclass(thing):
                members |= dict.fromkeys(field.name for field in dataclasses.fields(thing))
            if thing in _INSTANCES:
                members |= dict.fromkeys(vars(_INSTANCES[thing]()))
            for member, value in members.items():
                if not member.startswith("_"):
                    call = _parameters(value) if inspect.isfunction(value) else ""
                    yield f"{path}.{member}{call}"


def _command_names() -> Iterator[str]:
    context = click.Context(main.commands)
    names = main.commands.list_commands(context)
    commands = {name: main.commands.get_command(context, name) for name in names}
    for name, command in ({"[window]": window.command} | commands).items():
        assert command
        yield from (f"kinetoscope {name} {flag}" for each in command.params for flag in each.opts)


def _scene_names() -> Iterator[str]:
    yield from (f"preset {name}" for name in presets())
    for name, scene_class in SCENES.items():
        for each in declarations(scene_class.Settings).values():
            yield f"scene {name} {each.name}"
            yield from (f"scene {name} {each.name}={choice}" for choice in each.choices)


if __name__ == "__main__":
    LIST.write_text("".join(f"{line}\n" for line in public_names()), encoding="utf-8")
