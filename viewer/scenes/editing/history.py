"""Undo and redo. A step is the one stretch of the level's text that changed, so it is small."""

import json

import numpy as np

MOST_STEPS = 1000
_MOST_CHARACTERS = 16_000_000  # of all the steps but the last


def recorded(steps: str, before: str, after: str) -> str:
    """`steps`, one to a line, with another that leads from `after` back to `before`."""
    old, new = (np.frombuffer(text.encode(), np.uint8) for text in (before, after))
    start = _shared(old, new)
    tail = _shared(old[start:][::-1], new[start:][::-1])
    lines = steps[-_MOST_CHARACTERS:].splitlines()[len(steps) > _MOST_CHARACTERS :]
    step = json.dumps([start, tail, before[start : len(before) - tail]])
    return "\n".join([*lines[1 - MOST_STEPS :], step])


def retraced(steps: str, text: str) -> tuple[str, str]:
    """The other steps, and `text` as it was before the last one."""
    others, _, last = steps.rpartition("\n")
    start, tail, stretch = json.loads(last)
    return others, text[:start] + stretch + text[len(text) - tail :]


def _shared(first: np.ndarray, second: np.ndarray) -> int:
    """How many bytes both begin with."""
    count = min(len(first), len(second))
    return int(np.append(first[:count] != second[:count], True).argmax())
