"""Markdown tables, and the way that figures are written in them."""

from collections.abc import Iterable, Sequence


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows]]
    print(f"## {title}\n", *lines, "", sep="\n", flush=True)


def figure(value: float) -> str:
    """At least three significant digits, and no exponent."""
    return f"{value:,.0f}" if value >= 99.95 or value == 0 else f"{value:#.3g}"


def ms(value: float) -> str:
    return f"{figure(value)} ms"


def mb(value: float) -> str:
    return f"{value:,.0f} MB"


def times(value: float) -> str:
    return f"{figure(value)}×"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"
