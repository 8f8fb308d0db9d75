"""Long seeded runs under random input. Run from the checkout:

xvfb-run -a python -m scripts.soak window [--events 20000]
python -m scripts.soak scenes [--minutes 60]
xvfb-run -a python -m scripts.soak watch [--minutes 10]
python -m scripts.soak points FILE... [--copies 1000]
python -m scripts.soak sweep site|path|route|vehicle FILE [--copies 1000]
"""

from pathlib import Path

import click

from scripts.soak_points import soak_file
from scripts.soak_scenes import soak_scenes
from scripts.soak_sweep import COMMANDS, soak_sweep
from scripts.soak_watch import soak_watch
from scripts.soak_window import soak_window

seed_option = click.option("--seed", default=0)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--events", default=20_000)
@seed_option
def window(events: int, seed: int) -> None:
    """Random keys, clicks, resizes, settings and rewinds in a real window."""
    soak_window(events, seed)


@main.command()
@click.option("--minutes", default=60.0, help="Of simulated time in each scene.")
@seed_option
def scenes(minutes: float, seed: int) -> None:
    """Every scene's invariants, under each of its rules."""
    soak_scenes(minutes, seed)


@main.command()
@click.option("--minutes", default=10.0)
@seed_option
def watch(minutes: float, seed: int) -> None:
    """Random updates of a watched loop, in real windows that are closed at any moment."""
    soak_watch(minutes, seed)


@main.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--copies", default=1000, help="Of each file.")
@seed_option
def points(paths: tuple[Path, ...], copies: int, seed: int) -> None:
    """Damaged copies of some files of points."""
    faults: set[str] = set()
    for path in paths:
        outcomes = soak_file(path, copies, seed)
        print(path.name, dict(outcomes), flush=True)
        faults |= outcomes.keys() - {"read", "refused"}
    if faults:
        raise click.ClickException(f"{len(faults)} copies gave neither points nor a short error.")


@main.command()
@click.argument("role", type=click.Choice(list(COMMANDS)))
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--copies", default=1000)
@seed_option
def sweep(role: str, path: Path, copies: int, seed: int) -> None:
    """Damaged copies of a file that `kinetoscope sweep` reads."""
    print(dict(outcomes := soak_sweep(role, path, copies, seed)))
    if faults := outcomes.keys() - {"read", "refused"}:
        raise click.ClickException(f"{len(faults)} copies gave neither figures nor a short error.")


if __name__ == "__main__":
    main()
