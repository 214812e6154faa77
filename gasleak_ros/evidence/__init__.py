"""Pictures and clips of confirmed leaks."""
