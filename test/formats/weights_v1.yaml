format: tandem-weights
version: 1
formula: G (gap > 0) and G (speed < 2)
operators:
- {part: G (gap > 0) and G (speed < 2), weights: [0.5, 2]}
- {part: G (gap > 0), step: 1, weights: [1, 0.4, 3]}
- {part: G (speed < 2), step: 1, weights: [1.5]}
