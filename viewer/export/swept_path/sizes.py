"""The sizes of paper, on its side."""

from viewer.base.values import choose

# Millimetres across and down, and how much larger than on A4 the type and the panels are.
PAPERS = {
    "A4": (297.0, 210.0, 1.0),
    "A3": (420.0, 297.0, 1.2),
    "A2": (594.0, 420.0, 1.45),
    "A1": (841.0, 594.0, 1.75),
    "Letter": (279.4, 215.9, 1.0),
    "Tabloid": (431.8, 279.4, 1.2),
}


def paper_named(name: object) -> str:
    return choose(name, PAPERS, "paper size")
