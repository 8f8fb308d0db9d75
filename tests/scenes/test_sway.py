import itertools
from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.support.scenes import bits, run
from viewer import Controls
from viewer.draw.picture import contents_of
from viewer.scenes.sway.air import forces_on
from viewer.scenes.sway.cargo import cargo_of
from viewer.scenes.sway.lesson import Stage
from viewer.scenes.sway.motorway import LANE
from viewer.vehicles import Rig, Trailer, critical_speed, load_rig, sway_modes
from viewer.vehicles.dynamics.chassis import chassis_of

IDLE = Controls()


def holding(*names, pointer=None):
    return Controls(held=names, pointer=pointer)


def swing(scene):
    """Degrees, over the last second and a bit."""
    return np.degrees(np.abs(scene.state()["angles"][-70:]).max())


def km_h(scene):
    return 3.6 * np.hypot(*scene.state()["motion"][1, :2])


def shown(scene):
    state = scene.state()
    scene.draw(state, picture := viewer.Picture(scene.view(state), 0.02))
    return contents_of(picture)


def test_left_alone_it_teaches_the_lesson():
    scene, seen = viewer.create("sway"), []
    for _ in range(45):
        seen.append((shown(run(scene, 30)).banner[0], swing(scene)))
    stages = [
        (text, [each for _, each in group])
        for text, group in itertools.groupby(seen, lambda each: each[0])
    ]
    assert [text for text, _ in stages] == [
        "Loaded forward, the swing from a gust dies away.",
        "Now move the load to the back.",
        "Loaded at the back, the swing from a gust grows.",
        "Braking the trailer alone pulls the rig straight.",
        "Now move the load forward.",
    ]
    forward, _, back, rescue, _ = (swings for _, swings in stages)
    assert forward[-1] < max(forward) / 5
    assert back[-1] > 2 * max(forward)
    assert rescue[-1] < max(rescue) / 2


def test_each_preset_shows_what_it_says():
    assert swing(run(viewer.create("sway-forward"), 440)) < 0.4
    lost = viewer.create("sway-back")
    assert [event.name for _ in range(960) for event in lost.step()] == ["lost_control"]
    assert km_h(lost) == pytest.approx(90, abs=0.1)
    assert swing(lost) < 3
    saved = run(viewer.create("sway-brake"), 600)
    assert saved.state()["stage"] == Stage.RESCUE
    assert swing(run(saved, 300)) < 1.5


@pytest.mark.parametrize(("gust", "first"), [(20, IDLE), (0, holding("lorry"))])
def test_far_above_its_critical_speed_it_never_runs_calm(gust, first):
    scene = viewer.create("sway", speed=160, load=-70, gust=gust)
    events = [scene.step(IDLE if tick else first) for tick in range(1500)]
    assert sum(map(len, events)) >= 2  # crashes


def test_moving_the_pointer_leaves_the_lesson_running_and_a_key_ends_it():
    alone, watched = run(viewer.create("sway"), 90), viewer.create("sway")
    assert bits(run(watched, 90, holding(pointer=(3, 3)))) == bits(alone)
    watched.step(holding("lorry"))
    assert shown(run(watched, 1, holding(pointer=(3, 3)))).banner is None


def test_the_lesson_takes_back_the_speed_and_the_load():
    scene = viewer.create("sway")
    cruise = scene.state()["cruise"]
    run(scene, 30, holding("down", "press", pointer=(-5, 0))).step()
    assert (scene.state()["cruise"], scene.state()["load"]) == (cruise, 0.7)


def test_the_scene_sways_as_the_vehicle_files_own_modes_say():
    scene = viewer.create("sway", speed=130, load=0, gust=0.1, assist=False)
    scene.step(holding("action"))
    angles = np.diff(run(scene, 840, IDLE).state()["angles"])
    peaks = np.flatnonzero(np.diff(np.sign(np.diff(angles))) < 0) + 1
    rate = np.polyfit(peaks / 60, np.log(angles[peaks]), 1)[0]
    assert rate == pytest.approx(sway_modes(load_rig("caravan"), 130 / 3.6)[0].real, rel=0.02)


