"""The pass that draws particles, and its choice between sprites and haze."""

import math
from typing import NamedTuple

import moderngl
import numpy as np

from viewer.base.arrays import Array
from viewer.draw.camera import Camera
from viewer.draw.layers import Particles
from viewer.gl.costs import Costs
from viewer.gl.particles.culling import BAND_STARTS, estimate
from viewer.gl.particles.haze import Exemption, Haze, cell_for
from viewer.gl.particles.optics import is_mostly_blur
from viewer.gl.particles.sprites import Sprites, blend_for
from viewer.gl.programs import Programs

_QUICK_ENOUGH = 0.014  # seconds; sprites are sharper, so `auto` keeps them while they take less
_SPRITES_AMONG_HAZE = 0.04  # seconds that the largest particles of a haze may take, as sprites
_BLURS_AMONG_HAZE = 0.002  # of those, for a cloud that haze would draw nearly as well
_WIDEST_IN_HAZE = 0.55  # square cells of variance; a particle larger than this has a shape to show


class Plan(NamedTuple):
    method: str
    seconds: float
    exemptions: tuple[Exemption, ...] = ()  # for each cloud of a haze


def plan_for(layer: Particles, camera: Camera, costs: Costs) -> Plan:
    counts, areas = np.swapaxes([estimate(each, camera, layer.look) for each in layer.clouds], 0, 1)
    by_band = costs.of_sprites(counts, areas, layer.look)  # a row for each cloud
    total, pixels = sum(map(len, layer.clouds)), camera.viewport[2] * camera.viewport[3]
    as_sprites = Plan("each" if layer.method == "each" else "sprites", float(by_band.sum()))
    if layer.method in ("sprites", "each"):
        return as_sprites

    as_haze = Plan("haze", costs.of_haze(total, areas.sum(), pixels, layer.look))
    if layer.look != "solid":
        seconds, exemptions = _exempt_largest(layer, camera, counts, by_band)
        as_haze = Plan("haze", as_haze.seconds + seconds, exemptions)
    keeps_sprites = as_sprites.seconds < max(_QUICK_ENOUGH, as_haze.seconds)
    return as_sprites if layer.method == "auto" and keeps_sprites else as_haze


def _exempt_largest(
    layer: Particles, camera: Camera, counts: Array, by_band: Array
) -> tuple[float, tuple[Exemption, ...]]:
    """Those most worth drawing as sprites, for as long as time allows, and the time that they take.

    The cheapest cloud chooses first, so that a crowd cannot take the time of a few fine crystals.
    """
    variances, spent, exemptions = np.append(BAND_STARTS, math.inf), 0.0, {}
    shows_a_shape = variances >= _WIDEST_IN_HAZE * cell_for(camera) ** 2
    from_each_band_up = np.zeros((len(by_band), len(variances)))
    from_each_band_up[:, :-1] = by_band[:, ::-1].cumsum(axis=1)[:, ::-1]
    for index in np.argsort(from_each_band_up[:, 0], kind="stable"):
        cloud, allowed = layer.clouds[index], max(0.0, _SPRITES_AMONG_HAZE - spent)
        seconds = from_each_band_up[index]
        if seconds[shows_a_shape][0] > _BLURS_AMONG_HAZE and is_mostly_blur(camera, cloud):
            allowed = min(allowed, _BLURS_AMONG_HAZE)
        band = np.argmax((seconds <= allowed) & shows_a_shape)
        room = 2 * counts[index, band:].sum() + len(cloud) // 500 + 1000  # a sample misses some
        exemptions[index] = Exemption(variances[band], int(room))
        spent += float(seconds[band])
    return spent, tuple(exemptions[index] for index in sorted(exemptions))


class ParticlePass:
    def __init__(self, programs: Programs, costs: Costs) -> None:
        self._context, self._costs = programs.context, costs
        self._sprites, self._haze = Sprites(programs, costs), Haze(programs)

    def upload(self, layer: Particles, camera: Camera) -> None:
        plan = plan_for(layer, camera, self._costs)
        self.method, self._look = plan.method, layer.look
        sprites = list(layer.clouds)
        if plan.method == "haze" and layer.look == "solid":
            self._haze.upload_solid(layer.clouds, camera)
            sprites = []
        elif plan.method == "haze":
            sprites = self._haze.upload(layer.clouds, layer.look, camera, plan.exemptions)
        self._sprites.upload(sprites, layer.look, camera, each=plan.method == "each")

    def draw(self, camera: Camera) -> None:
        blend_for(self._context, self._look)
        if self.method == "haze":
            self._haze.draw()
        self._sprites.draw(camera)
        self._context.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
