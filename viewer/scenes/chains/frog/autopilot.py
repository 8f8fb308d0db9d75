"""The pointer that moves the frog while the scene plays itself."""

from typing import NamedTuple

import numpy as np

from viewer.scene.controls import Controls
from viewer.scene.scene import State
from viewer.scenes.chains.frog.anatomy import FEET

_LEFT_HIND, _RIGHT_HIND, _LEFT_FORE, _RIGHT_FORE = FEET.tolist()
_APPROACH = 36  # ticks to go to a foot


class _Turn(NamedTuple):
    """Go to a foot, press, and lead it by way of some places. With none, it is a click."""

    foot: int
    ticks: int
    places: tuple[tuple[float, float], ...] = ()
    then: tuple[str, ...] = ()  # what is held on the way to the foot


_SCRIPT = (
    _Turn(_RIGHT_FORE, 170, ((430, 300), (560, 260), (570, 190)), ("action",)),
    _Turn(_LEFT_HIND, 260, ((200, 260), (30, 290), (-40, 190), (40, 90), (200, 70))),
    _Turn(_LEFT_HIND, 3),
    _Turn(_RIGHT_FORE, 110, ((330, 330), (350, 330))),
    _Turn(_RIGHT_HIND, 3),
    _Turn(_LEFT_FORE, 280, ((250, 370), (120, 330), (300, 380), (450, 300), (420, 330))),
)
_ENDS = np.cumsum([_APPROACH + turn.ticks for turn in _SCRIPT])


def controls_at(tick: int, state: State) -> Controls:
    tick %= _ENDS[-1]
    index = int(np.searchsorted(_ENDS, tick, "right"))
    turn, pointer = _SCRIPT[index], state["pointer"]
    if (pressing := tick - _ENDS[index] + turn.ticks) < 0:
        way = state["joints"][turn.foot] - pointer
        return Controls(pointer=pointer + way * min(3 / -pressing, 1), held=turn.then)
    if turn.places:
        share = pressing / turn.ticks * (len(turn.places) - 1)
        lure = [np.interp(share, range(len(axis)), axis) for axis in np.transpose(turn.places)]
        pointer = pointer + 0.06 * min(pressing / 30, 1) * (lure - pointer)
    return Controls(pointer=pointer, held={"press"})
