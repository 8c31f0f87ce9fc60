"""Trajectory synthesis for temporal-logic formulas (advisory paper, equation 13)."""
