"""What the commands that write several files have in common."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import click

from viewer.base.errors import InputError, printable
from viewer.base.files import claim_output, write_text


def check_outputs(outputs: Iterable[str | None]) -> None:
    """Refuse, before any work, an output that cannot be written or that another output names.

    One that turns out to be an input is refused as soon as that input is read.
    """
    taken = set()
    for name in outputs:
        if name is not None and name != "-":
            claim_output(Path(name))
            if os.path.realpath(name) in taken:
                raise InputError(f"{name} is named twice. Give each output a name of its own.")
            taken.add(os.path.realpath(name))


def report(lines: Iterable[str | None], figures: Mapping[str, object], to: str | None) -> None:
    """Print `lines`, and write `figures` as JSON. If `to` is "-", print only the JSON."""
    as_json = json.dumps(figures, indent=2)
    click.echo(as_json if to == "-" else printable("\n".join(filter(None, lines))))
    if to is not None and to != "-":
        write_text(Path(to), as_json + "\n")
