"""Sizes past which input is refused. docs/limits.md states them to users."""

FILE_BYTES = 256 * 2**20
NESTING = 200
OBJECTS = 100_000

# Kernels count in 64 bits.
COUNT = 10**18

# Returns are squared and summed, as floats.
RETURN = 1e150

# A disjunction that binds variables is multiplied out.
ALTERNATIVES = 4096

# Only recursion through arithmetic can derive facts without end.
RECURSIVE_NUMERIC_FACTS = 1_000_000

DATABASE_BYTES = 4 * 2**30

# Lookahead multiplies a tree's modes, and each form is compiled. A node keeps a byte for each test and example.
TEST_FORMS = 100_000
TEST_CELLS = 2**31
