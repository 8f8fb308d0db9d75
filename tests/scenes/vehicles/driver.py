import numpy as np

import viewer
from viewer.draw.picture import contents_of


def hold(scene, ticks, *keys):
    """Step with some keys down, and return the events of those ticks."""
    events = []
    for _ in range(ticks):
        events += scene.step(viewer.Controls(held=keys))
    return events


def play(scene, ticks):
    for _ in range(ticks):
        scene.step()
    return scene


def picture_of(scene):
    picture = viewer.Picture(scene.view(scene.state()), 0.05)
    scene.draw(scene.state(), picture)
    return contents_of(picture)


def words_of(scene):
    """The notes, the banner and the labels, as one string."""
    picture = picture_of(scene)
    lines = [text for text, _ in [*picture.notes, picture.banner or ("", None)]]
    return "\n".join(lines + [label.text for label in picture.labels])


def colour_finder(scene, size=(960, 540)):
    """Render `scene`, and return a function from a place in its world to the colour there."""
    pixels = viewer.render(scene, size=size).astype(int)
    low, high = np.reshape(scene.view(scene.state()), (2, 2))
    metres = ((high - low) / size).max()

    def colour_at(x, y):
        across, up = ((x, y) - (low + high) / 2) / metres
        return pixels[int(size[1] / 2 - up), int(size[0] / 2 + across)]

    return colour_at


def on_unit(scene, unit, ahead, left=0.0):
    """A place in the world, from one in a unit's own frame."""
    state = scene.state()
    place = state["axles"][unit] @ (1, 1j) + complex(ahead, left) * np.exp(
        1j * state["headings"][unit]
    )
    return place.real, place.imag
