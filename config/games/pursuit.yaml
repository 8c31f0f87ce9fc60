# Catch the evader before it has flown through the window and reached the yellow region. Metres, seconds, radians.
format: tandem-task
version: 1
name: pursuit
duration: 32
periods: 4
selection_window: 0.2
workspace: {x: [-1.5, 3.5], y: [-1.5, 3.5], z: [0, 2]}
robot: {model: holonomic, radius: 0.2, max_speed: 0.25, max_acceleration: 0.625, max_turn_rate: 1.75, response_time: 0.4}
objects:
  evader: {role: goal, radius: 0.2}
fixtures:
  # With the robot's radius, these are touched at 0.25 from their centres.
  left_post: {position: [1.45, 2], radius: 0.05}
  right_post: {position: [2.55, 2], radius: 0.05}

game:
  rules: tandem_sim.games.pursuit:Pursuit
  rounds: [20, 20]
  start_area: {x: [-1.25, 3.25], y: [-1.25, 3.25]}
  colours: {evader: "#e5484d"}
  lag: 0.4
  height: 0.7
  catch: 0.5
  home: -1.0
  window: {centre: [2, 2, 0.85], width: 0.8, line: 1.999}
  evader: {speed: 0.25, from_pursuer: 1.0, from_window: 0.8, replan: 1.0, look_ahead: 0.2,
           grid: [-1.375, 3.375], cell: 0.125, post_clearance: 0.25, fear_range: 0.8, fear: 50}
  operator: {straight: 0.3333333333, arrive: 0, patience: 8.0, delay: 0.3, noise: 0.15, correlation: 0.9,
             post_range: 0.4}
