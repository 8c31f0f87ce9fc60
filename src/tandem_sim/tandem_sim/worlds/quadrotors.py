"""Quadrotors in PyBullet: rigid bodies under thrust and torque, an on-board attitude loop, and the paper's LQR."""

import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import pybullet
from numpy.typing import NDArray

from tandem.attempts import ROBOT
from tandem.autonomy.command import Command
from tandem.autonomy.observation import Pose
from tandem_sim.game import Game
from tandem_sim.rules import Velocity, Work
from tandem_sim.scenery import Shape
from tandem_sim.share import share
from tandem_sim.worlds.bullet import GRAVITY, BulletWorld, Client, placement, rgba
from tandem_sim.worlds.kinematic import KinematicWorld

PERIOD = 0.01
MAX_TILT = 0.21
RATES = (0.7, 1.0, 1.0, 1.75)
"""What a full command stands for: the climb in m/s, and the roll, pitch and yaw rates in rad/s."""
ROTOR_LEVER = 0.1785 / math.sqrt(2)
"""Each rotor's distance from the body's x and y axes."""
ROTOR_DRAG = 0.03
"""A rotor's torque about its axis for each newton of thrust, in metres."""
STIFFNESS, DAMPING, CLIMB_GAIN = 400.0, 40.0, 15.0
STATE_COSTS = (60, 60, 60, 10, 10, 4, 4, 4)
PLANAR_HEIGHT = 0.5
"""Where the robot of a task with no height flies."""


class Quadrotor:
    """One rigid body and its on-board controller."""

    def __init__(self, bullet: Client, pose: Pose) -> None:
        self._bullet, self._gain = bullet, _lqr_gain()
        urdf = str(share() / "sim" / "quadrotor.urdf")
        self.body = bullet.loadURDF(urdf, *placement(pose), flags=pybullet.URDF_USE_INERTIA_FROM_FILE)
        bullet.changeDynamics(self.body, -1, linearDamping=0, angularDamping=0)
        self._mass, _, self._inertia, *_ = bullet.getDynamicsInfo(self.body, -1)
        self._attitude = [0.0, 0.0, pose.yaw]
        self.thrust = 0.0
        """The rotors' total, in newtons."""

    def state(self) -> list[float]:
        """The hover model's state: x, y, z, vx, vy, roll, pitch, yaw."""
        position, orientation = self._bullet.getBasePositionAndOrientation(self.body)
        velocity, _ = self._bullet.getBaseVelocity(self.body)
        return [*position, *velocity[:2], *pybullet.getEulerFromQuaternion(orientation)]

    def follow(self, wanted: Sequence[float]) -> None:
        """Fly one period towards a state: u = K (wanted - x), with errors turned into the frame of the heading."""
        state = self.state()
        error = [goal - now for goal, now in zip(wanted, state, strict=True)]
        cos, sin = math.cos(state[7]), math.sin(state[7])
        for k in (0, 3):
            error[k], error[k + 1] = cos * error[k] + sin * error[k + 1], cos * error[k + 1] - sin * error[k]
        error[7] = math.remainder(error[7], math.tau)
        self.fly((self._gain @ error).tolist())

    def fly(self, commands: Sequence[float]) -> None:
        """The on-board loop, for one period, under climb, roll, pitch and yaw rates as shares of their limits."""
        bullet = self._bullet
        climb, *rates = (max(-1.0, min(1.0, u)) * most for u, most in zip(commands, RATES, strict=True))
        orientation = bullet.getBasePositionAndOrientation(self.body)[1]
        velocity, spin = bullet.getBaseVelocity(self.body)
        angles, rotation = pybullet.getEulerFromQuaternion(orientation), pybullet.getMatrixFromQuaternion(orientation)
        torques = []
        for axis, limit in enumerate((MAX_TILT, MAX_TILT, math.inf)):
            before = self._attitude[axis]
            held = self._attitude[axis] = max(-limit, min(limit, before + rates[axis] * PERIOD))
            turning = rotation[axis] * spin[0] + rotation[3 + axis] * spin[1] + rotation[6 + axis] * spin[2]
            off = math.remainder(before - angles[axis], math.tau)
            torques.append(self._inertia[axis] * (STIFFNESS * off + DAMPING * ((held - before) / PERIOD - turning)))
        self._spin_rotors(self._mass * (GRAVITY + CLIMB_GAIN * (climb - velocity[2])) / max(rotation[8], 0.5), torques)

    def _spin_rotors(self, thrust: float, torques: Sequence[float]) -> None:
        """Share a thrust and torques among four rotors, which can only push, and together lift twice the weight."""
        roll, pitch, yaw = torques[0] / ROTOR_LEVER, torques[1] / ROTOR_LEVER, torques[2] / ROTOR_DRAG
        shares = (roll - pitch + yaw, -roll - pitch - yaw, -roll + pitch + yaw, roll + pitch - yaw)
        a, b, c, d = (max(0.0, min(self._mass * GRAVITY / 2, (thrust + each) / 4)) for each in shares)
        self.thrust = a + b + c + d
        torque = (ROTOR_LEVER * (a - b - c + d), ROTOR_LEVER * (c + d - a - b), ROTOR_DRAG * (a - b + c - d))
        self._bullet.applyExternalForce(self.body, -1, (0, 0, self.thrust), (0, 0, 0), pybullet.LINK_FRAME)
        self._bullet.applyExternalTorque(self.body, -1, torque, pybullet.LINK_FRAME)


