"""`procbench data check`: what a dataset holds, and everything that is wrong with it."""
