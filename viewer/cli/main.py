"""The entry point: picks a subcommand, and turns failures into messages and exit statuses.

Command modules import their heavy dependencies when they run, which keeps `--help` instant.
"""

import gc
import importlib
import io
import os
import sys
import warnings
from contextlib import suppress
from typing import Any, NoReturn

import click

from viewer.base import background, interrupts
from viewer.base.errors import KinetoscopeError, authors_calls, describe, printable
from viewer.base.files import recording_inputs
from viewer.cli import window

_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # at Python's 700, collecting takes a fifth of the start
INTERRUPTED = 130  # the shell's exit status for Ctrl+C

_MODULES = {
    "list": "listing",
    "render": "render",
    "stress": "stress",
    "sweep": "sweep",
    "plan": "plan",
    "stability": "stability",
}


class _Commands(click.Group):
    """A group in which anything that is not a command's name opens the window."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return importlib.import_module(f"viewer.cli.{_MODULES[cmd_name.lower()]}").command

    def make_context(
        self, info_name: str | None, args: list[str], *more: Any, **extra: Any
    ) -> click.Context:
        if args and args[0].lower() in (*_MODULES, "--version", "--help", "-h"):
            return super().make_context(info_name, args, *more, **extra)
        return window.command.make_context(info_name, args, *more, **extra)

    def invoke(self, ctx: click.Context) -> Any:
        if ctx.command is window.command:
            return ctx.command.invoke(ctx)
        with recording_inputs():
            return super().invoke(ctx)

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage(ctx.command_path, "[SOURCE] [FILE]... [OPTIONS]")
        formatter.write_usage(ctx.command_path, "COMMAND [OPTIONS]", prefix="       ")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in window.command.params if isinstance(each, click.Option)]
        with formatter.section("Options"):
            rows = (each.get_help_record(ctx) for each in (*options, *self.get_params(ctx)))
            formatter.write_dl([row for row in rows if row])
        self.format_commands(ctx, formatter)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kinetoscope")
def commands() -> None:
    """Watch, steer and measure particles, towed trailers and jointed limbs.

    With no command it opens a window on SOURCE: a scene, a preset, a saved run or a level (.toml),
    a scene of your own (.py), a robot (.urdf) or a file of points. Several of those are frames.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows pipe has no code for some symbols
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {printable(str(message))}\n"
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    interrupts.take_over(_end_at_once)
    background.end_process(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Carry out one command line and return its exit status."""
    try:
        status = commands.main(arguments, "kinetoscope", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt) as error:
        if isinstance(error.__cause__, EOFError):  # which click takes for Ctrl+D at a prompt
            return _fail(f"Error: {describe(error.__cause__)}", 1)
        return _fail("Interrupted.", INTERRUPTED)
    except MemoryError:
        return _fail("Error: Memory ran out. Use a lower count or a smaller size.", 1)
    except KinetoscopeError as error:
        return _fail(f"Error: {describe(error)}", error.exit_status)
    except Exception as error:
        if authors_calls(error):
            return _fail(f"Error: {describe(error)}", 1)
        if not isinstance(error, OSError):
            raise
        # Standard output may be what failed, and Python would try it again on the way out.
        with suppress(OSError, ValueError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _fail(f"Error: {error}. Check the disk, and where the output goes.", 1)
    return status or 0


def _end_at_once() -> NoReturn:
    with suppress(OSError):
        os.write(2, b"\nInterrupted.\n")  # sys.stderr may be halfway through a write
    os._exit(INTERRUPTED)


def _fail(message: str, status: int) -> int:
    with suppress(OSError):
        click.echo(printable(message), err=True)
    return status
