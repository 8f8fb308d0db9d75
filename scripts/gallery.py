"""Redraws the manual's pictures. Run it from the checkout: xvfb-run -a python -m scripts.gallery"""

import itertools
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from PIL import Image

import viewer
from scripts.manual import ROOT, blocks_of
from viewer.base.arrays import Array
from viewer.cli.main import run
from viewer.draw.clouds import LOOKS, Look
from viewer.export.stills import frame_of
from viewer.gl.surface import off_screen
from viewer.runtime.recording import Recording
from viewer.scenes.catalogue import SCENES, open_source
from viewer.window.application import Application
from viewer.window.glfw_window import GlfwWindow
from viewer.window.workspace.workspace import Workspace

FOLDER = Path(__file__).parent.parent / "docs/pictures"

_TOUR_FRAMES = 120  # at 20 a second


def _at(tick: int, source: str | Path, **settings: Any) -> viewer.Scene:
    recording = open_source(str(source))
    scene = recording.scene_class(**recording.settings | settings)
    while scene.tick < tick:
        scene.step()
    return scene


def _sheet(name: str, size: tuple[int, int], *rows: list[viewer.Scene]) -> None:
    pixels = np.vstack(
        [np.hstack([viewer.render(each, size=size) for each in row]) for row in rows]
    )
    Image.fromarray(pixels).save(FOLDER / f"{name}.webp", quality=90)


class _Torus(viewer.Scene):
    class Settings:
        look: Look = viewer.setting("soft")

    def start(self) -> dict[str, Array]:
        around, through = self.random().uniform(0, 2 * np.pi, (2, 300))
        ring = 0.7 + 0.25 * np.cos(through)
        return {
            "at": np.array([ring * np.cos(around), 0.25 * np.sin(through), ring * np.sin(around)])
        }

    def view(self, state: dict[str, Array]) -> viewer.Orbit:
        return viewer.Orbit(pitch=0.7, focus=0.4, blur=0.8, margin=0.1)

    def draw(self, state: dict[str, Array], picture: viewer.Picture) -> None:
        look, ramp = self.settings.look, ("#5f7bff", "#4fd6c0", "#ffd166")
        opacity = 0.5 if look in ("soft", "glow") else 1
        picture.particles(state["at"].T, 0.14, ramp, 0.5 + 0.55 * state["at"][0], opacity, look)
        picture.text((0, -1), look, size=20)


class _Solids(viewer.Scene):
    def start(self) -> dict[str, Array]:
        return {"dust": self.random().normal(0, 0.22, (40_000, 3)) * (1, 1, 0.12) + (0.55, 0, 0.42)}

    def view(self, state: dict[str, Array]) -> viewer.Orbit:
        return viewer.Orbit((0, 0, 0.17), 1.75, up="z", yaw=0.35, pitch=0.42, height=0.6)

    def draw(self, state: dict[str, Array], picture: viewer.Picture) -> None:
        picture.boxes((0, 0, -0.03), (3.4, 1.7, 0.06), "#27324c")
        picture.discs((0.55, 0, 0.42), 0.24, "#ffb347", gloss=1)
        picture.particles(state["dust"], 0.012, "#8fc2ff", opacity=0.3, look="glow")
        turn = np.linspace(0, 11, 60)
        coil = np.column_stack(
            [0.28 * np.cos(turn) - 0.45, 0.28 * np.sin(turn) + 0.2, 0.09 + turn / 11]
        )
        picture.chains(coil, 0.09, ["#4fd6c0", "#5f7bff"], end_radius=0.025, values=turn / 11)
        heights = np.array([0.55, 0.36, 0.2])
        places = np.column_stack([(-1.3, -1.2, -0.85), (0.3, -0.15, -0.5), heights / 2])
        sizes = np.column_stack([(0.3,) * 3, (0.3,) * 3, heights])
        picture.boxes(places, sizes, ["#8f9df0", "#e9755c", "#dde4f0"])
        poses = np.tile(np.diag([0.13, 0.13, 0.2, 1.0]), (4, 1, 1))
        poses[:, :3, 3] = [(x, -0.62, 0.2) for x in (-0.1, 0.4, 0.9, 1.4)]
        faces = list(itertools.product((0, 3), (1, 4), (2, 5)))
        picture.mesh(np.vstack([np.eye(3), -np.eye(3)]), faces, "#e58cff", poses=poses)
        picture.segments((1.35, 0.5, 0.05), (1.35, 0.5, 0.85), 0.05, "#dde4f0", end_radius=0.12)


