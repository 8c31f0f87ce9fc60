import pytest

from tandem.attempts import Task
from tandem.autonomy.command import Command
from tandem.autonomy.observation import Pose
from tandem.autonomy.safety import SafetyMonitor


@pytest.mark.parametrize("gap", [0.05, 0.1, 0.15, 0.2])
def test_a_person_who_steps_inside_the_braking_distance_is_braked_for_at_once(gap):
    monitor, speed, dt = SafetyMonitor(Task(objects={"person": {}})), 0.5, 0.05
    for step in range(61):
        t = step * dt
        monitor.observe(t, "robot", Pose(speed * t, 0))
        monitor.observe(t, "person", Pose(0, 15) if step < 60 else Pose(speed * t + 0.35 + 0.3 + gap, 0))
        sent = monitor.step(t, Command(speed)).command
        assert sent.vx == speed or step == 60
    assert sent.vx <= speed - Task().robot.max_acceleration * dt
