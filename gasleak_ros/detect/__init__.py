"""From frames to tracked plume sources."""
