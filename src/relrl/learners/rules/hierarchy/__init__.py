"""Learning a subroutine for each kind of goal, and the order in which to call them."""
