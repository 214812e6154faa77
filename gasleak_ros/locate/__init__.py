"""From a source pixel to a point in the map."""
