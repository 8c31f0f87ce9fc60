"""Games, their simulated operator, and the kinematic and PyBullet worlds."""
