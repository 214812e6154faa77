"""Fits a site model to metered releases, and scores any model on them."""
