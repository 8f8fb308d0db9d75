"""Numbers as people type them in an entry, with a point or a comma."""

import re

from viewer.base.errors import InputError, quoted

FIGURE = r"(\d+(?:[.,]\d*)?|[.,]\d+)"


def parse_figure(figure: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", figure):
        whole, decimal = figure.replace(",", ""), figure.replace(",", ".")
        raise InputError(f"{figure} could be {whole} or {decimal}. Type one of those.")
    return float(figure.replace(",", "."))


def parse_degrees(text: str) -> float:
    if not (match := re.fullmatch(rf"([-−+]?){FIGURE} ?(?:°|deg|degrees)?", text.strip())):
        raise InputError(f"{quoted(text)} is not an angle. Type degrees, such as 90.")
    return -parse_figure(match[2]) if match[1] in ("-", "−") else parse_figure(match[2])
