"""The behaviours that drive a robot, as plain classes that are handed the time and the observations."""
