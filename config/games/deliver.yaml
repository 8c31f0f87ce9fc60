# Grasp the bottle, then set it on the target, without touching either chaser. Metres, seconds, radians.
format: tandem-task
version: 1
name: deliver
duration: 40
periods: 3
selection_window: 0.2
workspace: {x: [-4, 4], y: [-4, 4]}
robot: {model: unicycle, radius: 0.35, max_speed: 1.0, max_acceleration: 1.0, max_turn_rate: 2.0}
objects:
  # Each frame faces the room, and its footprint is the shelf or table, whose back is against the wall.
  bottle: {role: goal, radius: 0.04, moving: false, oriented: true, footprint: {x: [-0.3, 0.05], y: [-0.5, 0.5]}}
  target: {role: goal, radius: 0.08, moving: false, oriented: true, footprint: {x: [-0.3, 0.05], y: [-0.5, 0.5]}}
  fast: {role: obstacle, radius: 0.15}
  slow: {role: obstacle, radius: 0.3}
legs:
  # Only the 40 s of the whole task ends an attempt; these are the spans that advice for each leg covers.
  grasp: {duration: 24, periods: 3, goal: bottle}
  place: {duration: 24, periods: 3, goal: target}

game:
  rules: tandem_sim.games.fetch:Fetch
  rounds: [30, 30, 30]
  start_area: {x: [-3.3, 3.3], y: [-3.3, 3.3]}
  colours: {bottle: "#2e9e5b", target: "#8e6bbf", fast: "#e5484d", slow: "#f08c2e"}
  furniture_offset: 2.0
  chasers: {fast_speed: 0.4, slow_speed: 0.2, from_robot: 2.0, apart: 0.8, side_step: 0.65}
  grasp: {reach: 1.0, speed: 0.1, seconds: 3.0, stand_off: 0.7}
  operator: {straight: 0.3333333333, arrive: 0.4, patience: 8.0, delay: 0.3, noise: 0.15, correlation: 0.9,
             obstacle_range: 1.5, turn_gain: 3.0, braking: 1.6}
