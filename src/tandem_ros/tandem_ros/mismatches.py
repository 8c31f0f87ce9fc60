"""Noticing that someone uses one of a node's topics with another type, which ROS itself passes over in silence."""

from tandem_ros.node import OK, WARN, TandemNode


class Mismatches:
    """Looks over the graph once a second, and adds what it finds to the node's diagnostic."""

    def __init__(self, node: TandemNode) -> None:
        self._node = node
        self._found = ""
        node.every(1.0, self._look)

    def report(self, level: bytes, message: str, **values: object) -> None:
        """As `TandemNode.report`, but at least a warning while there is a mismatch."""
        self._node.report(WARN if self._found and level == OK else level, message + self._found, **values)

    def _look(self) -> None:
        node = self._node
        own = {end.topic_name: end.msg_type.__name__ for end in (*node.subscriptions, *node.publishers)}
        self._found = "".join(
            f"; {topic} is {own[topic]} here, but another node uses {kind}"
            for topic, kinds in node.get_topic_names_and_types()
            for kind in kinds
            if topic in own and kind.rpartition("/")[2] != own[topic]
        )
