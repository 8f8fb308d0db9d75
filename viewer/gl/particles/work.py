"""The work that each method would take over a layer of particles."""

from viewer.draw.camera import Camera
from viewer.draw.clouds import Cloud, Method
from viewer.draw.layers import Particles
from viewer.gl.estimates import Work
from viewer.gl.particles.compute import AFFORDABLE_TAPS
from viewer.gl.particles.culling import Footprint, footprint_of
from viewer.gl.particles.haze import exempt_largest, is_dense
from viewer.gl.particles.sprites import MOST_DIRECT

_SPLAT = 16  # pixels that take as long as it takes to begin one splat


def work_of_particles(
    layer: Particles, camera: Camera, method: Method, *, is_still: bool
) -> tuple[Work, list[Work]]:
    """What the layer takes however few are drawn, and then what each whole cloud takes."""
    screen, is_solid = camera.viewport[2] * camera.viewport[3], layer.is_opaque
    footprints = [footprint_of(cloud, camera, layer.look) for cloud in layer.clouds]
    pairs = list(zip(layer.clouds, footprints, strict=True))
    if method == "haze" and is_solid:
        return {"solid haze screen": screen}, [_splatted(layer, *each, camera) for each in pairs]
    if method == "haze":
        works = [
            {"binned": len(cloud)} | _sprites(layer, footprint, slice(None), slice(band, None))
            for (cloud, footprint), (band, _) in zip(
                pairs, exempt_largest(layer, camera), strict=True
            )
        ]
        return {"haze screen": screen}, works

    works = []
    for cloud, footprint in pairs:
        work: Work = {"byte": 0 if is_still else sum(a.nbytes for a in cloud.columns.values())}
        if method == "compute":
            passes = 2 if is_solid else 1
            taps = footprint.areas[0].sum() * 0.6  # of a sprite's square, that its disc covers
            taps = taps if is_solid else min(taps, max(AFFORDABLE_TAPS, len(cloud)))
            work |= {"computed": passes * len(cloud), "tap": passes * taps}
            work |= _sprites(layer, footprint, slice(1, 2), slice(None))
        else:
            work |= _sprites(layer, footprint, slice(None), slice(None))
            work["culled"] = len(cloud) - work["sprite"]
            work["call"] = len(cloud) if method == "each" else 0
        works.append(work)
    if method == "compute":
        return {"compute screen": screen}, works
    is_direct = not is_solid and sum(map(len, layer.clouds)) <= MOST_DIRECT
    return {} if is_direct else {"sprites screen": screen}, works


def _sprites(layer: Particles, footprint: Footprint, kinds: slice, bands: slice) -> Work:
    count, area = (float(each[kinds, bands].sum()) for each in footprint)
    crystals = float(footprint.areas[1, bands].sum()) if layer.look == "flake" else 0.0
    return {"sprite": count, "sprite pixel": area - crystals, "crystal pixel": crystals}


def _splatted(layer: Particles, cloud: Cloud, footprint: Footprint, camera: Camera) -> Work:
    kinds = slice(1, 2) if is_dense(layer, cloud, camera) else slice(None)
    pixels = footprint.areas[kinds].sum() + _SPLAT * footprint.counts[kinds].sum()
    return {"deferred": len(cloud), "splat pixel": float(pixels)}
