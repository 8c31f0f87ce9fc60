# PX4 or ArduPilot through MAVROS, with its default mav_frame. Arm, take off and land with the autopilot's modes.
format: tandem-preset
version: 1
vehicle: drone
robot: {model: holonomic}
workspace: {z: [0.0, 3.0]}  # Used only if the task gives no floor and ceiling.
frame: world  # MAVROS reads east, north and up, whatever frame_id says.
frame_id: map
on_estop: stop  # Zero velocity: it hovers, and stays in offboard mode.
on_pose_loss: autopilot  # The stream ends, which starts the autopilot's offboard-loss failsafe.
remap:
  cmd_vel: mavros/setpoint_velocity/cmd_vel
  pose: mavros/local_position/pose
