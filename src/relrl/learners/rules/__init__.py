"""The default learner: an ordered list of rules, proved safe on small problems and repaired with counterexamples."""
