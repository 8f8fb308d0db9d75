"""Sends each of the window's events to the panel, the timeline, a key binding or a tile."""

import math
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import glfw

from viewer.window.host import Host
from viewer.window.keys import BY_KEY, DRIVING, Command, setting_keys
from viewer.window.ui import timeline
from viewer.window.ui.gallery_items import GalleryItem
from viewer.window.ui.interface import Interface
from viewer.window.workspace.jobs import STEPPING
from viewer.window.workspace.tile import Tile
from viewer.window.workspace.workspace import Workspace

_KEY_NAMES = {code: name[4:] for name, code in vars(glfw).items() if name.startswith("KEY_")}
# A layout such as the Russian one types letters here, and has no other key for these symbols.
_SYMBOL_POSITIONS = {"COMMA": ",", "PERIOD": ".", "LEFT_BRACKET": "[", "RIGHT_BRACKET": "]"}
_TWINS = {"KP_ENTER": "ENTER", "LEFT_SHIFT": "SHIFT", "RIGHT_SHIFT": "SHIFT"}
_GLOBAL_KEYS = ("ESCAPE", "F1", "F2", "F11")  # keys that keep their meaning there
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
            name, arguments = events.popleft()
            if name == "motion" and events and events[0][0] == "motion" and self._pixel:
                continue  # on the timeline, each would be a rewind
            with self._workspace.reporting():
                getattr(self, f"_on_{name}")(*arguments)
            if self._wants_pixels or time.perf_counter() > deadline:
                return
            panel = self._interface.panel

    def _is_running(self) -> bool:
        tile = self._workspace.active
        is_held = self._workspace.paused or self._interface.gallery or tile.playback.fault
        return tile.has_started and not is_held and tile.playback.seeking is None

    def _waits_for_tick(self) -> bool:
        """Never for a scene so slow that the window's own keys would suffer."""
        tile, timeout = self._workspace.active, self._workspace.timeout
        between_ticks = max(tile.usual_cost, 1 / (tile.scene.rate * self._workspace.speed))
        is_slow = between_ticks > timeout or tile.jobs.current[1] > 3 * timeout
        if is_slow or tile.awaits_compile or self._glfw_window.hidden:
            return False
        return self._is_running() and (tile.is_behind or STEPPING in tile.jobs)

    def _scene_takes(self, name: str, modifiers: int) -> bool:
        """Offer a key to a scene that has asked for it, or that is taking text."""
        requests = self._workspace.active.requests
        if not self._is_running() or (name == "ESCAPE" and self._interface.open):
            return False
        if modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER):
            return not modifiers & glfw.MOD_SHIFT and requests.offer(f"CTRL+{name}")
        is_typed = requests.takes_text and not re.fullmatch(r"F\d+|TAB|SHIFT|ESCAPE", name)
        return (len(name) > 1 and requests.offer(name)) or is_typed

    def _on_key(self, code: int, scancode: int, action: int, modifiers: int) -> None:
        position, panel = _KEY_NAMES.get(code, ""), self._interface.panel
        name = position = _TWINS.get(position, position)
        if modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER):
            name = self._host.letter_on(code) or position  # as shortcuts do everywhere
        self._last_key = (position, action == glfw.REPEAT, False)
        if action == glfw.RELEASE:
            self._let_go(position)
        if (gallery := self._interface.gallery) and name not in _GLOBAL_KEYS:
            self._last_key = (position, False, True)
            if action != glfw.RELEASE:
                self._choose(gallery.key(name), modifiers)
        elif panel and (panel.has_keyboard or action == glfw.RELEASE):
            panel.key(position, name, action != glfw.RELEASE, modifiers)
        elif action != glfw.RELEASE and not self._scene_takes(name, modifiers):
            used = self._press(position, name, action, modifiers)
            self._last_key = (position, action == glfw.REPEAT, used)

    def _choose(self, item: GalleryItem | None, modifiers: int) -> None:
        if item:
            self._interface.toggle("gallery")
            item.open_in(self._workspace, beside=bool(modifiers & glfw.MOD_SHIFT))

    def _press(self, position: str, name: str, action: int, modifiers: int) -> bool:
        """Act on a key, and say whether it has a meaning."""
        tile = self._workspace.active
        if position.endswith(("_CONTROL", "_SUPER")):
            for key in DRIVING:
                self._let_go(key)
        if modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER):
            name = f"CTRL+{name}"
        elif modifiers & glfw.MOD_ALT:
            return False
        elif modifiers & glfw.MOD_SHIFT and f"SHIFT+{name}" in BY_KEY:
            name = f"SHIFT+{name}"

        binding, settings, own = BY_KEY.get(name), setting_keys(tile.scene), tile.scene.keys
        if action == glfw.REPEAT:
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

    def _on_character(self, code: int) -> None:
        panel = self._interface.panel
        if panel and panel.has_keyboard:
            panel.character(code)
            return
        if self._is_running() and self._workspace.active.requests.offer(chr(code)):
            return
        position, repeats, used = self._last_key
        symbol = chr(code) if chr(code).isascii() else _SYMBOL_POSITIONS.get(position, "")
        binding = None if used or symbol.isalnum() else BY_KEY.get(symbol)
        # A held key repeats faster than a slow scene could obey, and must not build up a backlog.
        is_behind = self._has_repeated or self._workspace.active.jobs
        if binding and (not repeats or (binding.repeats and not is_behind)):
            self._has_repeated |= repeats
            self._carry_out(binding.commands[symbol])

    def _on_motion(self, x: float, y: float) -> None:
        pixel, previous = self._host.to_pixels(x, y), self._pixel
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
            workspace.seek(timeline.tick_at(workspace.active, pixel))
        elif "pan" in dragging:
            workspace.active.pan_by(pixel[0] - previous[0], pixel[1] - previous[1])
        elif "turn" in dragging:
            workspace.active.turn_by(pixel[0] - previous[0], pixel[1] - previous[1])
        elif "click" in dragging:
            across, up = pixel[0] - self._pressed_at[0], pixel[1] - self._pressed_at[1]
            if math.hypot(across, up) > _CLICK_SLOP * workspace.active.camera.scale:
                self._dragging[glfw.MOUSE_BUTTON_LEFT] = "turn"
                workspace.active.turn_by(across, up)
        else:
            self._point()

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

    def _on_button(self, button: int, action: int, modifiers: int) -> None:
        if self._pixel is None:
            self._pixel = self._host.to_pixels(*self._host.pointer())
        if (gallery := self._interface.gallery) and action == glfw.PRESS:
            if button == glfw.MOUSE_BUTTON_LEFT:
                self._choose(gallery.point_at(self._pixel), modifiers)
            return
        tile = self._tile_under_pointer()
        if self._interface.panel:
            self._interface.panel.button(button, action == glfw.PRESS, self._pixel)
        if action == glfw.RELEASE:
            drag = self._dragging.pop(button, None)
            if drag == "click" and self._workspace.active.scene.uses_pointer:
                self._point()
                self._workspace.active.press("press")
            if drag in ("scene", "click"):
                self._workspace.release("press")
        elif tile is None:
            self._dragging[button] = "panel"
        elif button != glfw.MOUSE_BUTTON_LEFT:
            self._workspace.active, self._dragging[button] = tile, "pan"
        elif self._interface.shows_timeline(tile) and timeline.is_under(tile, self._pixel):
            self._workspace.active, self._dragging[button] = tile, "timeline"
            self._workspace.seek(timeline.tick_at(tile, self._pixel))
        elif tile.camera.turns and not modifiers & glfw.MOD_SHIFT:
            self._workspace.active, self._dragging[button] = tile, "click"
            self._pressed_at = self._pixel
        elif self._point() and tile.scene.uses_pointer:
            self._dragging[button] = "scene"
            tile.press("press")
        else:
            self._dragging[button] = "pan"

    def _on_scroll(self, across: float, up: float) -> None:
        if gallery := self._interface.gallery:
            gallery.scroll(up)
        elif (tile := self._tile_under_pointer()) and self._pixel:
            tile.zoom_at(self._pixel, _ZOOM_A_NOTCH ** max(-10, min(up, 10)))
        elif self._interface.panel:
            self._interface.panel.scroll(across, up)

    def _on_focus(self, focused: int) -> None:
        if not focused:
            self._holding.clear()
            self._dragging.clear()
            self._workspace.release_all()

    def _on_drop(self, paths: list[str]) -> None:
        self._interface.open.discard("gallery")
        for path in paths:
            self._workspace.open_file(Path(path))

    def _on_exposed(self) -> None:
        """Nothing to do: any event brings a new frame."""
