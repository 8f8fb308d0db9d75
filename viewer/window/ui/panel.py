"""The panel beside the scenes, made with Dear ImGui. Lengths are in points."""

import time

from slimgui import imgui

from viewer.base.typeface import FONT_FILE
from viewer.draw import palette
from viewer.gl.passes.panel import PanelPass
from viewer.gl.surface import Surface
from viewer.window.host import Host, Modifiers
from viewer.window.ui.fields import Fields, write_wrapped
from viewer.window.ui.gallery_items import sections
from viewer.window.workspace.workspace import Workspace

_WIDTH = 300.0
_FRAMES_TO_SETTLE = 3  # ImGui takes an input in one frame, acts in the next and reports in a third

_FIXED = imgui.WindowFlags.NO_TITLE_BAR | imgui.WindowFlags.NO_RESIZE | imgui.WindowFlags.NO_MOVE
_EDITING_KEYS = {
    **{name: name for name in ("TAB", "HOME", "END", "DELETE", "BACKSPACE", "ENTER", "ESCAPE")},
    **{name: f"{name}_ARROW" for name in ("LEFT", "RIGHT", "UP", "DOWN")},
}
_SHORTCUT_LETTERS = frozenset("ACVXYZ")
_MODIFIERS = {
    "CTRL": imgui.Key.MOD_CTRL,
    "SHIFT": imgui.Key.MOD_SHIFT,
    "SUPER": imgui.Key.MOD_SUPER,
}


