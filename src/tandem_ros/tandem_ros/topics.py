"""The names of the graph's topics and services. All but `DIAGNOSTICS` are relative to the namespace."""

import re

from tandem.errors import TandemError

ODOM = "odom"
POSE = "pose"
JOY = "joy"
TELEOP = "cmd_vel_teleop"
ADVICE = "cmd_vel_advice"
SHARED = "cmd_vel_shared"
CMD_VEL = "cmd_vel"
ESTOP = "estop"
LAND = "land"
MUX_STATE = "mux/state"
SAFETY_STATE = "safety/state"
SELECTED = "advice/selected"
PLAN = "advice/plan"
MARKERS = "markers"
HAND = "cmd_vel_hand"
PROGRESS = "sim/progress"
DIAGNOSTICS = "/diagnostics"

RESET_ESTOP = "reset_estop"
LANDING = "landing"
ENABLE_ADVICE = "advice/enable"
START_ATTEMPT = "attempt/start"
FINISH_ATTEMPT = "attempt/finish"
NEXT_LEG = "attempt/next_leg"


def object_pose(name: str) -> str:
    """The topic of one of the task's objects."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise TandemError(
            f"the object '{name}' cannot be part of a ROS topic's name: use letters, digits and '_', and no digit first"
        )
    return f"objects/{name}/pose"
