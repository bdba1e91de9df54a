"""Q-learning and P-learning, with tables and with trees, flat and with subroutines (Aycinena)."""
