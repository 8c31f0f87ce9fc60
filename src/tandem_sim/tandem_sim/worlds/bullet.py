"""What the PyBullet worlds share: a physics server of their own, the scenery, and objects that have no dynamics."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

import pybullet

from tandem.autonomy.command import Command
from tandem.autonomy.observation import Pose
from tandem_sim.game import Game
from tandem_sim.rules import Velocity, Work
from tandem_sim.scenery import Shape
from tandem_sim.worlds.kinematic import Drift
from tandem_sim.worlds.world import World

GRAVITY = 9.81


class Client:
    """PyBullet's functions, bound to one server. Unlike PyBullet's own wrapper it prints nothing on standard output."""

    def __init__(self, window: bool = False) -> None:
        self._id = pybullet.connect(pybullet.GUI if window else pybullet.DIRECT)

    def __getattr__(self, name: str) -> Any:
        bound = partial(getattr(pybullet, name), physicsClientId=self._id)
        setattr(self, name, bound)
        return bound


class BulletWorld(World):
    """Runs the robot's controllers every `CONTROL_PERIOD`, each time followed by `SUBSTEPS` steps of physics."""

    CONTROL_PERIOD: ClassVar[float]
    SUBSTEPS: ClassVar[int]

    def __init__(
        self, game: Game, poses: Mapping[str, Pose], scenery: Sequence[Shape], client: Client | None = None
    ) -> None:
        super().__init__(game, poses, scenery)
        self.bullet = bullet = client or Client()
        bullet.setGravity(0, 0, -GRAVITY)
        bullet.setTimeStep(self.CONTROL_PERIOD / self.SUBSTEPS)
        ground = bullet.createVisualShape(pybullet.GEOM_BOX, halfExtents=(50, 50, 0.001), rgbaColor=rgba("#e8e6e1"))
        floor = bullet.createMultiBody(0, bullet.createCollisionShape(pybullet.GEOM_PLANE), ground)
        bullet.changeDynamics(floor, -1, lateralFriction=1.0)
        self.scenery_bodies = [self.add(shape, solid=shape.kind in ("wall", "furniture")) for shape in scenery]
        self.bodies: dict[str, int] = {}
        """The simulated bodies, by the name of the pose that each gives."""
        self._drift = Drift(game.settings.lag)
        self._owed = 0.0

    def add(self, shape: Shape, solid: bool, mass: float = 0.0) -> int:
        """Make a body of a shape."""
        bullet, (x, y, z) = self.bullet, shape.size
        if shape.kind == "post":
            form = bullet.createCollisionShape(pybullet.GEOM_CYLINDER, radius=x / 2, height=z)
        else:
            form = bullet.createCollisionShape(pybullet.GEOM_BOX, halfExtents=(x / 2, y / 2, z / 2))
        body = bullet.createMultiBody(mass, form, -1, *placement(shape.centre))
        bullet.changeVisualShape(body, -1, rgbaColor=rgba(shape.colour, 0.3 if shape.kind == "gate" else 1.0))
        if not solid:
            bullet.setCollisionFilterGroupMask(body, -1, 0, 0)
        return body

    def step(self, command: Command, moves: Mapping[str, Velocity], work: Work | None, dt: float) -> None:
        """Advance by `dt`; what is left of it after the last whole control period is owed to the next step."""
        periods, self._owed = divmod(self._owed + dt + 1e-9, self.CONTROL_PERIOD)
        for _ in range(int(periods)):
            self.control(command, moves, work)
            for _ in range(self.SUBSTEPS):
                self.bullet.stepSimulation()
        drifting = {name: wanted for name, wanted in moves.items() if name not in self.bodies}
        self.objects = self._drift.all_moved(self.objects, drifting, dt)
        self.read()

    @abstractmethod
    def control(self, command: Command, moves: Mapping[str, Velocity], work: Work | None) -> None:
        """Set motors and forces for one control period."""

    @abstractmethod
    def read(self) -> None:
        """Take `robot`, and any simulated `objects`, from the physics."""

    def pose(self, body: int) -> Pose:
        """Where a body's centre of mass is."""
        position, orientation = self.bullet.getBasePositionAndOrientation(body)
        return Pose(position[0], position[1], position[2], pybullet.getEulerFromQuaternion(orientation)[2])

    def snapshot(self) -> dict[str, Any]:
        """The position, orientation and joint angles of everything that the physics moves."""
        bullet, bodies = self.bullet, []
        for body in range(bullet.getNumBodies()):
            if bullet.getDynamicsInfo(body, -1)[0]:
                angles = [bullet.getJointState(body, joint)[0] for joint in range(bullet.getNumJoints(body))]
                bodies.append([body, *bullet.getBasePositionAndOrientation(body), angles])
        return {"bodies": bodies}

    def close(self) -> None:
        """Disconnect from the server, once: its id may go to another world."""
        if self.bodies:
            self.bodies = {}
            self.bullet.disconnect()


def placement(pose: Pose) -> tuple[Sequence[float], Sequence[float]]:
    """A pose as PyBullet's position and quaternion."""
    return pose[:3], pybullet.getQuaternionFromEuler((0, 0, pose.yaw))


def rgba(colour: str, opacity: float = 1.0) -> list[float]:
    """#rrggbb as PyBullet wants it."""
    return [*(value / 255 for value in bytes.fromhex(colour[1:])), opacity]
