"""Settings of the mux and the safety monitor. The defaults suit a real robot, which someone may be sitting on."""

from pydantic import Field

from tandem.attempts import Robot
from tandem.records import Record


class MuxSettings(Record):
    """When a source of commands counts as live, and how the controls change hands."""

    joy_timeout: float = Field(
        default=0.5, gt=0, le=5, description="Seconds of silence after which the joystick is lost"
    )
    teleop_timeout: float = Field(
        default=0.5, gt=0, le=5, description="Seconds for which a teleoperation message drives"
    )
    advice_timeout: float = Field(
        default=0.3, gt=0, le=5, description="Seconds of silence after which the controller has let go"
    )
    advice_patience: float = Field(
        default=10.0,
        gt=0,
        le=600,
        description="Seconds for which advice stays switched on while it has not begun to drive",
    )
    joy_priority: int = Field(
        default=20, ge=0, le=255, description="Of the operator's live sources, the higher one drives"
    )
    teleop_priority: int = Field(default=10, ge=0, le=255, description="As joy_priority; the joystick wins a tie")
    takeover: float = Field(
        default=0.5, gt=0, le=1, description="Share of a stick's travel that takes the controls back from advice"
    )
    auto_engage: bool = Field(
        default=False, description="The safety alert switches advice on while the deadman is held"
    )


class SafetySettings(Record):
    """How far the monitor looks ahead, how much room it keeps, and what it may do to keep it."""

    margin: float = Field(
        default=0.15, ge=0, le=5, description="Metres kept between the robot's body and anything else"
    )
    delay: float = Field(
        default=0.15,
        ge=0,
        le=2,
        description="Seconds from a pose being measured to the robot acting on the command for it",
    )
    hold: float = Field(default=0.1, ge=0.01, le=2, description="Longest time in seconds from one command to the next")
    look_ahead: float = Field(
        default=1.5,
        ge=0.1,
        le=20,
        description="Seconds over which moving obstacles are predicted; at least the time to stop",
    )
    alert_horizon: float = Field(
        default=1.0,
        ge=0.1,
        le=20,
        description="The alert rises when the command, held this many seconds, violates a formula",
    )
    margin_growth: float = Field(
        default=0.1, ge=0, le=5, description="Metres added to a moving obstacle's margin for each second of prediction"
    )
    heading_error: float = Field(
        default=0.05, ge=0, le=0.5, description="Radians by which a unicycle's measured heading may be wrong"
    )
    pose_timeout: float = Field(
        default=0.5, gt=0, le=5, description="Seconds after which a moving body's pose is stale"
    )
    evade: bool = Field(
        default=False, description="Also swerve and flee, which are moves that the operator did not ask for"
    )
    flight_room: float = Field(
        default=1.0,
        ge=0,
        le=10,
        description="With evade: metres beyond the margin that the robot gains once it has to flee",
    )

    def horizon(self, robot: Robot) -> float:
        """The seconds over which the monitor predicts: at least until the robot has braked to rest."""
        to_rest = robot.max_speed / robot.max_acceleration + 4 * robot.response_time
        return max(self.look_ahead, self.alert_horizon, self.delay + self.hold + 1.2 * to_rest)

    def berth(self, robot: Robot) -> float:
        """The metres beyond the margin within which the monitor brakes for an obstacle that could start to move.
        With `evade` it does not, as the robot could flee instead."""
        return 0.0 if self.evade else self.margin_growth * self.horizon(robot)


GAME_MUX = MuxSettings(auto_engage=True)
GAME_SAFETY = SafetySettings(
    margin=0.06, delay=0.05, look_ahead=3.5, margin_growth=0.02, heading_error=0.02, evade=True
)
