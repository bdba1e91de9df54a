"""First-order decision trees: languages, TILDE, and the data sets that it learns from."""
