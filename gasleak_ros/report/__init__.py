"""Results as JSON, CSV and HTML."""
