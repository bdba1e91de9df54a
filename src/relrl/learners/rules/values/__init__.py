"""Examples with chance or rewards, in which a state has a value and not a number of steps."""
