"""Worlds in, policies out."""
