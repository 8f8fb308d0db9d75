import datetime
import importlib.metadata
import json
import platform
from collections import namedtuple
from types import SimpleNamespace

import pytest

import viewer
from tests.gl.pictures import METHODS
from viewer.cli.stress import split_counts
from viewer.gl.driver import Timer
from viewer.gl.renderer import Renderer
from viewer.gl.surface import off_screen
from viewer.scenes.snow import Snow
from viewer.stress import machine
from viewer.stress.measure import Meter

QUICK = ("--frames", 3, "--size", "160x90")


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    monkeypatch.setattr("viewer.stress.measure._WARM_UP", 0)


@pytest.mark.parametrize(
    ("typed", "counts"),
    [
        ("4k,100k,1M", ["4k", "100k", "1M"]),
        ("100,000", ["100,000"]),
        ("4,000,100,000", ["4,000", "100,000"]),
        ("100,200,400", ["100", "200", "400"]),
        ("1000, 2000", ["1000", "2000"]),
    ],
)
def test_commas_part_counts_or_group_digits(typed, counts):
    assert split_counts(typed) == counts


def test_a_report_has_real_steps_at_one_flake_size(kinetoscope, monkeypatch):
    stepped, advance = [], Snow.advance
    monkeypatch.setattr(
        Snow, "advance", lambda *given: (stepped.append(given[0].settings.flakes), advance(*given))
    )
    status, out, err = kinetoscope("stress", "--counts", "1k,20k", "--json", "-", *QUICK)
    report = json.loads(out)
    assert status == 0
    assert report["renderer"] in err
    assert ("software" in err) == ("llvmpipe" in report["renderer"])
    assert (report["size"], {"capacity", "capacity_range"} & report.keys()) == ([160, 90], set())
    assert [(run["draw"], run["count"], run["flake_size"]) for run in report["runs"]] == [
        (method, count, 4) for method in METHODS for count in (1000, 20_000)
    ]
    for run in report["runs"]:
        assert 0 < run["frame_ms"]["p50"] <= run["frame_ms"]["p95"] <= run["frame_ms"]["p99"]
        assert min(run["gpu_ms"], run["in_flight_ms"], run["draw_alone_ms"]) > 0
        assert run[f"{run['limit']}_ms"] == max(run["step_ms"], run["upload_ms"], run["draw_ms"])
        assert stepped.count(run["count"]) == len(METHODS) * (1 + run["frames"] + 2)
        assert (run["uploaded_bytes"] >= 12 * run["count"]) or run["draw"] == "haze"
    assert datetime.datetime.fromisoformat(report["date"]).tzinfo == datetime.UTC
    assert report["version"] == importlib.metadata.version("kinetoscope")
    assert platform.python_version() in report["system"]


def test_each_time_covers_its_own_work(monkeypatch):
    """On a clock that a step moves by 1 ms, describing a frame by 2 and drawing it by 4."""
    clock, spans = SimpleNamespace(now=0.0), []
    clock.perf_counter = lambda: clock.now

    def taking(seconds):
        return lambda *_: setattr(clock, "now", clock.now + seconds)

    class Steady(viewer.Scene):
        advance, draw = taking(0.001), taking(0.002)

        def start(self):
            return {}

    monkeypatch.setattr("viewer.stress.measure.time", clock)
    monkeypatch.setattr(Renderer, "draw", taking(0.004))
    monkeypatch.setattr(Timer, "__enter__", lambda _: spans.append(-clock.now))
    monkeypatch.setattr(Timer, "__exit__", lambda *_: spans.append(spans.pop() + clock.now))
    monkeypatch.setattr(Timer, "seconds", property(lambda _: spans.pop()))
    with off_screen((8, 8)) as surface:
        run = Meter(surface, present=taking(0.008)).measure(Steady(), frames=8, seconds=1)
    assert (run.step_ms, run.upload_ms, run.draw_ms, run.gpu_ms) == (1, 2, 12, 4)
    assert (run.frame_ms.p95, run.in_flight_ms, run.draw_alone_ms) == (15, 15, 4)


def test_an_interrupted_test_prints_what_it_has(kinetoscope, monkeypatch):
    measure = Meter.measure

    def interrupted(self, scene, **options):
        if scene.settings.flakes > 1000:
            raise KeyboardInterrupt
        return measure(self, scene, **options)

    monkeypatch.setattr(Meter, "measure", interrupted)
    status, out, _ = kinetoscope("stress", "--counts", "1k,2k", *QUICK)
    assert (status, "1,000" in out, "2,000" in out) == (130, True, False)


@pytest.mark.parametrize("counts", [[50], 50, "50", range(50, 51)])
def test_the_crowd_is_measured_by_its_chains(counts):
    (run,) = viewer.measure(viewer.create("crowd"), counts=counts, frames=1, size=(32, 32))["runs"]
    assert (run["count"], run["draw"], run["flake_size"]) == (50, "quads", None)


def test_endless_counts_are_refused():
    with pytest.raises(ValueError, match="1,000 counts at most"):
        viewer.measure(viewer.create("crowd"), counts=range(1, 10**12))


def test_load_is_what_others_took_of_our_own_cores(monkeypatch):
    core = namedtuple("core", "user steal idle")
    readings = iter([[core(5, 0, 5)] * 3, [core(13, 2, 5), core(11, 0, 9), core(15, 0, 5)]])
    monkeypatch.setattr(machine.psutil, "cpu_times", lambda percpu: next(readings))
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr(machine, "time", SimpleNamespace(process_time=iter([1, 12]).__next__))
    assert machine.Load().of_others() == (20 - 4 - 11) / 20
