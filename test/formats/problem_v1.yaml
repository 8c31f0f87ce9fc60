format: tandem-problem
version: 1
model: {states: [x, v], inputs: [u], dt: 0.5, A: [[1, 0.5], [0, 1]], B: [[0.125], [0.5]]}
start: {x: 1, v: 0}
bounds: {x: [0, 10], v: [null, 2], u: [-1, 1]}
horizon: 6
objective: effort_l1
margin: 0.1
signals: {gate: 2.5}
past: {x: [0.5], v: [1], u: [-1]}
define:
  through: x >= gate
formula: F[0,3] through
