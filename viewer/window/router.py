"""Sends each event to the panel, the timeline, a key binding or a tile."""

import math
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from viewer.window.host import (
    LEFT_BUTTON,
    Button,
    Character,
    Drop,
    Event,
    Focus,
    Host,
    Key,
    Modifiers,
    Motion,
    Pixel,
    Scroll,
)
from viewer.window.keys import BY_KEY, DRIVING, Command, setting_keys
from viewer.window.ui import timeline
from viewer.window.ui.gallery_items import GalleryItem
from viewer.window.ui.interface import Interface
from viewer.window.workspace.jobs import STEPPING
from viewer.window.workspace.tile import Tile
from viewer.window.workspace.workspace import Workspace

# A layout such as the Russian one types letters here, and has no other key for these symbols.
_SYMBOL_POSITIONS = {"COMMA": ",", "PERIOD": ".", "LEFT_BRACKET": "[", "RIGHT_BRACKET": "]"}
_TWINS = {"KP_ENTER": "ENTER", "LEFT_SHIFT": "SHIFT", "RIGHT_SHIFT": "SHIFT"}
_GLOBAL_KEYS = ("ESCAPE", "F1", "F2", "F11")  # keys that keep their meaning in the gallery
_CLICK_SLOP = 3.0  # points that the pointer may move in a click
_ZOOM_A_NOTCH = 1.15
_LONGEST_DRAIN = 0.25  # seconds, after which the other events wait for a frame to be drawn


