"""Which criterion `learn` takes when the task names a goal."""

import numpy as np

from tandem.advice import assess, learn
from tandem.attempts import Attempt, Box, Object, Task
from tandem_sim import load_game, simulate

HALL = Task(
    duration=30,
    workspace=Box(x=(-1, 6), y=(-2, 2)),
    objects={"person": Object(), "dock": Object(role="goal", moving=False)},
)


def hall(count, seed):
    """The robot reaches the dock if it passes on the side that the person is not on, and otherwise gives up."""
    random, attempts = np.random.default_rng(seed), []
    for index in range(count):
        person, side = random.choice([-1, 1], 2) * random.uniform(0.8, 1.3, 2)
        won = person * side < 0
        t = np.arange(0, (22 if won else 11) + random.uniform(), 0.1)
        x = np.minimum(0.24 * t, 5)
        still = {"person.x": 3, "person.y": person, "dock.x": 5.3, "dock.y": 0}
        signals = {name: np.full(len(t), value) for name, value in still.items()}
        signals |= {"robot.x": x, "robot.y": side * np.sin(np.pi * x / 5)}
        attempts.append(Attempt(str(index), t, signals, 1 if won else -1))
    return attempts


def test_a_rule_that_decides_attempts_on_the_way_is_found():
    found = assess(learn(hall(40, seed=1), HALL), hall(100, seed=2))
    assert min(found.coverage, found.soundness) >= 0.9


def test_a_rule_that_only_retells_how_attempts_ended_is_not_taken():
    game = load_game("fetch")
    attempts = [result.attempts[0] for result in simulate(game, 60, seed=1)]
    assert learn(attempts, game.task).criteria == {"": "success"}
