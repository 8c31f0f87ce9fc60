"""The 3D window's process: builds a scene as the physics does, and poses it from states on standard input."""

import json
import math
import sys
import threading
import time
from collections import deque
from collections.abc import Mapping
from typing import Any

import pybullet

from tandem.attempts import ROBOT
from tandem.autonomy.observation import Pose
from tandem_sim.game import Game, load_game
from tandem_sim.match import deal
from tandem_sim.scenery import FURNITURE_HEIGHT, Shape
from tandem_sim.worlds.baxter import BaxterWorld
from tandem_sim.worlds.bullet import Client, placement
from tandem_sim.worlds.quadrotors import QuadrotorWorld

FRAME_PERIOD = 1 / 30
MARKER_HEIGHT = 0.5


class Mirror:
    """One scene that is never stepped. Objects that have no body in the physics are shown as cylinders."""

    def __init__(self, game: Game, seed: int, index: int, client: Client) -> None:
        self.scene = [seed, index]
        _, poses, scenery = deal(game, seed, index)
        kind = BaxterWorld if game.task.robot.model == "unicycle" else QuadrotorWorld
        self.world = kind(game, poses, scenery, client)
        self._bodies = dict(self.world.bodies)
        for name, thing in game.task.objects.items():
            if name not in self._bodies:
                # What has a footprint is a spot on top of its furniture.
                height, base = (0.004, FURNITURE_HEIGHT) if thing.footprint else (MARKER_HEIGHT, poses[name].z)
                centre, size = poses[name]._replace(z=base + height / 2), (2 * thing.radius, 2 * thing.radius, height)
                self._bodies[name] = self.world.add(Shape(name, "post", centre, size, game.colour(name)), solid=False)
        self._lifts = {name: self.world.pose(body).z - poses[name].z for name, body in self._bodies.items()}

    def show(self, state: Mapping[str, Any]) -> None:
        """Put every body where `viewer.state` says. A kinematic match has only poses to give."""
        bullet, poses = self.world.bullet, {ROBOT: state["robot"], **state["objects"]}
        for name, body in self._bodies.items():
            x, y, z, yaw = poses[name]
            bullet.resetBasePositionAndOrientation(body, *placement(Pose(x, y, z + self._lifts[name], yaw)))
        for body, position, orientation, angles in state.get("bodies", ()):
            bullet.resetBasePositionAndOrientation(body, position, orientation)
            for joint, angle in enumerate(angles):
                bullet.resetJointState(body, joint, angle)


def main() -> None:
    """Show the newest state until standard input ends or the window is closed."""
    game, bullet = load_game(sys.argv[1]), Client(window=True)
    bullet.configureDebugVisualizer(pybullet.COV_ENABLE_GUI, 0)
    bullet.configureDebugVisualizer(pybullet.COV_ENABLE_SHADOWS, 0)
    (x0, x1), (y0, y1) = game.task.workspace.spans["x"], game.task.workspace.spans["y"]
    bullet.resetDebugVisualizerCamera(0.55 * math.hypot(x1 - x0, y1 - y0), 0, -50, ((x0 + x1) / 2, (y0 + y1) / 2, 0))
    newest: deque[str] = deque(maxlen=1)
    reader = threading.Thread(target=newest.extend, args=(sys.stdin,), daemon=True)
    reader.start()
    mirror = None
    while reader.is_alive() and bullet.isConnected():
        if newest:
            state = json.loads(newest.pop())
            if mirror is None or mirror.scene != state["scene"]:
                bullet.resetSimulation()
                mirror = Mirror(game, state["scene"][0], state["scene"][1], bullet)
            mirror.show(state)
        time.sleep(FRAME_PERIOD)


if __name__ == "__main__":
    main()
