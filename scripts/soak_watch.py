"""Watches of random updates, ended at random moments, which must leave nothing behind."""

import gc
import threading
import time
from typing import Any

import numpy as np
import psutil

import viewer
from scripts.soak_window import steady_growth
from viewer.base.errors import InputError

_KINDS = ("f2", "f4", ">f8", "g", "i1", "u8", "?", "U3", "S2", "O", "M8[s]")
_COLOURS = ("a", "b", "rgb", "z", "type")
_LOOKS = ("soft", "glow", "solid")
_MEMORY = 20  # megabytes of recent frames, which are soon full
_SAMPLES = 30


def _values(chance: np.random.Generator, shape: tuple[int, ...], kind: str) -> Any:
    values = chance.normal(size=shape) * 10.0 ** chance.choice([0, 0, 0, 2, 30, -30, 300])
    if chance.random() < 0.2:
        values[chance.random(shape) < chance.choice([0.1, 1])] = chance.choice([np.nan, np.inf, 0])
    is_spelled = kind[0] in "US" or kind == "M8[s]"
    with np.errstate(all="ignore"):
        return (chance.integers(0, 300, shape) if is_spelled else values).astype(kind)


def random_update(chance: np.random.Generator) -> tuple[Any, dict[str, Any]]:
    count = int(chance.choice([0, 1, 3, 500, 20_000]) * chance.uniform(1, 2))
    positions = _values(chance, (count, chance.choice([2, 3, 3])), chance.choice(_KINDS[:7]))
    attributes = {
        name: _values(chance, (count, *[3] * int(chance.random() < 0.2)), chance.choice(_KINDS))
        for name in ("a", "b", "rgb", "type")
        if chance.random() < 0.7
    }
    if chance.random() < 0.02:
        attributes["a"] = [1] * (count + 1)  # which is refused
    if chance.random() < 0.2:
        return dict(zip("xyz", positions.T, strict=False)), attributes
    return positions, attributes


def _watch(chance: np.random.Generator, seconds: float) -> list[float]:
    """The megabytes that the loop and its viewer hold between them, from time to time."""
    view = viewer.watch(
        colour=chance.choice(_COLOURS),
        look=chance.choice(_LOOKS),
        where=chance.choice(["", "", "a > 0"]),
        memory=_MEMORY,
        resolution=(480, 320),
    )
    (child,) = (own := psutil.Process()).children()
    began, sizes = time.monotonic(), list[float]()
    while (spent := time.monotonic() - began) < seconds:
        positions, attributes = random_update(chance)
        try:
            view.update(positions, **attributes)
        except InputError as error:
            assert "Give one for each" in str(error), error
        time.sleep(chance.choice([0, 0.01, 0.25], p=[0.5, 0.49, 0.01]))
        assert child.is_running(), "The viewer stopped"
        if len(sizes) < _SAMPLES * spent / seconds:
            sizes.append((own.memory_info().rss + child.memory_info().rss) / 1e6)
    if chance.random() < 0.3:
        child.kill()
    view.close()
    view.update(np.eye(3))
    return sizes


def _held() -> tuple[int, int, int]:
    """Descriptors, threads and processes."""
    time.sleep(0.3)  # for a watch's threads to see that it has ended
    gc.collect()
    return psutil.Process().num_fds(), threading.active_count(), len(psutil.Process().children())


def soak_watch(minutes: float, seed: int) -> None:
    """Half of the time goes on short watches, and half on one long one."""
    chance, deadline = np.random.default_rng(seed), time.monotonic() + 30 * minutes
    _watch(chance, 0)
    before, watches = _held(), 1
    while time.monotonic() < deadline:
        _watch(chance, chance.choice([0.01, 0.5, 2, 6]) * chance.random())
        watches += 1
    sizes = _watch(chance, 30 * minutes)
    thirds = ", ".join(f"{np.median(each):.0f}" for each in np.array_split(sizes, 3))
    print(f"{watches + 1} watches. Megabytes by thirds of the last: {thirds}")
    assert _held() == before, f"Descriptors, threads and processes went from {before} to {_held()}"
    assert steady_growth(sizes[_SAMPLES // 3 :]) < 2 * _MEMORY, "Memory did not level off"
