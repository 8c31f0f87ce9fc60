"""Runs benchmarks, and prints each area as a Markdown table."""

import argparse
from importlib import import_module

from benchmarks.measure import Row

AREAS = (
    "startup",
    "stl",
    "planning",
    "learning",
    "inference",
    "preferences",
    "simulation",
    "safety",
    "latency",
    "graph",
)
TIME_UNITS = ("s", "ms", "us", "µs")


def _number(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    return f"{value:,.0f} {unit}" if abs(value) >= 1000 else f"{value:.3g} {unit}"


def _line(row: Row) -> str:
    peer = f"{row.peer} {_number(row.peer_value, row.unit)}".strip()
    if row.value and row.peer_value and row.unit in TIME_UNITS:
        peer += f" ({_number(row.peer_value / row.value, 'x').replace(' ', '')})"
    cells = (row.job, row.via, _number(row.value, row.unit) or "skipped", _number(row.peak_mb, "MB"), peer, row.note)
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", default=AREAS, help=f"modules of benchmarks/ (default: {' '.join(AREAS)})")
    parser.add_argument("--quick", action="store_true", help="small sizes only")
    arguments = parser.parse_args()
    for area in arguments.areas:
        print(f"\n### {area}\n\n| Job | Through | Tandem | Peak memory | Peer | Note |\n|---|---|---|---|---|---|")
        for row in import_module(f"benchmarks.{area}").run(arguments.quick):
            print(_line(row), flush=True)


if __name__ == "__main__":
    main()
