<?xml version="1.0"?>
<package format="3">
  <name>tandem_cli</name>
  <version>0.1.0</version>
  <description>The tandem command</description>
  <maintainer email="maintainers@tandem.invalid">Tandem maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>tandem</exec_depend>
  <exec_depend>tandem_bringup</exec_depend>
  <exec_depend>tandem_ros</exec_depend>
  <exec_depend>tandem_sim</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
