# A game of your own: drive to the dock while a guard walks up and down in front of it.
#   tandem simulate examples/own_game/tag.yaml --attempts 100 --out attempts.csv
#   tandem learn attempts.csv --task examples/own_game/tag.yaml --out advice.yaml
format: tandem-task
version: 1
name: tag
duration: 18
periods: 3
workspace: {x: [-4, 4], y: [-3, 3]}
robot: {model: unicycle, radius: 0.35, max_speed: 0.8, max_acceleration: 1.0, max_turn_rate: 2.0}
objects:
  dock: {role: goal, radius: 0.4, moving: false}
  guard: {role: obstacle, radius: 0.5}
fixtures:
  crate: {box: {x: [-1.5, -0.7], y: [2.0, 3.0]}}

game:
  rules: tag.py:Tag
  start_area: {x: [-3, 0], y: [-2.5, 1.5]}
  colours: {dock: "#2e9e5b", guard: "#e5484d"}
  guard_speed: 0.5
