"""Tidy results, their statistics and their figures."""
