"""Draw times as horizontal bars: `chart.py FILE.svg`, with JSON of {work: {engine: ms}} on standard input."""

import json
import sys

import matplotlib
from matplotlib.figure import Figure

import report

OURS, THEIRS, INK = "#0969da", "#afb8c1", "#24292f"
WIDTH_INCHES, LINE_INCHES = 8, 0.23


def draw(panels: dict[str, dict[str, float]], path: str) -> None:
    """Each work has its own linear scale: on a shared one the lookups would vanish, and a log scale hides ratios."""
    # A fixed salt and no date keep the file the same for the same figures.
    matplotlib.rcParams.update({"font.size": 9, "text.color": INK, "svg.hashsalt": "minisql"})
    lines = sum(len(times) + 1.5 for times in panels.values()) + 1
    figure = Figure(figsize=(WIDTH_INCHES, lines * LINE_INCHES))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.3, 1.16), ylim=(lines, -1))
    axes.set_axis_off()
    line = 0.0
    for title, times in panels.items():
        axes.text(-0.27, line, title[0].upper() + title[1:], weight="bold", va="center")
        for engine, ms in sorted(times.items(), key=lambda item: (item[0] != "minisql", item[1])):
            line += 1
            width = max(ms / max(times.values()), 0.002)
            axes.barh(line, width, height=0.7, color=OURS if engine == "minisql" else THEIRS)
            axes.text(-0.015, line, engine, ha="right", va="center")
            axes.text(width + 0.012, line, report.ms(ms), va="center")
        line += 1.5
    axes.text(-0.27, line, "Median time; shorter is better. Each group has its own scale.", va="center", alpha=0.7)
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    draw(json.load(sys.stdin), sys.argv[1])
