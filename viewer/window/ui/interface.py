"""All that is drawn around the scenes, and which parts of it are open."""

from typing import TYPE_CHECKING

from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.camera import Camera
from viewer.draw.frame import freeze, overlay
from viewer.draw.picture import Picture
from viewer.draw.readouts import MARGIN, draw_message
from viewer.gl.surface import Surface
from viewer.window.host import Host
from viewer.window.ui import hud, timeline
from viewer.window.ui.capacity_card import draw_search
from viewer.window.ui.gallery import Gallery
from viewer.window.ui.help import draw_help
from viewer.window.ui.timings import CARD_WIDTH, Timings
from viewer.window.workspace.tile import Tile
from viewer.window.workspace.workspace import Workspace

if TYPE_CHECKING:
    from viewer.window.ui.panel import Panel

_PARTS = ("help", "gallery", "panel", "timings")  # the topmost first


class Interface:
    def __init__(self, host: Host, workspace: Workspace) -> None:
        self._host, self._workspace = host, workspace
        self.timings = Timings()
        self.open: set[str] = set()
        self._panel: Panel | None = None  # made when it is first opened
        self._gallery: Gallery | None = None  # and so is this

    @property
    def panel(self) -> "Panel | None":
        """The panel, while it is open."""
        return self._panel if "panel" in self.open and not self.gallery else None

    @property
    def gallery(self) -> Gallery | None:
        """The gallery, while it is open. It covers the window, and the scenes wait."""
        return self._gallery if "gallery" in self.open else None

    @property
    def needs_frames(self) -> bool:
        """Whether anything on screen will change with no help from the user."""
        if self.gallery:
            return False
        return not self._workspace.at_rest or bool(self.panel and self.panel.animating)

    def toggle(self, name: str) -> None:
        if name == "panel" and not self._panel:
            from viewer.window.ui.panel import Panel

            self._panel = Panel(self._host, self._workspace)
        if name == "gallery" and not self.gallery:
            self._gallery = self._gallery or Gallery()
            self._gallery.open_at(self._workspace.active.scene.name)
            self.open.discard("help")
        if name == "timings":
            self.timings.forget()  # until now, the driver's share went uncounted
        self.open ^= {name}

    def escape(self) -> None:
        if topmost := next((name for name in _PARTS if name in self.open), ""):
            self.toggle(topmost)
        elif self._workspace.search:
            self._workspace.end_search()
        else:
            self._host.escape()

    def close(self) -> None:
        if self._panel:
            self._panel.close()

    def shows_timeline(self, tile: Tile) -> bool:
        if tile.is_figure:
            return tile.place_in_film is not None
        is_asked_for = self._workspace.paused or "panel" in self.open
        return is_asked_for or tile.playback.replaying or self._host.is_remote

    def draw(self, stage: Surface, filmed: float | None) -> None:
        """`stage` is the part of the window beside the panel. `filmed` is a film's seconds."""
        workspace = self._workspace
        # In a browser, the figure alone would make each picture a new one to send.
        is_rate_shown = not (workspace.at_rest or self._host.is_remote)
        frame_rate = self.timings.frame_rate if is_rate_shown else None
        for place, tile in enumerate(workspace.shown):
            camera = Camera.on_screen(tile.camera.viewport, tile.camera.scale)
            screen = camera.blank_picture()
            hud.draw_tile(screen, workspace, tile, frame_rate, is_remote=self._host.is_remote)
            if self.shows_timeline(tile):
                timeline.draw(screen, tile, paused=workspace.paused)
            if len(workspace.shown) > 1:
                size = camera.visible[2:]
                screen.path([(0, size[1]), (0, 0), (size[0], 0)], palette.LINE, width=2)
            _put(screen, camera, stage, place)

        camera = Camera.on_screen((0, 0, *stage.size), stage.scale)
        screen, floor = camera.blank_picture(), hud.FOOTROOM
        if "timings" in self.open:
            floor = self.timings.draw(screen, floor)
        if workspace.search:
            floor = draw_search(screen, workspace.search, floor)
        if filmed is not None:
            note = f"● Filming {filmed:.0f} s. F9 ends it."
            corner = (camera.visible[2] - MARGIN, hud.FOOTROOM + 10)
            screen.text(corner, note, colour=palette.DANGER, size=13, align="right")
        _put(screen, camera, stage, "cards")
        self._draw_over_all(stage, floor)

    def draw_gallery(self, surface: Surface) -> None:
        if self.gallery:
            pictures = self.gallery.pictures(surface.size, surface.scale)
            for number, (screen, camera) in enumerate(pictures):
                frame = freeze(screen, camera)
                surface.renderer.draw(frame, surface.framebuffer, ("gallery", number))
        self._draw_over_all(surface, hud.FOOTROOM)

    def _draw_over_all(self, stage: Surface, above_cards: float) -> None:
        """Text goes over every shape of its picture, so each card needs a picture of its own."""
        camera, workspace = Camera.on_screen((0, 0, *stage.size), stage.scale), self._workspace
        if "help" in self.open:
            screen = camera.blank_picture()
            tiles, is_remote = len(workspace.shown), self._host.is_remote
            draw_help(screen, workspace.active, tiles=tiles, is_remote=is_remote)
            _put(screen, camera, stage, "help")
        text, colour = "", palette.TEXT
        if workspace.toast:
            text, colour = workspace.toast.text, workspace.toast.colour
        elif workspace.reading and workspace.active.has_started:
            text = f"{workspace.reading[0].current[0]}…"
        if text:
            left = (camera.visible[2] - text_width(text[:200], 14)) / 2 - MARGIN
            floor = hud.FOOTROOM if left > MARGIN + CARD_WIDTH else above_cards
            screen = camera.blank_picture()
            draw_message(screen, text, colour, floor, size=14, rises=True)
            _put(screen, camera, stage, "toast")


def _put(screen: Picture, camera: Camera, stage: Surface, slot: object) -> None:
    frame = overlay(screen, camera)
    if frame.layers or frame.labels:
        stage.renderer.draw(frame, stage.framebuffer, ("interface", slot))
