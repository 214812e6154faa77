"""What the robot should do about a leak. Pure: no clock, no ROS and no files."""
