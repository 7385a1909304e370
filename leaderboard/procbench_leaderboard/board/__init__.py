"""`procbench leaderboard`: lays rankings out, and writes them in four formats."""
