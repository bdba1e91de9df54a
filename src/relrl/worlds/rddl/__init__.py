"""RDDL, read and simulated by pyRDDLGym, which is an extra."""

from relrl.worlds.rddl.world import rddl as rddl
