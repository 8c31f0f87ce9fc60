"""The arm's geometry, read from the URDF, and the joint angles that put its hand on a point."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

JOINTS = ("s0", "s1", "e0", "e1", "w0", "w1", "w2")
PITCH = math.pi / 4
"""How far the hand points down. At this angle it reaches a shelf from 0.4 to 1.0 away without tilting what it holds."""


@dataclass(frozen=True)
class Joint:
    """A joint's place in its parent link (m), its axis, its range (rad), top speed (rad/s) and torque (N m)."""

    origin: tuple[float, ...]
    axis: tuple[float, ...]
    lower: float
    upper: float
    speed: float
    effort: float


@dataclass(frozen=True)
class Arm:
    """Seven joints from the base outwards, and the distance from the last one to the point between the fingers."""

    joints: tuple[Joint, ...]
    hand: float

    def angles(self, bearing: float, reach: float, height: float) -> list[float]:
        """Joint angles for a hand position in cylindrical coordinates about the base, elbow up, hand at `PITCH`.

        With the three rolling joints at zero the arm is a planar chain, solved by the law of cosines. A point out of
        reach gives the nearest stretch towards it.
        """
        s0, s1, e0, e1, w0, w1, w2 = (joint.origin for joint in self.joints)
        upper, fore, hand = e0[0] + e1[0], w0[0] + w1[0], w2[0] + self.hand
        out = reach - hand * math.cos(PITCH) - s1[0]
        down = s0[2] + s1[2] - height - hand * math.sin(PITCH)
        elbow = math.acos(max(-1.0, min(1.0, (out**2 + down**2 - upper**2 - fore**2) / (2 * upper * fore))))
        shoulder = math.atan2(down, out) - math.atan2(fore * math.sin(elbow), upper + fore * math.cos(elbow))
        wanted = (bearing, shoulder, 0.0, elbow, 0.0, PITCH - shoulder - elbow, 0.0)
        return [max(joint.lower, min(joint.upper, angle)) for joint, angle in zip(self.joints, wanted, strict=True)]


@cache
def read_arm(urdf: Path) -> Arm:
    """The arm of a URDF whose joint frames are all parallel at zero angles."""
    root = ElementTree.parse(urdf).getroot()

    def numbers(joint: str, tag: str, key: str) -> tuple[float, ...]:
        (element,) = root.findall(f"joint[@name='{joint}']/{tag}")
        return tuple(map(float, element.attrib[key].split()))

    joints = tuple(
        Joint(
            numbers(name, "origin", "xyz"),
            numbers(name, "axis", "xyz"),
            *(numbers(name, "limit", key)[0] for key in ("lower", "upper", "velocity", "effort")),
        )
        for name in JOINTS
    )
    return Arm(joints, numbers("hand", "origin", "xyz")[0])
