"""The keys that step a setting: + and − for the count, and a letter for a switch or a choice."""

import math
from contextlib import suppress

from viewer.base.errors import InputError, KinetoscopeError, MachineError
from viewer.scene.settings import Declaration
from viewer.window.workspace.tile import Tile

_LONGEST_TICK = 1.5  # seconds; + stops here, as − would wait for a tick before it could help


def step_count(tile: Tile, direction: int) -> None:
    scene = tile.scene
    declared, count = tile.source.offered_count, tile.playback.simulation.count()
    if declared is None or count is None:
        raise InputError(f"{scene.name} has no count to change.")
    wanted = int(count * 2.0**direction) if scene.count_doubles else count + direction
    wanted = int(max(declared.low or 0, min(wanted, declared.high or math.inf)))
    if wanted == count:
        raise InputError(f"{declared.name} takes {declared.allowed}.")
    if wanted > count > 0 and tile.usual_cost * wanted / count > _LONGEST_TICK:
        raise MachineError(f"This machine is too slow for {wanted:,} {declared.name}.")
    tile.playback.change({declared.name: wanted})


def step_choice(tile: Tile, name: str, values: tuple[object, ...]) -> str:
    """Go on to the next of `values`, or of all that the setting takes, and say which that is."""
    declared = tile.offered[name]
    values = values or declared.choices or (False, True)
    # By content, as a saved run's level has lost its name.
    current, parsed = getattr(tile.scene.settings, name), _parsed(declared, values)
    place = parsed.index(current) if current in parsed else len(values)
    *earlier, last = values[place + 1 :] + values[:place] or values
    # A refused choice is passed over, or the key could never get beyond it.
    for value in earlier:
        with suppress(KinetoscopeError):
            tile.playback.change({name: value})
            break
    else:
        value = last
        tile.playback.change({name: value})
    state = ("on" if value else "off") if declared.kind == "switch" else declared.show(value)
    return f"{name.replace('_', ' ').capitalize()}: {state}"


def _parsed(declared: Declaration, values: tuple[object, ...]) -> list[object]:
    """The checked form of each value. One that the setting does not take equals nothing."""
    parsed: list[object] = [object()] * len(values)
    for index, value in enumerate(values):
        with suppress(InputError):
            parsed[index] = declared.parse(value)
    return parsed
