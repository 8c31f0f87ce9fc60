"""Baxter on wheels in PyBullet: driven through its wheels, holding the bottle by friction alone."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import pybullet

from tandem.attempts import ROBOT
from tandem.attempts.frames import to_frame
from tandem.autonomy.command import Command
from tandem.autonomy.observation import Pose
from tandem_sim.game import Game
from tandem_sim.rules import Velocity, Work
from tandem_sim.scenery import FURNITURE_HEIGHT, Shape
from tandem_sim.share import share
from tandem_sim.worlds.arm import JOINTS, read_arm
from tandem_sim.worlds.bullet import BulletWorld, Client, placement
from tandem_sim.worlds.picker import GRIP_HEIGHT, HOME, Picker, Reach

if TYPE_CHECKING:
    from tandem_sim.worlds.hand import HandController

WHEEL_RADIUS, TRACK, WHEEL_TORQUE = 0.145, 0.55, 60.0
FINGER_TRAVEL, FINGER_SPEED, FINGER_FORCE = 0.07, 0.25, 25.0
BOTTLE_RADIUS, BOTTLE_HEIGHT, BOTTLE_MASS = 0.035, 0.2, 0.3
STANDING = FURNITURE_HEIGHT + BOTTLE_HEIGHT / 2
"""The height of the bottle's centre when it stands on furniture."""
ON_TARGET = 0.05