class Router:
    def __init__(
        self,
        host: Host,
        workspace: Workspace,
        interface: Interface,
        commands: Mapping[str, Callable[..., object]],
    ) -> None:
        self._host, self._workspace, self._interface = host, workspace, interface
        self._commands = commands
        self._opened = time.perf_counter()
        self._pixel: tuple[float, float] | None = None  # of the pointer
        self._holding: dict[str, str] = {}  # key: the input that it holds down
        # Button: "panel", "timeline", "scene", "pan" or "turn"; "click" until it has moved.
        self._dragging: dict[int, str] = {}
        self._pressed_at = (0.0, 0.0)
        self._last_key = ("", False, False)  # its name, whether it repeats, whether it was used
        self._has_repeated = False  # in this frame
        self._wants_pixels = False  # of the next frame, which later keys must not change

    def drain(self) -> None:
        """Handle the waiting events.

        The panel learns of a click or of Enter a frame late. Events behind one wait until it has,
        or the first letters typed into a field would be taken for hotkeys.
        """
        events, panel = self._host.events, self._interface.panel
        deadline, self._has_repeated = time.perf_counter() + _LONGEST_DRAIN, False
        self._wants_pixels = False
        while events and not (panel and panel.settling) and not self._waits_for_tick():
            event = events.popleft()
            if isinstance(event, Motion) and self._pixel and events and type(events[0]) is Motion:
                continue  # on the timeline, each would be a rewind
            with self._workspace.reporting():
                self._handle(event)
            if self._wants_pixels or time.perf_counter() > deadline:
                return
            panel = self._interface.panel

    def _handle(self, event: Event) -> None:
        """One that matches nothing still brings a new frame."""
        match event:
            case Key():
                self._on_key(event)
            case Character(text):
                self._on_character(text)
            case Motion(pixel):
                self._on_motion(pixel)
            case Button():
                self._on_button(*event)
            case Scroll(across, up):
                self._on_scroll(across, up)
            case Focus(is_gained=False):
                self._on_focus_lost()
            case Drop(paths):
                self._on_drop(paths)

    def _is_running(self) -> bool:
        tile = self._workspace.active
        is_held = self._workspace.paused or self._interface.gallery or tile.playback.fault
        return tile.has_started and not is_held and tile.playback.seeking is None

    def _waits_for_tick(self) -> bool:
        """Never for a scene so slow that the window's own keys would suffer."""
        tile, timeout = self._workspace.active, self._workspace.timeout
        between_ticks = max(tile.usual_cost, 1 / (tile.scene.rate * self._workspace.speed))
        is_slow = between_ticks > timeout or tile.jobs.current[1] > 3 * timeout
        if is_slow or tile.awaits_compile or self._host.hidden:
            return False
        return self._is_running() and (tile.is_behind or STEPPING in tile.jobs)

    def _scene_takes(self, name: str, key: Key) -> bool:
        """Offer a key to a scene that has asked for it, or that is taking text."""
        requests = self._workspace.active.requests
        if not self._is_running() or (name == "ESCAPE" and self._interface.open):
            return False
        if key.is_shortcut:
            # With Shift it is the window's, so an editor's run can still be saved.
            return "SHIFT" not in key.modifiers and requests.offer(f"CTRL+{name}")
        is_typed = requests.takes_text and not re.fullmatch(r"F\d+|TAB|SHIFT|ESCAPE", name)
        return (len(name) > 1 and requests.offer(name)) or is_typed

    def _on_key(self, key: Key) -> None:
        position, panel = _TWINS.get(key.position, key.position), self._interface.panel
        # A shortcut goes by its letter, as shortcuts do everywhere.
        name = key.letter if key.is_shortcut and key.letter else position
        is_down, repeats = key.action != "release", key.action == "repeat"
        self._last_key = (position, repeats, False)
        if not is_down:
            self._let_go(position)
        if (gallery := self._interface.gallery) and name not in _GLOBAL_KEYS:
            self._last_key = (position, False, True)
            if is_down:
                self._choose(gallery.key(name), key.modifiers)
        elif panel and (panel.has_keyboard or not is_down):
            panel.key(position, name, is_down, key.modifiers)
        elif is_down and not self._scene_takes(name, key):
            self._last_key = (position, repeats, self._press(position, name, key))

    def _choose(self, item: GalleryItem | None, modifiers: Modifiers) -> None:
        if item:
            self._interface.toggle("gallery")
            item.open_in(self._workspace, beside="SHIFT" in modifiers)

    def _press(self, position: str, name: str, key: Key) -> bool:
        """Act on a key, and say whether it has a meaning."""
        tile = self._workspace.active
        if position.endswith(("_CONTROL", "_SUPER")):
            for driving in DRIVING:
                self._let_go(driving)
        if key.is_shortcut:
            is_redo = name == "Z" and "SHIFT" in key.modifiers  # its other usual spelling
            name = "CTRL+Y" if is_redo else f"CTRL+{name}"
        elif "ALT" in key.modifiers:
            return False
        elif "SHIFT" in key.modifiers and f"SHIFT+{name}" in BY_KEY:
            name = f"SHIFT+{name}"

        binding, settings, own = BY_KEY.get(name), setting_keys(tile.scene), tile.scene.keys
        if key.action == "repeat":
            pass
        elif binding and name in binding.commands:
            self._carry_out(binding.commands[name])
        elif held := (binding.holds[name] if binding else own.get(name)):
            self._holding[position] = held
            for each in self._workspace.driven if name in DRIVING else [tile]:
                each.press(held)
        elif name in settings:
            self._workspace.cycle(settings[name])
        return bool(binding) or name in own or name in settings

    def _carry_out(self, command: Command) -> None:
        self._wants_pixels = command[0] in ("screenshot", "film")
        self._commands[command[0]](*command[1:])

    def _let_go(self, key: str) -> None:
        held = self._holding.pop(key, None)
        if held and held not in self._holding.values():
            self._workspace.release(held)

    def _on_character(self, text: str) -> None:
        panel = self._interface.panel
        if panel and panel.has_keyboard:
            panel.character(ord(text))
            return
        if self._is_running() and self._workspace.active.requests.offer(text):
            return
        position, repeats, used = self._last_key
        symbol = text if text.isascii() else _SYMBOL_POSITIONS.get(position, "")
        binding = None if used or symbol.isalnum() else BY_KEY.get(symbol)
        # A held key repeats faster than a slow scene could obey, and must not build up a backlog.
        is_behind = self._has_repeated or self._workspace.active.jobs
        if binding and (not repeats or (binding.repeats and not is_behind)):
            self._has_repeated |= repeats
            self._carry_out(binding.commands[symbol])

    def _on_motion(self, pixel: Pixel) -> None:
        previous = self._pixel
        self._pixel, workspace = pixel, self._workspace
        if gallery := self._interface.gallery:
            gallery.point_at(pixel)
            return
        if panel := self._interface.panel:
            panel.move(pixel)
        dragging = self._dragging.values()
        if previous is None or previous == pixel or "panel" in dragging:
            # A window that opens under the pointer is told where it is, though nobody touched it.
            if previous is None and time.perf_counter() - self._opened > 0.5:
                self._point()
        elif "timeline" in dragging:
            self._scrub(pixel)
        elif "pan" in dragging:
            workspace.active.pan_by(pixel[0] - previous[0], pixel[1] - previous[1])
        elif "turn" in dragging:
            workspace.active.turn_by(pixel[0] - previous[0], pixel[1] - previous[1])
        elif "click" in dragging:
            across, up = pixel[0] - self._pressed_at[0], pixel[1] - self._pressed_at[1]
            if math.hypot(across, up) > _CLICK_SLOP * workspace.active.camera.scale:
                tile = workspace.active
                self._dragging[LEFT_BUTTON] = "turn" if tile.camera.turns else "pan"
                (tile.turn_by if tile.camera.turns else tile.pan_by)(across, up)
        else:
            self._point()

    def _scrub(self, pixel: Pixel) -> None:
        workspace = self._workspace
        go_to = workspace.hold_frame if workspace.active.place_in_film else workspace.seek
        go_to(timeline.tick_at(workspace.active, pixel))

    def _point(self) -> Tile | None:
        """Aim the pointer at the tile under it, which becomes the active one."""
        tile = self._workspace.active if self._dragging else self._tile_under_pointer()
        if tile and self._pixel:
            self._workspace.active = tile
            tile.point_at(self._pixel)
        return tile

    def _tile_under_pointer(self) -> Tile | None:
        panel = self._interface.panel
        if self._pixel and not (panel and panel.covers(self._pixel)):
            for tile in self._workspace.shown:
                left, bottom, width, height = tile.camera.viewport
                if 0 <= self._pixel[0] - left < width and 0 <= self._pixel[1] - bottom < height:
                    return tile
        return None

    def _on_button(self, button: int, is_down: bool, pixel: Pixel, modifiers: Modifiers) -> None:
        self._pixel = self._pixel or pixel
        if (gallery := self._interface.gallery) and is_down:
            if button == LEFT_BUTTON:
                self._choose(gallery.point_at(self._pixel), modifiers)
            return
        tile = self._tile_under_pointer()
        if self._interface.panel:
            self._interface.panel.button(button, is_down, self._pixel)
        if not is_down:
            drag = self._dragging.pop(button, None)
            if drag == "click" and self._workspace.active.scene.uses_pointer:
                self._point()
                self._workspace.active.press("press")
            if drag in ("scene", "click"):
                self._workspace.release("press")
        elif tile is None:
            self._dragging[button] = "panel"
        elif button != LEFT_BUTTON:
            self._workspace.active, self._dragging[button] = tile, "pan"
        elif self._interface.shows_timeline(tile) and timeline.is_on_button(tile, self._pixel):
            self._carry_out(("pause",))
        elif self._interface.shows_timeline(tile) and timeline.is_under(tile, self._pixel):
            self._workspace.active, self._dragging[button] = tile, "timeline"
            self._scrub(self._pixel)
        elif (tile.camera.turns or tile.is_figure) and not self._is_for_scene(tile, modifiers):
            self._workspace.active, self._dragging[button] = tile, "click"
            self._pressed_at = self._pixel
        elif self._point() and tile.scene.uses_pointer:
            self._dragging[button] = "scene"
            tile.press("press")
        else:
            self._dragging[button] = "pan"

    def _is_for_scene(self, tile: Tile, modifiers: Modifiers) -> bool:
        """Whether a drag from here is the scene's, where it would otherwise move the camera."""
        return "SHIFT" in modifiers or bool(self._pixel and tile.frame.has_handle_at(self._pixel))

    def _on_scroll(self, across: float, up: float) -> None:
        if gallery := self._interface.gallery:
            gallery.scroll(up)
        elif (tile := self._tile_under_pointer()) and self._pixel:
            tile.zoom_at(self._pixel, _ZOOM_A_NOTCH ** max(-10, min(up, 10)))
        elif self._interface.panel:
            self._interface.panel.scroll(across, up)

    def _on_focus_lost(self) -> None:
        self._holding.clear()
        self._dragging.clear()
        self._workspace.release_all()

    def _on_drop(self, paths: list[str]) -> None:
        self._interface.open.discard("gallery")
        if paths:
            self._workspace.open_files([Path(path) for path in paths])
