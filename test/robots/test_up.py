"""`tandem up` as a process: how it ends, and what it refuses."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from ros_graphs import compile_kernels, private_domain, probing

# isort: split
from ros_rig import PATIENT, Rig, parts, write_hall
from std_srvs.srv import SetBool, Trigger

from tandem_cli.main import main


@contextmanager
def up(*arguments):
    """Yields the process, its nodes' processes, and a rig that has seen the robot drive."""
    line = [sys.executable, "-m", "tandem_cli", "up", "base", *map(str, arguments), *(f"-p{each}" for each in PATIENT)]
    compile_kernels()
    with private_domain() as environment, probing(environment) as probe:
        process = subprocess.Popen(line, env=os.environ | environment, process_group=0)
        try:
            rig = Rig(None, probe)
            rig.calm()
            rig.drives()
            yield process, psutil.Process(process.pid).children(recursive=True), rig
        finally:
            process.terminate()
            process.wait()


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda ending: ending.name)
def test_however_it_ends_zeros_go_out_the_attempt_is_kept_and_no_process_is_left(tmp_path, ending):
    task, _ = write_hall(tmp_path)
    with up("--task", task, "--record", tmp_path / "attempts") as (process, nodes, rig):
        assert rig.probe.call(Trigger, "attempt/start").success
        count = len(rig.commands)
        rig.probe.until(lambda: len(rig.commands) > count + 20 and rig.speed > 0, "some driving")
        os.killpg(process.pid, ending)
        assert process.wait(60) == (-signal.SIGKILL if ending == signal.SIGKILL else 0)
        rig.probe.until(lambda: all(map(gone, nodes)), "every node to end")
        rig.probe.until(lambda: not any(parts(rig.commands[-1][1])), "the last command to be zero")
    assert len(nodes) == 7
    [kept] = (tmp_path / "attempts").rglob("*.csv*")
    assert "robot.x" in kept.read_text()


def test_control_goes_on_when_attempts_cannot_be_written(tmp_path):
    folder = tmp_path / "attempts"
    with up("--record", folder) as (_, _, rig):
        assert rig.probe.call(Trigger, "attempt/start").success
        rig.says("recorder", "recording")
        assert rig.probe.call(SetBool, "attempt/finish", data=True).success
        [finished] = folder.rglob("*.csv*")
        text = finished.read_text()
        recorder = next(p for p in psutil.Process().children(recursive=True) if "recorder" in p.cmdline())
        recorder.rlimit(psutil.RLIMIT_FSIZE, (0, 0))  # Every write now fails, as on a full disk.
        rig.probe.call(Trigger, "attempt/start")
        rig.says("recorder", "recording")
        assert not rig.probe.call(SetBool, "attempt/finish", data=False).success
        rig.says("recorder", "cannot write")
        rig.hold(forward=0.8)
        rig.drives(0.4)
    assert [path.read_text() for path in folder.rglob("*") if path.is_file()] == [text]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["bass"], "Did you mean 'base'"),
        (["base", "--preset", "turtlebot"], "Did you mean 'turtlebot4'"),
        (["base", "--preset", "mavros"], "is for a drone"),
        (["drone", "--task", "fetch"], "unicycle"),
        (["base", "--advice", "nowhere.yaml"], "nowhere.yaml"),
        (["base", "--seed", "1"], "--seed is for games"),
        (["fetch", "--preset", "mavros"], "--preset is for base and drone"),
        (["base", "-p", "mux_timeout:=1"], "safety_monitor.mux_timeout"),
        (["base", "-p", "safety_moniter.margin:=1"], "Did you mean 'safety_monitor'"),
        (["base", "-r", "odom=wheels"], "FROM:=TO"),
        (["base", "--namespace", "my robot"], "not a ROS name"),
    ],
)
def test_bad_input_is_named_before_any_node_starts(cli, monkeypatch, arguments, words):
    monkeypatch.setattr("tandem_cli.up._supervise", lambda _: pytest.fail("the graph was started"))
    run = cli("up", *arguments)
    assert run.code == 2 and words in run.err


@pytest.mark.parametrize("arguments", [["up", "base"], ["doctor"]])
def test_without_ros_it_says_what_to_install(monkeypatch, capsys, arguments):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    assert main(arguments) == 2
    assert "pip install '.[ros]'" in capsys.readouterr().err
