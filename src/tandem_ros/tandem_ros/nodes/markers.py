"""Publishes what the cockpit shows as `markers`, for RViz and Foxglove."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from tandem.autonomy.observation import Pose
from tandem_ros import topics
from tandem_ros.inputs import load_task
from tandem_ros.messages import to_pose
from tandem_ros.node import TandemNode, run
from tandem_ros.poses import PoseFeed
from tandem_ros.shapes import NEUTRAL, Disc, Line, Polygon, Shape
from tandem_ros.watch import Watch

_LIFETIME = Duration(sec=1)


class Markers(TandemNode):
    """It listens to the poses only once someone listens to it, since each subscriber to them costs the robot time."""

    def __init__(self) -> None:
        super().__init__("markers")
        self._task = load_task(self)
        self._markers = self.publisher(MarkerArray, topics.MARKERS)
        self._sources: tuple[PoseFeed, Watch] | None = None
        self.every(1 / self.parameter("marker_rate", 10.0, "Marker arrays a second", 1, 60), self._publish)

    def on_clock_jump(self) -> None:
        """The poses were timed by the old clock."""
        if self._sources:
            self._sources[0].clear()

    def _publish(self) -> None:
        if not self._markers.get_subscription_count():
            return
        if self._sources is None:
            feed = PoseFeed(self, self._task)
            self._sources = feed, Watch(self, self._task, feed)
        feed, watch = self._sources
        picture = watch.picture(self.now())
        shapes = picture.shapes()
        if self._task.workspace.x and self._task.workspace.y:
            (x0, y0), (x1, y1) = picture.bounds()
            shapes.append(
                Line("scene", NEUTRAL, points=((x0, y0, 0), (x1, y0, 0), (x1, y1, 0), (x0, y1, 0), (x0, y0, 0)))
            )
        self._markers.publish(marker_array(shapes, feed.frame or "map"))


def marker_array(shapes: Sequence[Shape], frame: str) -> MarkerArray:
    """The shapes as markers, a namespace for each layer, after one that clears the last array."""
    markers, counts = [Marker(action=Marker.DELETEALL)], Counter[str]()
    for shape in shapes:
        for marker in _markers(shape):
            counts[shape.layer] += 1
            marker.ns, marker.id, marker.lifetime = shape.layer, counts[shape.layer], _LIFETIME
            markers.append(marker)
    for marker in markers:
        marker.header.frame_id = frame
    return MarkerArray(markers=markers)


def _markers(shape: Shape) -> Iterator[Marker]:
    if isinstance(shape, Disc):
        at, width = Pose(*shape.centre, shape.heading or 0.0), max(2 * shape.radius, 0.1)
        yield _marker(shape, Marker.CYLINDER, at, (width, width, 0.2 if shape.opacity == 1 else 0.02), shape.opacity)
        if shape.heading is not None:
            yield _marker(shape, Marker.ARROW, at._replace(z=at.z + 0.15), (width, 0.06, 0.06))
    elif isinstance(shape, Polygon):
        at, corners = Pose(*shape.middle), [(x, y, 0.01) for x, y in shape.corners]
        fan = [corners[k] for second in range(1, len(corners) - 1) for k in (0, second, second + 1)]
        yield _marker(shape, Marker.TRIANGLE_LIST, Pose(0, 0), (1, 1, 1), math.sqrt(shape.opacity), fan)
        yield _marker(shape, Marker.LINE_STRIP, Pose(0, 0), (0.02, 0, 0), points=[*corners, corners[0]])
    else:
        assert isinstance(shape, Line)
        at = Pose(*shape.points[-1])
        yield _marker(shape, Marker.LINE_STRIP, Pose(0, 0), (0.04, 0, 0), shape.opacity, shape.points)
    if shape.label:
        label = _marker(shape, Marker.TEXT_VIEW_FACING, at._replace(z=at.z + 0.4), (0, 0, 0.2))
        label.text = shape.label
        yield label


def _marker(
    shape: Shape,
    kind: int,
    at: Pose,
    size: Sequence[float],
    opacity: float = 1.0,
    points: Sequence[Sequence[float]] = (),
) -> Marker:
    red, green, blue = (each / 255 for each in shape.colour)
    return Marker(
        type=kind,
        pose=to_pose(at),
        scale=Vector3(x=float(size[0]), y=float(size[1]), z=float(size[2])),
        color=ColorRGBA(r=red, g=green, b=blue, a=float(opacity)),
        points=[Point(x=float(x), y=float(y), z=float(z)) for x, y, z in points],
    )


def main() -> None:
    """Run the node."""
    run(Markers)
