"""Turns requests into units of work, and refuses wrong input before any of it runs."""
