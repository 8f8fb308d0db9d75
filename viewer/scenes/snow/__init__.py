"""The scenes of particles."""

from viewer.scene.scene import Scene
from viewer.scenes.snow.galaxy import Galaxy
from viewer.scenes.snow.globe import Snow

SCENES: tuple[type[Scene], ...] = (Snow, Galaxy)
