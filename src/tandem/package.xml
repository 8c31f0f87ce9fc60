<?xml version="1.0"?>
<package format="3">
  <name>tandem</name>
  <version>0.1.0</version>
  <description>Temporal-logic advice, preference learning, planning and shared autonomy, with no dependency on ROS</description>
  <maintainer email="maintainers@tandem.invalid">Tandem maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-joblib</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