def _particles() -> None:
    globes = [_at(400, "snow", flakes=count) for count in (4000, 5_000_000)]
    _sheet("snow", (540, 540), [*globes, _at(200, "globe")])
    _sheet("galaxy", (640, 360), [_at(tick, "galaxy") for tick in (60, 330, 680)])
    _sheet("looks", (400, 400), [_Torus(look=look) for look in LOOKS])
    _sheet("solids", (1200, 560), [_Solids()])
    examples = sorted(FOLDER.parent.glob("examples/*.py"))
    _sheet("examples", (540, 380), [_at(300, path) for path in examples])
    with _files_of("particles") as (path,):
        _sheet("attractor", (1200, 675), [_at(260, path)])


def _planning() -> None:
    def planned(**settings: Any) -> viewer.Scene:
        (scene := _at(0, "park", **settings)).step(viewer.Controls(held="plan"))
        return scene

    _sheet("planning", (800, 450), [planned(level=level) for level in ("dock", "driveway")])
    with _files_of("caravan") as (_, path):
        _sheet("caravan", (1200, 675), [planned(level=path)])


def _skeletons() -> None:
    scenes = [_at(0, "frog"), _at(140, "walk")], [_at(0, "pose"), _at(300, "walk-forward")]
    _sheet("skeletons", (960, 540), *scenes)
    with _files_of("skeleton") as (path,):
        _sheet("puppet", (1200, 675), [_at(0, "pose", skeleton=path)])


def _wordless(scene: viewer.Scene, width: int, height: int) -> Array:
    """Drawn twice as large and shrunk, which also smooths the stars' grain."""
    with off_screen((2 * width, 2 * height)) as surface:
        frame = replace(frame_of(scene, surface), readouts=None, labels=())
        surface.renderer.draw(frame, surface.framebuffer)
        return np.asarray(Image.fromarray(surface.read()).reduce(2))


def _tour() -> None:
    """The README's moving picture. Its end melts into its start."""
    galaxy, frog = _at(0, "galaxy", stars=3_000_000), _at(30, "frog")
    park = _at(350, "park", level="driveway")
    frames = []
    for _ in range(_TOUR_FRAMES):
        small = [_wordless(each, 340, 210) for each in (frog, park)]
        frames.append(np.hstack([_wordless(galaxy, 740, 420), np.vstack(small)]))
        for scene in [galaxy] * 6 + [frog] * 3 + [park] * 12:
            scene.step()
    first, *rest = map(Image.fromarray, frames)
    rest[-8:] = [Image.blend(each, first, place / 9) for place, each in enumerate(rest[-8:], 1)]
    first.save(FOLDER / "tour.webp", save_all=True, append_images=rest, duration=50, quality=62)


@contextmanager
def _files_of(guide: str) -> Iterator[list[Path]]:
    """Those that a guide has its reader save."""
    with tempfile.TemporaryDirectory() as folder:
        blocks = blocks_of(FOLDER.parent / f"guides/{guide}.md")
        texts = {Path(folder, name): text for name, _, text in blocks if name}
        for path, text in texts.items():
            path.write_text(text)
        yield list(texts)


