"""The lowering against the evaluator, and the two solvers against each other, a replay, and published optima."""

import json
from dataclasses import replace

import numpy as np
import pyomo.environ  # noqa: F401  Its log handler keeps the stdout of its import, which a test's capture would close.
import pytest
from stl_oracle import NAMES, random_formula

from tandem import stl
from tandem.planning import Model, Problem, double_integrator, export, plan, read_problem
from tandem.planning.lowering import lower
from tandem.planning.program import combine

X, Y = NAMES
CART = Model((X, Y), ("u", "w"), [[1, 0.5], [0, 0.8]], [[0.2, 0.3], [1, 0]])
BOUNDS = {X: (-3, 3), Y: (-1.5, 2), "u": (-1, 1), "w": (-0.4, 0.6)}


def linear_formula(rng, depth):
    def straightened(node):
        if not isinstance(node, stl.Predicate):
            return node.with_children([straightened(child) for child in node.children])
        left = rng.choice([X, X, Y, f"{X} - {Y}", f"2 * {X} + {Y}", f"{Y} + u"])
        return stl.parse(f"{left} {node.op} {rng.uniform(-1.5, 1.5):.2f}")

    return straightened(random_formula(rng, depth, weighted=True))


def random_problem(seed, objective):
    rng = np.random.default_rng(seed)
    while True:
        formula = stl.Eventually(linear_formula(rng, 2), (1, 3)) & stl.Always(linear_formula(rng, 2), (2, 3))
        if max(node.interval.start for node in formula.walk() if hasattr(node, "interval")) < 3 and (
            sum(i.end if i.bounded else i.start for i in (getattr(n, "interval", None) for n in formula.walk()) if i)
            <= 9
        ):
            start = {X: rng.uniform(-1, 1), Y: rng.uniform(-0.5, 0.5)}
            return Problem(CART, formula, start, 6, BOUNDS, objective, margin=rng.choice([0, 0.1, -0.2]))


def replayed(problem, inputs):
    """States and robustness of a batch of input sequences, by the model's definition."""
    states = [np.tile(problem.initial, (len(inputs), 1))]
    for k in range(problem.horizon):
        states.append(states[-1] @ problem.model.A.T + inputs[:, k] @ problem.model.B.T)
    states = np.stack(states, axis=1)
    z = np.concatenate([states, np.concatenate([inputs, inputs[:, -1:]], axis=1)], axis=2)
    inside = ((z >= problem.lower - 1e-6) & (z <= problem.upper + 1e-6)).all(axis=(1, 2))
    signals = {name: z[..., j] for j, name in enumerate(problem.names)}
    return states, np.where(inside, problem.formula.robustness(signals, problem.model.dt)[:, 0], -np.inf)


def test_the_tree_has_the_formulas_weighted_robustness():
    rng, names = np.random.default_rng(0), (X, Y, "u")
    for _ in range(300):
        formula, z = linear_formula(rng, 3), rng.normal(size=(9, 3))
        tree = lower(formula, names, 9, 1.0)
        values = tree.leaves(z)
        combine(tree, values)
        assert values[-1] == pytest.approx(formula.robustness(dict(zip(names, z.T, strict=True)))[0]), formula


@pytest.mark.parametrize(("objective", "count"), [("robustness", 60), ("effort_l1", 60), ("effort_l2", 20)])
def test_both_solvers_agree_and_no_sampled_trajectory_beats_them(objective, count):
    statuses = set()
    for seed in range(count):
        problem = random_problem(seed, objective)
        searched, encoded = plan(problem, solver="search"), plan(problem, solver="milp")
        statuses.add(searched.status)
        assert searched.status == encoded.status, seed
        rng = np.random.default_rng(seed)
        samples = rng.uniform(problem.lower[2:], problem.upper[2:], (500, 6, 2)) * rng.uniform(0, 1, (500, 1, 1))
        robustness = replayed(problem, samples)[1]
        costs = [problem.cost(*each) for each in zip(samples, robustness, strict=True) if each[1] >= problem.margin]
        if searched.status == "infeasible":
            assert not costs, seed
            continue
        assert searched.cost == pytest.approx(encoded.cost, abs=2e-5), seed
        assert searched.cost <= min(costs, default=np.inf) + 1e-6, seed
        for found in (searched, encoded):
            states, robustness = replayed(problem, found.inputs[None])
            assert found.states == pytest.approx(states[0])
            assert found.robustness == pytest.approx(robustness[0])
            assert found.robustness >= problem.margin - 1e-7
    assert statuses == {"optimal", "infeasible"}


def test_the_published_problems_give_their_optima(shared):
    folder = shared / "cases" / "planning"
    optima = json.loads((folder / "optima.json").read_text())
    assert len(optima) == 12
    for name, optimum in optima.items():
        problem = read_problem(folder / f"{name}.yaml")
        for solver in ("auto", "milp") if name.endswith("15") else ("auto",):
            found = plan(problem, solver=solver)
            assert found.status == ("infeasible" if optimum is None else "optimal"), name
            assert found.robustness == pytest.approx(optimum, abs=2e-6), name


def line(formula, **options):
    model = Model(("x",), ("u",), [[1]], [[1]])
    return Problem(model, stl.parse(formula), {"x": 0}, 4, **{"bounds": {"u": (-1, 1)}} | options)


