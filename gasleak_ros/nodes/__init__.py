"""rclpy shells: convert, call, publish."""
