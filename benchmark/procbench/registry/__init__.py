"""Finds and loads what the installed plugins offer."""
