"""The blocks worlds of the papers, at any size."""

from relrl.worlds.blocks.named import WORLDS, blocks
from relrl.worlds.blocks.world import GOALS

__all__ = ["GOALS", "WORLDS", "blocks"]
