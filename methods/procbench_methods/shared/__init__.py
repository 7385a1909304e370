"""The algorithms that several methods use."""
