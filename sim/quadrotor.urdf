<?xml version="1.0"?>
<!-- A quadrotor with plausible (unconfirmed) figures for an AR.Drone 2.0: one rigid body, x ahead, z up,
     with four rotors 0.1785 m from its centre. -->
<robot name="quadrotor">
  <material name="dark"><color rgba="0.15 0.15 0.17 1"/></material>
  <material name="grey"><color rgba="0.6 0.62 0.65 1"/></material>

  <link name="body">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.429"/>
      <inertia ixx="0.00224" iyy="0.00299" izz="0.0048" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><box size="0.22 0.09 0.05"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0 0.7854"/><geometry><box size="0.357 0.015 0.015"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0 -0.7854"/><geometry><box size="0.357 0.015 0.015"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.1262 0.1262 0.02"/><geometry><cylinder radius="0.1" length="0.005"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0.1262 -0.1262 0.02"/><geometry><cylinder radius="0.1" length="0.005"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="-0.1262 0.1262 0.02"/><geometry><cylinder radius="0.1" length="0.005"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="-0.1262 -0.1262 0.02"/><geometry><cylinder radius="0.1" length="0.005"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><cylinder radius="0.22" length="0.06"/></geometry></collision>
  </link>
</robot>
