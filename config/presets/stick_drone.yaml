# A drone such as the AR.Drone or the Tello, whose cmd_vel is a stick position, under motion capture.
format: tandem-preset
version: 1
vehicle: drone
robot: {model: holonomic, max_speed: 0.5, max_acceleration: 0.5, max_turn_rate: 1.0}
workspace: {z: [0.0, 3.0]}  # Used only if the task gives no floor and ceiling.
stamped: false
frame: body
sticks: {horizontal: 2.5, vertical: 0.7, turn: 1.75, gain: 0.8}  # Starting values: measure your drone's.
on_estop: land
on_pose_loss: land
remap:
  pose: vrpn_mocap/drone/pose
