"""A second driver: Zink, which turns OpenGL into Vulkan, as a card's driver has to turn it."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from tests.gl.pictures import METHODS
from tests.platforms import sampler


def test_a_second_driver_draws_the_same_pictures(desktop, tmp_path):
    zink = {
        "MESA_LOADER_DRIVER_OVERRIDE": "zink",
        "GALLIUM_DRIVER": "zink",
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "VK_ICD_FILENAMES": str(min(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))),
    }
    names = [name for name in sampler.DRAWINGS if name != "compute" or "compute" in METHODS]
    command = [sys.executable, "-W", "error::RuntimeWarning", sampler.__file__, tmp_path / "a.npz"]
    subprocess.run([*command, *names], env=desktop.environment | zink, check=True)
    with np.load(tmp_path / "a.npz") as there:
        assert "zink" in str(there["renderer"])
        for name, here in sampler.pictures(names).items():
            assert (here > 20).any(axis=-1).mean() > 0.02, name
            assert np.abs(there[name].astype(int) - here).max() <= 2, name
