"""Frames, and what is known of the camera that took them."""
