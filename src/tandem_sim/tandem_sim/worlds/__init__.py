"""The worlds that a game is played in: kinematic, or rigid bodies in PyBullet."""
