"""Listening to a graph for all that a picture of it needs."""

from nav_msgs.msg import Path

from tandem.attempts import ROBOT, Task
from tandem_ros import topics
from tandem_ros.messages import from_pose
from tandem_ros.node import LATCHED, TandemNode
from tandem_ros.picture import Picture
from tandem_ros.poses import PoseFeed
from tandem_ros.states import AdviceState, GameState, listen


class Watch:
    """Follows the advice, the plan and the game, if there is one."""

    def __init__(self, node: TandemNode, task: Task, poses: PoseFeed) -> None:
        self.advice = AdviceState()
        self.game: GameState | None = None
        self._task, self._poses = task, poses
        self._plan: list[tuple[float, float, float]] = []
        node.subscribe(Path, topics.PLAN, self._on_plan, LATCHED)
        listen(node, AdviceState, self._on_advice)
        listen(node, GameState, self._on_game)

    def picture(self, t: float) -> Picture:
        """The scene at time `t`, with each body where it was last seen."""
        poses = {name: pose for name in (ROBOT, *self._task.objects) if (pose := self._poses.pose(name))}
        picture = Picture(self._task, poses, self.advice.motion, t - self.advice.start, self._plan)
        if self.game:
            picture.markings, picture.colours = self.game.markings, self.game.colours
        return picture

    def _on_plan(self, plan: Path) -> None:
        self._plan = [from_pose(each.pose)[:3] for each in plan.poses]

    def _on_advice(self, advice: AdviceState) -> None:
        self.advice = advice

    def _on_game(self, game: GameState) -> None:
        self.game = game
