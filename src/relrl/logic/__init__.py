"""Terms, rules, their text form and the engine that answers queries. Knows nothing of reinforcement learning."""
