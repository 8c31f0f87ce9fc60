<?xml version="1.0"?>
<package format="3">
  <name>tandem_sim</name>
  <version>0.1.0</version>
  <description>Tandem's games, simulated operator, and kinematic and PyBullet worlds</description>
  <maintainer email="maintainers@tandem.invalid">Tandem maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>tandem</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
