"""Figures at the width of a column, drawn with matplotlib."""

COLUMN_INCHES = 3.25
"""The width of one column of a two-column paper."""
