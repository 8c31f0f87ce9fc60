format: tandem-task
version: 1
name: ward
duration: 40
periods: 2
selection_window: 0.5
workspace: {x: [0, 12], y: [-3, 3]}
robot: {model: holonomic, radius: 0.45, max_speed: 0.8, max_acceleration: 0.6, max_turn_rate: 1.5, response_time: 0.1}
objects:
  nurse: {role: obstacle, radius: 0.35}
  bed: {role: goal, moving: false, oriented: true, footprint: {x: [-2, 0], y: [-0.5, 0.5]}}
  door: {role: landmark, moving: false}
fixtures:
  pillar: {position: [6, 0], radius: 0.3}
  desk: {box: {x: [2, 4], y: [2, 3]}}
safety:
- G (robot.x < 9 or robot.y > -2)
legs:
  out: {duration: 25, periods: 4, goal: bed}
  back: {duration: 15, periods: 1, goal: door}
