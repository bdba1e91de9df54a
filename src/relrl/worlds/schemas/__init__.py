"""Models written in Python: actions as queries and changes, which run on the compiled simulator."""
