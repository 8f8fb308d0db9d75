"""Putting points of the three-dimensional world on the plane that faces the eye."""

from typing import NamedTuple

import numpy as np

from viewer.base.arrays import Array

NEAREST = 0.02  # of the eye's distance from the plane; nothing nearer to the eye is drawn


class Projection(NamedTuple):
    centre: Array  # of the plane, in the world
    axes: Array  # right, up and toward the eye, as rows
    distance: float  # from the plane to the eye; infinite where there is no perspective

    def place(self, points: Array) -> tuple[Array, Array]:
        """Each point's place on the plane, and how much it is magnified. NaN is behind the eye."""
        closeness = self._closeness(points)
        magnified = 1 / np.where(closeness > NEAREST / 2, closeness, np.nan)
        aside = (points - self.centre) @ self.axes[:2].T
        return self.centre[:2] + aside * magnified[..., np.newaxis], magnified

    def clip(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Lines cut short where they pass the eye."""

        def pulled_in(near: Array, far: Array) -> Array:
            here, there = self._closeness(near), self._closeness(far)
            crosses = (here < NEAREST) & (there > NEAREST)
            share = np.where(crosses, (NEAREST - here) / np.where(crosses, there - here, 1), 0)
            return near + share[..., np.newaxis] * (far - near)

        return pulled_in(starts, ends), pulled_in(ends, starts)

    def _closeness(self, points: Array) -> Array:
        """The distance ahead of the eye, as a share of the plane's."""
        return 1 - (points - self.centre) @ self.axes[2] / self.distance


FLAT = Projection(np.zeros(3), np.eye(3), np.inf)