@pytest.mark.parametrize("solver", ["search", "milp", "appsi_highs"])
@pytest.mark.parametrize(
    ("problem", "cost"),
    [
        (line("F[0,4] x >= 2", objective="effort_l2"), 1.0),
        (line("F[0,4] x >= 2", objective="effort_l1", margin=0.5), 2.5),
        (line("F[0,4] (x >= 1 and x <= 1)", objective="effort_l1"), 1.0),
        (line("F[4,4] x >= 2", objective="effort_l2", bounds={}), 1.0),
        (line("F[0,4] x >= 3 - 0.5 * t", objective="effort_l1"), 1.0),
        (line("F[0,4] x >= gate", objective="effort_l1", signals={"gate": [9, 9, 0.5, 9, 2]}), 0.5),
        (line("F[0,6] x >= 3 and G[4,6] x <= -1", objective="effort_l1", past={"x": [3.5, 1]}), 1.0),
        (line("x <= 0.5 U[0,4] x >= 1"), -0.25),
        (replace(line("x > 0"), formula=stl.Always(stl.parse("x >= 1") & stl.parse("x <= 2"), (3, 3), [4])), -2.0),
        (
            replace(line("x > 0"), formula=stl.Always(stl.And(stl.parse("x > 1 & x < 2").operands, [1, 3]), (3, 3))),
            -0.75,
        ),
    ],
)
def test_optima_worked_out_by_hand(problem, cost, solver):
    found = plan(problem, solver=solver)
    assert (found.status, found.cost) == ("optimal", pytest.approx(cost, abs=1e-6))


@pytest.mark.parametrize("objective", ["effort_l1", "effort_l2"])
def test_exact_waypoints_and_an_exact_stop_can_be_met(objective):
    rng, model = np.random.default_rng(0), double_integrator(0.5)
    for _ in range(8):
        a, b, c, d = rng.uniform(-3, 3, 4).round(2).tolist()
        places = {"x": a, "y": b}, {"x": c, "y": d, "vx": 0, "vy": 0}
        via, stop = (stl.Polytope.box({name: (at, at) for name, at in place.items()}).formula for place in places)
        formula, bounds = stl.Eventually(via, (4, 5)) & stl.Always(stop, (10, 10)), {"ux": (-1, 1), "uy": (-1, 1)}
        problem = Problem(model, formula, dict.fromkeys(model.states, 0), 20, bounds, objective)
        searched, encoded = plan(problem, solver="search"), plan(problem, solver="milp")
        assert (searched.status, searched.cost) == ("optimal", pytest.approx(encoded.cost, abs=1e-5))
        assert searched.states[-1] == pytest.approx([c, d, 0, 0], abs=1e-8)


def test_a_formula_that_always_holds_has_infinite_robustness():
    for solver in ("search", "milp"):
        found = plan(line("true or x > 9"), solver=solver)
        assert (found.status, found.robustness) == ("optimal", np.inf)


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        (line("G[0,4] x < 9 and F[0,2] x > 3"), "cannot be met: F[0,2] x > 3"),
        (line("F[0,3] x > 2.5 and F[0,4] x < -0.5"), "together with the parts before it: F[0,4] x < -0.5"),
        (line("G[0,4] x < 9", past={"x": [10]}), "G[0,4] x < 9"),
        (line("x < 9", bounds={"u": (1, 2), "x": (0, 2)}), "within their bounds"),
    ],
)
def test_an_infeasible_problem_says_which_part_fails(problem, reason):
    found = plan(problem)
    assert (found.status, found.robustness, found.states.shape) == ("infeasible", None, (0, 1))
    assert reason in found.reason.replace("(", "").replace(")", "")


def tour(stops):
    places = np.random.default_rng(1).uniform(-4, 4, (stops, 2))
    visits = [stl.Eventually(stl.Polytope.box({"x": (x, x + 1), "y": (y, y + 1)}).formula) for x, y in places]
    bounds = {"ux": (-1, 1), "uy": (-1, 1)}
    return Problem(double_integrator(1.0), stl.all_of(visits), dict.fromkeys(["x", "y", "vx", "vy"], 0), 60, bounds)


@pytest.mark.parametrize("solver", ["auto", "search", "milp"])
def test_running_out_of_time_is_neither_infeasible_nor_optimal(solver):
    assert plan(tour(3), time_limit=1e-9, solver=solver).status == "timeout"
    assert plan(replace(tour(14), objective="effort_l1"), time_limit=0.3, solver=solver).status in (
        "timeout",
        "feasible",
    )


def test_an_unproved_plan_is_only_feasible(monkeypatch):
    from tandem.planning import search, solve

    solve.warm("effort_l2")
    monkeypatch.setattr(solve, "Budget", lambda _, deadline: search.Budget(200, deadline))
    found = plan(replace(tour(8), objective="effort_l2"), solver="search")
    assert found.status == "feasible"
    assert found.robustness >= 0


def test_the_milp_takes_over_from_a_search_that_does_not_finish(monkeypatch):
    from tandem.planning import solve

    monkeypatch.setattr(solve, "SEARCH_FIRST", 1)
    found = plan(line("F[0,4] x >= 2", objective="effort_l1"))
    assert (found.status, found.solver, found.cost) == ("optimal", "milp", pytest.approx(2))


def test_a_guess_never_changes_the_optimum():
    for objective in ("robustness", "effort_l1", "effort_l2"):
        for seed in range(15):
            problem = random_problem(seed, objective)
            cold, warm = plan(problem), plan(problem, guess=np.random.default_rng(seed).normal(size=(6, 2)))
            assert (warm.status, warm.cost) == (cold.status, pytest.approx(cold.cost, abs=1e-5))


@pytest.mark.parametrize("suffix", ["lp", "mps"])
def test_an_exported_file_has_the_same_optimum(tmp_path, suffix):
    import highspy

    export(line("F[0,4] (x >= 2 or x <= -1.5)", objective="effort_l1"), tmp_path / f"p.{suffix}")
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.readModel(str(tmp_path / f"p.{suffix}"))
    highs.run()
    assert highs.getObjectiveValue() == pytest.approx(1.5)
