format: tandem-advice
version: 1
legs:
- criterion: paper
  note: A note.
  overall:
    attempts: 8
    successes: 5
    success_rate: 0.625
    interval: [0.306, 0.863]
  advices:
  - says: If the forklift starts in the south (y is below 6), reach the north-east corner (x is above 12 and y is above 8)
      between 3 and 9 s.
    followed:
      attempts: 3
      successes: 3
      success_rate: 1.0
      interval: [0.439, 1.0]
    in_these_scenes:
      attempts: 5
      successes: 3
      success_rate: 0.6
      interval: [0.231, 0.882]
    key: a0ca6fdb
  - says: Otherwise, keep out of the north-east corner (x is above 12 and y is above 8) from 3 to 9 s. Also reach the south-east
      corner (x is above 12 and y is below 4) between 3 and 9 s.
    followed:
      attempts: 2
      successes: 2
      success_rate: 1.0
      interval: [0.342, 1.0]
    in_these_scenes:
      attempts: 3
      successes: 2
      success_rate: 0.667
      interval: [0.208, 0.939]
    key: 20152d84
  tree:
    selection: G[0,0.2] (forklift.y < 6)
    motion: F[3,9] (robot.x > 12 and robot.y > 8)
    exclusive: true
    then: advise
    otherwise:
      selection: 'true'
      motion: F[3,9] (robot.x > 12 and robot.y < 4)
      exclusive: true
      then: advise
      otherwise: no advice
  before_refinement:
    selection: G[0,0.2] (forklift.y < 6)
    motion: F[3,9] (robot.x > 12 and robot.y > 8)
    exclusive: true
    then: advise
    otherwise:
      selection: 'true'
      motion: F[3,9] (robot.x > 12 and robot.y < 4)
      exclusive: true
      then: advise
      otherwise: no advice
task:
  version: 1
  name: warehouse
  duration: 30.0
  periods: 3
  selection_window: 0.2
  workspace:
    x: [0.0, 20.0]
    y: [0.0, 12.0]
  robot:
    model: unicycle
    radius: 0.35
    max_speed: 0.5
    max_acceleration: 1.0
    max_turn_rate: 1.0
    response_time: 0.0
  objects:
    forklift:
      role: obstacle
      radius: 0.8
      moving: true
      oriented: false
  fixtures: {}
  safety: []
  legs: {}
fingerprints:
- 34c8d434d9b2a65e
- 38b3c4920a69912e
- 56957e1c83f0e096
- 699eda090bce93d3
- 8363015c91335ad5
- d47dd9ba075f7bbc
- f580fad9a2afdfbb
- fce943e9e5b64de8
