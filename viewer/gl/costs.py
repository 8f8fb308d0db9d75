"""What each method of drawing would cost, in seconds. Only the ratios need to be near."""

from dataclasses import dataclass

from viewer.base.arrays import Array
from viewer.base.threads import thread_count
from viewer.draw.clouds import Look

_CRYSTAL_FILL = 2.5  # times the cost of a plain pixel
_BINNING = 4e-9  # a particle, on one core
_SPLATTING = 12e-9, 1.5e-9  # a solid particle, and each pixel of it, on one core
_DEVELOPING = 4e-9  # a pixel of the viewport


@dataclass
class Costs:
    software: bool
    slowness: float = 1.0  # of sprites against the figures here, as the window's timer has found

    def of_sprites(self, counts: Array, areas: Array, look: Look) -> Array:
        """For each band of size. The card is a modest one, fed over its bus in every frame."""
        sprite, pixel = (3e-7, 2.5e-9) if self.software else (3e-9, 1.5e-10)
        fill = pixel * (_CRYSTAL_FILL if look == "flake" else 1)
        return self.slowness * (sprite * counts + fill * areas)

    def of_haze(self, count: int, area: float, pixels: int, look: Look) -> float:
        work = _SPLATTING[0] * count + _SPLATTING[1] * area if look == "solid" else _BINNING * count
        return work / thread_count() + _DEVELOPING * pixels
