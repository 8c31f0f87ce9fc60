import json

import numpy as np
import pytest

from tandem.autonomy.command import Command
from tandem.errors import TandemError
from tandem_sim import Match, load_game
from tandem_sim.viewer import Viewer, state
from tandem_sim.worlds.bullet import Client
from tandem_sim.worlds.mirror import Mirror


@pytest.mark.parametrize("physics", ["kinematic", "pybullet"])
@pytest.mark.parametrize("name", ["fetch", "pursuit"])
def test_the_mirror_puts_each_moving_body_where_the_match_has_it(name, physics):
    game, client = load_game(name), Client()
    with Match(game, 2, 1, physics) as match:
        match.step(Command(0.25, 0.1, 0, 0.5), 2.0)
        line, now = json.dumps(state(match)), match.observation
    Mirror(game, 2, 1, client).show(json.loads(line))
    shown = np.array([client.getBasePositionAndOrientation(k)[0][:2] for k in range(client.getNumBodies())])
    client.disconnect()
    for pose in (now.robot, *now.objects.values()):
        assert np.linalg.norm(shown - pose[:2], axis=1).min() < 1e-6
    assert len(line) < 4096  # The most that a pipe takes in one piece.


def test_no_display_is_reported(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(TandemError, match="needs a display"):
        Viewer(load_game("fetch"))


def test_a_window_that_does_not_read_never_holds_the_match_up(monkeypatch, tmp_path):
    stuck = tmp_path / "python"
    stuck.write_text("#!/bin/sh\nexec sleep 600\n")
    stuck.chmod(0o755)
    monkeypatch.setenv("DISPLAY", "none")
    monkeypatch.setattr("sys.executable", str(stuck))
    match = Match(load_game("fetch"))
    viewer = Viewer(match.game)
    for _ in range(2000):
        viewer.show(match)
    assert viewer.open
    viewer.close()
    assert not viewer.open
