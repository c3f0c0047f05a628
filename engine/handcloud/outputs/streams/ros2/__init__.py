"""Hands as standard ROS 2 messages, for `ros2://NAMESPACE` and for `.mcap` files."""
