# A base that takes TwistStamped in its body frame. Its model and limits are the task's.
format: tandem-preset
version: 1
vehicle: base