class BaxterWorld(BulletWorld):
    """The arm holds still unless there is work for it, it is on its way home from some, or the hand is steered."""

    CONTROL_PERIOD = 0.02
    SUBSTEPS = 4

    def __init__(
        self, game: Game, poses: Mapping[str, Pose], scenery: Sequence[Shape], client: Client | None = None
    ) -> None:
        super().__init__(game, poses, scenery, client)
        bullet, urdf = self.bullet, share() / "sim" / "baxter_on_wheels.urdf"
        self.arm = read_arm(urdf)
        self.body = bullet.loadURDF(str(urdf), *placement(self.robot), flags=pybullet.URDF_USE_INERTIA_FROM_FILE)
        self.bodies[ROBOT] = self.body
        self.links = {bullet.getJointInfo(self.body, k)[1].decode(): k for k in range(bullet.getNumJoints(self.body))}
        self._wheels, self._fingers = ([self.links[f"left_{p}"], self.links[f"right_{p}"]] for p in ("wheel", "finger"))
        self._joints = [self.links[name] for name in JOINTS]
        bullet.changeDynamics(self.body, -1, linearDamping=0, angularDamping=0, lateralFriction=0)
        for name, link in self.links.items():
            bullet.changeDynamics(self.body, link, lateralFriction=0.0 if "caster" in name else 1.5)
        # The wheels are balls, to roll smoothly. They stick out of the base's disc, so they must touch only the floor.
        for wheel in self._wheels:
            for thing in self.scenery_bodies:
                bullet.setCollisionFilterPair(self.body, thing, wheel, -1, False)
        self._picker, self._angles = Picker(), self.arm.angles(*HOME)
        for joint, value in zip(self._joints + self._fingers, [*self._angles, *[FINGER_TRAVEL] * 2], strict=True):
            bullet.resetJointState(self.body, joint, value)
        self.bottle = self._stand_bottle(poses[game.rules_class.LOAD]) if game.rules_class.LOAD else None
        self._speed = 0.0
        self._steering: Sequence[float] | None = None
        self._steered = False
        self._set_arm(self._angles)

    def _stand_bottle(self, at: Pose) -> int:
        size, colour = (2 * BOTTLE_RADIUS, 2 * BOTTLE_RADIUS, BOTTLE_HEIGHT), self.game.colour("bottle")
        bottle = self.add(Shape("bottle", "post", at._replace(z=STANDING), size, colour), solid=True, mass=BOTTLE_MASS)
        self.bullet.changeDynamics(bottle, -1, lateralFriction=1.0, spinningFriction=0.01)
        return bottle

    @property
    def hand(self) -> tuple[float, float, float]:
        """The point between the fingers, in the world frame."""
        return self.bullet.getLinkState(self.body, self.links["hand"], computeForwardKinematics=True)[0]

    def step(self, command: Command, moves: Mapping[str, Velocity], work: Work | None, dt: float) -> None:
        """Advance by `dt`. A hand that is not steered again stops."""
        super().step(command, moves, work, dt)
        self._steering = None

    def control(self, command: Command, moves: Mapping[str, Velocity], work: Work | None) -> None:
        """Set the wheels' speeds, within the base's acceleration, and the arm's angles."""
        dt = self.CONTROL_PERIOD
        most = self.game.task.robot.max_acceleration * dt
        self._speed += max(-most, min(most, command.vx - self._speed))
        speeds = [(self._speed + side * command.wz * TRACK / 2) / WHEEL_RADIUS for side in (-1, 1)]
        self.bullet.setJointMotorControlArray(
            self.body, self._wheels, pybullet.VELOCITY_CONTROL, targetVelocities=speeds, forces=[WHEEL_TORQUE] * 2
        )
        if self._steering is not None:
            self._set_arm([angle + speed * dt for angle, speed in zip(self._angles, self._steering, strict=True)])
        elif work or not self._steered:
            self._work(work)

    def _work(self, work: Work | None) -> None:
        picker = self._picker
        if not work and picker.aim == HOME and self._angles == self.arm.angles(*HOME):
            return
        base, (x, y, z) = self.pose(self.body), self.hand
        hand = _reach(base, x, y, z)
        if self._steered:
            picker.aim, self._steered = hand, False
        grasping, spot = bool(work and work.verb == "grasp"), None
        if work and self.bottle is not None:
            bottle, target = self.pose(self.bottle), self.objects[work.at]
            # Fingers that have missed the bottle, or lost it, open to try again.
            picker.closed &= math.dist((x, y, z), bottle[:3]) < BOTTLE_HEIGHT / 2
            # A carried bottle slips a little, so it is the bottle and not the hand that is put over the target.
            at = bottle[:2] if grasping or not picker.closed else (target.x + x - bottle.x, target.y + y - bottle.y)
            spot = _reach(base, at[0], at[1], GRIP_HEIGHT)
        picker.step(hand, spot, grasping, self.CONTROL_PERIOD)
        self._set_arm(self.arm.angles(*picker.aim))

    def _set_arm(self, wanted: Sequence[float]) -> None:
        joints, dt = self.arm.joints, self.CONTROL_PERIOD
        self._angles = [
            max(angle - joint.speed * dt, min(angle + joint.speed * dt, goal))
            for angle, goal, joint in zip(self._angles, wanted, joints, strict=True)
        ]
        self.bullet.setJointMotorControlArray(
            self.body,
            self._joints,
            pybullet.POSITION_CONTROL,
            targetPositions=self._angles,
            forces=[joint.effort for joint in joints],
            positionGains=[0.25] * len(joints),
        )
        # The fingers aim a little inside the bottle, so that they squeeze it and keep it centred.
        gap = BOTTLE_RADIUS - 0.004 if self._picker.closed else FINGER_TRAVEL
        for finger in self._fingers:
            self.bullet.setJointMotorControl2(
                self.body, finger, pybullet.POSITION_CONTROL, gap, force=FINGER_FORCE, maxVelocity=FINGER_SPEED
            )

    def read(self) -> None:
        """Take the base's pose from the physics."""
        self.robot = self.pose(self.body)._replace(z=self.robot.z)

    def accomplished(self, work: Work) -> bool:
        """Whether the bottle is lifted in the hand, or stands free on its target."""
        if self.bottle is None:
            return True
        bottle = self.pose(self.bottle)
        if work.verb == "grasp":
            return bottle.z > STANDING + 0.05 and math.dist(bottle[:3], self.hand) < BOTTLE_HEIGHT / 2
        stands = not self._picker.closed and abs(bottle.z - STANDING) < 0.01
        return stands and math.dist(bottle[:2], self.objects[work.at][:2]) < ON_TARGET

    @cached_property
    def _hand_controller(self) -> HandController:
        from tandem_sim.worlds.hand import HandController

        return HandController(self.arm)

    def move_hand(self, velocity: Velocity) -> Command:
        """Solve the arm-and-base QP, with the base held to speeds that it can reach within one control period."""
        limits = self.game.task.robot
        most = limits.max_acceleration * self.CONTROL_PERIOD
        low = (max(-limits.max_speed, self._speed - most), -limits.max_turn_rate)
        high = (min(limits.max_speed, self._speed + most), limits.max_turn_rate)
        wanted = (*to_frame(velocity[0], velocity[1], 0, 0, self.robot.yaw), velocity[2])
        speed, turn, *self._steering = self._hand_controller.speeds(self._angles, wanted, low, high).tolist()
        self._steered = True
        return Command(vx=speed, wz=turn)


def _reach(base: Pose, x: float, y: float, z: float) -> Reach:
    bearing = math.remainder(math.atan2(y - base.y, x - base.x) - base.yaw, math.tau)
    return Reach(bearing, math.hypot(x - base.x, y - base.y), z)
