"""Each node graph, described once for `ros2 launch` and `tandem up`."""
