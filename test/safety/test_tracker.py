import math
import random

import numpy as np
import pytest

from tandem.autonomy.observation import Pose
from tandem.autonomy.tracker import Tracker


def velocities(times, path, noise=0.0):
    tracker, draw, found = Tracker(), random.Random(0), []
    for t in times:
        tracker.update(t, "cart", Pose(*(draw.gauss(each, noise) for each in path(t))))
        found.append(tracker.velocity("cart"))
    return np.array(found)


@pytest.mark.parametrize("rate", [2, 10, 50, 500])
def test_a_constant_velocity_is_found_at_any_rate(rate):
    found = velocities(np.arange(0, 1.6, 1 / rate), lambda t: (0.4 * t, 1 - 0.3 * t, 0.1 * t))
    np.testing.assert_allclose(found[-1], (0.4, -0.3, 0.1), atol=0.005)


def test_the_lag_does_not_depend_on_the_rate():
    lags = [2 - velocities(np.linspace(0, 2, 2 * rate + 1), lambda t: (t * t / 2, 0, 0))[-1, 0] for rate in (10, 100)]
    assert lags[0] == pytest.approx(lags[1], abs=0.05)
    assert max(lags) < 0.25


@pytest.mark.parametrize("rate", [10, 100])
def test_noise_is_far_below_that_of_differences(rate):
    found = velocities(np.arange(0, 20, 1 / rate), lambda t: (0.4 * t, 0, 0), noise=0.02)[rate:, 0]
    assert abs(found.mean() - 0.4) < 0.01
    assert found.std() < 0.08 < 0.02 * math.sqrt(2) * rate / 3


def test_poses_that_arrive_in_bursts_give_no_spike():
    tracker = Tracker()
    for index in range(200):
        tracker.update(index // 5 * 0.05 + index % 5 * 1e-5, "cart", Pose(index * 0.01, 0))
        assert index < 50 or abs(tracker.velocity("cart")[0] - 1) < 0.1


@pytest.mark.parametrize(("t", "x"), [(1.1, 9.0), (0.2, 1.1), (30.0, 1.1)])
def test_a_jump_in_place_or_time_is_no_motion(t, x):
    tracker = Tracker()
    for step in range(11):
        tracker.update(step / 10, "cart", Pose(step / 10, 0))
    tracker.update(t, "cart", Pose(x, 0))
    assert tracker.velocity("cart") == (0, 0, 0)
    assert tracker.position("cart", t + 1) == (x, 0, 0)


def test_what_is_not_finite_is_not_taken_in():
    tracker = Tracker()
    tracker.update(0.0, "cart", Pose(1, 2, 0, 0.5))
    tracker.update(0.1, "cart", Pose(1, 2, 0, math.nan))
    tracker.update(0.2, "cart", Pose(math.nan, 2))
    assert tracker.pose("cart") == Pose(1, 2, 0, 0.5)
    assert tracker.age("cart", 0.5) == pytest.approx(0.4)
    assert tracker.age("cart", 0.0) == tracker.age("other", 0.5) == math.inf