def _point_data() -> None:
    random = np.random.default_rng(0)
    corners = np.indices((5, 5, 5)).reshape(3, -1).T
    is_kept = corners.sum(axis=1) < 11
    names = np.where(corners.sum(axis=1) % 2, "Na", "Cl")[is_kept]
    rows = [
        f"{name} {x} {y} {z}"
        for name, (x, y, z) in zip(names, 2.82 * corners[is_kept] + 1.4, strict=True)
    ]
    # Zel'dovich's approximation: a lattice that is moved along a random field's gradient.
    waves = np.array(np.meshgrid(*[np.fft.fftfreq(96, 1 / 96)] * 3, indexing="ij"))
    size = np.maximum(np.linalg.norm(waves, axis=0), 1)
    field = np.fft.fftn(random.normal(size=size.shape)) * size**-3 * np.exp(-((size / 14) ** 2))
    shifts = np.fft.ifftn(1j * waves * field, axes=(1, 2, 3)).real
    matter = (np.indices(size.shape) + random.random(waves.shape) + 5 * shifts / shifts.std()) % 96
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        exec(blocks_of(FOLDER.parent / "guides/survey.md")[0][2], {})
        lattice = 'Lattice="14.1 0 0 0 14.1 0 0 0 14.1"'
        Path("salt.xyz").write_text("\n".join([str(len(rows)), lattice, *rows]))
        with h5py.File("web.hdf5", "w") as snapshot:
            snapshot.create_group("Header").attrs["BoxSize"] = 96
            snapshot["PartType1/Coordinates"] = matter.reshape(3, -1).T
        scenes: list[viewer.Scene] = [viewer.points("site.laz", colour="classification")]
        scenes += [viewer.points("salt.xyz"), viewer.points("web.hdf5", slab="y", slab_width=25)]
        _sheet("points", (560, 390), scenes)
        ground = viewer.points(
            "site.laz", where="classification == ground", ramp="viridis", background="white"
        )
        _sheet("survey", (1200, 675), [ground])


def _robot() -> None:
    _sheet("robot", (800, 500), [_at(200, "robot", sliders=False), _at(90, "robot", cloud=True)])


def _swept_path() -> None:
    folder = FOLDER.parent / "examples"
    site, path = (str(folder / name) for name in ("depot.toml", "depot.csv"))
    with tempfile.TemporaryDirectory() as scratch:
        sheet = f"{scratch}/sheet.png"
        options = ["--follow", "rear", "--margin", "0.5", "-o", sheet]
        run(["sweep", "EU-artic", "--path", path, "--site", site, *options])
        Image.open(sheet).convert("RGB").save(FOLDER / "sweep.webp", quality=80)


def _route() -> None:
    (text,) = (text for name, _, text in blocks_of(ROOT / "docs/guides/lorries.md") if name)
    level = tomllib.loads(text)
    level["site"]["file"] = str(ROOT / level["site"]["file"])
    _sheet("route", (1280, 720), [viewer.create("editor", level=level)])


def _window() -> None:
    with GlfwWindow((1440, 810), "Kinetoscope") as glfw_window:
        workspace = Workspace(Recording(SCENES["reach"], 0, {"guides": True}))
        application = Application(glfw_window, workspace)
        for family in (2, 1):
            workspace.toggle_family(family)
        workspace.active = workspace.shown[0]
        for tile in workspace.shown:
            for _ in range(400):
                tile.tick()
        workspace.paused = True
        application.interface.toggle("panel")
        for _ in range(3):  # the panel finds its layout in its first frames
            application.draw(surface := glfw_window.surface())
        Image.fromarray(surface.read()).save(FOLDER / "window.webp", quality=90)


def _gallery() -> None:
    with GlfwWindow((1280, 720), "Kinetoscope") as glfw_window:
        application = Application(glfw_window, Workspace(Recording(SCENES["snow"])))
        application.interface.toggle("gallery")
        application.draw(surface := glfw_window.surface())
        Image.fromarray(surface.read()).save(FOLDER / "gallery.webp", quality=85)


def _vortices() -> None:
    names: dict[str, Any] = {}
    exec(blocks_of(FOLDER.parent / "guides/notebook.md")[0][2], names)
    for _ in range(names["steps"]):
        names["step"]()
    scene = viewer.points(names["specks"], {"dye": names["dye"]}, colour="dye", look="soft")
    pixels = viewer.render(scene, size=(960, 540), camera={"zoom": 0.85})
    Image.fromarray(pixels).save(FOLDER / "vortices.webp", quality=85)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    chains = [[_at(200, "drag"), _at(420, "juggle")], [_at(100, "solvers"), _at(200, "crowd")]]
    _sheet("chains", (800, 450), *chains)
    parking = [_at(600, "park", level=level) for level in ("driveway", "double")]
    _sheet("vehicles", (800, 450), [_at(500, "drive", guides=True), _at(330, "turn")], parking)
    _sheet("editor", (1280, 720), [_at(0, "editor")])
    _particles()
    _point_data()
    _vortices()
    _planning()
    _sheet("sway", (1200, 675), [_at(590, "sway-back")])
    _swept_path()
    _route()
    _skeletons()
    _robot()
    _tour()
    _window()
    _gallery()


if __name__ == "__main__":
    main()
