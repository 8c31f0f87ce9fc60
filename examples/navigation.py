"""The weighted STL paper's navigation experiment (section V-A, Figure 2), with Tandem's planner.

    python examples/navigation.py --plot navigation.png

Ten random weightings give ten plans, and those five pairs. PD1 prefers the first of each pair, PD2 flips one answer,
and PD3 flips them all. Weights are learned from each, and the most robust plan under them is drawn.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from tandem import planning, stl
from tandem.attempts import Attempt
from tandem.errors import TandemError
from tandem.preferences import Pair, Settings, Weights, learn
from tandem.preferences.layout import Layout
from tandem.preferences.sampling import RANGE
from tandem.report.picture import check_format, save_picture
from tandem_cli import output

BOXES = {"A": (7, 9, 1, 3), "B": (1, 3, 7, 9), "C": (7, 9, 7, 9), "U": (3, 6, 3, 6), "E": (0, 10, 0, 10)}
NAMES = {"A": "a", "B": "b", "C": "c", "U": "unsafe", "E": "arena"}
FORMULA = stl.parse(
    "F[0,10] (a or b) and F[10,20] G c and G[0,20] not unsafe and G[0,20] arena",
    {NAMES[key]: "x >= {} and x <= {} and y >= {} and y <= {}".format(*box) for key, box in BOXES.items()},
)
TIMES = np.arange(21.0)
# Equation (6), with the input matrix at its right size. The paper gives no limits.
MODEL = planning.Model(
    ("x", "vx", "y", "vy"), ("ax", "ay"), np.kron(np.eye(2), [[1, 1], [0, 1]]), np.kron(np.eye(2), [[0], [1]])
)
BOUNDS = {"vx": (-2, 2), "vy": (-2, 2), "ax": (-1, 1), "ay": (-1, 1)}
CLEARANCE = 0.1


def synthesise(name: str, weights: Weights) -> Attempt:
    """The plan with the greatest weighted robustness and, among those within 1% of it, the least effort."""
    start, formula = {"x": 1, "vx": 0, "y": 1, "vy": 0}, weights.weighted(TIMES)
    best = planning.plan(planning.Problem(MODEL, formula, start, 20, BOUNDS), time_limit=60)
    if best.robustness is None:
        raise TandemError(f"{name}: no plan was found: {best.reason}")
    # Least effort alone would graze the edge of every region that does not decide the score.
    both = stl.And((formula, FORMULA), (1 / (0.99 * best.robustness), 1 / CLEARANCE))
    calm = planning.Problem(MODEL, both, start, 20, BOUNDS, "effort_l2", 1.0)
    states = planning.plan(calm, time_limit=60, guess=best.inputs).states
    states = states if len(states) else best.states
    return Attempt(name, TIMES, {"x": states[:, 0], "y": states[:, 2]})


def datasets(plans: list[Attempt]) -> dict[str, list[Pair]]:
    """The paper's three sets of answers."""
    first = [Pair(a.id, b.id) for a, b in zip(plans[::2], plans[1::2], strict=True)]
    flipped = [Pair(pair.other, pair.preferred) for pair in first]
    return {"PD1": first, "PD2": flipped[:1] + first[1:], "PD3": flipped}


def draw(path: Path, plans: list[Attempt], learned: list[Attempt]) -> None:
    """Figure 2, over the ten plans that were compared."""
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle

    figure = Figure(figsize=(6.5, 6.5), layout="constrained")
    axes = figure.subplots()
    for key, colour in (("A", "tab:olive"), ("B", "tab:olive"), ("C", "tab:green"), ("U", "tab:red")):
        left, right, bottom, top = BOXES[key]
        axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, color=colour, alpha=0.25))
        axes.text(left + 0.1, top - 0.1, key, va="top", fontsize=14)
    for each in plans:
        axes.plot(each.signal("x"), each.signal("y"), color="0.75", linewidth=0.8)
    for each, marker, colour in zip(learned, "os^", ("tab:blue", "tab:orange", "tab:purple"), strict=True):
        axes.plot(each.signal("x"), each.signal("y"), marker=marker, markersize=5, color=colour, label=each.id)
    axes.set(xlim=(0, 10), ylim=(0, 10), aspect="equal", xlabel="x", ylabel="y")
    axes.set_title("The best plan under each set of answers (grey: the plans compared)", fontsize=10)
    axes.legend(loc="upper center", ncols=3)
    save_picture(figure, path)


def run(seed: int, plot: Path | None, as_json: bool) -> None:
    """Run the experiment, and show it."""
    if plot:
        check_format(plot)
    rng, layout = np.random.default_rng(seed), Layout.of(FORMULA, [Attempt("clock", TIMES, {})])
    plans = [synthesise(str(k), Weights(layout, rng.uniform(*RANGE, layout.size))) for k in range(10)]
    fits = {name: learn(FORMULA, plans, pairs, Settings(seed=seed)) for name, pairs in datasets(plans).items()}
    learned = {name: synthesise(name, fit.weights) for name, fit in fits.items()}
    if plot:
        draw(plot, plans, list(learned.values()))
    found = {
        name: {"accuracy": fit.accuracy, "optimal": fit.optimal, "robustness": fit.weights.score(learned[name])}
        | dict(learned[name].signals)
        for name, fit in fits.items()
    }
    rows = [(name, f"{f['accuracy']:.0%}", f["optimal"], f"{f['robustness']:.3g}") for name, f in found.items()]
    output.result(as_json, found, output.table(("Answers", "Honoured", "Proved optimal", "Plan's robustness"), rows))


def main() -> int:
    """Run from the command line."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, default=Path("navigation.png"), help="where to draw the plans")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    try:
        run(options.seed, options.plot, options.json)
    except TandemError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
