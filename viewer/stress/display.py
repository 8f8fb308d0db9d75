"""A report for the terminal, in Markdown, and as a chart. A saved report's text is not ours."""

import re
import textwrap
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console

from viewer.draw import palette
from viewer.export.charts import Curve, Rule, write_chart
from viewer.stress import summary
from viewer.stress.report import Report
from viewer.stress.summary import Table, in_order, renderer_of, work_of

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")


def print_report(console: Console, report: Report, saved: Report | None) -> None:
    """`console` must have markup off."""
    for label, fact in summary.facts(report, saved).items():
        console.print(f"{label:9} {_plain(fact)}")
    _print_table(console, summary.runs_table(report))
    console.print(textwrap.fill(summary.LEGEND, 80), style="dim")
    if saved:
        _print_table(console, summary.comparison_table(report, saved))
    for line in summary.capacities(report, saved):
        console.print(_plain(line), style="bold")
    for line in summary.cautions(report, saved):
        console.print(_plain(line), style="yellow")


def _print_table(console: Console, table: Table) -> None:
    """The columns close up in a narrow terminal, but no figure is ever cut short."""
    rows = _aligned([list(map(_plain, row)) for row in (table.headings, *table.rows)])
    gap = "  " if cell_len("  ".join(rows[0])) <= console.width else " "
    headings, *lines = (gap.join(row).rstrip() for row in rows)
    console.print(f"\n{headings}", style="bold")
    console.print("─" * cell_len(headings), *lines, "", sep="\n")


def as_markdown(report: Report, saved: Report | None) -> str:
    facts = summary.facts(report, saved).items()
    blocks = [
        "\n".join(f"- {label}: {_escaped(fact)}" for label, fact in facts),
        *(f"**{_escaped(line)}**" for line in summary.capacities(report, saved)),
        _markdown_table(summary.runs_table(report)),
        summary.LEGEND,
        *([_markdown_table(summary.comparison_table(report, saved))] if saved else []),
        *(f"> {_escaped(line)}" for line in summary.cautions(report, saved)),
    ]
    return "\n\n".join(blocks)


def _markdown_table(table: Table) -> str:
    rule = ["---", *["--:"] * (len(table.headings) - 1)]
    rows = _aligned([list(map(_escaped, row)) for row in (table.headings, rule, *table.rows)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _aligned(rows: list[list[str]]) -> list[list[str]]:
    """The first column to the left, and the others to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, column: int) -> str:
        room = " " * (widths[column] - cell_len(cell))
        return room + cell if column else cell + room

    return [[padded(cell, column) for column, cell in enumerate(row)] for row in rows]


def _plain(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _plain(text))


def plot_report(path: Path, report: Report, saved: Report | None) -> None:
    curves: list[Curve] = []
    for each, suffix in ((report, ""), (saved, ", saved")):
        runs = in_order(each) if each else []
        for variant in dict.fromkeys(run.draw for run in runs):
            own = [run for run in runs if run.draw == variant]
            counts, times = [max(run.count, 1) for run in own], [run.frame_ms.p50 for run in own]
            colour = palette.SERIES[len(curves) % len(palette.SERIES)]
            curves.append(Curve(_plain(variant) + suffix, colour, counts, times, dotted=True))
    write_chart(
        path,
        curves,
        titles=("Median frame time against count", f"{renderer_of(report)} · {work_of(report)}"),
        axes=("count", "milliseconds"),
        rules=[Rule("y", 1000 / report.fps, f"{report.fps:g} fps")],
        logarithmic=True,
    )
