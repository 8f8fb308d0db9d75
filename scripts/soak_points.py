"""Damaged copies of a file of points, each of which must give a scene or a short error, soon."""

import random
import re
import struct
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import viewer
from viewer.base.errors import KinetoscopeError
from viewer.pointsets.summary import summarise
from viewer.scene.scene import simulation_of

_SLOW = 5.0  # seconds of this thread's work
_LONGEST_MESSAGE = 400  # characters, besides the path
_WORDS = (b"-1", b"0", b"nan", b"inf", b"1e308", b"1e-320", b"4294967296", b"9" * 30, b"(" * 999)
_FIELDS = [struct.pack("<i", n) for n in (-1, 0, 2**31 - 1)]
_FIELDS += [struct.pack("<d", x) for x in (float("nan"), float("inf"), 1e308, 1e-320)]


def damaged(whole: bytes, chance: random.Random) -> bytes:
    """Half of the damage is to the first bytes, where the counts are."""
    data, lines = bytearray(whole), whole.splitlines(keepends=True)
    reach = chance.choice([min(len(data), 400), len(data)])
    place, line = chance.randrange(reach), chance.randrange(len(lines) * reach // len(data) or 1)
    match chance.randrange(7):
        case 0:
            del data[place:]
        case 1:
            del data[place : place + chance.randrange(1, 30)]
        case 2:
            for _ in range(3):
                data[chance.randrange(reach)] = chance.choice(
                    [*b"09-.e\n ,", chance.randrange(256)]
                )
        case 3:
            field = chance.choice(_FIELDS)
            data[place : place + len(field)] = field
        case 4 if number := re.compile(rb"[\d.]+").search(whole, place):
            data[number.start() : number.end()] = chance.choice(_WORDS)
        case 5:
            lines[line] *= chance.choice([0, 2, 50])
            return b"".join(lines)
        case _:
            lines.insert(chance.randrange(len(lines)), lines.pop(line))
            return b"".join(lines)
    return bytes(data)


def _outcome(path: Path) -> str:
    began = time.thread_time()
    try:
        for points in viewer.load_points(path)[:4]:
            assert all(len(each) == len(points) for each in points.attributes.values())
            summarise(points)
        simulation = simulation_of(scene := viewer.points(path))
        scene.draw(simulation.state, simulation.camera((0, 0, 640, 360), 1).blank_picture())
        outcome = "read"
    except KinetoscopeError as error:
        message = str(error).removeprefix(f"{path}: ")
        is_plain = message != str(error) and len(message) < _LONGEST_MESSAGE
        outcome = "refused" if is_plain else f"a poor message: {message}"
    except Exception as error:
        outcome = repr(error)
    return outcome if time.thread_time() < began + _SLOW else "slow"


def soak_file(path: Path, copies: int, seed: int) -> Counter[str]:
    """How many copies were read, how many refused, and any other outcome with its copy's number."""
    whole, outcomes = path.read_bytes(), Counter[str]()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", UserWarning)
        for number in range(seed, seed + copies):
            (copy := Path(folder, path.name)).write_bytes(damaged(whole, random.Random(number)))
            outcome = _outcome(copy)
            outcomes[outcome if outcome in ("read", "refused") else f"{number}: {outcome}"] += 1
    return outcomes
