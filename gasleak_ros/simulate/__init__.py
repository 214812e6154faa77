"""A thermal camera in a tunnel with leaks, for training and testing."""
