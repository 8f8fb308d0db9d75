"""The manual's examples run, its tables are current, and its links lead somewhere."""

import re
import shlex
import tomllib

import numpy as np
import pytest

import viewer
from scripts.manual import ROOT, blocks_of, pages
from tests.support.scenes import run
from viewer.cli.main import commands
from viewer.scenes.catalogue import FIRST_SCENE, open_source

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
IN_A_KERNEL = ROOT / "docs/guides/notebook.md"  # which tests/live follows
GUIDES = [ROOT / "docs/scenes.md", *sorted({*ROOT.glob("docs/guides/*.md")} - {IN_A_KERNEL})]
REFERENCE = [page for page in PAGES if page not in (*GUIDES, IN_A_KERNEL)]

SHORTER = {
    "stress": ["--counts", "20", "--frames", "1"],
    "render": ["--ticks", "3", "--size", "160x90"],
}


def blocks(page, language):
    return [text for _, kind, text in blocks_of(page) if kind == language]


def run_examples(page):
    names = {"__name__": "example"}
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), names)
    return names


@pytest.mark.parametrize(
    "page", [page for page in REFERENCE if blocks(page, "python")], ids=lambda page: page.name
)
def test_a_pages_examples_run_and_check_their_own_results(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "assert " in "".join(blocks(page, "python"))
    run_examples(page)


def test_the_guides_scene_is_short_and_swings_with_a_pendulums_period(launch, tmp_path):
    page = ROOT / "docs/scenes.md"
    code = blocks(page, "python")[-1]
    assert code.count("\n") < 50
    scene = run_examples(page)["Pendulums"](bobs=1)
    run(scene, round(60 * np.pi / np.sqrt(9.81) * (1 + 0.7**2 / 16)))
    assert scene.state()["angles"] == pytest.approx([-0.7], abs=0.005)
    bob = np.array([0.5 - np.cos(0.7), -np.sin(0.7)]) * (-1, 1) * 720 / 1.3 + (360, 640)
    assert viewer.render(scene)[*bob.astype(int)].tolist() == pytest.approx(
        [0x4F, 0xD6, 0xC0], abs=30
    )

    (program := tmp_path / "guide.py").write_text(f"{code}\nviewer.show(Pendulums(bobs=20))")
    window = launch("python", program)
    window.keys("plus")
    window.wait("scene.settings.bobs == 21 and scene.tick > 0")


def test_the_example_scene_file_opens(tmp_path):
    (path := tmp_path / "a.toml").write_text(blocks(ROOT / "docs/scene-files.md", "toml")[0])
    assert open_source(str(path)).settings == tomllib.loads(path.read_text())["settings"]


def run_commands(kinetoscope, text):
    """Those of the program, cut short. One that would open the window draws a picture instead."""
    for line in text.replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True) or [""]
        if program in ("kinetoscope", "scripts/run"):
            if not arguments or arguments[0].startswith("--"):
                arguments.insert(0, FIRST_SCENE)
            if arguments[0] not in commands.list_commands(None):
                arguments = ["render", *arguments, "-o", "a.png"]
            outcome = kinetoscope(*arguments, *SHORTER.get(arguments[0], []))
            assert outcome.status == 0, (line, outcome.err)


@pytest.mark.parametrize("page", [PAGES[0], *GUIDES], ids=lambda page: page.name)
def test_a_guide_can_be_followed_from_an_empty_folder(page, kinetoscope, tmp_path, monkeypatch):
    monkeypatch.setattr(viewer, "show", lambda shown, **_: viewer.render(shown, size=(160, 90)))
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    names, steps = {"__name__": "guide"}, blocks_of(page)
    assert steps
    for name, language, text in steps:
        if name:
            (tmp_path / name).write_text(text)
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "sh":
            run_commands(kinetoscope, text)


def test_generated_tables_are_current():
    for path, text in pages().items():
        assert path.read_text() == text, "Run: python -m scripts.manual"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [heading.replace(" ", "-") for heading in headings]


def test_the_pictures_are_under_5_mb():
    assert 0 < sum(path.stat().st_size for path in ROOT.glob("docs/pictures/*")) < 5_000_000
