"""The one guard on what a frame may cost. It sees only frames, so no setting can get round it."""

import math
from collections import deque
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.frame import Frame
from viewer.draw.sampling import one_in, thinned
from viewer.gl.costs import Costs
from viewer.gl.estimates import overhead_of, weigh, weigh_labels

LONGEST_FRAME = 0.15  # seconds of drawing; an estimate may be ten times too low before keys suffer

_TOLERANCE = 2  # frames within this factor of the longest are left as they are
_ALLOWANCES = (LONGEST_FRAME / 100, 3 * LONGEST_FRAME)
_STEADY = 1.4  # a stride changes in steps of this factor, so the same things stay in the picture
_SIXTEEN_BITS = 3  # times the cost of eight
_TIMED_SPRITES = 0.002  # seconds; the card's timer says little about less
_SLOWNESSES = (0.02, 20.0)


@dataclass(frozen=True)
class Fitted:
    frame: Frame
    share: float = 1.0  # of the layer that has lost the most
    seconds: float = 0.0  # estimated
    sprites: float = 0.0  # of those, what its sprites would take at a slowness of 1


class Governor:
    """It estimates a frame before it is drawn, and learns from how long it then took."""

    def __init__(self, costs: Costs) -> None:
        self._costs = costs
        self.allowance = LONGEST_FRAME  # estimated seconds that really take about the longest frame
        self._last = 0.0  # seconds that the frame before took
        self._slownesses: deque[float] = deque(maxlen=15)

    def fit(self, frame: Frame, tiles: int = 1) -> Fitted:
        """`frame` itself if there is time for it, as one of so many `tiles`, or else less of it."""
        fitted = self._fit(frame, self.allowance / tiles)
        if frame.readouts:  # a plot can be of any length
            readouts = self._fit(frame.readouts, LONGEST_FRAME / tiles)
            if readouts.share < 1:
                frame = replace(fitted.frame, readouts=readouts.frame)
                return replace(fitted, frame=frame, share=min(fitted.share, readouts.share))
        return fitted

    def _fit(self, frame: Frame, allowance: float) -> Fitted:
        # Layers cost time even when they are empty, so of too many, some must go altogether.
        overhead = sum(overhead_of(layer, frame.camera, self._costs) for layer in frame.layers)
        skip = _stride(overhead / max(allowance, LONGEST_FRAME / 2))
        layers = frame.layers if skip == 1 else one_in(skip, frame.layers)
        weights = [weigh(layer, frame.camera, self._costs) for layer in layers]
        needs = np.array(
            [*(each.seconds for each in weights), weigh_labels(frame.labels, frame.camera)]
        )
        needs[:-1] *= _SIXTEEN_BITS if frame.is_faint else 1
        *strides, label_stride = map(_stride, needs / _ceiling(needs, allowance))
        seconds = float(np.sum(needs / [*strides, label_stride]))
        if (most := skip * max([*strides, label_stride])) == 1:
            sprites = sum(each.sprites for each in weights) / self._costs.slowness
            return Fitted(frame, 1.0, seconds, sprites)
        layers = tuple(map(thinned, layers, strides))
        lighter = replace(frame, layers=layers, labels=frame.labels[::label_stride])
        return Fitted(lighter, 1 / most, seconds)

    def learn(self, estimated: float, measured: float, *, was_thinned: bool) -> None:
        """Correct the allowance from a frame of all tiles, which `was_thinned` to fit the last."""
        lately, self._last = min(measured, self._last), measured  # one may have built a shader
        if lately > _TOLERANCE * LONGEST_FRAME:
            self.allowance = min(self.allowance, estimated * LONGEST_FRAME / lately)
            self._last = 0.0
        elif was_thinned and measured < LONGEST_FRAME / _TOLERANCE:
            self.allowance *= _STEADY
        self.allowance = max(_ALLOWANCES[0], min(self.allowance, _ALLOWANCES[1]))

    def learn_from_card(self, fitted: Fitted, measured: float) -> None:
        """Correct the cost of sprites from the card's timer, which also guides `draw=auto`."""
        sprites = fitted.sprites * self._costs.slowness
        if fitted.sprites > _TIMED_SPRITES and sprites > 0.8 * fitted.seconds:
            self._slownesses.append(measured / fitted.sprites)
            if len(self._slownesses) == self._slownesses.maxlen:
                low, high = _SLOWNESSES
                self._costs.slowness = max(low, min(median(self._slownesses), high))


def _ceiling(needs: Array, allowance: float) -> float:
    """The most that any one may have, so that the light layers stay whole."""
    ordered = np.sort(needs)
    before = np.cumsum(ordered) - ordered
    ceilings = (allowance - before) / np.arange(len(needs), 0, -1)
    return float(next(iter(ceilings[ceilings < ordered]), math.inf))


def _stride(excess: float) -> int:
    """Odd above 2, so as not to fall in step with a grid."""
    if not excess > 1:
        return 1
    stride = math.ceil(_STEADY ** math.ceil(math.log(min(excess, 1e12), _STEADY)))
    return stride if stride == 2 else stride | 1
