"""The blocks worlds of the papers, at any size."""

from relrl.worlds.blocks.world import GOALS, blocks

__all__ = ["GOALS", "blocks"]
