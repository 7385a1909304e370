"""Sorts records into tables and rows, ranks the rows, and says how sure each rank is."""
