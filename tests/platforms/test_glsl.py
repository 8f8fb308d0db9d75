"""Khronos's reference compiler refuses what Mesa lets pass and other drivers may not."""

import itertools
import re
import subprocess
from importlib.resources import files

from viewer.gl.programs import shader_source

SHADERS = sorted(
    each.name
    for each in files("viewer_shaders").iterdir()
    if each.name.endswith((".vert", ".frag", ".comp"))
)
LIGHTS = ("SOFT", "GLOW", "FLAKE", "FLAKE CRYSTAL")
# Definitions that exclude one another. Any other is tried both with and without.
CHOICES = [
    ["SOLID", *(f"{look} {form}" for look in LIGHTS for form in ("DIRECT", "", "ONE_HUE"))],
    ["", "OWN_VALUES", "OWN_COLOUR", "OWN_COLOUR OWN_ALPHA"],
    ["", "OWN_Z OWN_NUMBERS OWN_SIZE OWN_OPACITY"],  # which have no bearing on one another
    ["", "INTERIOR", "EDGE"],
]


def variants_of(name):
    """Each set of definitions that makes a difference to a shader."""
    conditions = re.findall(r"^\s*#\s*(?:el)?if[^/\n]*", shader_source(name, []), re.MULTILINE)
    tested = set(re.findall(r"\b[A-Z][A-Z_0-9]+\b", " ".join(conditions)))
    switches = tested - {word for choice in CHOICES for each in choice for word in each.split()}
    mixes = itertools.product(*CHOICES, *(("", switch) for switch in switches))
    return sorted({tuple(sorted(tested.intersection(" ".join(mix).split()))) for mix in mixes})


def complaints_of(folder, sources):
    """One run for all, as the compiler takes longer to start than to check a hundred shaders."""
    for name, source in sources.items():
        (folder / name).write_text(source, encoding="utf-8")
    done = subprocess.run(
        ["glslangValidator", *sources], cwd=folder, capture_output=True, text=True
    )
    said = [line for line in done.stdout.splitlines() if line.strip()]
    return done.returncode, [] if set(said) <= sources.keys() else said


def test_every_variant_of_every_shader_is_strict_glsl(tmp_path):
    sources = {
        "-".join((*definitions, name)): shader_source(name, ("GROUP 256", *definitions))
        for name in SHADERS
        for definitions in variants_of(name)
    }
    assert {"flat.vert", "CRYSTAL-FLAKE-ONE_HUE-QUAD-particle.vert"} <= sources.keys()
    later = {
        name.rpartition("-")[2] for name, text in sources.items() if "#version 330" not in text
    }
    assert later == {"accumulate.comp", "gather.frag"}
    assert all(text.isascii() for text in sources.values())
    assert complaints_of(tmp_path, sources) == (0, [])


def test_the_compiler_refuses_what_a_later_glsl_added(tmp_path):
    slip = "float x = fma(1., 2., 3.);"
    status, said = complaints_of(tmp_path, {"a.vert": f"#version 330 core\nvoid main() {{{slip}}}"})
    assert (status != 0, "fma" in "".join(said)) == (True, True)
