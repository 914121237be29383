"""Metrics that compare predicted trees with gold ones."""
