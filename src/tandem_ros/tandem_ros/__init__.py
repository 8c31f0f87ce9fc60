"""ROS 2 nodes: messages in, one call to the library, messages out."""
