"""Turning videos into features: the extractors, and the `data extract` command."""
