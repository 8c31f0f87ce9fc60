# Cross a corridor to the dock, by way of the charger, while a cart drives along it. Metres and seconds.
format: tandem-problem
version: 1
model: {name: double_integrator, dt: 0.5}
start: {x: 1, y: 1, vx: 0, vy: 0}
bounds: {x: [0, 10], y: [0, 8], vx: [-1.5, 1.5], vy: [-1.5, 1.5], ux: [-1, 1], uy: [-1, 1]}
horizon: 30
objective: effort_l2
margin: 0.1
define:
  charger: x >= 1 and x <= 2.5 and y >= 6 and y <= 7.5
  dock: x >= 8 and x <= 9.5 and y >= 1 and x + y <= 11
  shelf: x >= 4 and x <= 6 and y >= 5.5 and y <= 8
  cart: x >= 7 - 0.4 * t and x <= 9 - 0.4 * t and y >= 3 and y <= 4.5
formula: F[0,8] G[0,1] charger and F[0,15] dock and G[0,15] not (shelf or cart)
