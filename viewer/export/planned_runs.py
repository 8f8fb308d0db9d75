"""A plan as a saved run of `park`, in which the rig drives it."""

from viewer.base.errors import KinetoscopeError
from viewer.runtime.history import Archive
from viewer.runtime.playback import Playback
from viewer.runtime.recording import Recording
from viewer.scene.controls import Controls
from viewer.scene.simulation import Input, answer_now
from viewer.scenes.vehicles import navigator
from viewer.scenes.vehicles.navigator import Help
from viewer.scenes.vehicles.park import Park
from viewer.vehicles.parking.visits import Visit

_LOOK, _REST = 45, 60  # ticks before the rig sets off, and after it stops
_MOST_TICKS = 216_000  # an hour


def run_of(visit: Visit) -> Recording:
    """Of the way in. It is played through first, so a run that is returned does park."""
    level, vehicle, plan = visit.level, visit.vehicle, visit.way_in
    route = navigator.answer_of(plan)
    # The run cannot show the way out, so it carries what that does to the verdict.
    if doubts := [each.text for each in visit.study.more_doubts]:
        route["doubts"] = doubts
    if visit.study.failure:
        route["failure"] = visit.study.failure
    answer = answer_now(navigator.QUESTION, lambda: route)
    inputs = [
        Input(0, Controls(held="plan"), answers={navigator.QUESTION: answer}),
        Input(1, Controls()),
    ]
    if len(plan.moves):
        inputs += [Input(_LOOK, Controls(held="follow")), Input(_LOOK + 1, Controls())]
    settings = {"level": level, "vehicle": None if vehicle == level.value.vehicle else vehicle}
    recording = Recording(Park, settings=settings, inputs=inputs)
    playback = Playback.of(recording, Archive(0))
    playback.run_to(_LOOK + 1)
    while navigator.help_in(playback.simulation.state) == Help.DRIVING:
        playback.run_to(playback.scene.tick + 1)
        if playback.scene.tick > _MOST_TICKS:
            raise KinetoscopeError("The rig would take over an hour to drive this plan.")
    playback.run_to(playback.scene.tick + _REST)
    state = playback.simulation.state
    is_adrift = level.value.has_bay and not state["settled"]
    if len(plan.moves) and (state["bumps"] or is_adrift):
        raise KinetoscopeError(
            "The plan is sound, but too tight for the game's driver, so no run was written. "
            "Give it more room in the bay, or a larger --clearance."
        )
    recording.ticks = playback.scene.tick
    return recording
