import json
import random
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from viewer.base.errors import InputError
from viewer.draw import palette
from viewer.stress.display import as_markdown
from viewer.stress.report import read_report

PROMISES = Path(__file__).parents[1] / "promises"
SPRITES = ("--set", "draw=sprites")


def cells(markdown):
    rows = [line for line in markdown.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in rows]


def test_markdown_holds_the_figures_and_where_they_came_from(stress):
    out, report = stress(*SPRITES, "--counts", "1k,20k", "--markdown")
    headings, rule, _, row = cells(out)
    assert (rule[:2], len(rule)) == (["---", "--:"], len(headings))
    shown = dict(zip(headings, row, strict=True))
    wanted = {"count": "20,000", "p95": "20.0", "flight": "4.00", "alone": "2.00", "limit": "draw"}
    assert wanted.items() <= shown.items()
    assert f"- Measured: {report['date'][:10]}, with Kinetoscope {report['version']}\n" in out


def test_a_comparison_reruns_the_saved_counts_unless_given_others(stress):
    def counts(*options):
        report = stress(*SPRITES, *options)[1]
        return "search" if "capacity" in report else [run["count"] for run in report["runs"]]

    stress("--counts", "700,30")
    assert counts("--compare", "saved.json") == [700, 30]
    assert counts("--compare", "saved.json", "--counts", 5) == [5]
    assert (counts(), counts("--compare", "saved.json")) == ("search", "search")


def test_a_report_of_release_1_is_rerun_too(stress):
    out, report = stress(*SPRITES, "--compare", PROMISES / "stress.json", "--markdown")
    assert [run["count"] for run in report["runs"]] == [1000]
    assert cells(out)[-1] == ["sprites", "1,000", "1.00", "4.69", "4.68×", ""]
    assert "scene is grains here and snow there" in out


def test_a_saved_count_that_the_scene_cannot_take_names_the_file(stress, tmp_path):
    _, report = stress("--counts", 5)
    report["runs"][0]["count"] = 10**9
    (tmp_path / "big.json").write_text(json.dumps(report))
    said, _ = stress("--compare", "big.json", status=2)
    assert "Cannot rerun the counts in big.json: grains cannot be 1000000000" in said


def test_a_comparison_gives_speeds_and_warns_only_when_the_work_differs(stress, machine, tmp_path):
    stress(*SPRITES, "--counts", "5k,50k")
    machine.slowness = lambda scene: 4
    same, _ = stress(*SPRITES, "--compare", "saved.json", "--plot", "plot.png")
    assert re.search(r"sprites +50,000 +200 +50.0 +0.25× +0.25×", same)
    assert "Warning" not in same
    pixels = np.asarray(Image.open(tmp_path / "plot.png").convert("RGB"))[110:] / 255
    for colour in palette.SERIES[:2]:  # a curve for each report
        assert np.isclose(pixels, colour[:3], atol=0.02).all(axis=-1).sum() > 50

    other, _ = stress(*SPRITES, "--compare", "saved.json", "--set", "flake_size=9")
    assert "flake_size is 9 here and 4 there" in other
    zoomed, _ = stress(*SPRITES, "--compare", "saved.json", "--camera", "zoom=2")
    assert "camera is zoom=2.0 here and the scene's own there" in zoomed


def test_a_saved_reports_text_stays_text(stress, tmp_path):
    text = "[/red]\x1b[2J :cat:\n| <b>"
    saved = stress(*SPRITES, "--counts", 1)[1] | {"cpu": text, "warnings": [text], "date": text}
    saved["runs"][0]["draw"] = text
    (tmp_path / "odd.json").write_text(json.dumps(saved))
    out, _ = stress(*SPRITES, "--compare", "odd.json")
    assert (out.count("[/red][2J :cat:| <b>"), "\x1b" in out) == (3, False)
    markdown, _ = stress(*SPRITES, "--compare", "odd.json", "--markdown")
    assert cells(markdown)[-1][:2] == [r"\[/red\]\[2J :cat:\| \<b\>", "1"]


def test_a_damaged_report_is_read_or_refused_briefly(tmp_path):
    whole, chance = (PROMISES / "stress-search.json").read_text(), random.Random(12)
    values = list(re.finditer(r'(?<=: )(?:"[^"]*"|[\w.]+)|(?<=  )\d+', whole))
    odd = ["null", "-1", "0", "1e999", "NaN", '""', "[]", "{}", '"\\ud800"', "9" * 400, "true", ""]
    here, refused = read_report(PROMISES / "stress-search.json"), 0
    for _ in range(300):
        value = chance.choice(values)
        damaged = whole[: value.start()] + chance.choice(odd) + whole[value.end() :]
        (path := tmp_path / "a.json").write_text(damaged)
        try:
            assert "p50 saved" in as_markdown(here, read_report(path))
        except InputError as error:
            refused += 1
            assert len(str(error)) < len(str(path)) + 200
    assert 100 < refused < 300


def test_a_newer_format_is_refused(tmp_path):
    (path := tmp_path / "a.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="Upgrade"):
        read_report(path)
