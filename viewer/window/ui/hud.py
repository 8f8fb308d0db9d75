"""The words around a scene: its name and count, its keys, and what it is doing. In points."""

import math

import numpy as np

from viewer.base.kernels import is_compiling
from viewer.base.typeface import text_width
from viewer.draw import palette
from viewer.draw.picture import Picture
from viewer.draw.readouts import MARGIN, draw_corner_shade, draw_message
from viewer.scene.declared import count_declaration
from viewer.window.painter import HEADROOM
from viewer.window.workspace.jobs import DRAWING, STEPPING
from viewer.window.workspace.tile import Tile
from viewer.window.workspace.workspace import Workspace

FOOTROOM = 90.0  # that the hints and the timeline take from the bottom

Hint = tuple[str, str]

_FAMILIES, _SCENES = ("1 2 3", "chains, vehicles, snow"), ("1 2 3", "scenes")  # and for less room
_LIMIT, _GALLERY = ("F5", "find your limit"), ("F2", "gallery")
_PANEL, _HELP = ("Tab", "settings"), ("H", "help")

_FOOTER = 26.0  # the height of the line of hints
_SHADE = ((0, 0.86), (30, 0.76), (48, 0.42), (66, 0.12), (84, 0.0))  # heights, and their opacities
_NAMED_AFTER = 0.5  # seconds of work, after which it is named
_LONG_TICK = 3.0  # seconds; a shorter one is named in the corner, as a card would flash on and off


def draw_tile(
    screen: Picture,
    workspace: Workspace,
    tile: Tile,
    frame_rate: float | None,
    *,
    is_remote: bool = False,
) -> None:
    _draw_title(screen, workspace, tile, frame_rate)
    _draw_footer(screen, workspace, tile, is_remote)
    middle = screen.visible[3] / 2 + 30
    if doing := _doing(workspace, tile):
        draw_message(screen, doing, palette.TEXT, middle, size=16)
    elif problem := tile.code_error or tile.playback.fault:
        cure = "Mend the file and save it." if tile.reloader else "Press R to restart."
        draw_message(screen, f"{problem} {cure}", palette.DANGER, middle, size=15)


def _draw_title(screen: Picture, workspace: Workspace, tile: Tile, fps: float | None) -> None:
    scene, top = tile.scene, screen.visible[3] - MARGIN - 10
    declared, best = count_declaration(scene), workspace.scores.best(tile.frame.contest)
    count = tile.in_use(declared.name) if declared else None
    noun = declared.name.replace("_", " ") if declared else ""
    facts = (
        None if count is None else f"{count:,} {noun.removesuffix('s') if count == 1 else noun}",
        None if tile.method == "quads" else tile.method,
        None if (rules := getattr(scene.settings, "rules", "default")) == "default" else rules,
        None if best is None else f"best {best}",
        fps and tile.has_started and tile.is_on_show and f"{fps:.0f} fps",
    )
    line = "  ·  ".join(str(fact) for fact in facts if fact)
    ink = tile.ink
    if ink == palette.TEXT and not tile.frame.has_notes:  # whose own shade takes in the title
        width = max(17 + text_width(scene.name, 22), text_width(line, 13))
        width = 50 * math.ceil(width / 50)  # in steps, or it would tremble with the frame rate
        ground = tile.frame.background or palette.NIGHT
        draw_corner_shade(
            screen, ground if max(ground[:3]) < 0.5 else palette.NIGHT, width, HEADROOM
        )
    is_active = tile is workspace.active
    screen.discs((MARGIN + 5, top), 5, tile.family.accent, outline=0 if is_active else 1.2)
    screen.text((MARGIN + 17, top), scene.name, colour=ink, size=22, align="left")
    screen.text((MARGIN, top - 27), line, colour=palette.MUTED, size=13, align="left")


def _draw_footer(screen: Picture, workspace: Workspace, tile: Tile, is_remote: bool) -> None:
    width, status, colour = screen.visible[2], _status(workspace, tile), tile.family.accent
    if tile.is_refining and (workspace.paused or tile.is_figure or tile.share_drawn > 1 / 2):
        percent = max(1, math.floor(100 * tile.share_drawn))
        status, colour = f"Showing a sample until all is drawn: {percent}%", palette.MUTED
    elif tile.share_drawn < 1:
        status, colour = (
            f"Too slow to draw it all: showing 1 in {1 / tile.share_drawn:,.0f}",
            palette.WARNING,
        )
    _draw_bottom_shade(screen)
    screen.text((width - MARGIN, _FOOTER), status, colour=colour, size=12, align="right")
    x = MARGIN
    for hint in hints_for(
        tile, tile is workspace.active, width - 2 * MARGIN - text_width(status, 12)
    ):
        if not (is_remote and hint[0] == "F5"):  # which reloads a browser's page
            x = draw_hint(screen, x, _FOOTER, hint)


