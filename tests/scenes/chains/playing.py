"""Ways to run a chain scene and to look at what it draws."""

import numpy as np

import viewer
from viewer.draw.picture import contents_of

SIZE = (800, 600)


def pointing(x, y, *held):
    return viewer.Controls(pointer=(x, y), held=held)


def play(scene, ticks, controls=None):
    """Each array of the state, stacked over the start and every tick."""
    states = [scene.state()]
    for _ in range(ticks):
        scene.step(controls)
        states.append(scene.state())
    kept = (name for name in states[0] if len({state[name].shape for state in states}) == 1)
    return {name: np.array([state[name] for state in states]) for name in kept}


def largest_move(places):
    """The farthest that any point goes from one tick to the next."""
    return np.linalg.norm(np.diff(places, axis=0), axis=-1).max()


def labels_of(scene):
    """Each piece of text on the stage, and its place."""
    state = scene.state()
    scene.draw(state, picture := viewer.Picture(scene.view(state), 0.6))
    return {label.text: label.position for label in contents_of(picture).labels}


def colours_at(scene, places):
    """The rendered colour at each place on the stage, with the view fitted to the frame."""
    left, bottom, right, top = scene.view(scene.state())
    scale = min(SIZE[0] / (right - left), SIZE[1] / (top - bottom))
    offsets = (np.asarray(places) - ((left + right) / 2, (bottom + top) / 2)) * (scale, -scale)
    pixels = np.floor(offsets + np.divide(SIZE, 2)).astype(int)
    return viewer.render(scene, size=SIZE)[pixels[..., 1], pixels[..., 0]].astype(int)


def click(scene, place):
    scene.step(pointing(*place, "press"))
    scene.step(pointing(*place))


def drag(scene, start, end, ticks=30):
    """Press, move for half of the ticks, wait, and let go. Returns the joints of each tick."""
    poses = []
    for share in np.linspace(0, 2, ticks).clip(0, 1):
        scene.step(pointing(*np.add(start, share * np.subtract(end, start)), "press"))
        poses.append(scene.state()["joints"])
    scene.step(pointing(*end))
    return {"joints": np.array(poses)}
