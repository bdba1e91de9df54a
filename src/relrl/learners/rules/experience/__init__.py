"""Learning rules from the transitions that an agent experiences, where there is no model or no goal."""
