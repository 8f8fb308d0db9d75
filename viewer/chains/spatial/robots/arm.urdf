<?xml version="1.0"?>
<!-- An arm of seven joints with three fingers, about a metre long. It stands straight up at 0. -->
<robot name="arm">
  <material name="shell"><color rgba="0.8 0.83 0.89 1"/></material>
  <material name="frame"><color rgba="0.2 0.24 0.33 1"/></material>
  <material name="steel"><color rgba="0.56 0.62 0.72 1"/></material>
  <material name="accent"><color rgba="0.25 0.78 0.7 1"/></material>

  <link name="base">
    <visual>
      <origin xyz="0 0 0.007"/><material name="frame"/>
      <geometry><cylinder radius="0.17" length="0.014"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.022"/><material name="frame"/>
      <geometry><cylinder radius="0.145" length="0.016"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.034"/><material name="accent"/>
      <geometry><cylinder radius="0.125" length="0.008"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.0565"/><material name="shell"/>
      <geometry><cylinder radius="0.13" length="0.037"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.0825"/><material name="frame"/>
      <geometry><cylinder radius="0.112" length="0.015"/></geometry>
    </visual>
  </link>

  <joint name="waist" type="revolute">
    <parent link="base"/><child link="turret"/>
    <origin xyz="0 0 0.09"/><axis xyz="0 0 1"/>
    <limit lower="-3.0543" upper="3.0543" effort="50" velocity="3"/>
  </joint>
  <link name="turret">
    <visual>
      <origin xyz="0 0 0.0175"/><material name="shell"/>
      <geometry><cylinder radius="0.118" length="0.035"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0.071 0.0975"/><material name="shell"/>
      <geometry><box size="0.148 0.03 0.125"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0.071 0.16" rpy="1.570796 0 0"/><material name="shell"/>
      <geometry><cylinder radius="0.074" length="0.03"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 -0.071 0.0975"/><material name="shell"/>
      <geometry><box size="0.148 0.03 0.125"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 -0.071 0.16" rpy="1.570796 0 0"/><material name="shell"/>
      <geometry><cylinder radius="0.074" length="0.03"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.16" rpy="1.570796 0 0"/><material name="accent"/>
      <geometry><cylinder radius="0.05328" length="0.177"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.16" rpy="1.570796 0 0"/><material name="frame"/>
      <geometry><cylinder radius="0.04292" length="0.184"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.16" rpy="1.570796 0 0"/><material name="steel"/>
      <geometry><cylinder radius="0.0148" length="0.19"/></geometry>
    </visual>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/>
    <origin xyz="0 0 0.16"/><axis xyz="0 1 0"/>
    <limit lower="-1.8326" upper="1.8326" effort="50" velocity="3"/>
  </joint>
  <link name="upper_arm">
    <visual>
      <origin xyz="0 0 0" rpy="1.570796 0 0"/><material name="frame"/>
      <geometry><cylinder radius="0.066" length="0.11"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.0425"/><material name="frame"/>
      <geometry><cylinder radius="0.044" length="0.085"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.14"/><material name="shell"/>
      <geometry><cylinder radius="0.053" length="0.12"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.204"/><material name="accent"/>
      <geometry><cylinder radius="0.05" length="0.008"/></geometry>
    </visual>
  </link>

  <joint name="arm_roll" type="revolute">
    <parent link="upper_arm"/><child link="elbow_fork"/>
    <origin xyz="0 0 0.208"/><axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="50" velocity="3"/>
  </joint>
  <link name="elbow_fork">
    <visual>
      <origin xyz="0 0 0.007"/><material name="frame"/>
      <geometry><cylinder radius="0.045" length="0.014"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.057"/><material name="shell"/>
      <geometry><cylinder radius="0.053" length="0.086"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.1"/><material name="shell"/>
      <geometry><sphere radius="0.053"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.115" rpy="1.570796 0 0"/><material name="shell"/>
      <geometry><cylinder radius="0.052" length="0.12"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0.05 0.175"/><material name="shell"/>
      <geometry><box size="0.104 0.02 0.12"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0.05 0.235" rpy="1.570796 0 0"/><material name="shell"/>
      <geometry><cylinder radius="0.052" length="0.02"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 -0.05 0.175"/><material name="shell"/>
      <geometry><box size="0.104 0.02 0.12"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 -0.05 0.235" rpy="1.570796 0 0"/><material name="shell"/>
      <geometry><cylinder radius="0.052" length="0.02"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.235" rpy="1.570796 0 0"/><material name="accent"/>
      <geometry><cylinder radius="0.03744" length="0.125"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.235" rpy="1.570796 0 0"/><material name="frame"/>
      <geometry><cylinder radius="0.03016" length="0.132"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.235" rpy="1.570796 0 0"/><material name="steel"/>
      <geometry><cylinder radius="0.0104" length="0.138"/></geometry>
    </visual>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="elbow_fork"/><child link="forearm"/>
    <origin xyz="0 0 0.235"/><axis xyz="0 1 0"/>
    <limit lower="-0.0873" upper="2.4435" effort="50" velocity="3"/>
  </joint>
  <link name="forearm">
    <visual>
      <origin xyz="0 0 0" rpy="1.570796 0 0"/><material name="frame"/>
      <geometry><cylinder radius="0.047" length="0.078"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.0325"/><material name="frame"/>
      <geometry><cylinder radius="0.032" length="0.065"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.125"/><material name="shell"/>
      <geometry><cylinder radius="0.04" length="0.13"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.1935"/><material name="accent"/>
      <geometry><cylinder radius="0.037" length="0.007"/></geometry>
    </visual>
  </link>

  <joint name="forearm_roll" type="revolute">
    <parent link="forearm"/><child link="wrist_fork"/>
    <origin xyz="0 0 0.197"/><axis xyz="0 0 1"/>
    <limit lower="-2.9671" upper="2.9671" effort="50" velocity="3"/>
  </joint>
  <link name="wrist_fork">
    <visual>
      <origin xyz="0 0 0.005"/><material name="frame"/>
      <geometry><cylinder radius="0.032" length="0.01"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.0475"/><material name="shell"/>
      <geometry><cylinder radius="0.036" length="0.075"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.09" rpy="1.570796 0 0"/><material name="shell"/>
      <geometry><cylinder radius="0.036" length="0.08"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0.033 0.13"/><material name="shell"/>
      <geometry><box size="0.072 0.014 0.08"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0.033 0.17" rpy="1.570796 0 0"/><material name="shell"/>
      <geometry><cylinder radius="0.036" length="0.014"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 -0.033 0.13"/><material name="shell"/>
      <geometry><box size="0.072 0.014 0.08"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 -0.033 0.17" rpy="1.570796 0 0"/><material name="shell"/>
      <geometry><cylinder radius="0.036" length="0.014"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.17" rpy="1.570796 0 0"/><material name="accent"/>
      <geometry><cylinder radius="0.02592" length="0.085"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.17" rpy="1.570796 0 0"/><material name="frame"/>
      <geometry><cylinder radius="0.02088" length="0.092"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.17" rpy="1.570796 0 0"/><material name="steel"/>
      <geometry><cylinder radius="0.0072" length="0.098"/></geometry>
    </visual>
  </link>

  <joint name="wrist" type="revolute">
    <parent link="wrist_fork"/><child link="wrist_link"/>
    <origin xyz="0 0 0.17"/><axis xyz="0 1 0"/>
    <limit lower="-2.0071" upper="2.0071" effort="50" velocity="3"/>
  </joint>
  <link name="wrist_link">
    <visual>
      <origin xyz="0 0 0" rpy="1.570796 0 0"/><material name="frame"/>
      <geometry><cylinder radius="0.032" length="0.05"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.0275"/><material name="steel"/>
      <geometry><cylinder radius="0.021" length="0.055"/></geometry>
    </visual>
  </link>

  <joint name="hand_roll" type="revolute">
    <parent link="wrist_link"/><child link="hand"/>
    <origin xyz="0 0 0.055"/><axis xyz="0 0 1"/>
    <limit lower="-3.0543" upper="3.0543" effort="50" velocity="3"/>
  </joint>
  <link name="hand">
    <visual>
      <origin xyz="0 0 0.004"/><material name="frame"/>
      <geometry><cylinder radius="0.034" length="0.008"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.022"/><material name="shell"/>
      <geometry><cylinder radius="0.042" length="0.028"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.039"/><material name="accent"/>
      <geometry><cylinder radius="0.039" length="0.006"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.049"/><material name="frame"/>
      <geometry><cylinder radius="0.036" length="0.014"/></geometry>
    </visual>
    <visual>
      <origin xyz="0 0 0.054"/><material name="accent"/>
      <geometry><sphere radius="0.016"/></geometry>
    </visual>
  </link>

  <joint name="grip" type="revolute">
    <parent link="hand"/><child link="finger_1"/>
    <origin xyz="0.032 0 0.054"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.7854" effort="50" velocity="3"/>
  </joint>
  <link name="finger_1">
    <visual>
      <origin xyz="0 0 0" rpy="1.570796 0 0"/><material name="steel"/>
      <geometry><cylinder radius="0.011" length="0.026"/></geometry>
    </visual>
    <visual>
      <origin xyz="0.008 0 0.028" rpy="0 0.28 0"/><material name="shell"/>
      <geometry><box size="0.014 0.02 0.058"/></geometry>
    </visual>
    <visual>
      <origin xyz="0.016 0 0.056" rpy="1.570796 0 0"/><material name="accent"/>
      <geometry><cylinder radius="0.0095" length="0.024"/></geometry>
    </visual>
    <visual>
      <origin xyz="0.001887 0 0.079018" rpy="0 -0.55 0"/><material name="steel"/>
      <geometry><box size="0.01 0.016 0.054"/></geometry>
    </visual>
  </link>

  <joint name="grip_2" type="revolute">
    <parent link="hand"/><child link="finger_2"/>
    <origin xyz="-0.016 0.027713 0.054" rpy="0 0 2.094395"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.7854" effort="50" velocity="3"/>
    <mimic joint="grip"/>
  </joint>
  <link name="finger_2">
    <visual>
      <origin xyz="0 0 0" rpy="1.570796 0 0"/><material name="steel"/>
      <geometry><cylinder radius="0.011" length="0.026"/></geometry>
    </visual>
    <visual>
      <origin xyz="0.008 0 0.028" rpy="0 0.28 0"/><material name="shell"/>
      <geometry><box size="0.014 0.02 0.058"/></geometry>
    </visual>
    <visual>
      <origin xyz="0.016 0 0.056" rpy="1.570796 0 0"/><material name="accent"/>
      <geometry><cylinder radius="0.0095" length="0.024"/></geometry>
    </visual>
    <visual>
      <origin xyz="0.001887 0 0.079018" rpy="0 -0.55 0"/><material name="steel"/>
      <geometry><box size="0.01 0.016 0.054"/></geometry>
    </visual>
  </link>

  <joint name="grip_3" type="revolute">
    <parent link="hand"/><child link="finger_3"/>
    <origin xyz="-0.016 -0.027713 0.054" rpy="0 0 4.18879"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.7854" effort="50" velocity="3"/>
    <mimic joint="grip"/>
  </joint>
  <link name="finger_3">
    <visual>
      <origin xyz="0 0 0" rpy="1.570796 0 0"/><material name="steel"/>
      <geometry><cylinder radius="0.011" length="0.026"/></geometry>
    </visual>
    <visual>
      <origin xyz="0.008 0 0.028" rpy="0 0.28 0"/><material name="shell"/>
      <geometry><box size="0.014 0.02 0.058"/></geometry>
    </visual>
    <visual>
      <origin xyz="0.016 0 0.056" rpy="1.570796 0 0"/><material name="accent"/>
      <geometry><cylinder radius="0.0095" length="0.024"/></geometry>
    </visual>
    <visual>
      <origin xyz="0.001887 0 0.079018" rpy="0 -0.55 0"/><material name="steel"/>
      <geometry><box size="0.01 0.016 0.054"/></geometry>
    </visual>
  </link>

  <joint name="tool_mount" type="fixed">
    <parent link="hand"/><child link="tool"/>
    <origin xyz="0 0 0.13"/>
  </joint>
  <link name="tool"/>
</robot>
