format: tandem-advice
version: 1
legs:
- criterion: paper
  overall: {attempts: 40, successes: 22}
  tree:
    selection: G[0,0.2] forklift.y < 6
    motion: F[3,9] (robot.x > 12 and robot.y > 8)
    then: advise
    otherwise:
      selection: true
      motion: F[3,9] (robot.x > 12 and robot.y < 4)
      then: advise
      otherwise: no advice
task:
  name: warehouse
  duration: 30
  workspace: {x: [0, 20], y: [0, 12]}
  objects:
    forklift: {role: obstacle, radius: 0.8}
fingerprints: [0f3a9c0d11aa42b7]
