"""The Datalog engine: queries are data, which a few compiled kernels interpret."""
