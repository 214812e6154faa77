"""The two papers' methods, and their comparison with the product on the same simulated data."""
