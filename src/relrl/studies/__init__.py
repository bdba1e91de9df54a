"""Seeded experiments, and their runner."""
