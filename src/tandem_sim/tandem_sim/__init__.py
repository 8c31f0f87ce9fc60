"""Games, their simulated operator, and the kinematic and PyBullet worlds."""

from tandem_sim.game import Game, load_game
from tandem_sim.match import Match
from tandem_sim.operator import Operator
from tandem_sim.rules import Rules, Settings
from tandem_sim.scenery import Shape
from tandem_sim.simulation import Result, simulate

__all__ = ["Game", "Match", "Operator", "Result", "Rules", "Settings", "Shape", "load_game", "simulate"]
