"""The settings of a scene of points."""

from typing import Literal

from viewer.scene.settings import old_rule, setting


class PointSettings:
    colour: str | None = setting(
        None, key="K", help="An attribute, an axis, rgb or none. A vector gives its length."
    )
    ramp: str | None = setting(
        None, key="N", help="For numbers. Any matplotlib colour map, or colours with commas."
    )
    low: float | None = setting(None, help="The value at the start of the ramp.")
    high: float | None = setting(None, help="The value at the end of the ramp.")
    log: bool | None = setting(None, help="Whether the ramp is logarithmic.")
    where: str = setting("", help="Which points to show, such as: z < 450 and type != 2")
    slab: Literal["none", "x", "y", "z"] = setting(
        "none", key="X", help="Show only a slice across this axis. Shift and a drag move it."
    )
    slab_at: float = setting(50.0, low=0, high=100, unit="%", help="How far along the slab is.")
    slab_width: float = setting(10.0, low=0.01, high=200, unit="%", help="How thick the slab is.")
    frame: int | None = setting(None, low=1, help="The frame to hold. Auto plays them in turn.")
    look: Literal["soft", "glow", "solid", "flake"] | None = setting(
        None, key="L", help="Translucent, glowing, solid, or as crystals."
    )
    size: float | None = setting(
        None, low=0.5, high=100, unit="pt", help="Of a point. Auto follows their radii or spacing."
    )
    exposure: float = setting(
        1.0, low=0.01, high=100, unit="×", help="How bright they look, unless they are solid."
    )
    points: int | None = setting(None, low=1, help="How many are drawn. Auto is all.")
    up: Literal["y", "z"] | None = setting(None, key="U", help="The axis that points up.")
    perspective: bool = setting(True, key="O", help="Without it, the scale bar holds everywhere.")
    background: str | None = setting(
        None, unit="colour", help="Auto is dark, unless their own colours are too."
    )
    legend: bool = setting(True, key="B", help="The colour bar, the axes and the scale bar.")
    draw: Literal["auto", "sprites", "compute", "haze"] = setting(
        "auto",
        key="M",
        stress=("sprites", "compute", "haze"),
        help="Point sprites, or added up on the card (compute) or the processor (haze).",
    )
    old_view: bool = old_rule("Strays widen the view and the ramp, as in release 2.")
