"""Why a policy did what it did. An episode is recorded as `evaluate` plays it, and questioned afterwards."""
