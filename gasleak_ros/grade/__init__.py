"""From a plume's crop to a rate and a level."""
