"""A world's problems, to be read one at a time."""

from relrl.worlds.model import Model, Source


def sources(world: Model, seed: int = 0) -> list[Source]:
    return world.sources(seed)
