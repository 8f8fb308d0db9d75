"""What drawing a frame will cost, in seconds, told from a sample of it before anything is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewer.base.arrays import Array
from viewer.draw.camera import Camera
from viewer.draw.layers import Chains, Label, Layer, Particles, Photo, Point, Shapes, Triangles
from viewer.gl.costs import Costs

_LABEL = 1e-4  # seconds to set and draw a line of text, besides its pixels
_CALL = 5e-6  # seconds for a draw call
_PASS, _PHOTO, _CLOUD = 3e-5, 1e-4, 4e-4  # seconds for each, however little is in it
_TEXEL = 1.2e-8  # seconds to send a pixel of a photograph or of text
_SAMPLES = 512
_NEGLIGIBLE = 0.01  # seconds; a layer that cannot take more than this is not sampled


@dataclass(frozen=True)
class Weight:
    seconds: float  # which fall as the layer is thinned
    sprites: float = 0.0  # the part of them that Costs.slowness multiplies


def overhead_of(layer: Layer, camera: Camera, costs: Costs) -> float:
    """The seconds that thinning would not save."""
    if isinstance(layer, Particles):
        return _CLOUD * len(layer.clouds)
    if isinstance(layer, Photo):
        area = abs(layer.size[0] * layer.size[1]) / camera.pixel**2
        return _PHOTO + _rates(costs)[1] * min(camera.viewport[2] * camera.viewport[3], area)
    return _PASS


def weigh_labels(labels: Sequence[Label], camera: Camera) -> float:
    sample = labels[:: len(labels) // _SAMPLES + 1]
    areas = [min(len(each.text), 300) * min(each.size * camera.scale, 512) ** 2 for each in sample]
    return len(labels) * (_LABEL + _TEXEL * sum(areas) / max(len(areas), 1))


def _rates(costs: Costs) -> tuple[float, float]:
    """Seconds for a shape and for a pixel. The card is a modest one, fed over its bus."""
    return (7e-7, 2.6e-9) if costs.software else (2e-8, 1.5e-10)


def weigh(layer: Layer, camera: Camera, costs: Costs) -> Weight:
    if isinstance(layer, Particles):
        from viewer.gl.passes.particles import plan_for  # which imports Numba

        plan = plan_for(layer, camera, costs)
        calls = _CALL * sum(map(len, layer.clouds)) * (plan.method == "each")
        sprites = plan.seconds * (plan.method == "sprites")
        return Weight(plan.seconds + calls, sprites)
    if isinstance(layer, Photo):  # one that cannot be written to is sent only once
        return Weight(_TEXEL * layer.pixels[..., 0].size * layer.pixels.flags.writeable)
    (shape, pixel), screen = _rates(costs), camera.viewport[2] * camera.viewport[3]
    if (count := _count_in(layer)) * (shape + pixel * screen) < _NEGLIGIBLE:
        return Weight(count * shape)
    with np.errstate(all="ignore"):  # a scene may draw anything, anywhere
        covered = _mean_area(layer, camera)
    return Weight(count * (shape + pixel * covered))


def _count_in(layer: Shapes | Triangles | Chains) -> int:
    if isinstance(layer, Shapes):
        return len(layer.rows)
    return len(layer.corners) // 3 if isinstance(layer, Triangles) else layer.values.size


def _mean_area(layer: Shapes | Triangles | Chains, camera: Camera) -> float:
    """Pixels of the viewport that one shape covers."""
    if isinstance(layer, Triangles):
        corners = _sample(layer.corners.reshape(-1, 3, 6))[..., :2].astype(float)
        (ax, ay), (bx, by) = (corners[:, 1:] - corners[:, :1]).transpose(1, 2, 0)
        low, high, areas = corners.min(axis=1), corners.max(axis=1), np.abs(ax * by - ay * bx) / 2
        return _mean_on_screen(low, high, areas, layer.origin, camera)
    if isinstance(layer, Shapes):
        rows = _sample(layer.rows)
        starts, ends = rows["start"], rows["end"]
        reach = np.maximum(rows["radius"], rows["end_radius"]) + rows["softness"]
        reach = (
            reach.astype(float) + (rows["swell"] + rows["outline"]) * camera.scale * camera.pixel
        )
    else:
        chains, joints, _ = layer.joints.shape
        picks = np.random.default_rng(0).integers((chains, joints - 1), size=(_SAMPLES, 2))
        starts, ends = layer.joints[*picks.T], layer.joints[*(picks + np.array([0, 1])).T]
        reach = np.full(_SAMPLES, max(layer.radii))
    reach = reach + camera.pixel
    areas = 2 * reach * (np.hypot(*(ends - starts).T) + 2 * reach)
    low, high = np.minimum(starts, ends) - reach[:, None], np.maximum(starts, ends) + reach[:, None]
    return _mean_on_screen(low, high, areas, layer.origin, camera)


def _sample(rows: Array) -> Array:
    return rows[:: len(rows) // _SAMPLES | 1]  # odd, so as not to fall in step with a grid


def _mean_on_screen(low: Array, high: Array, areas: Array, origin: Point, camera: Camera) -> float:
    """No shape covers more than the part of its bounds that is in view."""
    view_low, view_high = np.reshape(camera.visible, (2, 2)) - origin
    sides = np.maximum(np.minimum(high, view_high) - np.maximum(low, view_low), 0)
    covered = np.minimum(areas, sides[:, 0] * sides[:, 1])
    return float(np.nansum(covered) / len(covered) / camera.pixel**2)
