"""Checks records before they reach the board. docs/leaderboard.md says what this can't catch."""
