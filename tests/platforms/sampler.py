"""Draws a picture through each pass of the renderer. As a program, it saves them in a file."""

import sys

import numpy as np

import viewer

RANDOM = np.random.default_rng(5)
POINTS, SHADES = RANDOM.uniform(-0.9, 0.9, (2000, 2)).astype("f4"), RANDOM.random((2000, 3))
PHOTO = RANDOM.integers(0, 256, (4, 4, 3), "u1")


def geometry(picture):
    picture.image(PHOTO, (0.5, 0.5), (0.8, 0.8))
    picture.segments(POINTS[:4], POINTS[4:8], 0.05, SHADES[:4], gloss=1)
    picture.triangles([[(-1, -1), (0.03, -1), (-1, 0.01)]], "#4080c0")
    picture.chains(POINTS[None, :5], 0.02, ["#ff8000", "#0080ff"])
    picture.text((0, 0), "Sample")


def solids(picture):
    picture.segments((-0.8, -0.5, 0), (0.2, 0.6, 0), 0.2, "#ff8000")
    picture.boxes((0.5, -0.5, 0), (0.5, 0.5, 0.5), "#0080ff")


def particles(count, size, colour, **options):
    return lambda picture: picture.particles(POINTS[:count], size, colour, **options)


DRAWINGS = {
    "geometry": geometry,
    "solids": solids,
    "faint": lambda picture: picture.discs(np.zeros((500, 2)), 0.5, (1, 1, 1, 0.002)),
    "soft": particles(2000, 0.05, SHADES, draw="sprites"),
    "crystals": particles(20, 0.4, "#8fc2ff", look="flake", draw="sprites"),
    "quads": particles(2, 2.0, "#ffa040", look="glow", draw="sprites"),
    "solid": particles(50, 0.2, SHADES[:50], look="solid", draw="sprites"),
    "compute": particles(2000, 0.05, SHADES, draw="compute"),
    "haze": particles(2000, 0.01, "#ffffff", draw="haze"),
}


class Sampler(viewer.Scene):
    class Settings:
        drawing: str = viewer.setting("geometry")

    def start(self):
        return {}

    def advance(self, state, controls):
        pass

    def draw(self, state, picture):
        picture.background("#000000")
        DRAWINGS[self.settings.drawing](picture)


def pictures(names):
    return {name: viewer.render(Sampler(drawing=name), size=(160, 160)) for name in names}


if __name__ == "__main__":
    report = viewer.measure(Sampler(), frames=1, size=(16, 16))
    np.savez(sys.argv[1], renderer=report["renderer"], **pictures(sys.argv[2:]))