class QuadrotorWorld(BulletWorld):
    """The robot flies, and in a task with a height so does each moving object.

    Velocity commands move a kinematic world, whose states are the references that the LQRs follow.
    """

    CONTROL_PERIOD = PERIOD
    SUBSTEPS = 1

    def __init__(
        self, game: Game, poses: Mapping[str, Pose], scenery: Sequence[Shape], client: Client | None = None
    ) -> None:
        super().__init__(game, poses, scenery, client)
        self._lift = 0.0 if game.task.workspace.z else PLANAR_HEIGHT
        flying = [ROBOT, *(name for name, thing in game.task.objects.items() if thing.moving and not self._lift)]
        self.craft = {
            name: Quadrotor(self.bullet, poses[name]._replace(z=poses[name].z + self._lift)) for name in flying
        }
        self.bodies |= {name: craft.body for name, craft in self.craft.items()}
        for name, body in self.bodies.items():
            self.bullet.changeVisualShape(body, -1, rgbaColor=rgba(game.colour(name)))
        self._reference = KinematicWorld(game, poses, scenery)

    def control(self, command: Command, moves: Mapping[str, Velocity], work: Work | None) -> None:
        """Advance the references, and fly each quadrotor towards its own."""
        reference = self._reference
        before = {ROBOT: reference.robot, **reference.objects}
        reference.step(command, moves, work, PERIOD)
        for name, craft in self.craft.items():
            old, new = before[name], reference.robot if name == ROBOT else reference.objects[name]
            velocity = ((new.x - old.x) / PERIOD, (new.y - old.y) / PERIOD)
            craft.follow((old.x, old.y, new.z + self._lift, *velocity, 0.0, 0.0, new.yaw))

    def read(self) -> None:
        """Take the quadrotors' poses from the physics."""
        poses = {name: self.pose(body) for name, body in self.bodies.items()}
        robot = poses.pop(ROBOT)
        self.robot = robot._replace(z=self._reference.robot.z) if self._lift else robot
        self.objects |= poses


@cache
def _lqr_gain() -> NDArray[np.float64]:
    """K (4 x 8), for the hover model of equation (20) with `STATE_COSTS` and a unit cost on each command."""
    from scipy.linalg import solve_discrete_are

    from tandem.planning.models import hover

    model = hover(PERIOD, climb=RATES[0], tilt_rate=RATES[1], yaw_rate=RATES[3])
    a, b = model.A, model.B
    cost = solve_discrete_are(a, b, np.diag(STATE_COSTS), np.eye(4))
    return np.linalg.solve(np.eye(4) + b.T @ cost @ b, b.T @ cost @ a)
