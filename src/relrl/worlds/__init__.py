"""Worlds to act in: the protocol, the lifted simulator, PDDL and the built-in blocks worlds."""
