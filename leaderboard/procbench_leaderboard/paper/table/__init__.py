"""A table of methods by datasets."""
