"""Planning: published problems beside PyTeLo, a closed loop beside Gurobi, larger loops, and the controller."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import planning_peers as peers
from benchmarks.measure import SHARED, Row, command, peak_mb, seconds
from benchmarks.planning_control import controller_rows
from benchmarks.planning_scenes import closed_loop
from tandem.planning import Plan, Problem, lowering, plan, read_problem, structure

CASES = SHARED / "cases" / "planning"
EXAMPLE = Path(__file__).parents[1] / "examples" / "planning" / "crossing.yaml"
GUROBI = "Gurobi, tight big-M"


def run(quick: bool) -> Iterator[Row]:
    """Gurobi solves one step in ten here; `planning_full` gives it every step."""
    yield from _published(quick)
    yield from loop_rows(scenes=2 if quick else 20, stride=10)
    yield from larger_rows(scenes=1 if quick else 2)
    yield from controller_rows(quick)
    elapsed, megabytes = command("plan", EXAMPLE, "--json")
    yield Row("plan, 30 steps, with start-up", "command", elapsed, peak_mb=megabytes)


def larger_rows(scenes: int) -> Iterator[Row]:
    """The closed loop at other sizes, with a control period of 200 ms as the limit."""
    for name, size in {"100 steps": (100, 2, 2), "10 obstacles": (40, 10, 2), "3D": (40, 2, 3)}.items():
        for objective in ("effort_l1", "effort_l2"):
            plans = [found for seed in range(scenes) for _, found in closed_loop(seed, *size, objective, limit=0.2)]
            yield from _percentiles(f"closed loop, {name}, {objective}, 200 ms limit", plans)


def cold(problem: Problem) -> Plan:
    """A plan with no guess and nothing cached."""
    lowering.lower.cache_clear()
    structure.build.cache_clear()
    return plan(problem)


def _published(quick: bool) -> Iterator[Row]:
    if not CASES.is_dir():
        yield Row("twelve published problems", "Python", None, note="needs ../shared/cases/planning")
        return
    total = 0.0
    for name, optimum in list(json.loads((CASES / "optima.json").read_text()).items())[: 2 if quick else None]:
        problem = read_problem(CASES / f"{name}.yaml")
        found, elapsed = cold(problem), seconds(lambda problem=problem: cold(problem), 3)
        _agree(found, None if optimum is None else -optimum)
        total += elapsed
        peer = None if peers.missing("pytelo.stl") else peers.pytelo(problem)
        note = peers.missing("pytelo.stl") or ("" if peer else "too large for Gurobi's free licence")
        yield Row(name, "Python", elapsed, peer="PyTeLo", peer_value=peer and peer[0], note=note)
    yield Row("those problems together, proved", "Python", total, peak_mb=peak_mb(lambda: cold(problem)))


def loop_rows(scenes: int, stride: int, opens: float = 8.0) -> Iterator[Row]:
    """The closed loop at 40 steps. Tandem's time is all of `plan`, with its check; Gurobi's is `optimize` alone."""
    steps = [step for seed in range(scenes) for step in closed_loop(seed, opens=opens)]
    shown, absent = steps[::stride], peers.missing("gurobipy")
    colds, theirs = [cold(problem) for problem, _ in shown], []
    for problem, found in () if absent else shown:
        elapsed, cost = peers.gurobi(problem)
        _agree(found, cost)
        theirs.append(elapsed)
    size = "40 steps" if opens == 8 else "40 steps, any time of arrival"
    job = f"closed loop, {size}"
    yield from _percentiles(f"{job}, L1 effort", [found for _, found in steps])
    yield from _percentiles(f"{job}, L1 effort, the steps given to Gurobi", [found for _, found in shown], theirs)
    yield from _percentiles(f"cold plan, {size}, L1 effort", colds, theirs)
    quadratic = [step for seed in range(scenes) for step in closed_loop(seed, objective="effort_l2", opens=opens)]
    yield from _percentiles(f"{job}, quadratic effort", [found for _, found in quadratic])
    yield from _percentiles(
        f"cold plan, {size}, quadratic effort", [cold(problem) for problem, _ in quadratic[::stride]]
    )
    if absent:
        yield Row(GUROBI, "Python", None, note=absent)


def _percentiles(job: str, plans: list[Plan], theirs: list[float] | None = None) -> Iterator[Row]:
    proved = sum(each.status in ("optimal", "infeasible") for each in plans)
    for name, share in (("median", 50), ("p99", 99)):
        ours = float(np.percentile([each.seconds for each in plans], share))
        peer = {"peer": GUROBI, "peer_value": float(np.percentile(theirs, share))} if theirs else {}
        yield Row(f"{job}, {name}", "Python", ours, note=f"{proved} of {len(plans)} proved", **peer)


def _agree(found: Plan, cost: float | None) -> None:
    """A time means nothing unless the answer is right. Gurobi stops at a relative gap of 1e-4."""
    right = found.status == "infeasible" if cost is None else found.status == "optimal"
    if not right or (cost is not None and abs(found.cost - cost) > 2e-4 * max(1.0, abs(cost))):
        raise AssertionError(f"Tandem gives {found.status} with cost {found.cost}, against {cost}")
