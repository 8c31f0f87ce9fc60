"""The recorder beside a real robot, whose poses the probe publishes in real time."""

import os
import signal

import pytest
from ros_graphs import live

# isort: split
from std_srvs.srv import SetBool, Trigger

from tandem.attempts import read_attempts
from tandem.autonomy.observation import Pose
from tandem_bringup.graph import Graph, NodeSpec
from tandem_ros.messages import to_pose_stamped


def record(probe, x):
    """Start an attempt in which the robot stands at `x`."""
    sent = []

    def pose():
        sent.append(x)
        return to_pose_stamped(Pose(x, 2.0), 0.0, "map")

    probe.stream("pose", pose)
    probe.until(lambda: probe.publisher(None, "pose").get_subscription_count())
    # The last attempt's pose stays fresh for a while, and must not be what this one ends on.
    sent.clear()
    probe.until(lambda: len(sent) >= 10)
    assert probe.call(Trigger, "attempt/start").success
    probe.until(lambda: probe.status("recorder") == "recording")


def finish(probe, success):
    response = probe.call(SetBool, "attempt/finish", data=success)
    probe.until(lambda: probe.status("recorder") != "recording")
    return response


def test_attempts_survive_a_failing_disk_a_kill_and_ctrl_c(tmp_path):
    folder = tmp_path / "attempts"
    with live(Graph((NodeSpec("recorder", {"folder": str(folder)}),))) as (supervisor, probe):
        assert "attempt/start" in probe.call(SetBool, "attempt/finish", data=True).message
        record(probe, 1.0)
        assert "already running" in probe.call(Trigger, "attempt/start").message
        assert "no further leg" in probe.call(Trigger, "attempt/next_leg").message
        first = finish(probe, True).message

        # With a limit of no bytes on the size of its files, every write of the recorder's fails as on a full disk.
        resource = pytest.importorskip("resource")
        limits = resource.prlimit(supervisor.pid("recorder"), resource.RLIMIT_FSIZE)
        record(probe, 2.0)
        resource.prlimit(supervisor.pid("recorder"), resource.RLIMIT_FSIZE, (0, limits[1]))
        assert not finish(probe, False).success
        probe.until(lambda: "held in memory" in probe.status("recorder"))
        assert [each.source for each in read_attempts([folder])] == [first]
        resource.prlimit(supervisor.pid("recorder"), resource.RLIMIT_FSIZE, limits)
        probe.until(lambda: probe.status("recorder") == "idle")

        record(probe, 3.0)
        os.kill(supervisor.pid("recorder"), signal.SIGKILL)
        probe.until(lambda: probe.status("recorder") == "idle", "the respawn")
        record(probe, 4.0)
        os.kill(supervisor.pid("recorder"), signal.SIGINT)
        probe.until(lambda: list(folder.glob("unfinished/[!.]*.csv")), "the open attempt")

    assert [(each.signal("x")[-1], each.label) for each in read_attempts([folder])] == [(1.0, 1), (2.0, -1)]
    assert [(each.signal("x")[-1], each.label) for each in read_attempts([folder / "unfinished"])] == [(4.0, None)]
    assert not list(folder.rglob(".*"))
