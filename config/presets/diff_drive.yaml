# A ros2_control base whose controller is named diff_drive_controller. Give its limits in the task.
format: tandem-preset
version: 1
vehicle: base
robot: {model: unicycle}
remap:
  cmd_vel: diff_drive_controller/cmd_vel
  odom: diff_drive_controller/odom
