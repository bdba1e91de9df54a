"""The files of other relational tree learners."""
