"""Policies as they act, and the file that holds them."""
