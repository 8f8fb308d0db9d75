"""A cloud of stars collapses under its own gravity, in a plain loop that is watched as it runs.

python nbody.py                     in a window
python nbody.py --film nbody.mp4    as a film, with no display
"""

import argparse

import numpy as np

import viewer

parser = argparse.ArgumentParser()
parser.add_argument("--stars", type=int, default=3000)
parser.add_argument("--steps", type=int, default=600)
parser.add_argument("--film")
options = parser.parse_args()

STEP, SOFTENING = 0.01, 0.05  # in units where G, the total mass and the cloud's radius are 1


def accelerations(positions):
    squares = (positions**2).sum(axis=1)
    distances = squares[:, None] + squares - 2 * positions @ positions.T + SOFTENING**2
    pulls = 1 / (distances * np.sqrt(distances) * len(positions))
    return pulls @ positions - pulls.sum(axis=1)[:, None] * positions


random = np.random.default_rng(0)
directions = random.normal(size=(options.stars, 3))
radii = random.random((options.stars, 1)) ** (1 / 3)
positions = (radii * directions / np.linalg.norm(directions, axis=1)[:, None]).astype("f4")
velocities = 0.75 * np.cross([0, 1, 0], positions).astype("f4")  # it spins about y

looks = {"colour": "speed", "look": "glow", "size": 5, "camera": {"pitch": 0.5}}
with viewer.watch(film=options.film, **looks) as view:
    for _ in range(options.steps):
        velocities += STEP * accelerations(positions)
        positions += STEP * velocities
        view.update(positions, speed=np.linalg.norm(velocities, axis=1))
