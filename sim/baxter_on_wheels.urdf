<?xml version="1.0"?>
<!-- A one-armed robot on a wheelchair base, with about Baxter's proportions. Metres, kilograms, radians.
     `base` is on the floor under the middle of the axle, x ahead. At zero angles the arm points straight ahead.
     The arm stands on the base's axis and turns more than a full circle, so it reaches as far in any direction. -->
<robot name="baxter_on_wheels">
  <material name="red"><color rgba="0.75 0.12 0.12 1"/></material>
  <material name="dark"><color rgba="0.15 0.15 0.17 1"/></material>
  <material name="grey"><color rgba="0.6 0.62 0.65 1"/></material>

  <link name="base">
    <inertial>
      <origin xyz="0 0 0.25"/>
      <mass value="80"/>
      <inertia ixx="4.0" iyy="4.0" izz="3.0" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.255"/><geometry><box size="0.45 0.50 0.35"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.79"/><geometry><cylinder radius="0.11" length="0.74"/></geometry><material name="grey"/></visual>
    <!-- A round bumper: the footprint that the rules give the robot. -->
    <collision><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.35" length="0.1"/></geometry></collision>
  </link>
  <link name="left_wheel">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="3"/>
      <inertia ixx="0.017" iyy="0.032" izz="0.017" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.145" length="0.05"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.145"/></geometry></collision>
  </link>
  <joint name="left_wheel" type="continuous">
    <parent link="base"/><child link="left_wheel"/><origin xyz="0 0.275 0.145"/><axis xyz="0 1 0"/>
    <limit velocity="12" effort="60"/>
  </joint>

  <link name="right_wheel">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="3"/>
      <inertia ixx="0.017" iyy="0.032" izz="0.017" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5707963 0 0"/><geometry><cylinder radius="0.145" length="0.05"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.145"/></geometry></collision>
  </link>
  <joint name="right_wheel" type="continuous">
    <parent link="base"/><child link="right_wheel"/><origin xyz="0 -0.275 0.145"/><axis xyz="0 1 0"/>
    <limit velocity="12" effort="60"/>
  </joint>

  <!-- Casters are balls that slide freely, 1 mm clear of the floor so that the driven wheels carry the weight. -->
  <link name="front_caster">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.5"/>
      <inertia ixx="0.0005" iyy="0.0005" izz="0.0005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.05"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <joint name="front_caster" type="fixed">
    <parent link="base"/><child link="front_caster"/><origin xyz="0.28 0 0.051"/>
  </joint>

  <link name="rear_caster">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.5"/>
      <inertia ixx="0.0005" iyy="0.0005" izz="0.0005" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.05"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <joint name="rear_caster" type="fixed">
    <parent link="base"/><child link="rear_caster"/><origin xyz="-0.28 0 0.051"/>
  </joint>

  <link name="upper_shoulder">
    <inertial>
      <origin xyz="0 0 0.15"/>
      <mass value="3"/>
      <inertia ixx="0.02" iyy="0.02" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.08" length="0.3"/></geometry><material name="red"/></visual>
  </link>
  <joint name="s0" type="revolute">
    <parent link="base"/><child link="upper_shoulder"/><origin xyz="0 0 1.15"/><axis xyz="0 0 1"/>
    <limit lower="-3.5" upper="3.5" velocity="2.5" effort="50"/>
  </joint>

  <link name="lower_shoulder">
    <inertial>
      <origin xyz="0.05 0 0"/>
      <mass value="2"/>
      <inertia ixx="0.0042" iyy="0.0038" izz="0.0038" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.05 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.065" length="0.1"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.05 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.065" length="0.1"/></geometry></collision>
  </link>
  <joint name="s1" type="revolute">
    <parent link="upper_shoulder"/><child link="lower_shoulder"/><origin xyz="0.07 0 0.25"/><axis xyz="0 1 0"/>
    <limit lower="-2.147" upper="1.047" velocity="2.0" effort="100"/>
  </joint>

  <link name="upper_elbow">
    <inertial>
      <origin xyz="0.15 0 0"/>
      <mass value="2"/>
      <inertia ixx="0.003" iyy="0.0165" izz="0.0165" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.15 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.055" length="0.3"/></geometry><material name="red"/></visual>
    <collision><origin xyz="0.15 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.055" length="0.3"/></geometry></collision>
  </link>
  <joint name="e0" type="revolute">
    <parent link="lower_shoulder"/><child link="upper_elbow"/><origin xyz="0.10 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-3.054" upper="3.054" velocity="2.0" effort="50"/>
  </joint>

  <link name="lower_elbow">
    <inertial>
      <origin xyz="0.05 0 0"/>
      <mass value="1.2"/>
      <inertia ixx="0.0018" iyy="0.0019" izz="0.0019" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.05 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.055" length="0.1"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.05 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.055" length="0.1"/></geometry></collision>
  </link>
  <joint name="e1" type="revolute">
    <parent link="upper_elbow"/><child link="lower_elbow"/><origin xyz="0.30 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.05" upper="2.618" velocity="2.0" effort="50"/>
  </joint>

  <link name="upper_forearm">
    <inertial>
      <origin xyz="0.15 0 0"/>
      <mass value="1.2"/>
      <inertia ixx="0.0012" iyy="0.0096" izz="0.0096" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.15 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.045" length="0.3"/></geometry><material name="red"/></visual>
    <collision><origin xyz="0.15 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.045" length="0.3"/></geometry></collision>
  </link>
  <joint name="w0" type="revolute">
    <parent link="lower_elbow"/><child link="upper_forearm"/><origin xyz="0.10 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
  </joint>

  <link name="lower_forearm">
    <inertial>
      <origin xyz="0.06 0 0"/>
      <mass value="0.8"/>
      <inertia ixx="0.0006" iyy="0.0013" izz="0.0013" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.06 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.04" length="0.12"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.06 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.04" length="0.12"/></geometry></collision>
  </link>
  <joint name="w1" type="revolute">
    <parent link="upper_forearm"/><child link="lower_forearm"/><origin xyz="0.30 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-2.094" upper="2.094" velocity="4.0" effort="15"/>
  </joint>

  <link name="wrist">
    <inertial>
      <origin xyz="0.055 0 0"/>
      <mass value="0.6"/>
      <inertia ixx="0.0004" iyy="0.0008" izz="0.0008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.055 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.035" length="0.11"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0.055 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.035" length="0.11"/></geometry></collision>
  </link>
  <joint name="w2" type="revolute">
    <parent link="lower_forearm"/><child link="wrist"/><origin xyz="0.12 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-3.059" upper="3.059" velocity="4.0" effort="15"/>
  </joint>

  <link name="left_finger">
    <inertial>
      <origin xyz="0.07 0 0"/>
      <mass value="0.1"/>
      <inertia ixx="0.0002" iyy="0.0002" izz="0.0002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.075 0.005 0"/><geometry><box size="0.15 0.01 0.04"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0.075 0.005 0"/><geometry><box size="0.15 0.01 0.04"/></geometry></collision>
  </link>
  <joint name="left_finger" type="prismatic">
    <parent link="wrist"/><child link="left_finger"/><origin xyz="0.11 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.07" velocity="0.25" effort="25"/>
  </joint>

  <link name="right_finger">
    <inertial>
      <origin xyz="0.07 0 0"/>
      <mass value="0.1"/>
      <inertia ixx="0.0002" iyy="0.0002" izz="0.0002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.075 -0.005 0"/><geometry><box size="0.15 0.01 0.04"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="0.075 -0.005 0"/><geometry><box size="0.15 0.01 0.04"/></geometry></collision>
  </link>
  <joint name="right_finger" type="prismatic">
    <parent link="wrist"/><child link="right_finger"/><origin xyz="0.11 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.07" velocity="0.25" effort="25"/>
  </joint>

  <!-- The point between the fingers where things are held. -->
  <link name="hand">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="0.01"/>
      <inertia ixx="1e-05" iyy="1e-05" izz="1e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="hand" type="fixed">
    <parent link="wrist"/><child link="hand"/><origin xyz="0.23 0 0"/>
  </joint>
</robot>
