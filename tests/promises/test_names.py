"""The public surface, a line to a name, against the list that has been released."""

import dataclasses
import inspect
from pathlib import Path

import click

import viewer
import viewer.chains
import viewer.vehicles
from viewer.cli import main, window
from viewer.core.settings import declarations
from viewer.scenes.catalogue import SCENES, presets


def call_of(function):
    """Its parameters and their defaults, without annotations."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def python_names():
    for module in (viewer, viewer.chains, viewer.vehicles):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            yield f"{path}{call_of(thing)}"
            members = dict(vars(thing)) if inspect.isclass(thing) else {}
            if dataclasses.is_dataclass(thing):
                members |= dict.fromkeys(field.name for field in dataclasses.fields(thing))
            for member, value in members.items():
                if not member.startswith("_"):
                    yield f"{path}.{member}{call_of(value) if inspect.isfunction(value) else ''}"


def command_names():
    context = click.Context(main.commands)
    commands = {
        name: main.commands.get_command(context, name)
        for name in main.commands.list_commands(context)
    }
    for name, command in ({"[window]": window.command} | commands).items():
        yield from (f"kinetoscope {name} {flag}" for each in command.params for flag in each.opts)


def scene_names():
    yield from (f"preset {name}" for name in presets())
    for name, scene_class in SCENES.items():
        for each in declarations(scene_class.Settings).values():
            yield f"scene {name} {each.name}"
            yield from (f"scene {name} {each.name}={choice}" for choice in each.choices)


def surface():
    return sorted([*python_names(), *command_names(), *scene_names()])


def test_the_public_names_are_those_that_were_promised():
    promised = Path(__file__).with_name("names.txt").read_text().splitlines()
    assert set(promised) - set(surface()) == set(), "users' programs would break"
    assert set(surface()) - set(promised) == set(), "add these to names.txt, or make them private"
