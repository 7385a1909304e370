"""Runs the units of a plan: in this process, in local workers or on a cluster."""
