"""How long recent frames took, and the card that plots it. Lengths are in points."""

import time
from collections import deque

import numpy as np

from viewer.draw.layers import Plot
from viewer.draw.picture import Picture
from viewer.draw.readouts import MARGIN, draw_readout

PHASES = ("step", "upload", "draw")
CARD_WIDTH = 304.0

_FRAMES = 140
_FIRST_FRAMES = 3  # after a change, each of which is read off at once
_READING_TIME = 0.5  # seconds that a figure stands, so that it can be read


class Timings:
    def __init__(self) -> None:
        self.frames: deque[tuple[float, float, float]] = deque(maxlen=_FRAMES)  # seconds a phase
        self.frame_rate: float | None = None
        self.figures = np.zeros(6)  # milliseconds: three medians of phases, three percentiles
        self._workload: object = None
        self.restart_count()

    def restart_count(self) -> None:
        """Leave the time until now, in which the window was idle, out of the frame rate."""
        self._counted, self._since = 0, time.perf_counter()

    def forget(self) -> None:
        self.frames.clear()
        self.figures = np.zeros(6)

    def watch(self, workload: object) -> None:
        """Count a frame of the window's. The times of another `workload` are dropped."""
        if workload != self._workload:
            self._workload = workload
            self.forget()
        self._counted += 1
        if (passed := time.perf_counter() - self._since) >= _READING_TIME:
            self.frame_rate = self._counted / passed
            self.restart_count()
            self._read_off()

    def add(self, step: float, upload: float, draw: float) -> None:
        self.frames.append((step, upload, draw))
        if len(self.frames) <= _FIRST_FRAMES:
            self._read_off()

    def _read_off(self) -> None:
        if self.frames:
            phases = 1000 * np.array(self.frames)
            percentiles = np.percentile(phases.sum(axis=1), [50, 95, 99])
            self.figures = np.concatenate([np.median(phases, axis=0), percentiles])

    def draw(self, screen: Picture, bottom: float) -> float:
        """A line for each phase, under the percentiles of their sum. Returns the room above it."""
        title = "Frame: p50 {:.1f}   p95 {:.1f}   p99 {:.1f} ms".format(*self.figures[3:])
        phases = 1000 * np.reshape(self.frames, (-1, 3))
        series = {
            f"{phase} {self.figures[index]:.1f}": phases[:, index]
            for index, phase in enumerate(PHASES)
        }
        plot = Plot(title, series, False) if self.frames else Plot("Frame: none yet", {}, False)
        draw_readout(screen, plot, MARGIN, bottom, MARGIN + CARD_WIDTH, bottom + 150)
        return bottom + 154
