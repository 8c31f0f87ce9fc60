"""The state that nodes share, as JSON in latched `std_msgs/String` topics, which a late or respawned node gets too."""

from collections.abc import Callable
from typing import ClassVar, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError
from std_msgs.msg import String

from tandem_ros.node import LATCHED, TandemNode
from tandem_ros.shapes import Colour, Polygon


class State(BaseModel):
    """One topic's content. Times are in seconds on the graph's clock."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    TOPIC: ClassVar[str]


class AttemptState(State):
    """From the recorder: the attempt that is running, or else the last one.

    It `began`, its present `leg` had its `start`, and it came to its `end`. The counts are since the recorder started.
    """

    TOPIC = "attempt/state"
    id: str = ""
    running: bool = False
    leg: str = ""
    began: float = 0.0
    start: float = 0.0
    end: float = 0.0
    successes: int = 0
    finished: int = 0


class AdviceState(State):
    """From the selector: its advice file, and the motion formula in force, whose times count from `start`.

    Between attempts, `contents` is the whole file in words.
    """

    TOPIC = "advice/state"
    file: str = ""
    motion: str = ""
    start: float = 0.0
    words: str = ""
    contents: str = ""
    pending: bool = False


class AdviceFile(State):
    """To the selector: another advice file, which replaces the present one between attempts."""

    TOPIC = "advice/file"
    file: str


class ControllerState(State):
    """From the controller: it is idle, following, satisfied, infeasible or failed, and why."""

    TOPIC = "advice/controller"
    status: str = "idle"
    reason: str = ""


class Deal(State):
    """From the session: the scene to set up. `serial` tells two deals of one scene apart."""

    TOPIC = "game/deal"
    serial: int
    seed: NonNegativeInt
    scene: NonNegativeInt


class GameState(State):
    """From the simulator. It is `ready` once every node has seen the scene at rest.

    `work` is how far a grasp or a placing has got, from 0 to 1, and `file` is the recording of a game that is `over`.
    """

    TOPIC = "game/state"
    deal: Deal
    phase: Literal["settling", "ready", "playing", "over"] = "settling"
    waiting_for: tuple[str, ...] = ()
    leg: str = ""
    work: float = 0.0
    outcome: str = ""
    file: str = ""
    has_hand: bool = False
    colours: dict[str, Colour] = {}
    markings: tuple[Polygon, ...] = ()


class Prompt(State):
    """From the session: what to tell the person. `choices` maps a key to the answer that it gives."""

    TOPIC = "session/prompt"
    serial: int = 0
    title: str = ""
    detail: str = ""
    tone: Literal["plain", "good", "bad"] = "plain"
    choices: dict[str, str] = {}
    score: str = ""


class Answer(State):
    """From the cockpit: the choice made at the prompt with this `serial`."""

    TOPIC = "session/answer"
    serial: int
    choice: str


S = TypeVar("S", bound=State)


class Latch(Generic[S]):
    """Publishes a state whenever it changes."""

    def __init__(self, node: TandemNode, kind: type[S]) -> None:
        self._publisher = node.publisher(String, kind.TOPIC, LATCHED)
        self._last: S | None = None

    def set(self, state: S) -> None:
        """Make `state` the one that present and future subscribers get."""
        if state != self._last:
            self._last = state
            self._publisher.publish(String(data=state.model_dump_json()))


def listen(node: TandemNode, kind: type[S], callback: Callable[[S], object]) -> None:
    """Call `callback` with the present state of this kind, and with each later one."""

    def receive(message: String) -> None:
        try:
            state = kind.model_validate_json(message.data)
        except ValidationError as error:
            node.get_logger().warning(f"ignored a message on {kind.TOPIC}: {error.errors()[0]['msg']}")
        else:
            callback(state)

    node.subscribe(String, kind.TOPIC, receive, LATCHED)
