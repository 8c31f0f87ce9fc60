"""A preset: what one kind of robot's driver expects on `cmd_vel`, its limits, and what a stop means for it."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from tandem.attempts import Box, Robot, Task
from tandem.errors import TandemError, suggest
from tandem.records import Document, Record, load
from tandem_sim.share import share


class StickScale(Record):
    """The steady speeds at full stick, in m/s and rad/s, for a driver whose `cmd_vel` is a stick position.

    `gain` adds stick for each m/s of horizontal speed error, since a stick sets tilt and so only acceleration.
    """

    horizontal: PositiveFloat
    vertical: PositiveFloat
    turn: PositiveFloat
    gain: NonNegativeFloat = 0.0


class Preset(Document):
    """With nothing set, a generic base that takes `TwistStamped` in its body frame."""

    KIND = "preset"

    vehicle: Literal["base", "drone"] = "base"
    robot: Robot = Robot()
    workspace: Box = Box()
    """Bounds for the axes that the task leaves unbounded."""
    stamped: bool = True
    frame: Literal["body", "world"] = "body"
    frame_id: str = "base_link"
    sticks: StickScale | None = None
    on_estop: Literal["stop", "land"] = "stop"
    on_pose_loss: Literal["stop", "land", "autopilot"] = "stop"
    pose_loss_after: PositiveFloat = 2.0
    remap: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _drone_cannot_hover_blind(self) -> Self:
        if self.vehicle == "drone" and self.on_pose_loss == "stop":
            raise ValueError("on_pose_loss: a drone needs 'land' or 'autopilot', since zeros alone do not stop it")
        if self.vehicle == "base" and (self.on_pose_loss, self.on_estop) != ("stop", "stop"):
            raise ValueError("on_estop and on_pose_loss: a base can only 'stop'; for a drone add `vehicle: drone`")
        return self

    def fit(self, task: Task) -> Task:
        """The task on this robot. Where both give a limit or a radius, the more careful one holds."""
        own, asked = self.robot.model_dump(exclude_unset=True), task.robot.model_dump(exclude_unset=True)
        robot = asked | own
        for key in own.keys() & asked.keys():
            if key != "model":
                robot[key] = (max if key == "radius" else min)(own[key], asked[key])
            elif own[key] != asked[key]:
                raise TandemError(
                    f"the task '{task.name}' is for a {asked[key]} robot, but this {self.vehicle} is {own[key]}"
                )
        workspace = Box(**(self.workspace.spans | task.workspace.spans))
        return task.model_copy(update={"robot": Robot(**robot), "workspace": workspace})


def presets() -> dict[str, Path]:
    """The built-in presets' files, by name."""
    return {path.stem: path for path in sorted((share() / "config" / "presets").glob("*.yaml"))}


def preset_file(name: str) -> Path:
    """The file that a preset's name or path means."""
    if name.lower() in presets():
        return presets()[name.lower()]
    if Path(name).is_file():
        return Path(name)
    raise TandemError(f"'{name}' is neither a preset nor a file. {suggest(name, presets())}")


def find_preset(name: str) -> Preset:
    """A built-in preset or a preset file; the generic base for the empty name."""
    return load(preset_file(name), Preset) if name else Preset()