def test_dragging_the_load_changes_the_hitch_weight_and_the_critical_speed():
    def readings():
        contents = shown(scene)
        return [label.text for label in contents.labels if "Hitch" in label.text], contents.notes[
            1
        ][0]

    scene = viewer.create("sway", load=0)
    speed = 3.6 * critical_speed(load_rig("caravan"))
    assert readings() == (["Hitch 98 kg"], f"Critical speed {speed:.0f} km/h, above which it sways")
    scene.step(holding("press", pointer=(-3, 6)))
    assert scene.state()["load"] == 0
    scene.step(holding("press", pointer=(-3, 0)))
    scene.step(holding("press", pointer=(-30, 6)))
    moved = 0.14 * 4.9 - 2.3 - 0.07 * 3.9
    trailer = replace(
        load_rig("caravan").trailers[0],
        centre_of_mass=0.07 * 3.9 + 0.2 * moved,
        yaw_inertia=1400 * ((4.9**2 + 2.25**2) / 12 + 0.2 * 0.8 * moved**2),
    )
    speed = 3.6 * critical_speed(replace(load_rig("caravan"), trailers=[trailer]))
    assert readings() == (
        ["Hitch −37 kg"],
        f"Critical speed {speed:.0f} km/h, above which it sways",
    )


def test_the_plots_show_the_hitch_and_mark_the_present_speed():
    scene = run(viewer.create("sway", speed=120, load=0), 100)
    hitch, damping = shown(scene).cards
    (degrees,), (percent,) = hitch.series.values(), damping.series.values()
    assert degrees[-3] == np.degrees(scene.state()["angles"][-1])
    mode = sway_modes(load_rig("caravan"), 120 / 3.6)[0]
    assert percent[damping.x == 120] == pytest.approx([-100 * mode.real / abs(mode)])
    assert damping.mark == pytest.approx(120, abs=0.5)


def test_the_pedals_set_the_speed_and_the_wheel_changes_lane():
    scene = run(viewer.create("sway", speed=60, load=70), 120, holding("up"))
    assert km_h(run(scene, 120, IDLE)) == pytest.approx(60 + 3.6 * (2 * 1.4 + 0.7), abs=1)
    run(run(scene, 90, holding("left")), 900, IDLE)
    assert scene.state()["motion"][0, 1] == pytest.approx(LANE, abs=0.2)
    assert km_h(run(run(scene, 300, holding("down")), 30, IDLE)) < 1e-6
    scene.change(speed=30)
    assert km_h(run(scene, 420, IDLE)) == pytest.approx(30, abs=0.1)


def test_a_lorry_shoves_the_caravan_away_and_then_draws_it_in():
    scene, chassis, pushes = viewer.create("sway"), chassis_of(load_rig("caravan")), []
    for tick in range(300):
        scene.step(IDLE if tick else holding("lorry"))
        pushes.append(forces_on(chassis, scene.state(), 0)[-1].imag)
    # The lorry is 16.5 m long, passes at 8 m/s, and is on the left.
    assert np.argmax(pushes) - np.argmin(pushes) == pytest.approx(60 * 16.5 / 8, abs=2)
    assert 0.3 < np.degrees(np.abs(scene.state()["angles"]).max()) < 3


def test_the_load_stops_short_of_lifting_an_axle():
    rig = Rig(2.5, mass=900, trailers=[Trailer(1, 3, mass=3000, rear_overhang=4)])
    cargo = cargo_of(rig, 0.5)
    assert -1.5 < cargo.travel[0] < 0
    assert min(cargo.chassis(end).axle_loads.min() for end in (-1, 1)) > 0


@pytest.mark.parametrize(
    ("rig", "words"),
    [
        (Rig(2.7, trailers=[Trailer(1, 3, centre_of_mass=4)]), "lifts trailer 1's axle"),
        (Rig(2.7, yaw_inertia=0.001), "too stiff"),
    ],
)
def test_an_impossible_rig_is_refused_and_the_scene_runs_on(rig, words):
    scene = run(viewer.create("sway"), 3)
    with pytest.raises(ValueError, match=words):
        scene.change(vehicle=rig)
    assert run(scene, 1).tick == 4


def test_the_edge_line_does_not_strike_through_the_caution(monkeypatch):
    """In a frame of this size, the two share a row."""
    monkeypatch.setattr(viewer.Picture, "text", lambda *_, **__: None)
    lower = viewer.render(viewer.create("sway"), size=(640, 360))[280:330].min(axis=-1)
    line = lower[lower[:, 20].argmax()]
    assert line[20] > 120
    assert line[130:510].max() < 50
