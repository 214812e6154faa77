"""Measures the product: on simulated trials, on metered recordings, and against the clock."""
