# TurtleBot 3 Burger on Jazzy. It keeps its last command for ever, so run Tandem on the robot's own computer.
format: tandem-preset
version: 1
vehicle: base
robot: {model: unicycle, radius: 0.105, max_speed: 0.22, max_turn_rate: 2.84, max_acceleration: 1.0}
