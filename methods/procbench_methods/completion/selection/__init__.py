"""Chooses the representatives of a video, and assigns each segment to one."""
