"""Weights as the controller's way to choose among plans."""

import numpy as np
import pytest

from tandem.attempts import Attempt, Task
from tandem.autonomy.preference import Preference
from tandem.errors import TandemError
from tandem.preferences import Pair, learn

TASK = Task.model_validate(
    {
        "duration": 20,
        "robot": {"model": "holonomic", "max_speed": 1},
        "objects": {"goal": {"role": "goal", "moving": False}, "dog": {}},
    }
)
FORMULA = "G abs(robot@dog.x) + abs(robot@dog.y) > 0.5 and F abs(robot@goal.x) + abs(robot@goal.y) < 1"


def drive(name, speed, swerve, seconds=20):
    """Past a dog at (2, -1), to a goal at (8, 0)."""
    t = np.arange(0, seconds + 0.1, 0.5)
    x = np.minimum(speed * t, 8)
    still = {"robot.yaw": 0, "goal.x": 8, "goal.y": 0, "dog.x": 2, "dog.y": -1}
    signals = {"robot.x": x, "robot.y": swerve * np.sin(np.pi * np.minimum(x / 4, 1))}
    return Attempt(name, t, signals | {key: np.full(len(t), value) for key, value in still.items()})


@pytest.mark.parametrize(("liked", "other", "chosen"), [("wide", "quick", 0), ("quick", "wide", 1)])
def test_opposite_answers_choose_opposite_plans_that_stop_short_of_the_goal(liked, other, chosen):
    # Attempts end at the goal, so a quick one has fewer samples.
    attempts = [drive(f"wide{k}", 0.55 + 0.01 * k, 0.6 + 0.1 * k, 15) for k in range(4)]
    attempts += [drive(f"quick{k}", 0.9 + 0.02 * k, 0.05 * k, 9) for k in range(4)]
    fit = learn(FORMULA, attempts, [Pair(f"{liked}{j}", f"{other}{k}") for j in range(4) for k in range(4)])
    plans = [drive("wide", 0.55, 0.8, 6), drive("quick", 1.0, 0.1, 6)]
    signals = {name: np.array([plan.signal(name) for plan in plans]) for name in TASK.signals}
    scores = Preference(fit.weights, TASK)(signals, plans[0].t)
    assert (scores > 0).all() and scores[chosen] > scores[1 - chosen]


def test_weights_over_signals_that_a_plan_lacks_are_refused():
    attempts = [Attempt(k, [0, 1], {"battery": [k + 1, 3 - k]}) for k in range(2)]
    with pytest.raises(TandemError, match=r"do not fit the task.*battery"):
        Preference(learn("G battery > 0", attempts, [Pair(0, 1)]).weights, TASK)
