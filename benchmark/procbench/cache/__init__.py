"""Digests of values and code, and the store of costly steps that they key."""
