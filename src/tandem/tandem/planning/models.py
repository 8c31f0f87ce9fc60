"""Linear robot models. Each is stated once, as differential equations in CasADi, and discretised from there."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tandem.errors import TandemError

GRAVITY = 9.81


@dataclass(frozen=True, eq=False)
class Model:
    """`x[k + 1] = A @ x[k] + B @ u[k]`, with `dt` seconds between samples. A problem may override `bounds`."""

    states: tuple[str, ...]
    inputs: tuple[str, ...]
    A: np.ndarray
    B: np.ndarray
    dt: float = 1.0
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        states, inputs = tuple(self.states), tuple(self.inputs)
        if not states or not inputs:
            raise TandemError("model: needs at least one state and one input")
        for name in (names := states + inputs):
            if names.count(name) > 1:
                raise TandemError(f"model: '{name}' names more than one state or input")
        if not 0 < self.dt < np.inf:
            raise TandemError(f"model.dt: must be a positive number of seconds, not {self.dt}")
        A, B = _matrix("A", self.A, states, states, "state"), _matrix("B", self.B, states, inputs, "input")
        vars(self).update(states=states, inputs=inputs, A=A, B=B)

    @classmethod
    def continuous(cls, states: Sequence[str], inputs: Sequence[str], A: ArrayLike, B: ArrayLike, dt: float) -> "Model":
        """The exact discretisation of `dx/dt = A @ x + B @ u`, with each input held for a step."""
        from scipy.linalg import expm

        rates, n = cls(tuple(states), tuple(inputs), A, B, dt), len(states)  # type: ignore[arg-type]
        step = expm(dt * np.block([[rates.A, rates.B], [np.zeros((len(inputs), n + len(inputs)))]]))
        return cls(rates.states, rates.inputs, step[:n, :n], step[:n, n:], dt)

    @classmethod
    def linearised(
        cls, states: Sequence[str], inputs: Sequence[str], rates: Callable[[Any, Any], Any], dt: float
    ) -> "Model":
        """The model of `dx/dt = rates(x, u)` about an equilibrium at zero. `rates` takes and gives CasADi vectors."""
        import casadi

        x, u = casadi.SX.sym("x", len(states)), casadi.SX.sym("u", len(inputs))
        change = casadi.vertcat(rates(x, u))
        at_zero = casadi.Function("linear", [x, u], [change, casadi.jacobian(change, x), casadi.jacobian(change, u)])
        drift, A, B = (np.array(each) for each in at_zero(0, 0))
        if not np.allclose(drift, 0):
            raise TandemError(f"model: zero is not an equilibrium: the states change at {drift.ravel().tolist()} there")
        return cls.continuous(states, inputs, A, B, dt)

    def rollout(self, start: ArrayLike, inputs: np.ndarray) -> np.ndarray:
        """The states (steps + 1, states) under `inputs` (steps, inputs)."""
        states = np.vstack([start, inputs @ self.B.T])
        for before, after in pairwise(states):
            after += self.A.dot(before)
        return states


def _matrix(name: str, given: ArrayLike, rows: Sequence[str], columns: Sequence[str], kind: str) -> np.ndarray:
    wanted = f"{len(rows)} x {len(columns)}: a row for each state, and a column for each {kind} ({', '.join(columns)})"
    try:
        matrix = np.array(given, float)
    except (TypeError, ValueError):
        raise TandemError(f"model.{name}: its rows must be numbers, all of one length, in the shape {wanted}") from None
    if matrix.shape != (len(rows), len(columns)):
        raise TandemError(f"model.{name}: has the shape {' x '.join(map(str, matrix.shape))}, but must be {wanted}")
    if not np.isfinite(matrix).all():
        raise TandemError(f"model.{name}: every entry must be a finite number")
    matrix.flags.writeable = False
    return matrix


def _axes(dimensions: int) -> str:
    if dimensions not in (1, 2, 3):
        raise TandemError(f"model.dimensions: must be 1, 2 or 3, not {dimensions}")
    return "xyz"[:dimensions]


def single_integrator(dt: float, dimensions: int = 2) -> Model:
    """States `x, y, z` in metres; the inputs `vx, vy, vz` are their velocities."""
    axes = _axes(dimensions)
    return Model.linearised(list(axes), [f"v{axis}" for axis in axes], lambda _, u: u, dt)


def double_integrator(dt: float, dimensions: int = 2) -> Model:
    """States `x, y, z, vx, vy, vz`; the inputs `ux, uy, uz` are accelerations in m/s²."""
    import casadi

    axes = _axes(dimensions)
    states, inputs = [*axes, *(f"v{axis}" for axis in axes)], [f"u{axis}" for axis in axes]
    return Model.linearised(states, inputs, lambda x, u: casadi.vertcat(x[dimensions:], u), dt)


def wheelchair(dt: float) -> Model:
    """A wheeled base (equation 14) under the feedback of `steer`: equation 17, for a point ahead of the axle.

    States `x, y, vx, vy`; the inputs `ux, uy` are accelerations, in [-1, 1] as in the paper.
    """
    model = double_integrator(dt)
    return Model(model.states, model.inputs, model.A, model.B, dt, dict.fromkeys(model.inputs, (-1.0, 1.0)))


def steer(velocity: ArrayLike, yaw: float, ahead: float = 0.1) -> tuple[float, float]:
    """The forward speed and turn rate that give a point `ahead` metres in front of the axle this world velocity.

    Equation 16 divides by the speed; this divides by `ahead`, so it works from rest and in any direction.
    """
    vx, vy = np.asarray(velocity, float)
    return float(vx * np.cos(yaw) + vy * np.sin(yaw)), float(vy * np.cos(yaw) - vx * np.sin(yaw)) / ahead


def hover(dt: float, climb: float = 0.7, tilt_rate: float = 1.0, yaw_rate: float = 1.75, tilt: float = 0.21) -> Model:
    """A quadrotor under its on-board attitude loop, linearised at hover (equation 20).

    States `x, y, z, vx, vy, roll, pitch, yaw`. The inputs `u1` to `u4`, in [-1, 1], are shares of the `climb` speed
    (m/s), of the `tilt_rate` about the body's x and y axes, and of the `yaw_rate` (rad/s). Roll and pitch stay
    within `tilt` radians, where the linearisation holds.
    """
    import casadi
    from casadi import cos, sin, tan

    def rates(x: Any, u: Any) -> Any:
        roll, pitch, yaw = x[5], x[6], x[7]
        p, q, r = tilt_rate * u[1], tilt_rate * u[2], yaw_rate * u[3]
        # The thrust that holds the height pushes forward and to the left by these accelerations.
        forward, left = GRAVITY * tan(pitch), -GRAVITY * tan(roll) / cos(pitch)
        turning = q * sin(roll) + r * cos(roll)
        return casadi.vertcat(
            *(x[3], x[4], climb * u[0]),
            *(forward * cos(yaw) - left * sin(yaw), forward * sin(yaw) + left * cos(yaw)),
            *(p + turning * tan(pitch), q * cos(roll) - r * sin(roll), turning / cos(pitch)),
        )

    model = Model.linearised(("x", "y", "z", "vx", "vy", "roll", "pitch", "yaw"), ("u1", "u2", "u3", "u4"), rates, dt)
    bounds = dict.fromkeys(model.inputs, (-1.0, 1.0)) | dict.fromkeys(("roll", "pitch"), (-tilt, tilt))
    return Model(model.states, model.inputs, model.A, model.B, dt, bounds)


MODELS: dict[str, Callable[..., Model]] = {
    each.__name__: each for each in (single_integrator, double_integrator, wheelchair, hover)
}
