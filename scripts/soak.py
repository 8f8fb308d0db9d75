"""Long seeded runs under random input. Run from the checkout:

xvfb-run -a python -m scripts.soak window [--events 20000]
python -m scripts.soak scenes [--minutes 60]
"""

import click

from scripts.soak_scenes import soak_scenes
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


if __name__ == "__main__":
    main()
