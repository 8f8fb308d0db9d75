"""Damaged sites, paths, levels and vehicles, each of which must give figures or a short error."""

import io
import random
import re
import tempfile
import time
import warnings
from collections import Counter
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from scripts.soak_points import damaged
from viewer.cli.main import run

_SLOW = 10.0  # seconds of this thread's work
_LONGEST_MESSAGE = 500  # characters
_NUMBERS = b"0 -1 1e-9 0.001 0.06 290 1e4 9e7 -9e7 1e30 1e300".split()

# The command that reads a file in each role. `straight.csv` is a path of 9 m.
COMMANDS = {
    "site": "sweep car --path straight.csv --site {} --margin 0.2",
    "path": "sweep caravan --path {}",
    "route": "sweep --route {}",
    "vehicle": "sweep {} --turn 45 --radius 15",
}


def _renumbered(whole: bytes, chance: random.Random) -> bytes:
    """Still well formed, so that it gets past the reader to the geometry."""
    pieces = re.split(rb"(?<![\w.-])(-?\d+\.\d+|(?<=[ \[,;])-?\d+(?=[ \],;]))", whole)
    for _ in range(chance.choice((1, 1, 3))):
        pieces[chance.randrange(1, len(pieces), 2)] = chance.choice([*_NUMBERS, *pieces[1:9:2]])
    return b"".join(pieces)


def _outcome(command: str) -> str:
    began, complaint = time.thread_time(), io.StringIO()
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(complaint):
            status = run(command.split())
    except Exception as error:
        return repr(error)
    if time.thread_time() > began + _SLOW:
        return "slow"
    message = complaint.getvalue()
    if status == 2 and message.count("\n") == 1 and len(message) < _LONGEST_MESSAGE:
        return "refused"
    return f"a poor message: {message}" if status or message else "read"


def soak_sweep(role: str, path: Path, copies: int, seed: int) -> Counter[str]:
    """How many copies were read, how many refused, and any other outcome with its copy's number."""
    whole, outcomes = path.read_bytes(), Counter[str]()
    # Most of a DXF is tables that no obstacle depends on, so half of the copies keep those whole.
    entities = max(whole.find(b"BLOCKS"), 0)
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        warnings.catch_warnings(action="error"),
    ):
        Path("straight.csv").write_text("0,0\n9,0\n")
        for number in range(seed, seed + copies):
            kept, damage = entities * (number % 2), damaged if number % 4 < 2 else _renumbered
            Path(path.name).write_bytes(whole[:kept] + damage(whole[kept:], random.Random(number)))
            outcome = _outcome(COMMANDS[role].format(path.name))
            outcomes[outcome if outcome in ("read", "refused") else f"{number}: {outcome}"] += 1
    return outcomes
