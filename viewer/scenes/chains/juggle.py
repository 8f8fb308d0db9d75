"""An arm that keeps balls in the air."""

import numpy as np

from viewer.base.arrays import Array
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import setting
from viewer.scenes.chains import arm, balls, look, stage, strokes
from viewer.scenes.chains.juggling_rules import Cascade, TutorialJuggle
from viewer.scenes.chains.scenery import theatre

_SEGMENTS = 4
_FLASH = 24  # ticks for which a hit shows


class Juggle(Scene):
    """An arm that predicts the flight of up to three balls and keeps them in the air."""

    class Settings:
        segments: int | None = stage.segments_setting(_SEGMENTS, _SEGMENTS, low=2)
        rules: stage.Rules = stage.rules_setting("the arm only follows, and soon drops the ball")
        balls: int | None = setting(
            None,
            low=1,
            high=3,
            restart=True,
            help="Balls in the air. Auto is 3, or 1 under classic rules.",
        )
        guides: bool = setting(False, help="Show the predicted flights and the next stroke.")

    settings: Settings
    count_setting = "segments"
    hints = (("Drag", "juggle yourself"), ("G", "predictions"), ("C", "classic"))

    def start(self) -> State:
        self._rules = {"default": Cascade, "classic": TutorialJuggle}[self.settings.rules]()
        tally = {name: np.array(0) for name in ("hits", "drops")}
        tally["last_hit"] = np.array([0.0, 0.0, -_FLASH])  # x, y and tick
        return self._rules.start(self._lengths(), self.settings.balls, self.random) | tally

    def adapt(self, state: State, previous: Settings) -> None:
        tip = state["joints"][-1]
        arm.resize_arm(state, self._lengths())
        if previous.segments != self.settings.segments:
            self._rules.refit(state, tip)

    def advance(self, state: State, controls: Controls) -> None:
        hand = controls.pointer if "press" in controls.held else None
        drops, hits = self._rules.advance(state, hand, self.random)
        if drops:
            state.update(drops=state["drops"] + drops, hits=np.array(0))
        if hits:  # touches on ticks in a row are one hit
            state["hits"] = state["hits"] + (self.tick - state["last_hit"][2] > 1)
            state["last_hit"] = np.array([*state["joints"][-1], self.tick])

    def view(self, state: State) -> Rectangle:
        return stage.WHOLE_VIEW

    def draw(self, state: State, picture: Picture) -> None:
        picture.in_use(segments=self._count())
        joints, radii = state["joints"], self._rules.radii(self._count())
        if self._rules.has_scenery:
            theatre.draw_theatre(picture, state["balls"])
        else:
            stage.draw_room(picture)
        self._draw_tally(picture, state)
        if self.settings.guides:
            self._rules.draw_guides(picture, state)
        look.draw_plinth(picture, joints[0])
        look.draw_trail(picture, state["trail"], palette.faded(palette.CHAINS, 0.6))
        look.draw_chain(picture, joints, radii)
        balls.draw_balls(picture, state)
        *place, tick = state["last_hit"]
        if (age := (self.tick - tick) / _FLASH) < 1:
            colour = palette.faded(palette.TEXT, 0.7 * (1 - age) ** 2)
            picture.discs(place, 6 + 26 * age**0.5, colour, outline=2)

    def _count(self) -> int:
        return self.settings.segments or _SEGMENTS

    def _lengths(self) -> Array:
        return np.full(self._count(), strokes.REACH / self._count())

    def _draw_tally(self, picture: Picture, state: State) -> None:
        x, y = stage.WIDTH - 22, 52 if self._rules.has_scenery else 29  # above any boards
        look.draw_label(picture, (x, y + 33), f"{state['hits']:,}", 40, palette.TEXT, "right")
        drops = f"{state['drops']:,} dropped" if state["drops"] else "none dropped"
        look.draw_label(picture, (x, y), f"in a row, {drops}", 10, palette.MUTED, "right")