def hints_for(tile: Tile, is_active: bool, room: float) -> list[Hint]:
    """As many as fit. Those that lead to all the others are the last to go."""
    own, declared = list(tile.scene.hints), count_declaration(tile.scene)
    counting = [("+ −", declared.name.replace("_", " "))] if declared else []
    counting = [] if any("+" in key.split() for key, _ in own) else counting
    hints = [*own, *counting]
    if is_active:
        hints += [
            _FAMILIES,
            *([_LIMIT] if tile.scene.count_doubles else []),
            _GALLERY,
            _PANEL,
            _HELP,
        ]
    if sum(map(_hint_width, hints)) > room:
        hints = [_SCENES if hint == _FAMILIES else hint for hint in hints]
    for dropped in (_PANEL, _LIMIT, *own[:0:-1], *counting, *own[:1], _SCENES, _GALLERY, _HELP):
        if sum(map(_hint_width, hints)) > room and dropped in hints:
            hints.remove(dropped)
    return hints


def _draw_bottom_shade(screen: Picture) -> None:
    """One even fade along the whole edge, so that the words can be read over anything."""
    heights, opacities = np.transpose(_SHADE)
    sides, steps = [[0, 1, 1], [0, 1, 0]], [[0, 0, 1], [0, 1, 1]]  # two triangles for each band
    levels = np.add.outer(np.arange(len(_SHADE) - 1), steps).reshape(-1, 3)
    across = np.resize(sides, levels.shape) * screen.visible[2]
    screen.triangles(
        np.dstack([across, heights[levels]]), palette.faded(palette.NIGHT, opacities[levels])
    )


def _doing(workspace: Workspace, tile: Tile) -> str:
    """What the user is waiting for, once that has taken long enough to be worth saying."""
    doing, seconds = tile.jobs.current
    if workspace.reading and not tile.has_started and not doing:
        return f"{workspace.reading[0].current[0]}…"
    if is_compiling() and (tile.awaits_compile or seconds > _NAMED_AFTER or not tile.is_on_show):
        return f"Compiling {tile.scene.name} for this processor. This takes a few seconds, once."
    if doing in (STEPPING, DRAWING):
        is_long = seconds > _LONG_TICK
        return f"{doing} has taken {seconds:.0f} s so far. R starts again." if is_long else ""
    return f"{doing}…" if seconds > _NAMED_AFTER else ""


def _status(workspace: Workspace, tile: Tile) -> str:
    playback, ticks_a_second = tile.playback, tile.scene.rate * workspace.speed
    if not tile.has_started:
        return ""
    if playback.seeking is not None:
        return "Rewinding…"
    if workspace.paused:
        return "Paused"
    speed = (
        f"{workspace.speed:g}× speed" if workspace.speed > 1 else f"1/{1 / workspace.speed:g} speed"
    )
    player = "" if playback.controls or tile.is_figure else "Playing itself"
    parts = (
        f"Slow: {tile.usual_cost:.1f} s a tick" if tile.usual_cost > _NAMED_AFTER / 2 else "",
        "Replaying" if playback.replaying else player,
        "1 tick a second" if ticks_a_second <= 1 else "" if workspace.speed == 1 else speed,
    )
    return "  ·  ".join(filter(None, parts))


def _hint_width(hint: Hint) -> float:
    return text_width(hint[0], 11) + text_width(hint[1], 12) + 36


def draw_hint(screen: Picture, x: float, y: float, hint: Hint) -> float:
    """A key on its cap, and what it does. Returns where the next one goes."""
    key, does = hint
    width = text_width(key, 11) + 12
    screen.boxes((x + width / 2, y), (width, 19), palette.faded(palette.LINE, 0.75), corner=4)
    screen.text((x + width / 2, y), key, size=11)
    screen.text((x + width + 6, y), does, colour=palette.MUTED, size=12, align="left")
    return x + _hint_width(hint)
