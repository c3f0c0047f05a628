"""Live topics of ROS 2, through the rclpy of the user's own installation."""
