<?xml version="1.0"?>
<package format="3">
  <name>tandem_bringup</name>
  <version>0.1.0</version>
  <description>Tandem's node graphs, launch files, games, presets and robot models</description>
  <maintainer email="maintainers@tandem.invalid">Tandem maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>tandem</exec_depend>
  <exec_depend>tandem_ros</exec_depend>
  <exec_depend>tandem_sim</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
