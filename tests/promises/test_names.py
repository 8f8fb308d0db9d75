"""The public surface against the list that has been released: every old call must still work."""

import dataclasses
import inspect
from pathlib import Path

import click
import pytest

import viewer
import viewer.chains
import viewer.requests
import viewer.vehicles
from viewer.cli import main, window
from viewer.scene.settings import declarations
from viewer.scenes.catalogue import SCENES, presets

LISTS = sorted(Path(__file__).with_name("names").glob("*.txt"))
PROMISED = [line for path in LISTS for line in path.read_text().splitlines()]


class Plain(viewer.Scene):
    def start(self):
        return {}


# Attributes that only an instance has.
INSTANCES = {viewer.Scene: Plain, viewer.Picture: lambda: viewer.Picture((0, 0, 1, 1), 0.01)}


def call_of(function):
    """Its parameters and their defaults, without annotations."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def python_names():
    for module in (viewer, viewer.chains, viewer.requests, viewer.vehicles):
        for name in module.__all__:
            thing, path = getattr(module, name), f"{module.__name__}.{name}"
            yield f"{path}{call_of(thing)}"
            members = dict(vars(thing)) if inspect.isclass(thing) else {}
            if dataclasses.is_dataclass(thing):
                members |= dict.fromkeys(field.name for field in dataclasses.fields(thing))
            if thing in INSTANCES:
                members |= dict.fromkeys(filter(str.isidentifier, vars(INSTANCES[thing]())))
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


def by_name(lines):
    """Each name with its parameters as text, which is empty for what is not called."""
    return {line.partition("(")[0]: line[len(line.partition("(")[0]) :] for line in lines}


def surface():
    return by_name([*python_names(), *command_names(), *scene_names()])


def parameters_in(call):
    return inspect.signature(eval(f"lambda {call[1:-1]}: None")).parameters


def takes_every_call(new, old):
    """Whether each call that parameters `old` took means the same to parameters `new`."""
    new, old = parameters_in(new), parameters_in(old)
    for place, (name, before) in enumerate(old.items()):
        if before.kind in (before.VAR_KEYWORD, before.VAR_POSITIONAL):
            if all(each.kind != before.kind for each in new.values()):
                return False
            continue
        if name not in new or (now := new[name]).kind not in (
            before.kind,
            before.POSITIONAL_OR_KEYWORD,
        ):
            return False
        moved = before.kind != before.KEYWORD_ONLY and list(new).index(name) != place
        if moved or before.default not in (before.empty, now.default):
            return False
    added = (each for name, each in new.items() if name not in old)
    return all(
        each.default is not each.empty or each.kind in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
        for each in added
    )


@pytest.mark.parametrize(
    ("new", "works"),
    [
        ("(a, b=1, *, c=2)", True),
        ("(a, b=1, *, c=2, d=3)", True),
        ("(a=0, b=1, c=2)", True),
        ("(a, b=1, *, c=2, d)", False),
        ("(a, d=0, b=1, *, c=2)", False),
        ("(a, *, b=1, c=2)", False),
        ("(a, /, b=1, *, c=2)", False),
        ("(x, b=1, *, c=2)", False),
        ("(a, b=1, *, c=3)", False),
        ("(a, b=1)", False),
    ],
)
def test_a_break_is_told_from_an_addition(new, works):
    assert takes_every_call(new, "(a, b=1, *, c=2)") == works


def test_every_promised_name_is_there_and_takes_its_old_calls():
    offered = surface()
    for line in PROMISED:  # a name has a line for each form in which it was released
        ((name, call),) = by_name([line]).items()
        assert name in offered, "users' programs would break"
        assert not call or takes_every_call(offered[name], call), f"{line} would break"


def test_nothing_is_public_by_accident():
    unlisted = surface().keys() - by_name(PROMISED).keys()
    assert sorted(name + surface()[name] for name in unlisted) == [], (
        "add these to a list in names/"
    )
