"""Where everything is in an agent's arrays. The constants are columns, or offsets into a record.

A tile is a row in each of `links`, `weights` and `fringes`. Tile 0 is the root, so as a link 0 is "none".
"""

from typing import NamedTuple

from relrl.kernels import IndexMatrix, Indices, RealMatrix, Reals, Words

NONE = -1

# A row of `features`. CASES and READS are records in the engine's code. A feature's extensions, the features that a
# tile gains once it holds, are `extensions[EXTENSIONS:EXTENSIONS_END]`; NONE if they have not been worked out yet.
KIND, CELLS, CASES, READS, LISTED, EXTENSIONS, EXTENSIONS_END, MARK, FEATURE_SIZE = range(9)
BOOLEAN, ENUMERATED, INTEGER, REAL = range(4)
# A row of `measures`: the declared range, and the feature's value for the action chosen at the step MEASURED.
LEAST, MOST, MEASURE, MEASURED, MEASURE_SIZE = range(5)
# A case, in the code: a query for one kind of action, and the list of the action's positions that it looks at.
TAG, QUERY, POSITIONS = range(1, 4)

# A row of `links`. A split tile has a FEATURE, whose offer is at INCUMBENT in its fringe. VISITS count from the tile's
# last change, and END is where its fringe ends. Free rows are in a list through SIBLING.
FEATURE, CHILD, SIBLING, PARENT, DEPTH, INCUMBENT, END, VISITS, SELECTIONS, CONCRETE, PLACE, LINK_SIZE = range(12)
# A row of `weights`.
WEIGHT, SECONDARY, TRACE, THRESHOLD, WEIGHT_SIZE = range(5)

# A row of `fringes` starts with the count, sum and sum of squares of the TD targets that the tile has seen, and the sum
# of the squares of the TD errors.
COUNT, SUM, SQUARES, MISSES, FIRST_OFFER = range(5)
# Then come its offers: the features that it may be split on. SIZE leads to the next. A numeric one is CUT between LOW
# and HIGH, or has NaN for a cut while it watches for its range. CHANGE is the policy criterion's sum, up to JUDGED.
OFFERED, SIZE, LOW, HIGH, CUT, LEVEL, BOOST, CHANGE, JUDGED, FIRST_CELL = range(10)
# An offer ends with a record for each cell, and one for being in none. After COUNT, the evidence criterion keeps the
# targets' SUM, and the paper's criteria an estimate of Q and its cumulative absolute error.
ESTIMATE, ERROR, CELL_SIZE = range(1, 4)

# A row of `choices`, for each legal action: its Q, whether that is the highest, the target policy's chance of it, its
# finest tile, and how many tiles it shares with the chosen action.
Q, GREEDY, CHANCE, FINEST, SHARED, CHOICE_SIZE = range(6)

# `counters`. PATH is the number of tiles of the action that awaits its update. WANTED is what a kernel stopped for.
STAGE, DECISIONS, UPDATES, PATH, CHOSEN, TRACED, TILES, USED, FREE, WANTED, RESPECIALIZATIONS, COUNTER_SIZE = range(12)
LEARNING, SPECIALIZING, MEASURING = range(3)
# `totals`: of the rewards, the chosen action's importance ratio, and of the errors of all cells that leaves have had.
MEAN_REWARD, LOWEST_REWARD, RATIO, POPULATION, ERRORS, SQUARED_ERRORS, TOTAL_SIZE = range(7)

# Criteria, ways to respecialize, and how a step leaves an episode.
EVIDENCE, CATDE, POLICY, VALUE, RANDOM = range(5)
NEVER, PLAIN, BLACKLIST, BOOSTED, BOOSTED_CONCRETE = range(5)
GOING, TERMINATED, DEAD_END, TRUNCATED = range(4)


class Options(NamedTuple):
    """The learner's settings, as kernels read them."""

    criterion: int
    respecialize: int
    off_policy: bool
    centre: bool
    epsilon: float
    discount: float
    trace_decay: float
    learning_rate: float
    secondary_rate: float
    memory: int
    most_tiles: int


class Agent(NamedTuple):
    """All that a learner keeps."""

    features: IndexMatrix
    measures: RealMatrix
    extensions: Indices
    matches: Words
    """Pairs of a key and the value that a feature had."""
    links: IndexMatrix
    weights: RealMatrix
    fringes: RealMatrix
    lists: IndexMatrix
    """Tiles: the chosen action's from the root down, those of all legal actions, and those with a trace."""
    amounts: RealMatrix
    """For the first two of those lists, the value of each tile's basis function."""
    choices: RealMatrix
    counters: Words
    totals: Reals


TAKEN, EXPECTED, ELIGIBLE = range(3)
