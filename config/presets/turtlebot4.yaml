# TurtleBot 4 on Jazzy, with the Create 3's own safety features on.
format: tandem-preset
version: 1
vehicle: base
robot: {model: unicycle, radius: 0.175, max_speed: 0.306, max_turn_rate: 1.9, max_acceleration: 0.9}
