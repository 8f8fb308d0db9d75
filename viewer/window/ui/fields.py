"""The panel's widget for each kind of setting, made from its declaration."""

import math

from slimgui import imgui

from viewer.base.errors import describe
from viewer.draw import palette
from viewer.draw.palette import Colour
from viewer.scene.settings import Declaration
from viewer.window.workspace.tile import Tile
from viewer.window.workspace.workspace import Workspace

_TYPED_WIDTH = 92.0  # points, beside a slider
_WIDE_RANGE = 150  # a slider whose ends differ by this factor is logarithmic


class Fields:
    """Each widget returns the value that the user has just settled on, or None."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.refusal: tuple[Tile, str, str] | None = None  # of which setting, and why
        self._dragged: tuple[Declaration, float] | None = None  # not yet applied

    def draw(self, tile: Tile, declared: Declaration) -> None:
        value = getattr(tile.scene.settings, declared.name)
        imgui.push_id(f"{tile.scene.name}.{declared.name}")
        imgui.begin_group()
        edited = self._widgets(tile, declared, value)
        imgui.end_group()
        refusal = (
            self.refusal if self.refusal and self.refusal[:2] == (tile, declared.name) else None
        )
        if refusal:  # in place of the tooltip, which would cover it
            write_wrapped(refusal[2], palette.DANGER)
        elif not imgui.is_any_item_active() and imgui.begin_item_tooltip():
            imgui.push_text_wrap_pos(280)
            restarts = " A change restarts the scene." if declared.restart else ""
            imgui.text(f"{declared.help}\nTakes {declared.allowed}.{restarts}".strip())
            imgui.pop_text_wrap_pos()
            imgui.end_tooltip()
        if edited is not None:
            try:
                self._workspace.change({declared.name: edited}, tile)
                self.refusal = None
            except Exception as error:  # a user's scene may raise anything
                self.refusal = (tile, declared.name, describe(error))
        imgui.dummy((0, 1))
        imgui.pop_id()

    def _widgets(self, tile: Tile, declared: Declaration, value: object) -> object:
        title = declared.name.replace("_", " ")
        if declared.kind == "switch":
            changed, checked = imgui.checkbox(title, bool(value))
            return checked if changed else None
        imgui.text(title)
        if declared.unit and declared.kind != "colour":
            imgui.same_line()
            imgui.text_disabled(declared.unit)
        shown = declared.show(value)
        if value is None and (used := tile.in_use(declared.name)) is not None:
            imgui.same_line()
            imgui.text_disabled(f"· auto is {declared.show(used)}")
        picked: object = None
        if declared.kind == "choice":
            return _menu(declared, shown)
        if declared.kind == "document":
            picked = _menu(declared, shown)
            return _typed("", hint="or type a file's path") or picked
        if declared.offered:
            return _menu(declared, shown)
        if declared.kind == "colour":
            picked = _swatch(str(value or "#ffffff"))
            imgui.same_line()
        elif declared.low is not None and declared.high is not None:
            # A change that restarts or reallocates waits until the slider is let go.
            is_count = declared.name == tile.scene.count_setting
            place, waits = tile.in_use(declared.name), declared.restart or is_count
            picked = self._slider(declared, place, declared.low, declared.high, waits)
            imgui.same_line()
            if self._dragged and self._dragged[0].name == declared.name:
                shown = declared.show(self._dragged[1])
        typed = _typed(shown)
        return picked if typed is None else typed

    def _slider(
        self, declared: Declaration, value: object, low: float, high: float, waits: bool
    ) -> float | None:
        """It slides from 0 to 1, as ImGui's own bounds cannot hold every range."""
        is_wide = low > 0 and high / low >= _WIDE_RANGE
        warp, unwarp = (math.log, math.exp) if is_wide else (float, float)
        start, span = warp(low), warp(high) - warp(low) or 1.0
        share = (warp(value) - start) / span if isinstance(value, int | float) else 0.0
        imgui.set_next_item_width(-_TYPED_WIDTH)
        moved, share = imgui.slider_float("##slider", share, 0, 1, "", imgui.SliderFlags.NO_INPUT)
        if moved:
            number = max(low, min(float(f"{unwarp(start + share * span):.3g}"), high))
            self._dragged = (declared, round(number) if declared.kind == "integer" else number)
        if self._dragged and (imgui.is_item_deactivated() or (moved and not waits)):
            dragged, self._dragged = self._dragged, None
            return dragged[1]
        return None


def _menu(declared: Declaration, shown: str) -> str | None:
    picked = None
    if imgui.begin_combo("##menu", shown, imgui.ComboFlags.HEIGHT_LARGE):
        for choice in declared.choices:
            if imgui.selectable(choice or " ", choice == shown)[0]:
                picked = choice
        imgui.end_combo()
    return picked


def _typed(shown: str, hint: str = "") -> str | None:
    """Text counts once it is entered or left, so that half-typed values are never tried."""
    _, text = imgui.input_text_with_hint(
        "##typed", hint, shown, imgui.InputTextFlags.AUTO_SELECT_ALL
    )
    return text if imgui.is_item_deactivated_after_edit() and text != shown else None


def _swatch(colour: str) -> str | None:
    flags = imgui.ColorEditFlags.NO_INPUTS | imgui.ColorEditFlags.NO_TOOLTIP
    changed, channels = imgui.color_edit3("##swatch", palette.from_text(colour)[:3], flags)
    return palette.to_hex((*channels, 1.0)) if changed else None


def write_wrapped(text: str, colour: Colour) -> None:
    imgui.push_style_color(imgui.Col.TEXT, colour)
    imgui.text_wrapped(text)
    imgui.pop_style_color()