class Panel:
    def __init__(self, host: Host, workspace: Workspace) -> None:
        self._host, self._workspace = host, workspace
        self._context = imgui.create_context()
        imgui.set_current_context(self._context)  # a notebook may have a panel in each cell
        self._io = imgui.get_io()
        self._io.ini_filename = None
        self._io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_TEXTURES
        self._io.fonts.add_font_from_memory_ttf(FONT_FILE.read_bytes(), 16)
        _apply_style(imgui.get_style())
        self._pass = PanelPass(host.renderer.device.programs)
        self._fields = Fields(workspace)
        self._presets = sections()["Presets"]
        self._surface = host.surface()
        self._unsettled = 0  # frames
        self._keys_down: dict[str, imgui.Key] = {}  # by position
        self._menu_open = False
        self._last_input = self._last_frame = time.perf_counter()

    def close(self) -> None:
        imgui.destroy_context(self._context)

    def width(self, surface: Surface) -> int:
        """Pixels."""
        return min(round(_WIDTH * surface.scale), surface.size[0])

    # Input.

    @property
    def settling(self) -> bool:
        return self._unsettled > 0

    @property
    def animating(self) -> bool:
        """Whether it needs frames though the scenes are at rest: for a tooltip, or a menu."""
        return self.settling or time.perf_counter() - self._last_input < 1

    @property
    def has_keyboard(self) -> bool:
        return self._io.want_text_input

    def covers(self, pixel: tuple[float, float]) -> bool:
        return self._menu_open or pixel[0] >= self._surface.size[0] - self.width(self._surface)

    def key(self, position: str, name: str, down: bool, modifiers: Modifiers) -> None:
        """`name` is the letter that a shortcut types, which may not be that of its `position`."""
        for held, modifier in _MODIFIERS.items():
            self._io.add_key_event(modifier, held in modifiers)
        if not down:
            if key := self._keys_down.pop(position, None):
                self._io.add_key_event(key, False)
        elif name in _EDITING_KEYS or (name in _SHORTCUT_LETTERS and modifiers - {"SHIFT"}):
            if name == "V":
                imgui.set_clipboard_text(self._host.clipboard())
            self._keys_down[position] = imgui.Key[f"KEY_{_EDITING_KEYS.get(name, name)}"]
            self._io.add_key_event(self._keys_down[position], True)
            self._unsettled = _FRAMES_TO_SETTLE

    def character(self, code: int) -> None:
        self._io.add_input_character(code)
        self._last_input = time.perf_counter()

    def move(self, pixel: tuple[float, float]) -> None:
        scale = self._surface.scale
        self._io.add_mouse_pos_event(pixel[0] / scale, (self._surface.size[1] - pixel[1]) / scale)
        if self.covers(pixel):
            self._last_input = time.perf_counter()

    def button(self, button: int, down: bool, pixel: tuple[float, float]) -> None:
        self.move(pixel)
        if button < imgui.MouseButton.COUNT:
            self._io.add_mouse_button_event(button, down)
            self._last_input = time.perf_counter()
            if down and (self.covers(pixel) or self.has_keyboard):
                self._unsettled = _FRAMES_TO_SETTLE

    def scroll(self, across: float, up: float) -> None:
        self._io.add_mouse_wheel_event(across, up)
        self._last_input = time.perf_counter()

    # Drawing.

    def draw(self, surface: Surface) -> None:
        imgui.set_current_context(self._context)
        now, self._surface = time.perf_counter(), surface
        width, height = (side / surface.scale for side in surface.size)
        self._io.display_size = (width, height)
        self._io.display_framebuffer_scale = (surface.scale, surface.scale)
        self._io.delta_time, self._last_frame = max(now - self._last_frame, 1e-4), now
        imgui.new_frame()  # type: ignore[no-untyped-call]
        imgui.set_next_window_pos((width - self.width(surface) / surface.scale, 0))
        imgui.set_next_window_size((self.width(surface) / surface.scale, height))
        imgui.begin("panel", flags=_FIXED)
        imgui.push_item_width(-1)
        self._scene_menu()
        self._preset_menu()
        self._buttons()
        imgui.separator_text("Settings")
        tile = self._workspace.active
        for declaration in tile.offered.values():
            self._fields.draw(tile, declaration)
        imgui.pop_item_width()
        self._menu_open = imgui.is_popup_open("", imgui.PopupFlags.ANY_POPUP)
        imgui.end()
        imgui.render()
        self._pass.draw(imgui.get_draw_data(), surface)
        self._unsettled = max(0, self._unsettled - 1)

    def _scene_menu(self) -> None:
        workspace, current = self._workspace, self._workspace.active.source
        imgui.separator_text("Scene")
        if imgui.begin_combo("##scene", current.name, imgui.ComboFlags.HEIGHT_LARGEST):
            for family, sources in workspace.menu:
                imgui.text_colored(family.accent, family.name)
                for source in sources:
                    if imgui.selectable(f"   {source.name}##{family.name}", source == current)[0]:
                        with workspace.reporting():
                            workspace.show_scene(source)
            imgui.end_combo()
        write_wrapped(current.summary, palette.MUTED)

    def _preset_menu(self) -> None:
        current = self._workspace.active.scene.name
        if imgui.begin_combo("##preset", "Presets", imgui.ComboFlags.HEIGHT_LARGE):
            for preset in sorted(self._presets, key=lambda each: each.scene != current):
                if imgui.selectable(preset.name)[0]:
                    with self._workspace.reporting():
                        preset.open_in(self._workspace, beside=False)
            imgui.end_combo()

    def _buttons(self) -> None:
        workspace, film = self._workspace, self._workspace.active.place_in_film
        toggle = "Play" if workspace.paused or (film and film.is_held) else "Pause"
        actions = {
            f"{toggle}###pause": workspace.toggle_pause,
            "Restart": workspace.restart,
            "Play itself": workspace.hand_back,
        }
        width = (imgui.get_content_region_avail()[0] - 2 * imgui.get_style().item_spacing[0]) / 3
        for index, (label, action) in enumerate(actions.items()):
            if index:
                imgui.same_line()
            if imgui.button(label, (width, 0)):
                with workspace.reporting():
                    action()


def _apply_style(style: imgui.Style) -> None:
    style.window_padding, style.item_spacing, style.frame_padding = (14, 10), (6, 5), (8, 4)
    style.frame_rounding = style.grab_rounding = style.popup_rounding = 4
    style.window_border_size, style.separator_text_border_size = 0, 1
    style.separator_text_padding, style.scrollbar_size = (0, 6), 10
    lit = tuple(palette.mix(palette.LINE, palette.MUTED, 0.3))
    colours = {
        palette.TEXT: "TEXT",
        palette.MUTED: "TEXT_DISABLED",
        palette.SURFACE: "WINDOW_BG POPUP_BG SCROLLBAR_BG",
        palette.NIGHT: "FRAME_BG FRAME_BG_ACTIVE",
        palette.LINE: "BORDER SEPARATOR BUTTON HEADER SCROLLBAR_GRAB FRAME_BG_HOVERED",
        lit: "BUTTON_HOVERED BUTTON_ACTIVE HEADER_HOVERED HEADER_ACTIVE",
        palette.SNOW: "CHECK_MARK SLIDER_GRAB SLIDER_GRAB_ACTIVE",
    }
    for colour, roles in colours.items():
        for role in roles.split():
            style.colors[imgui.Col[role]] = colour
