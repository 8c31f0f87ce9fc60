"""The advisory controller: model-predictive control that satisfies a motion formula (advisory paper, equation 13)."""

from tandem.autonomy.controller.driver import Controller, warm
from tandem.autonomy.controller.planner import Preference

__all__ = ["Controller", "Preference", "warm"]
