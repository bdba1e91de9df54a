"""Background predicates that are derived from the shape of a domain, never from its names."""
