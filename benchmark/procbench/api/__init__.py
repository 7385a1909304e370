"""What users call from Python. The command line calls the same functions."""
