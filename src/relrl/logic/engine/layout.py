"""Where everything is in the engine's two arrays of 64-bit words, `heap` and `code`.

A record is a run of words, known by its address; the constants here are the offsets of its fields. Address 0 is
"none". The heap holds a state; the code holds queries, with the registers and frames that they run in.
"""

# Values. A symbol or ground term is its number in a `Symbols` table. A number is the bits of its double, with zero as
# -0.0, so that no number lies among the symbols.
UNBOUND = 0
SYMBOLS_END = 1 << 52
ZERO = -(1 << 63)

# Keys. A key is a tag followed by its values. A tag is `predicate << 32 | role << 16 | number of values`. The role is
# 0 for an atom, 1 + position for the bucket of the atoms with one value at that position, and WHOLE for a relation.
ARITY_MASK = 0xFFFF
ROLE_SHIFT = 16
PREDICATE_SHIFT = 32
WHOLE = 0xFFFF
LABEL_TAG = 1 << PREDICATE_SHIFT | 2
VISIT_TAG = 2 << PREDICATE_SHIFT | 1
FIRST_PREDICATE = 3

# The heap is a header, then records, then a hash table from keys to records. The first words stay zero, so that a
# record that was not found reads as a false atom or an empty bucket.
FREE = 4  # the end of the records
TABLE = 5  # the start of the hash table
CLOCK = 6  # ticks for each stamp
EPOCH = 7  # the stamp of the current suspects
FINGERPRINT = 8  # a hash of the true facts that are not derived
RANDOM = 9  # the state of the random number generator
STAGED = 10  # the changes being gathered
STAGE_STAMP = 11
PENDING = 12  # the changes that the next refresh makes
CULPRIT = 13  # the query or the stratum that met an error
WORK = 14  # the steps that the machine has taken
WORK_LIMIT = 15  # 0 for none
SCRATCH = 16  # three words for a short key
VACANCIES = 19  # how many more records the hash table may take
HEADER = 20

# Every heap record has four fields and then its key.
KEY = 4
# An atom. After its key come its links: one for its relation and, from two arguments up, one for each position.
TRUE, MARK, NEXT, WANTED = range(4)
LINK_BUCKET, LINK_NEXT, LINK_PREVIOUS, LINK_SIZE = range(4)
# A bucket or a relation: a doubly linked list of true atoms.
FIRST, COUNT, CHANGED, DEFINITION = range(4)
DIGEST = KEY + 1  # a relation only: a hash of its true atoms, the same in any heap with the same symbols
# A breadth-first search, begun at the time MARK, and one of its labels, which also has MARK and NEXT.
FRONT, BACK = 2, 3
STEPS = 3
# A search's label of no node is its account, opened at the time MARK. That of its edges' relation is the probe.
CREDIT = 3  # how many more edges probes may follow
# A visit to a state, keyed by its fingerprint. It has a MARK too.
NUMBER = 2

# The code starts with the heads of two lists.
RELATIONS, STRATA, CODE_HEADER = 1, 2, 3

# Every code record that is in a list starts with the next one.
SIBLING = 0

# A register. A constant is a register that is always bound. BINDER is the literal or trigger that bound it, if any.
VALUE, BINDER = range(2)

# A pattern is a key followed by one register for each of its values.

# A literal. A query is a literal too, whose pattern is its head.
KIND = 1
PARENT = 2  # the body that it is in
BIT = 3  # its bit in conflict sets; literals may share one, which only shortens jumps
OPERAND = 4  # a relation, an operator, an aggregate function or a search
BODIES = 5  # a ring of alternative bodies
BODY_COUNT = 6
COUNTED = 7  # a pattern: the variables whose bindings make a solution
DISTINCT = 8  # whether solutions can repeat
SUMMAND = 9  # the register that an aggregate reads
ACTIVE = 10  # from here on, the literal's frame
BELOW = 11
CONFLICT = 12
BUCKET = 13  # the list that an atom's matches are in
LINK = 14  # where that list's atoms have the next one; 0 if the atom is only tested
CURSOR = 15  # the next atom, or the current body
LEFT = 16  # how many atoms or bodies are still to try
STAMP = 17
TOTAL = 18  # the result so far
REMAINDER = 19  # what rounding has left out of a sum
FAULT = 20  # three words: a literal, this one or one inside it, whose arithmetic had no result, and its two operands
PATTERN = 23

# Kinds of literal. From COMPUTE on, the last register is a result.
ATOM, ABSENT, EQUAL, DIFFERENT, NOT, QUERY, COMPUTE, DISTANCE, SIZE, AGGREGATE = range(10)
COUNT_OF, SUM_OF, MIN_OF, MAX_OF = range(4)

# A body: a list of literals, the top of the stack of those that are active, and the first of them with a FAULT.
OWNER, LITERALS, TOP, DOUBT = range(1, 5)

# A relation. RULES is the query that defines it, if it is derived.
RELATION_TAG, ADDRESS, TRIGGERS, STRATUM, RULES = range(1, 6)

# A stratum, with its queue of suspects: the atoms whose truth may have changed. A suspect is WANTED once it is proven.
MEMBERS, RECURSIVE, FIRST_SUSPECT, LAST_SUSPECT = range(1, 5)
LIMIT = 5  # the most facts that a member may have, or 0 if they cannot be endless
DIRTY = 6  # whether it must be derived anew
DOUBTED = 7  # whether a rule has met arithmetic without a result since the last repair
PROVING = 8  # whether all that its rules read is true, so that the heads which they give are too
DERIVATIONS = 9  # how many heads its rules have proven in this repair
STRATUM_SIZE = 10
MEMBER = 1

# A trigger: while an atom's truth is WHEN, bind it to the REGISTERS that are not 0, and suspect each head that BODY
# gives. Without a BODY, the whole stratum is derived anew.
HEAD_RELATION, BODY, WHEN, REGISTERS = range(1, 5)

# A search: the relation of its edges, room for the key of a target, and a pattern with the context arguments of first
# the one and then the other.
EDGES, TARGET_KEY, SEARCH_PATTERN = range(3)
