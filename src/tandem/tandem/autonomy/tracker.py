"""Velocities from observed poses alone, at any rate and with noise."""

import math
from dataclasses import dataclass

from tandem.attempts import ROBOT
from tandem.autonomy.observation import Observation, Pose

Vector = tuple[float, float, float]

# A body unseen for this many seconds, or that moved farther than these metres and m/s explain, is tracked afresh.
FORGET_AFTER = 2.0
JUMP_DISTANCE, JUMP_SPEED = 0.3, 10.0


@dataclass(slots=True)
class Track:
    """A constant-velocity Kalman filter for one body. The three axes share one covariance (`pp`, `pv`, `vv`)."""

    t: float
    pose: Pose
    position: Vector
    velocity: Vector = (0.0, 0.0, 0.0)
    pp: float = math.inf
    pv: float = 0.0
    vv: float = 0.0

    def continues(self, t: float, pose: Pose) -> bool:
        """Whether `pose` at `t` can be the same motion, and not a reset of the clock or of the localisation."""
        dt = t - self.t
        return 0 <= dt <= FORGET_AFTER and math.dist(pose[:3], self.pose[:3]) <= JUMP_DISTANCE + JUMP_SPEED * dt

    def update(self, t: float, pose: Pose, smoothing: float) -> None:
        """Take in one pose. Its variance is smoothing⁴ / dt, so the filter's lag is the same at every rate."""
        dt, self.t, self.pose = t - self.t, t, pose
        if dt < 1e-6:
            return
        noise = smoothing**4 / dt
        if self.pp == math.inf:
            # The first pose was as noisy as this one, and the prior on velocity is wide.
            self.pp, self.vv = noise, 400 * smoothing
        pp = self.pp + dt * (2 * self.pv + dt * self.vv) + dt**3 / 3
        pv = self.pv + dt * self.vv + dt**2 / 2
        gain, rate_gain = pp / (pp + noise), pv / (pp + noise)
        self.pp, self.pv, self.vv = pp * (1 - gain), pv * (1 - gain), self.vv + dt - rate_gain * pv

        (x, y, z), (vx, vy, vz) = self.position, self.velocity
        x, y, z = x + vx * dt, y + vy * dt, z + vz * dt
        ex, ey, ez = pose.x - x, pose.y - y, pose.z - z
        self.position = (x + gain * ex, y + gain * ey, z + gain * ez)
        self.velocity = (vx + rate_gain * ex, vy + rate_gain * ey, vz + rate_gain * ez)


class Tracker:
    """The latest pose and an estimated velocity of each named body, in the world frame.

    The velocity follows a change within a few times `smoothing` (seconds); more smoothing passes less noise.
    """

    def __init__(self, smoothing: float = 0.15) -> None:
        self._smoothing = smoothing
        self._tracks: dict[str, Track] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._tracks

    def clear(self) -> None:
        """Forget every body."""
        self._tracks.clear()

    def update(self, t: float, name: str, pose: Pose) -> None:
        """Take in one pose. One without a finite position is ignored; one without a heading keeps the last."""
        if not math.isfinite(t + pose.x + pose.y + pose.z):
            return
        track = self._tracks.get(name)
        if not math.isfinite(pose.yaw):
            pose = pose._replace(yaw=track.pose.yaw if track else 0.0)
        if track and track.continues(t, pose):
            track.update(t, pose, self._smoothing)
        else:
            self._tracks[name] = Track(t, pose, (pose.x, pose.y, pose.z))

    def observe(self, observation: Observation) -> None:
        """Take in every pose of an observation; the robot's name is `robot`."""
        self.update(observation.t, ROBOT, observation.robot)
        for name, pose in observation.objects.items():
            self.update(observation.t, name, pose)

    def pose(self, name: str) -> Pose:
        """The latest pose, as it was measured."""
        return self._tracks[name].pose

    def velocity(self, name: str) -> Vector:
        """In m/s; zero until the second pose."""
        return self._tracks[name].velocity

    def position(self, name: str, t: float | None = None) -> Vector:
        """The latest measured position, carried on to time `t` at the estimated velocity."""
        track = self._tracks[name]
        dt = 0.0 if t is None else t - track.t
        (x, y, z, _), (vx, vy, vz) = track.pose, track.velocity
        return x + vx * dt, y + vy * dt, z + vz * dt

    def age(self, name: str, t: float) -> float:
        """Seconds since the latest pose; infinite if there is none, or if it lies in the future."""
        track = self._tracks.get(name)
        return t - track.t if track and t >= track.t else math.inf
