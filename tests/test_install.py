"""The built wheel, installed in an environment that cannot see the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

import viewer
from tests.support.scenes import run

ROOT = Path(__file__).parent.parent


def test_the_wheel_is_whole_and_runs_from_a_read_only_install_with_no_home(tmp_path):
    source, prefix = tmp_path / "source", tmp_path / "prefix"
    for name in ("viewer", "shaders"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    files = [path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()]
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)  # by way of the source archive
    (wheel,) = tmp_path.glob("*.whl")
    packed = {name.removeprefix("viewer_") for name in zipfile.ZipFile(wheel).namelist()}
    assert set(files) - packed == set()

    venv.create(prefix, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", prefix / "bin/python"]
    install = ["install", "-q", "--no-deps", "--no-index", "--no-compile", wheel]
    subprocess.run([*pip, *install], check=True, capture_output=True)
    (packages,) = prefix.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    # A file in the cache folder's place stops even root, whom permissions do not.
    for package in list(packages.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    homeless = {name: value for name, value in os.environ.items() if "XDG" not in name}
    homeless["HOME"] = "/dev/null/home"

    command = [prefix / "bin/kinetoscope", "render", "drag-ten", "-o", "a.png", "--ticks", "9"]
    subprocess.run(command, cwd=tmp_path, env=homeless, check=True)
    expected = viewer.render(run(viewer.create("drag", rules="classic"), 9))
    assert (np.asarray(Image.open(tmp_path / "a.png")) == expected).all()
