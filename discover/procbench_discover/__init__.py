"""The `discover` command: from a folder of unlabelled videos to a procedure."""
