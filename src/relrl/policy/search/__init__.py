"""A complete best-first search that a policy guides. `planner.py` is the way in."""
