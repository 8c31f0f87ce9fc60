"""A bag as an attempt: the robot's poses, with each object's at the same times."""

import math
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from tandem.attempts.attempt import Array, Attempt
from tandem.attempts.bag_topics import Poses, read_poses
from tandem.attempts.task import ROBOT
from tandem.errors import TandemError, TandemWarning

LONG_GAP = 1.0
"""Seconds without a pose that are always named. They are refused unless `max_gap` allows them."""

# An object whose poses all lie within this many metres never moved, so it needs no steady stream of them.
STILL = 0.02
# Stamps that step back, or whose delays until recording differ, by more seconds than this are not one clock.
CLOCK_TOLERANCE = 0.5


def read_bag(
    bag: str | Path,
    robot: str,
    objects: Mapping[str, str] | None = None,
    label: int | None = None,
    leg: str = "",
    max_gap: float = LONG_GAP,
) -> Attempt:
    """One attempt, sampled whenever the topic `robot` gave a pose. `objects` maps each object's name to its topic.

    Objects' poses are interpolated linearly. Whatever is dropped, held or bridged raises a `TandemWarning`.
    """
    topics = {ROBOT: robot} | _checked(objects or {})
    tracks = read_poses(bag, list(topics.values()))
    _require_one_frame(bag, tracks)
    samples = [_usable(bag, *each) for each in zip(tracks, _clocks(bag, tracks), strict=True)]
    t = samples[0][0]
    if len(t) < 2:
        raise TandemError(f"{bag}: {robot} has a pose at one time only; an attempt needs several")
    signals: dict[str, Array] = {}
    for (name, topic), (times, values) in zip(topics.items(), samples, strict=True):
        still = name != ROBOT and bool(np.ptp(values[:, :3], axis=0).max() < STILL)
        _check_gaps(f"{bag}: {topic}", times - t[0], t[-1] - t[0], math.inf if still else max_gap, still)
        signals |= {f"{name}.{axis}": np.interp(t, times, values[:, i]).round(6) for i, axis in enumerate("xyz")}
        if (known := ~np.isnan(values[:, 3])).any():
            if not known.all():
                _warn(f"{bag}: {topic}: {(~known).sum()} poses have no valid orientation; theirs is interpolated")
            yaw = np.interp(t, times[known], np.unwrap(values[known, 3]))
            signals[f"{name}.yaw"] = np.arctan2(np.sin(yaw), np.cos(yaw)).round(6)
        elif name == ROBOT:
            _warn(f"{bag}: {topic} gives no valid orientation, so there is no robot.yaw")
    path = Path(bag).resolve()
    return Attempt((path.parent if path.name == "metadata.yaml" else path).stem, t, signals, label, leg, str(bag))


def _checked(objects: Mapping[str, str]) -> dict[str, str]:
    taken = {ROBOT}
    for name in objects:
        if name.casefold() in taken or "@" in name or not name.strip():
            raise TandemError(f"'{name}' cannot name an object: it is empty, 'robot', given twice, or holds '@'")
        taken.add(name.casefold())
    return dict(objects)


def _warn(text: str) -> None:
    warnings.warn(text, TandemWarning, stacklevel=3)


def _require_one_frame(bag: str | Path, tracks: Sequence[Poses]) -> None:
    users = {frame: track.topic for track in reversed(tracks) for frame in track.frames if frame}
    if len(users) > 1:
        listing = "; ".join(f"{topic} is in '{frame}'" for frame, topic in reversed(users.items()))
        raise TandemError(f"{bag}: the poses are in different frames: {listing}. Record them all in one frame")
    for track in tracks:
        if "" in track.frames:
            _warn(f"{bag}: {track.topic} has an empty frame_id; it is taken to be in {next(iter(users), 'one frame')}")


def _clocks(bag: str | Path, tracks: Sequence[Poses]) -> list[Array]:
    """Each topic's times in seconds: the stamps, which follow simulated time, unless only record times are shared."""
    streams = [track for track in tracks if len(track.stamps) > 1] or tracks
    unstamped = [track.topic for track in streams if len(np.unique(track.stamps)) * 2 <= len(track.stamps)]
    first, apart = streams[0], []
    for track in streams[1:]:
        # Compared where both were being recorded, since simulated time runs at its own pace.
        shared = (track.recorded >= first.recorded[0]) & (track.recorded <= first.recorded[-1])
        offsets = track.stamps[shared] - np.interp(track.recorded[shared], first.recorded, first.stamps)
        if len(offsets) and abs(np.median(offsets)) > CLOCK_TOLERANCE * 1e9:
            apart.append(track.topic)
    if unstamped:
        _warn(f"{bag}: the stamps on {unstamped[0]} are missing or do not advance, so record times are used")
    elif apart:
        _warn(f"{bag}: {first.topic} and {apart[0]} are stamped by different clocks, so record times are used")
    times = [track.recorded if unstamped or apart else track.stamps for track in tracks]
    return [((each - times[0][0]) / 1e9).round(6) for each in times]


def _usable(bag: str | Path, track: Poses, t: Array) -> tuple[Array, Array]:
    """The poses that have a position, in order of time, with the last of any that share a time."""
    if len(back := np.flatnonzero(np.diff(t) < -CLOCK_TOLERANCE)):
        raise TandemError(
            f"{bag}: {track.topic}: time jumps back by {t[back[0]] - t[back[0] + 1]:.1f} s at message {back[0] + 2}, "
            "as when a simulator is reset; split the bag there"
        )
    rows = np.flatnonzero(~np.isnan(track.values[:, :3]).any(axis=1))
    if not len(rows):
        raise TandemError(f"{bag}: {track.topic}: none of its {len(t)} positions is a finite number")
    if len(rows) < len(t):
        _warn(f"{bag}: {track.topic}: {len(t) - len(rows)} of {len(t)} positions are not finite, and are left out")
    times, last = np.unique(t[rows][::-1], return_index=True)
    return times, track.values[rows[::-1][last]]


def _check_gaps(place: str, times: Array, duration: float, max_gap: float, still: bool) -> None:
    """Name the longest stretch of [0, duration] in which there is no pose."""
    edges = np.concatenate([[0.0], times.clip(0.0, duration), [duration]])
    gaps = np.diff(edges)
    at = int(gaps.argmax())
    gap = f"{place}: a gap of {gaps[at]:.1f} s with no pose, from {edges[at]:.1f} s to {edges[at + 1]:.1f} s"
    if gaps[at] > max_gap:
        raise TandemError(f"{gap}. Cut the bag there, or accept the gap with --max-gap {math.ceil(gaps[at])}")
    if gaps[at] > LONG_GAP:
        _warn(f"{gap}; {'it was never seen to move, so it is taken to be fixed' if still else 'it is accepted'}")
