"""The figures that the papers report, which stand apart from our own."""
