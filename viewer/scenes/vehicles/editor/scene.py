"""The `editor` scene."""

from typing import Literal

from viewer.base.documents import Document
from viewer.draw import palette
from viewer.draw.picture import Picture, Rectangle
from viewer.scene.controls import Controls
from viewer.scene.scene import Scene, State
from viewer.scene.settings import document_setting, setting
from viewer.scenes.editing import saving
from viewer.scenes.editing.cards import widget_at
from viewer.scenes.editing.screen import Screen
from viewer.scenes.editing.widgets import Theme, Widget, painted
from viewer.scenes.vehicles.editor import cards, demonstration, entries, layers, opening
from viewer.scenes.vehicles.editor.drawing import Drawing
from viewer.scenes.vehicles.editor.icons import ICONS
from viewer.scenes.vehicles.editor.input import KEYS, follow
from viewer.scenes.vehicles.editor.pictures import SUFFIXES
from viewer.scenes.vehicles.editor.session import Session
from viewer.vehicles.formats.level_files import LEVELS
from viewer.vehicles.formats.vehicle_files import VEHICLES
from viewer.vehicles.model.rig import Rig
from viewer.vehicles.parking.levels import Level

_THEME = Theme(palette.VEHICLES, ICONS)


class Editor(Scene):
    """Draw your own drive or yard, over a site plan if you have one, and save it as a level."""

    class Settings:
        level: Document[Level] | None = document_setting(
            None,
            LEVELS,
            help="The level or drawing to begin from; auto is a blank yard.",
            drop=(".toml", ".dxf", ".geojson"),
        )
        vehicle: Document[Rig] | None = document_setting(
            None,
            VEHICLES,
            help="A built-in rig or a vehicle file to put in the level.",
            restart=False,
        )
        picture: str = setting("", help="The path of a picture to trace.", drop=SUFFIXES)
        opacity: float = setting(0.6, low=0.1, high=1, help="How strongly the picture shows.")
        unit: Literal["m", "ft"] | None = setting(
            None, help="What lengths are shown and typed in; auto is the level's own.", key="U"
        )
        guides: bool = setting(True, help="Show the grid, and snap to it.")

    settings: Settings
    keys = KEYS
    hints = (
        ("Wheel", "zoom"),
        ("Right drag", "pan"),
        ("Ctrl+Z", "undo"),
        ("Ctrl+S", "save the level"),
        ("Shift", "no snapping"),
        ("Arrows", "nudge"),
        ("Space", "reverse a route's leg"),
    )

    def start(self) -> State:
        level, vehicle = self.settings.level, self.settings.vehicle
        if level:
            session = opening.on_level(level)
        elif vehicle or self.settings.picture:
            session = opening.on_blank_yard(vehicle)
        else:
            session = demonstration.begin()
        if level and vehicle:
            opening.change_vehicle(session, vehicle)
            session.saved = session.layout.digest  # nothing has been done that could be lost
        session.loading = self.settings.picture
        return self._stored(session)

    def adapt(self, state: State, previous: Settings) -> None:
        session, vehicle, picture = Session.of(state), self.settings.vehicle, self.settings.picture
        if vehicle and vehicle != previous.vehicle:
            demonstration.end(session)
            opening.change_vehicle(session, vehicle)
        if picture and picture != previous.picture:
            demonstration.end(session)
            session.loading = picture
        state.update(self._stored(session))

    def _stored(self, session: Session) -> State:
        session.unit = self.settings.unit or session.layout.units.unit
        session.snaps = self.settings.guides
        return session.arrays()

    def advance(self, state: State, controls: Controls) -> None:
        session = Session.of(state)
        if self.tick == 0:
            saving.begin(session, controls, self.settings.level)
        wanted = entries.keys_wanted(session)
        keys = saving.keys_pressed(controls, wanted)
        if keys or controls.held - {"free"}:
            demonstration.end(session)
        if session.is_demonstration:
            demonstration.play_on(session)
        else:
            follow(session, controls, keys)
        if entries.keys_wanted(session) != wanted:  # or the next key would reach the window
            controls.ask("next keys", entries.keys_wanted(session))
        state.update(self._stored(session))
        # They are part of the level now. Left as settings, they would override the next one's.
        if self.settings.vehicle or self.settings.picture:
            self.change(vehicle=None, picture="")

    def view(self, state: State) -> Rectangle:
        left, bottom, right, top = state["view"].tolist()
        return left, bottom, right, top

    def draw(self, state: State, picture: Picture) -> None:
        session, screen = Session.of(state), Screen(picture.visible, picture.point)
        widgets, course = cards.with_course(session, screen)

        def under(place: complex) -> Widget | None:
            return widget_at(widgets, screen.to_cards(place))

        picture.in_use(unit=session.unit, vehicle=session.layout.vehicle_name)
        drawing = Drawing(picture, session, screen, course, lambda place: bool(under(place)))
        drawing.draw(self.settings.opacity)
        hovered = None if session.grip else under(session.pointer)
        if hovered and hovered.command.startswith("layer "):
            picture.include(layers.highlight_of(session.layout, hovered.command.split(" ", 2)[2]))
        picture.include(painted(widgets, screen, hovered, _THEME))
