# A drone whose autopilot follows TwistStamped in the world frame, and has a failsafe for when the stream ends.
format: tandem-preset
version: 1
vehicle: drone
robot: {model: holonomic}
workspace: {z: [0.0, 3.0]}  # Used only if the task gives no floor and ceiling.
frame: world
frame_id: map
on_estop: stop  # Zero velocity: it hovers.
on_pose_loss: autopilot
