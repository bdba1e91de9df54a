"""Gymnasium, both ways. Only `environment.py` imports it, as it is an extra."""
